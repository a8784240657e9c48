noinst_LIBRARIES += spank/record/librecord.a
spank_record_librecord_a_SOURCES = \
	spank/record/command.c spank/record/command.h \
	spank/record/comment.c spank/record/comment.h \
	spank/record/core.c spank/record/core.h \
	spank/record/decode.c spank/record/encode.c \
	spank/record/describe.c spank/record/describe.h \
	spank/record/fields.c spank/record/fields.h \
	spank/record/group.c spank/record/group.h \
	spank/record/hash.h \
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
