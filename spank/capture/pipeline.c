// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/capture/pipeline.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "lib/file.h"
#include "lib/timestamp.h"
#include "spank/capture/cgroup.h"
#include "spank/capture/log.h"

#define MOST_REPORT_BYTES ((size_t)16 * 1024)
#define BARE_RECORD_BYTES 1024 // about what a record takes beyond its analysis
#define BARE_REPORT_NODES 8

void pipeline_init(struct pipeline *pipeline, struct watch *watch, int count, char **words)
{
    *pipeline = (struct pipeline){.watch = watch,
                                  .quota = {.options = &watch->options},
                                  .analyzer = helper_find("crashlog-analyze"),
                                  .recorder = helper_find("crashlog-record"),
                                  .helper = HELPER_IDLE,
                                  .reporter = HELPER_IDLE,
                                  .batch = -1};
    struct capture_options ignored;
    VECTOR_PUSH(&pipeline->store_words, NULL);
    for (int i = 0; i < count; i++)
        if (capture_options_apply(&ignored, words[i], NULL) == 0)
            VECTOR_PUSH(&pipeline->store_words, words[i]);
    VECTOR_PUSH(&pipeline->store_words, NULL);
}

// Sealed, since the user's helper is given the same file that root's reads afterwards.
static int sealed_file(const struct strbuf *content)
{
    AUTO_CLOSE int fd = memfd_create("crashlog", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && file_write_all(fd, strbuf_text(content), content->length) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) == 0 &&
        lseek(fd, 0, SEEK_SET) == 0)
        return TAKE(fd, -1);
    log_info("cannot hold a batch of crashes: %s", strerror(errno));
    return -1;
}

static struct usage take_quota(struct pipeline *pipeline, struct usage wanted)
{
    return quota_take(&pipeline->quota, wanted, timestamp_monotonic_ms() / 1000);
}

static struct snapshot_step describe_batch(const struct pipeline *pipeline, size_t count)
{
    struct snapshot_step step = pipeline->watch->description.step;
    step.count = (uint32_t)count;
    step.crashes = pipeline->crashes + pipeline->watch->omitted;
    step.omitted = pipeline->watch->omitted;
    step.keep_cores -= MIN(step.keep_cores, pipeline->cores_offered);
    return step;
}

// Gives the crash a place in the batch, or counts it as omitted.
static void admit(struct pipeline *pipeline, struct crash *crash,
                  const struct cgroup_memory *memory, struct strbuf *snapshots)
{
    struct watch *watch = pipeline->watch;
    struct usage granted = {0};
    if (!pipeline->is_capped)
        granted = take_quota(pipeline, (struct usage){.records = 1, .syslog_lines = 1});
    if (!granted.records) {
        pipeline->is_capped = true;
        watch->omitted++;
        return;
    }
    struct snapshot *snapshot = &crash->snapshot;
    snapshot->size = sizeof *snapshot;
    snapshot->serial = (uint32_t)watch->admitted.count;
    snapshot->flags |= granted.syslog_lines ? 0 : SNAPSHOT_NO_SYSLOG;
    snapshot->cgroup_limit = memory->limit;
    snapshot->cgroup_peak = memory->peak;
    VECTOR_PUSH(&watch->admitted, *snapshot);
    crash_serialize(crash, &watch->pins, snapshots);
    pipeline->crashes++;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE((*(struct crash *const *)a)->snapshot.time_ns,
                   (*(struct crash *const *)b)->snapshot.time_ns);
}

static void admit_ended(struct pipeline *pipeline, struct strbuf *snapshots)
{
    struct watch *watch = pipeline->watch;
    const struct cgroup_memory memory = cgroup_read_memory((pid_t)watch->description.stepd_pid);
    VECTOR_SORT(&watch->pending, compare_times);
    size_t kept = 0;
    pipeline->is_capped = false;
    VECTOR_FOREACH(crash, &watch->pending) {
        if (!((*crash)->snapshot.flags & SNAPSHOT_HAS_STATUS) && !pipeline->is_closing) {
            watch->pending.items[kept++] = *crash;
            continue;
        }
        if (watch_is_crash(watch, &(*crash)->snapshot))
            admit(pipeline, *crash, &memory, snapshots);
        crash_free(*crash);
    }
    watch->pending.count = kept;
}

