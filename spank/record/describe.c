// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/describe.h"

#include <inttypes.h>
#include <string.h>

#include "lib/function_name.h"
#include "lib/number.h"
#include "lib/text.h"

void describe_job(struct strbuf *out, const struct record *record)
{
    if (record->array_job_id > 0 && record->array_task_id >= 0)
        strbuf_printf(out, "%" PRId64 "_%" PRId64, record->array_job_id, record->array_task_id);
    else if (record->het_job_id > 0 && record->het_job_offset >= 0)
        strbuf_printf(out, "%" PRId64 "+%" PRId64, record->het_job_id, record->het_job_offset);
    else
        strbuf_printf(out, "%" PRId64, record->job_id);
}

const char *describe_program(const struct record *record)
{
    const char *path = record->script ? record->script : record->executable;
    if (path)
        return basename(path);
    return record->process_name ? record->process_name : "?";
}

void describe_signal(struct strbuf *out, const struct record *record)
{
    if (!record->signal) {
        if (record->exit_code >= 0)
            strbuf_printf(out, "exit status %" PRId64, record->exit_code);
        else
            strbuf_puts(out, "no signal known");
        return;
    }
    strbuf_puts(out, record->signal);
    if (record->si_code && record->fault_address.known)
        strbuf_printf(out, " (%s at 0x%" PRIx64 ")", record->si_code, record->fault_address.value);
    else if (record->si_code && strncmp(record->si_code, "SI_", 3) != 0)
        strbuf_printf(out, " (%s)", record->si_code);
}

const char *describe_installed_name(const char *path)
{
    static const char *const directories[] = {"/site-packages", "/dist-packages", "/lib/python3",
                                              "/lib64/python3", "/usr/lib"};
    if (text_starts_with(path, "<frozen "))
        return path;
    for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
        const char *found = strstr(path, directories[i]);
        const char *end = found ? strchr(found + strlen(directories[i]), '/') : NULL;
        if (end)
            return end + 1;
    }
    return NULL;
}

// A package has many files called __init__.py.
static const char *short_file_name(const struct record_frame *frame)
{
    const char *installed = frame->language ? describe_installed_name(frame->file) : NULL;
    return installed ? installed : basename(frame->file);
}

void describe_frame(struct strbuf *out, const struct record_frame *frame)
{
    AUTO_FREE char *function = frame->function ? function_name_shorten(frame->function) : NULL;
    if (function)
        strbuf_puts(out, function);
    else if (frame->module && frame->offset.known)
        strbuf_printf(out, "%s+0x%" PRIx64, basename(frame->module), frame->offset.value);
    else if (frame->address.known)
        strbuf_printf(out, "0x%" PRIx64, frame->address.value);
    else
        strbuf_puts(out, "?");
    if (frame->file)
        strbuf_printf(out, " at %s", short_file_name(frame));
    if (frame->file && frame->line > 0)
        strbuf_printf(out, ":%" PRId64, frame->line);
    if (frame->module && (frame->function || !frame->offset.known))
        strbuf_printf(out, " (%s)", basename(frame->module));
}

const struct record_frame *describe_native_culprit(const struct record *record)
{
    if (record->frames.count == 0)
        return NULL;
    const bool known = (uint64_t)record->culprit_frame < record->frames.count;
    return &record->frames.items[known ? record->culprit_frame : 0];
}

const struct record_frame *describe_script_culprit(const struct record *record)
{
    const bool known = (uint64_t)record->culprit_script_frame < record->script_frames.count;
    return known ? &record->script_frames.items[record->culprit_script_frame] : NULL;
}

const struct record_frame *describe_culprit(const struct record *record)
{
    const struct record_frame *native = describe_native_culprit(record);
    const struct record_frame *script = describe_script_culprit(record);
    const bool is_own_line = native && native->line > 0 && !native->interpreter && native->module &&
                             !describe_installed_name(native->module);
    return script && !is_own_line ? script : native;
}

