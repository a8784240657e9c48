// SPDX-License-Identifier: GPL-2.0-or-later
// Input: a batch of events, which is read, analysed for both machines, and reported.
#include <assert.h>
#include <fcntl.h>
#include <string.h>

#include "spank/analyze/analysis.h"
#include "spank/analyze/report.h"
#include "tests/fuzz/fuzz.h"

// The input may name no files but the seed's program and the C library.
static void confine(struct process_file *file, bool is_mapped)
{
    const char *program = getenv("FUZZ_PROGRAM");
    static int program_fd = -1;
    static int library_fd = -1;
    if (program && program_fd < 0) {
        program_fd = open(program, O_PATH);
        library_fd = open(getenv("FUZZ_LIBRARY") ?: program, O_PATH);
    }
    file->deleted = true;
    file->fd = !is_mapped || *file->path != '/' ? -1
               : strstr(file->path, "libc")     ? library_fd
                                                : program_fd;
}

static void try_crash(struct analysis *analysis, const struct batch_crash *crash)
{
    AUTO_RECORD struct record record = record_init();
    if (!analysis_explain(analysis, crash, &record))
        return;
    assert(record.signature && (record.kind == KIND_STACK || (record.evidence && record.advice)));
    assert(record.frames.count <= RECORD_MAX_FRAMES);

    // Root must accept what the helper writes.
    AUTO_FREE char *text = record_to_text(&record);
    AUTO_RECORD struct record again;
    const int result = record_parse(&again, text, strlen(text), NULL);
    assert(result == 0 && again.cause == record.cause);

    AUTO_STRBUF struct strbuf report = {0};
    report_write(&report, analysis->step, &record, 1, NULL);
    assert(report.length <= 16 * 1024 && !strchr(strbuf_text(&report), '\033'));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    // Kept between inputs, as it is between a batch's crashes.
    static struct analysis analysis;
    struct batch batch;
    if (batch_parse(&batch, bytes, length, NULL))
        return 0;
    analysis.step = &batch.step;
    analysis.machine = batch.step.node_index & 1 ? &machine_aarch64 : &machine_x86_64;
    snprintf(analysis.pattern.text, sizeof analysis.pattern.text, "%s",
             batch.step.node_index & 2 ? "|/usr/share/apport/apport" : "core.%e.%p");
    for (size_t i = 0; i < batch.step.count; i++) {
        struct batch_crash *crash = &batch.crashes[i];
        confine(&crash->executable, false);
        confine(&crash->directory, false);
        confine(&crash->image.root, false);
        crash->output = PROCESS_NO_FILE;
        crash->event.flags &= ~(uint32_t)EVENT_IS_ALIVE;
        for (size_t j = 0; j < crash->image.mapping_count; j++)
            confine(&crash->image.mappings[j].file, true);
        try_crash(&analysis, crash);
    }
    batch_free(&batch);
    return 0;
}
