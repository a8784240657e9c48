if HAVE_LIBDW
AM_CPPFLAGS += $(LIBDW_CFLAGS:-I%=-isystem %)

noinst_LIBRARIES += spank/analyze/libanalyze.a
spank_analyze_libanalyze_a_SOURCES = \
	spank/analyze/analysis.c spank/analyze/analysis.h \
	spank/analyze/backtrace.c spank/analyze/backtrace.h \
	spank/analyze/cause.c spank/analyze/cause.h \
	spank/analyze/cause-fault.c \
	spank/analyze/cause-rules.h \
	lib/debug/cfi.c lib/debug/cfi.h \
	lib/debug/core_file.c lib/debug/core_file.h \
	spank/analyze/core-keep.c spank/analyze/core-keep.h \
	lib/debug/core_load.c lib/debug/core_load.h \
	spank/analyze/core-locate.c spank/analyze/core-locate.h \
	lib/debug/core_pattern.c lib/debug/core_pattern.h \
	lib/debug/core_search.c lib/debug/core_search.h \
	spank/analyze/cpu.c spank/analyze/cpu.h \
	lib/debug/demangle.c lib/debug/demangle.h \
	spank/analyze/exception.c spank/analyze/exception.h \
	lib/debug/object_file.c lib/debug/object_file.h \
	lib/debug/machine.c lib/debug/machine.h \
	spank/analyze/overwritten.c spank/analyze/overwritten.h \
	lib/debug/paths.c lib/debug/paths.h \
	spank/analyze/process.c spank/analyze/process.h \
	spank/analyze/report.c spank/analyze/report.h \
	spank/analyze/runtime.c spank/analyze/runtime.h \
	spank/analyze/signature.c spank/analyze/signature.h \
	lib/debug/process_image.c lib/debug/process_image.h \
	lib/debug/symbols.c lib/debug/symbols.h \
	lib/debug/unwind.c lib/debug/unwind.h

ANALYZE_LIBS = spank/analyze/libanalyze.a spank/capture/libbatch.a $(RECORD_LIBS) $(LIBDW_LIBS)

pkglibexec_PROGRAMS += crashlog-analyze
crashlog_analyze_SOURCES = spank/analyze/main.c
crashlog_analyze_LDADD = $(ANALYZE_LIBS)
endif
