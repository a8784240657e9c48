// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/analysis.h"

#include <string.h>

#include "lib/debug/core_load.h"
#include "spank/analyze/backtrace.h"
#include "spank/analyze/cause.h"
#include "spank/analyze/core-locate.h"
#include "spank/analyze/cpu.h"
#include "spank/analyze/process.h"
#include "spank/analyze/signature.h"
#include "spank/record/facts.h"

enum {
    LONGEST_MESSAGE = 1024
};

struct analysis analysis_begin(const struct snapshot_step *step)
{
    AUTO_FCLOSE FILE *cpuinfo = fopen("/proc/cpuinfo", "re");
    return (struct analysis){
        .step = step,
        .machine = machine_native(),
        .pattern = core_pattern_read(),
        .cpu_model = cpuinfo ? cpu_model(cpuinfo) : NULL,
        .allowance = core_keep_allowance(step),
    };
}

void analysis_end(struct analysis *analysis)
{
    free(analysis->cpu_model);
    images_free(&analysis->images);
}

static char *last_words(const struct batch_bytes *message)
{
    size_t length = strnlen(message->bytes, MIN(message->length, LONGEST_MESSAGE));
    while (length && message->bytes[length - 1] == '\n')
        length--;
    return length ? xstrndup(message->bytes, length) : NULL;
}

bool analysis_explain(struct analysis *analysis, const struct batch_crash *crash,
                      struct record *record)
{
    if (crash->snapshot.kind == SNAPSHOT_ADDRESS_LIMIT &&
        !cause_is_at_address_limit(&crash->snapshot))
        return false;
    AUTO_CLOSE int core = core_locate(&record->core, analysis->step, crash, &analysis->pattern);
    AUTO(core_load_free) struct loaded_core loaded = {0};
    if (core >= 0 && crash->snapshot.layer != SNAPSHOT_LAYER_BPF &&
        core_load(&loaded, core, analysis->machine, crash))
        crash = &loaded.crash;

    facts_from_snapshot(record, crash);
    process_describe(record, crash);
    record->cpu_model = xstrdup(analysis->cpu_model);
    record->message = last_words(&crash->abort_message);

    struct unwound stack;
    unwind(&stack, analysis->machine, &analysis->images, crash);
    facts_set_signal(record, &crash->snapshot, &stack.origin);
    backtrace_describe(record, &stack, &analysis->images, crash);
    cause_explain(record, crash, &stack, &analysis->images);
    signature_assign(record);
    if (core >= 0)
        core_keep(record, core, analysis->step, crash, &analysis->images, &analysis->allowance);
    return true;
}
