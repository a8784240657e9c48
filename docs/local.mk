dist_doc_DATA += docs/developing.md
