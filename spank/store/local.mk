noinst_LIBRARIES += spank/store/libstore.a
spank_store_libstore_a_SOURCES = \
	spank/store/comment.c spank/store/comment.h \
	spank/store/filename.c spank/store/filename.h \
	spank/store/job-status.c spank/store/job-status.h \
	spank/store/logline.c spank/store/logline.h \
	spank/store/notes.c spank/store/notes.h \
	spank/store/recent.c spank/store/recent.h \
	spank/store/settings.c spank/store/settings.h \
	spank/store/spool.c spank/store/spool.h \
	spank/store/store.c spank/store/store.h \
	spank/store/trust.c spank/store/trust.h \
	spank/store/walk.c spank/store/walk.h

STORE_LIBS = spank/store/libstore.a $(RECORD_LIBS)

pkglibexec_PROGRAMS += crashlog-read
crashlog_read_SOURCES = spank/store/reader-main.c spank/store/reader.h
crashlog_read_LDADD = spank/store/libstore.a lib/libtriage.a

pkglibexec_PROGRAMS += crashlog-record
crashlog_record_SOURCES = spank/store/recorder-main.c
crashlog_record_LDADD = $(STORE_LIBS)

# Installing replaces the reader, which must stay set-group-id once init-store has made its group.
.PHONY: install-crashlog-reader
install-exec-hook: install-crashlog-reader
install-crashlog-reader:
	if test -z '$(DESTDIR)' && test "$$(id -u)" = 0 && getent group slurm-crashlog >/dev/null; then \
		chgrp slurm-crashlog '$(pkglibexecdir)/crashlog-read' && \
		chmod 2755 '$(pkglibexecdir)/crashlog-read'; \
	fi
