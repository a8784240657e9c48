noinst_LIBRARIES += spank/record/librecord.a
spank_record_librecord_a_SOURCES = \
	spank/record/assemble.c spank/record/assemble.h \
	spank/record/comment.c spank/record/comment.h \
	spank/record/core.c spank/record/core.h \
	spank/record/decode.c spank/record/encode.c \
	spank/record/describe.c spank/record/describe.h \
	spank/record/facts.c spank/record/facts.h \
	spank/record/fields.c spank/record/fields.h \
	spank/record/group.c spank/record/group.h \
	spank/record/head.c \
	spank/record/layout.c spank/record/layout.h \
	spank/record/logline.c spank/record/logline.h \
	spank/record/record.c spank/record/record.h \
	spank/record/settings.c spank/record/settings.h \
	spank/record/signals.c spank/record/signals.h \
	spank/record/spool.c spank/record/spool.h \
	spank/record/store.c spank/record/store.h \
	spank/record/walk.c spank/record/walk.h

RECORD_LIBS = spank/record/librecord.a $(TRIAGE_LIBS)

pkglibexec_PROGRAMS += crashlog-read
crashlog_read_SOURCES = spank/record/reader-main.c spank/record/reader.h
crashlog_read_LDADD = spank/record/librecord.a lib/libtriage.a

pkglibexec_PROGRAMS += crashlog-record
crashlog_record_SOURCES = spank/record/record-main.c
crashlog_record_LDADD = spank/capture/libbatch.a $(RECORD_LIBS)

# Installing replaces the reader, which must stay set-group-id once init-store has made its group.
.PHONY: install-crashlog-reader
install-exec-hook: install-crashlog-reader
install-crashlog-reader:
	if test -z '$(DESTDIR)' && test "$$(id -u)" = 0 && getent group slurm-crashlog >/dev/null; then \
		chgrp slurm-crashlog '$(pkglibexecdir)/crashlog-read' && \
		chmod 2755 '$(pkglibexecdir)/crashlog-read'; \
	fi
