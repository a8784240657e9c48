# Each archive unpacks into the directory of its own name, beside its stamp.
DATA_ARCHIVES = tests/data/corpus.tar.xz tests/data/extras.tar.xz
check_DATA = $(DATA_ARCHIVES:.tar.xz=.stamp)
EXTRA_DIST += $(DATA_ARCHIVES) tests/data/README tests/harness/corpus.bash

SUFFIXES = .tar.xz .stamp
.tar.xz.stamp:
	$(AM_V_GEN)rm -rf $(@:.stamp=) && $(MKDIR_P) $(@D) && \
		tar --extract --xz --touch --no-same-owner --directory=$(@D) --file=$< && touch $@

.PHONY: test-data clean-test-data
test-data: $(check_DATA)
mostlyclean-local: clean-test-data
clean-test-data:
	rm -rf $(check_DATA) $(check_DATA:.stamp=)

EXTRA_DIST += tests/data/make-state tests/data/profiles/accounting.bash \
	tests/data/profiles/database.bash tests/data/profiles/dynamic.bash \
	tests/data/profiles/fabric.bash tests/data/profiles/features.bash tests/data/profiles/federation.bash
