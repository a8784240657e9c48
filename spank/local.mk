noinst_LIBRARIES += spank/capture/libbatch.a
spank_capture_libbatch_a_SOURCES = spank/capture/batch.c spank/capture/batch.h \
	spank/capture/rank.c spank/capture/rank.h spank/capture/snapshot.h

noinst_LIBRARIES += spank/capture/libwatch.a
spank_capture_libwatch_a_SOURCES = \
	spank/capture/admission.c spank/capture/admission.h \
	spank/capture/cgroup.c spank/capture/cgroup.h \
	spank/capture/channel.c spank/capture/channel.h \
	spank/capture/connector.c \
	spank/capture/crash.c spank/capture/crash.h \
	spank/capture/environment.h \
	spank/capture/fingerprint.c spank/capture/fingerprint.h \
	spank/capture/helper.c spank/capture/helper.h \
	spank/capture/log.c spank/capture/log.h \
	spank/capture/mounts.c spank/capture/mounts.h \
	spank/capture/pins.c spank/capture/pins.h \
	spank/capture/pipeline.c spank/capture/pipeline.h \
	spank/capture/quota.c spank/capture/quota.h \
	spank/capture/verdict.c spank/capture/verdict.h \
	spank/capture/watch.c spank/capture/watch.h \
	spank/plugin/options.c spank/plugin/options.h

BPF_FILES = spank/capture/bpf/probes.bpf.c spank/capture/bpf/files.h spank/capture/bpf/kernel.h \
	spank/capture/bpf/maps.h spank/capture/bpf/memory.h spank/capture/bpf/process.h \
	spank/capture/bpf/allocations.h spank/capture/bpf/areas.h spank/capture/bpf/mappings.h \
	spank/capture/bpf/members.h spank/capture/bpf/shared.h
EXTRA_DIST += $(BPF_FILES)
BPF_PRODUCTS = spank/capture/probes.bpf.o spank/capture/probes-bytes.h spank/capture/probes-version.h
CLEANFILES += $(BPF_PRODUCTS)

if HAVE_BPF
spank_capture_libwatch_a_SOURCES += \
	spank/capture/bpf-layer.c \
	spank/capture/pages.c spank/capture/pages.h \
	spank/capture/probes.c spank/capture/probes.h

# Version 2 of the instruction set is the last that verifiers before 5.12 follow well.
spank/capture/probes.bpf.o: $(BPF_FILES) spank/capture/snapshot.h \
		lib/debug/mapping_access.h lib/debug/thread_state.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BPF_CC) $(BPF_TARGET) -mcpu=v2 -std=gnu11 -O2 -g -Wall \
		$(filter -Werror,$(STRICT_CFLAGS)) -fno-stack-protector -I$(top_srcdir) \
		-c $(top_srcdir)/spank/capture/bpf/probes.bpf.c -o $@
spank/capture/probes-bytes.h: spank/capture/probes.bpf.o
	$(AM_V_GEN)od -An -v -tu1 $< | $(SED) 's/[0-9][0-9]*/&,/g' >$@.tmp && mv $@.tmp $@
spank/capture/probes-version.h: spank/capture/probes.bpf.o
	$(AM_V_GEN)cksum <$< | $(SED) 's/\([0-9]*\).*/#define PROBES_VERSION \1U/' >$@.tmp && mv $@.tmp $@
BUILT_SOURCES += $(BPF_PRODUCTS)
# For `make crashlog-watch` alone, to which BUILT_SOURCES does not apply.
BPF_USERS = spank/capture/probes.$(OBJEXT) spank/capture/crashlog_bpf-loader-main.$(OBJEXT)
$(BPF_USERS): $(BPF_PRODUCTS)

if HAVE_SLURM
pkglibexec_PROGRAMS += crashlog-bpf
crashlog_bpf_SOURCES = spank/capture/loader-main.c
crashlog_bpf_CPPFLAGS = $(AM_CPPFLAGS) $(LIBBPF_CFLAGS)
crashlog_bpf_LDADD = lib/libtriage.a $(LIBBPF_LIBS)
endif
else
spank_capture_libwatch_a_SOURCES += spank/capture/no-bpf.c
endif

if HAVE_SLURM
pkglibexec_PROGRAMS += crashlog-watch
crashlog_watch_SOURCES = spank/capture/watch-main.c
crashlog_watch_LDADD = spank/capture/libwatch.a spank/capture/libbatch.a lib/libtriage.a

pluginexecdir = $(libdir)/slurm
pluginexec_PROGRAMS = crashlog.so
crashlog_so_SOURCES = \
	spank/plugin/crashlog.c \
	spank/plugin/identity.c spank/plugin/identity.h \
	spank/plugin/options.c \
	spank/plugin/session.c spank/plugin/session.h \
	spank/capture/channel.c lib/error.c lib/number.c lib/timestamp.c
# AddressSanitizer cannot be loaded into a program that was built without it, as Slurm's are.
PLUGIN_SANITIZERS = $(SANITIZER_FLAGS:%address,undefined=%undefined)
crashlog_so_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS)
crashlog_so_CFLAGS = -std=gnu11 -fPIC -fvisibility=hidden $(STRICT_CFLAGS) $(PLUGIN_SANITIZERS)
crashlog_so_LDFLAGS = -shared -Wl,--as-needed
crashlog_so_LDADD = -ldl
endif
