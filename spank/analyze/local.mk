if HAVE_LIBDW
AM_CPPFLAGS += $(LIBDW_CFLAGS:-I%=-isystem %)

noinst_LIBRARIES += spank/analyze/libanalyze.a
spank_analyze_libanalyze_a_SOURCES = \
	spank/analyze/analysis.c spank/analyze/analysis.h \
	spank/analyze/backtrace.c spank/analyze/backtrace.h \
	spank/analyze/cause.c spank/analyze/cause.h \
	spank/analyze/cause-fault.c \
	spank/analyze/cause-rules.h \
	spank/analyze/cfi.c spank/analyze/cfi.h \
	spank/analyze/core-file.c spank/analyze/core-file.h \
	spank/analyze/core-keep.c spank/analyze/core-keep.h \
	spank/analyze/core-load.c spank/analyze/core-load.h \
	spank/analyze/core-locate.c spank/analyze/core-locate.h \
	spank/analyze/core-pattern.c spank/analyze/core-pattern.h \
	spank/analyze/core-search.c spank/analyze/core-search.h \
	spank/analyze/cpu.c spank/analyze/cpu.h \
	spank/analyze/demangle.c spank/analyze/demangle.h \
	spank/analyze/exception.c spank/analyze/exception.h \
	spank/analyze/image.c spank/analyze/image.h \
	spank/analyze/machine.c spank/analyze/machine.h \
	spank/analyze/overwritten.c spank/analyze/overwritten.h \
	spank/analyze/paths.c spank/analyze/paths.h \
	spank/analyze/process.c spank/analyze/process.h \
	spank/analyze/report.c spank/analyze/report.h \
	spank/analyze/runtime.c spank/analyze/runtime.h \
	spank/analyze/signature.c spank/analyze/signature.h \
	spank/analyze/space.c spank/analyze/space.h \
	spank/analyze/symbols.c spank/analyze/symbols.h \
	spank/analyze/unwind.c spank/analyze/unwind.h

ANALYZE_LIBS = spank/analyze/libanalyze.a spank/capture/libbatch.a $(RECORD_LIBS) $(LIBDW_LIBS)

pkglibexec_PROGRAMS += crashlog-analyze
crashlog_analyze_SOURCES = spank/analyze/main.c
crashlog_analyze_LDADD = $(ANALYZE_LIBS)
endif
