noinst_LIBRARIES += spank/layers/liblayers.a
spank_layers_liblayers_a_SOURCES = spank/layers/connector/connector-layer.c spank/layers/exit/exit-layer.c

BPF_FILES = \
	spank/layers/bpf/programs/allocations.h \
	spank/layers/bpf/programs/areas.h \
	spank/layers/bpf/programs/files.h \
	spank/layers/bpf/programs/kernel.h \
	spank/layers/bpf/programs/mappings.h \
	spank/layers/bpf/programs/maps.h \
	spank/layers/bpf/programs/members.h \
	spank/layers/bpf/programs/memory.h \
	spank/layers/bpf/programs/notes.h \
	spank/layers/bpf/programs/probes.bpf.c \
	spank/layers/bpf/programs/process.h \
	spank/layers/bpf/programs/python.h \
	spank/layers/bpf/programs/shared.h \
	spank/layers/bpf/programs/threads.h \
	spank/layers/bpf/programs/unloads.h
EXTRA_DIST += $(BPF_FILES)
BPF_PRODUCTS = spank/layers/bpf/probes.bpf.o spank/layers/bpf/probes-bytes.h \
	spank/layers/bpf/probes-version.h
CLEANFILES += $(BPF_PRODUCTS)

if HAVE_BPF
spank_layers_liblayers_a_SOURCES += \
	spank/layers/bpf/bpf-layer.c \
	spank/layers/bpf/lending.c spank/layers/bpf/lending.h \
	spank/layers/bpf/pages.c spank/layers/bpf/pages.h \
	spank/layers/bpf/probes.c spank/layers/bpf/probes.h

# Version 2 of the instruction set is the last that verifiers before 5.12 follow well.
spank/layers/bpf/probes.bpf.o: $(BPF_FILES) spank/protocol/event.h \
		lib/debug/python_versions.h lib/debug/mapping_access.h lib/debug/thread_state.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BPF_CC) $(BPF_TARGET) -mcpu=v2 -std=gnu11 -O2 -g -Wall \
		$(filter -Werror,$(STRICT_CFLAGS)) -fno-stack-protector -I$(top_srcdir) \
		-c $(top_srcdir)/spank/layers/bpf/programs/probes.bpf.c -o $@
spank/layers/bpf/probes-bytes.h: spank/layers/bpf/probes.bpf.o
	$(AM_V_GEN)od -An -v -tu1 $< | $(SED) 's/[0-9][0-9]*/&,/g' >$@.tmp && mv $@.tmp $@
spank/layers/bpf/probes-version.h: spank/layers/bpf/probes.bpf.o
	$(AM_V_GEN)cksum <$< | $(SED) 's/\([0-9]*\).*/#define PROBES_VERSION \1U/' >$@.tmp && mv $@.tmp $@
BUILT_SOURCES += $(BPF_PRODUCTS)
# For `make crashlog-watch` alone, to which BUILT_SOURCES does not apply.
BPF_USERS = spank/layers/bpf/lending.$(OBJEXT) \
	spank/layers/bpf/probes.$(OBJEXT) spank/layers/bpf/crashlog_bpf-loader-main.$(OBJEXT)
$(BPF_USERS): $(BPF_PRODUCTS)

if HAVE_SLURM
pkglibexec_PROGRAMS += crashlog-bpf
crashlog_bpf_SOURCES = spank/layers/bpf/loader-main.c
crashlog_bpf_CPPFLAGS = $(AM_CPPFLAGS) $(LIBBPF_CFLAGS)
crashlog_bpf_LDADD = lib/libtriage.a $(LIBBPF_LIBS)
endif
else
spank_layers_liblayers_a_SOURCES += spank/layers/bpf/not-built.c
endif