void describe_core(struct strbuf *out, const struct record *record, enum core_status status)
{
    const struct record_core *core = &record->core;
    const char *path = core->path ? core->path : "the file";
    switch (status) {
    case CORE_PRESENT:
        strbuf_printf(out, "%s (%s)", path, number_format_size((uint64_t)MAX(core->bytes, 0)).text);
        if (core->temporary)
            strbuf_puts(out, ", which Slurm deletes when the job ends");
        return;
    case CORE_REMOTE:
        strbuf_printf(out, "%s on %s's own disk", path, record->node);
        return;
    case CORE_TRUNCATED:
    case CORE_OVERWRITTEN:
    case CORE_INACCESSIBLE:
        strbuf_printf(out, "%s is %s", path, record_core_status_names[status]);
        break;
    case CORE_MISSING:
        strbuf_printf(out, core->path ? "%s is gone" : "missing", path);
        if (core->temporary)
            strbuf_puts(out, ": Slurm deleted it when the job ended");
        break;
    default:
        strbuf_puts(out, record_core_status_names[status]);
    }
    if (core->reason && status == core->status)
        strbuf_printf(out, ": %s", core->reason);
}

static bool is_notable(const struct record *record, int64_t bytes)
{
    return bytes > 0 && bytes >= MAX(record->peak_memory, record->limits.cgroup_memory / 4) / 10;
}

void describe_other_processes(struct strbuf *out, const struct record *record, size_t most)
{
    const struct record_memory_use *use = &record->memory_use;
    size_t count = 0;
    while (count < MIN(most, use->largest.count) &&
           is_notable(record, use->largest.items[count].resident))
        count++;
    if (!count)
        return;
    if (use->other_processes == 1)
        strbuf_puts(out, "The job had one other process on that node: ");
    else
        strbuf_printf(out, "The job had %" PRId64 " other processes on that node. The largest %s ",
                      use->other_processes, count == 1 ? "was" : "were");
    for (size_t i = 0; i < count; i++) {
        const struct record_process *process = &use->largest.items[i];
        const char *separator = i + 1 < count ? ", " : " and ";
        strbuf_printf(out, "%s%s (%s)", i ? separator : "", process->name ? process->name : "?",
                      number_format_size((uint64_t)process->resident).text);
    }
    strbuf_putc(out, '.');
}

void describe_shared_memory(struct strbuf *out, const struct record *record)
{
    if (is_notable(record, record->memory_use.shared))
        strbuf_printf(out,
                      "The job's shared memory and its files in tmpfs, such as /dev/shm, took %s.",
                      number_format_size((uint64_t)record->memory_use.shared).text);
}

void describe_missing_names(struct strbuf *out, const struct record *record)
{
    VECTOR_FOREACH(module, &record->modules) {
        if (module->unnamed_because && module->path) {
            strbuf_printf(out, "Function names are missing for %s, because %s.",
                          basename(module->path), module->unnamed_because);
            return;
        }
    }
}

void describe_concurrent_use(struct strbuf *out, const struct record *record)
{
    const struct record_concurrent_use *use = &record->concurrent_use;
    if (use->library && use->other_threads > 0)
        strbuf_printf(out, "%" PRId64 " other %s inside %s.", use->other_threads,
                      use->other_threads == 1 ? "thread was" : "threads were",
                      basename(use->library));
}

void describe_thread(struct strbuf *out, const struct record *record,
                     const struct record_thread *thread)
{
    const char *library = record->concurrent_use.library;
    strbuf_printf(out, "thread %" PRId64, thread->thread_id);
    if (!thread->frames.count)
        return;
    const struct record_frame *shown = thread->frames.items;
    VECTOR_FOREACH(frame, &thread->frames) {
        if (library && frame->module && !strcmp(frame->module, library)) {
            shown = frame;
            break;
        }
    }
    strbuf_puts(out, " in ");
    describe_frame(out, shown);
}