// A count alone makes a batch only at the end, and only while the caps allow such records.
static bool wants_tally(struct pipeline *pipeline)
{
    struct watch *watch = pipeline->watch;
    if (!pipeline->is_closing || !watch->omitted)
        return false;
    if (take_quota(pipeline, (struct usage){.tallies = 1}).tallies)
        return true;
    log_info("%u crashes met a cap and are counted only here", watch->omitted);
    pipeline->crashes += TAKE(watch->omitted, 0);
    return false;
}

// A helper that was killed may have left half a line.
static void keep_whole_lines(struct strbuf *text)
{
    const char *last = memrchr(strbuf_text(text), '\n', text->length);
    strbuf_truncate(text, last ? (size_t)(last + 1 - text->data) : 0);
}

static void start_recorder(struct pipeline *pipeline)
{
    struct strbuf *output = &pipeline->helper.output;
    keep_whole_lines(output);
    strbuf_append(&pipeline->analyses, strbuf_text(output), output->length);
    take_quota(pipeline,
               (struct usage){.bytes = output->length + pipeline->batch_count * BARE_RECORD_BYTES});

    AUTO_CLOSE int analyses = sealed_file(output);
    AUTO_CLOSE int batch = TAKE(pipeline->batch, -1);
    helper_start(&pipeline->helper,
                 &(struct helper_plan){.program = &pipeline->recorder,
                                       .arguments = pipeline->store_words.items + 1,
                                       .input = batch,
                                       .analyses = analyses,
                                       .slot = -1,
                                       .seconds = pipeline->watch->options.timeout_seconds});
    pipeline->stage = STAGE_RECORDING;
}

static void make_batch(struct pipeline *pipeline)
{
    struct watch *watch = pipeline->watch;
    const size_t first = watch->admitted.count;
    AUTO_STRBUF struct strbuf snapshots = {0};
    if (watch->pending.count)
        admit_ended(pipeline, &snapshots);
    pipeline->batch_count = watch->admitted.count - first;
    if (!pipeline->batch_count && !wants_tally(pipeline))
        return;

    const struct snapshot_step step = describe_batch(pipeline, pipeline->batch_count);
    pipeline->crashes += TAKE(watch->omitted, 0);
    for (size_t i = first; i < watch->admitted.count; i++)
        pipeline->cores_offered += WCOREDUMP(watch->admitted.items[i].wait_status) != 0;
    AUTO_STRBUF struct strbuf batch = {0};
    strbuf_append(&batch, &step, sizeof step);
    strbuf_append(&batch, strbuf_text(&snapshots), snapshots.length);
    pipeline->batch = sealed_file(&batch);
    pipeline->queued_until =
        timestamp_monotonic_ms() + (int64_t)watch->options.timeout_seconds * 1000;
    pipeline->stage = STAGE_QUEUED;
}

static void start_analyzer(struct pipeline *pipeline)
{
    const struct watch *watch = pipeline->watch;
    const int slot = pipeline->batch_count ? quota_take_helper_slot(&pipeline->quota) : -1;
    if (slot < 0) {
        if (!pipeline->batch_count || timestamp_monotonic_ms() >= pipeline->queued_until)
            start_recorder(pipeline);
        return;
    }
    VECTOR(int) pinned = {0};
    VECTOR_FOREACH(pin, &watch->pins.table)
        if (pin->fd >= 0)
            VECTOR_PUSH(&pinned, pin->fd);
    const uint64_t most = watch->options.step.bytes;
    helper_start(&pipeline->helper,
                 &(struct helper_plan){.program = &pipeline->analyzer,
                                       .account = &watch->account,
                                       .input = pipeline->batch,
                                       .analyses = -1,
                                       .inherited = pinned.items,
                                       .inherited_count = pinned.count,
                                       .slot = slot,
                                       .seconds = watch->options.timeout_seconds,
                                       .most_output = most - MIN(most, pipeline->analyses.length)});
    VECTOR_FREE(&pinned);
    pipeline->stage = STAGE_ANALYZING;
}

bool pipeline_advance(struct pipeline *pipeline)
{
    struct watch *watch = pipeline->watch;
    for (;;) {
        const bool is_pinned = pins_advance(&watch->pins);
        const enum pipeline_stage stage = pipeline->stage;
        if (stage == STAGE_IDLE && is_pinned)
            make_batch(pipeline);
        else if (stage == STAGE_QUEUED)
            start_analyzer(pipeline);
        else if (stage == STAGE_ANALYZING && helper_collect(&pipeline->helper))
            start_recorder(pipeline);
        else if (stage == STAGE_RECORDING && helper_collect(&pipeline->helper))
            pipeline->stage = STAGE_IDLE;
        // Soon, since on NFS an open file keeps its directory from being removed.
        if (!watch->pending.count && pipeline->stage != STAGE_QUEUED)
            pins_clear(&watch->pins);
        if (pipeline->stage == stage)
            return stage == STAGE_IDLE && !watch->pending.count;
    }
}

