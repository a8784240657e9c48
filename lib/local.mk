noinst_LIBRARIES += lib/libtriage.a
lib_libtriage_a_SOURCES = \
	lib/child.c lib/child.h \
	lib/cleanup.h \
	lib/slurm/conf_reader.c lib/slurm/conf_reader.h \
	lib/slurm/conf_syntax.c lib/slurm/conf_syntax.h \
	lib/command_line.c lib/command_line.h \
	lib/copy.c lib/copy.h \
	lib/error.c lib/error.h \
	lib/file.c lib/file.h \
	lib/function_name.c lib/function_name.h \
	lib/hash.h \
	lib/slurm/hostlist.c lib/slurm/hostlist.h \
	lib/slurm/hostset.c lib/slurm/hostset.h \
	lib/json.c lib/json.h \
	lib/macros.h \
	lib/monitoring.c lib/monitoring.h \
	lib/number.c lib/number.h \
	lib/option.c lib/option.h \
	lib/parallel.c lib/parallel.h \
	lib/progress.c lib/progress.h \
	lib/prometheus.c lib/prometheus.h \
	lib/strbuf.c lib/strbuf.h \
	lib/table.c lib/table.h \
	lib/term.c lib/term.h \
	lib/text.c lib/text.h \
	lib/timestamp.c lib/timestamp.h \
	lib/user.c lib/user.h \
	lib/vector.h \
	lib/xalloc.c lib/xalloc.h

TRIAGE_LIBS = lib/libtriage.a $(JSON_C_LIBS)

# The part that never exits, and so may be loaded into a Slurm daemon.
noinst_LIBRARIES += lib/libplugin.a
lib_libplugin_a_SOURCES = lib/error.c lib/number.c lib/option.c lib/timestamp.c
lib_libplugin_a_CFLAGS = $(PLUGIN_CFLAGS)
