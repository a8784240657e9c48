if HAVE_LIBDW
noinst_LIBRARIES += spank/analyze/libanalyze.a
spank_analyze_libanalyze_a_SOURCES = \
	spank/analyze/advice.c spank/analyze/advice.h \
	spank/analyze/analysis.c spank/analyze/analysis.h \
	spank/analyze/backtrace.c spank/analyze/backtrace.h \
	spank/analyze/cause.c spank/analyze/cause.h \
	spank/analyze/cause-fault.c \
	spank/analyze/cause-memory.c \
	spank/analyze/cause-rules.h \
	spank/analyze/core-keep.c spank/analyze/core-keep.h \
	spank/analyze/core-locate.c spank/analyze/core-locate.h \
	spank/analyze/cpu.c spank/analyze/cpu.h \
	spank/analyze/libraries/exception.c spank/analyze/libraries/exception.h \
	spank/analyze/failure.c spank/analyze/failure.h \
	spank/analyze/libraries/mpi.c spank/analyze/libraries/mpi.h \
	spank/analyze/overwritten.c spank/analyze/overwritten.h \
	spank/analyze/process.c spank/analyze/process.h \
	spank/analyze/report.c spank/analyze/report.h \
	spank/analyze/libraries/runtime.c spank/analyze/libraries/runtime.h \
	spank/analyze/script.c spank/analyze/script.h \
	spank/analyze/signature.c spank/analyze/signature.h \
	spank/analyze/threads.c spank/analyze/threads.h \
	spank/analyze/waiting.c spank/analyze/waiting.h

ANALYZE_LIBS = spank/analyze/libanalyze.a $(DEBUG_LIBS) $(RECORD_LIBS)

pkglibexec_PROGRAMS += crashlog-analyze
crashlog_analyze_SOURCES = spank/analyze/main.c
crashlog_analyze_LDADD = $(ANALYZE_LIBS)
endif