static void start_reporter(struct pipeline *pipeline, int slot)
{
    const struct watch *watch = pipeline->watch;
    const struct snapshot_step step = describe_batch(pipeline, watch->admitted.count);
    AUTO_STRBUF struct strbuf headers = {0};
    strbuf_append(&headers, &step, sizeof step);
    VECTOR_FOREACH(snapshot, &watch->admitted)
        strbuf_append(&headers, snapshot, sizeof *snapshot);
    AUTO_CLOSE int batch = sealed_file(&headers);
    AUTO_CLOSE int analyses = sealed_file(&pipeline->analyses);

    const char *arguments[] = {"--report", NULL, NULL};
    for (const char **word = pipeline->store_words.items + 1; *word; word++)
        if (strncmp(*word, "dir=", strlen("dir=")) == 0)
            arguments[1] = *word;
    helper_start(&pipeline->reporter,
                 &(struct helper_plan){.program = &pipeline->analyzer,
                                       .arguments = arguments,
                                       .account = &watch->account,
                                       .input = batch,
                                       .analyses = analyses,
                                       .slot = slot,
                                       .seconds = watch->options.timeout_seconds,
                                       .most_output = MOST_REPORT_BYTES});
    pipeline->has_reporter = true;
}

// Only the first few nodes say it, as there may be thousands.
static void send_bare_report(const struct pipeline *pipeline)
{
    const struct watch *watch = pipeline->watch;
    const struct snapshot_step *step = &watch->description.step;
    size_t count = pipeline->crashes + watch->omitted;
    VECTOR_FOREACH(crash, &watch->pending)
        count += watch_is_crash(watch, &(*crash)->snapshot);
    if (!count || step->node_index >= BARE_REPORT_NODES)
        return;
    AUTO_FREE char *text =
        xasprintf("crashlog: %zu %s crashed on %s. For details: slurm-crashlog info %u\n", count,
                  count == 1 ? "process" : "processes", step->node, step->job_id);
    channel_send(CHANNEL_FD, MESSAGE_REPORT, text, strlen(text));
}

bool pipeline_report(struct pipeline *pipeline, bool is_late)
{
    const struct watch *watch = pipeline->watch;
    const bool is_analyzed = !watch->pending.count && pipeline->stage != STAGE_QUEUED &&
                             pipeline->stage != STAGE_ANALYZING;
    if (pipeline->has_reported || watch->description.step.report == SNAPSHOT_REPORT_OFF ||
        (is_analyzed && !pipeline->crashes && !watch->omitted))
        return true;
    if (is_analyzed && !pipeline->has_reporter && pipeline->analyzer.fd >= 0) {
        const int slot = quota_take_helper_slot(&pipeline->quota);
        if (slot >= 0)
            start_reporter(pipeline, slot);
    }
    const bool is_over = pipeline->has_reporter ? helper_collect(&pipeline->reporter)
                                                : is_analyzed && pipeline->analyzer.fd < 0;
    if (!is_over && !is_late)
        return false;
    // After a good analysis, an empty report means that there is nothing for this node to say.
    const struct strbuf *text = &pipeline->reporter.output;
    keep_whole_lines(&pipeline->reporter.output);
    if (is_over && (text->length || pipeline->analyses.length))
        channel_send(CHANNEL_FD, MESSAGE_REPORT, text->data, text->length);
    else
        send_bare_report(pipeline);
    cleanup_close(&pipeline->reporter.fd);
    pipeline->has_reported = true;
    return true;
}

void pipeline_run_recorder(struct pipeline *pipeline, const char *mode, int slot, uint64_t seconds)
{
    pipeline->store_words.items[0] = mode;
    helper_start(&pipeline->helper, &(struct helper_plan){.program = &pipeline->recorder,
                                                          .arguments = pipeline->store_words.items,
                                                          .input = -1,
                                                          .analyses = -1,
                                                          .slot = slot,
                                                          .seconds = seconds});
}
