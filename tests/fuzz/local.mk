# make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGETS='batch ...']; needs clang.
FUZZ_SECONDS = 600
FUZZ_TARGETS = $(notdir $(FUZZERS))
FUZZERS =
EXTRA_PROGRAMS += $(FUZZERS)
EXTRA_DIST += tests/fuzz/fuzz.h tests/fuzz/run

.PHONY: fuzz
fuzz:
	$(top_srcdir)/tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

clean-local: clean-fuzz
.PHONY: clean-fuzz
clean-fuzz:
	rm -rf fuzz

if HAVE_LIBDW
FUZZERS += tests/fuzz/core-file tests/fuzz/core-pattern tests/fuzz/batch
tests_fuzz_core_file_LDADD = $(ANALYZE_LIBS)
tests_fuzz_core_file_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
tests_fuzz_core_pattern_LDADD = $(ANALYZE_LIBS)
tests_fuzz_core_pattern_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
tests_fuzz_batch_LDADD = $(ANALYZE_LIBS)
tests_fuzz_batch_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
endif

FUZZERS += tests/fuzz/python-stack
tests_fuzz_python_stack_LDADD = $(DEBUG_LIBS) $(TRIAGE_LIBS)
tests_fuzz_python_stack_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

FUZZERS += tests/fuzz/container-image
tests_fuzz_container_image_LDADD = $(DEBUG_LIBS) $(TRIAGE_LIBS)
tests_fuzz_container_image_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

FUZZERS += tests/fuzz/record-reader
EXTRA_DIST += tests/fuzz/record-reader.json
tests_fuzz_record_reader_LDADD = $(CRASHLOG_CLI_LIBS)
tests_fuzz_record_reader_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

FUZZERS += tests/fuzz/hostlist tests/fuzz/salvage tests/fuzz/slurm-conf tests/fuzz/state-file
tests_fuzz_hostlist_LDADD = $(TRIAGE_LIBS)
tests_fuzz_hostlist_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
tests_fuzz_salvage_LDADD = $(STATECHECK_LIBS)
tests_fuzz_salvage_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
tests_fuzz_slurm_conf_LDADD = $(STATECHECK_LIBS)
tests_fuzz_slurm_conf_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
tests_fuzz_state_file_LDADD = $(STATECHECK_LIBS)
tests_fuzz_state_file_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

FUZZERS += tests/fuzz/sacctmgr-output
tests_fuzz_sacctmgr_output_LDADD = $(STATECHECK_LIBS)
tests_fuzz_sacctmgr_output_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

FUZZERS += tests/fuzz/postmortem
EXTRA_DIST += tests/fuzz/postmortem-seed.c
tests_fuzz_postmortem_LDADD = $(STATECHECK_LIBS)
tests_fuzz_postmortem_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

FUZZERS += tests/fuzz/rehearsal
tests_fuzz_rehearsal_LDADD = $(STATECHECK_LIBS)
tests_fuzz_rehearsal_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

FUZZERS += tests/fuzz/stacks-answer
tests_fuzz_stacks_answer_LDADD = $(CRASHLOG_CLI_LIBS)
tests_fuzz_stacks_answer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
