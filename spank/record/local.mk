noinst_LIBRARIES += spank/record/librecord.a
spank_record_librecord_a_SOURCES = \
	spank/record/assemble.c spank/record/assemble.h \
	spank/record/core.c spank/record/core.h \
	spank/record/decode.c \
	spank/record/describe.c spank/record/describe.h \
	spank/record/encode.c \
	spank/record/facts.c spank/record/facts.h \
	spank/record/fields.c spank/record/fields.h \
	spank/record/group.c spank/record/group.h \
	spank/record/head.c \
	spank/record/lines.c spank/record/lines.h \
	spank/record/notice.c spank/record/notice.h \
	spank/record/ranges.c spank/record/ranges.h \
	spank/record/whereabouts.c spank/record/whereabouts.h \
	spank/record/record.c spank/record/record.h \
	spank/record/signals.c spank/record/signals.h \
	spank/record/source-text.c spank/record/source-text.h \
	spank/record/stack.c spank/record/stack.h

RECORD_LIBS = spank/record/librecord.a spank/protocol/libprotocol.a $(TRIAGE_LIBS)
