// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/columns.h"

#include <string.h>

#include "lib/timestamp.h"
#include "lib/user.h"
#include "spank/record/core.h"
#include "spank/record/describe.h"

#define WRITER(name)                                                  \
    static void name(struct strbuf *out, const struct record *record, \
                     size_t offset __attribute__((unused)))

WRITER(write_text)
{
    const char *text = *(char *const *)((const char *)record + offset);
    strbuf_puts(out, text ? text : "");
}

WRITER(write_number)
{
    const int64_t number = *(const int64_t *)((const char *)record + offset);
    if (number >= 0)
        strbuf_printf(out, "%" PRId64, number);
}

WRITER(write_time)
{
    strbuf_puts(out, timestamp_format(record->time_us / MICROSECONDS).text);
}

WRITER(write_job)
{
    describe_job(out, record);
    strbuf_printf(out, ".%s", record->step_id);
}

WRITER(write_raw_job)
{
    strbuf_printf(out, "%" PRId64 ".%s", record->job_id, record->step_id);
}

WRITER(write_user)
{
    strbuf_puts(out, user_name((uid_t)record->user_id));
}

WRITER(write_cause)
{
    strbuf_puts(out, record_cause_names[record->cause]);
}

WRITER(write_kind)
{
    strbuf_puts(out, record_kind_names[record->kind]);
}

WRITER(write_layer)
{
    strbuf_puts(out, record_layer_names[record->layer]);
}

WRITER(write_core)
{
    strbuf_puts(out, record_core_status_names[core_status_now(record)]);
}

WRITER(write_address)
{
    if (record->fault_address.known)
        strbuf_printf(out, "0x%" PRIx64, record->fault_address.value);
}

WRITER(write_program)
{
    if (record_is_stand_in(record))
        strbuf_printf(out, "(%" PRId64 " more)", record->count);
    else
        strbuf_puts(out, describe_program(record));
}

WRITER(write_function)
{
    const struct record_frame *culprit = describe_culprit(record);
    if (culprit && culprit->function)
        strbuf_puts(out, culprit->function);
    else if (culprit)
        describe_frame(out, culprit);
}

WRITER(write_line)
{
    const struct record_frame *culprit = describe_culprit(record);
    if (culprit && culprit->file && culprit->line > 0)
        strbuf_printf(out, "%s:%" PRId64, culprit->file, culprit->line);
}

#define TEXT(member) write_text, offsetof(struct record, member)
#define NUMBER(member) write_number, offsetof(struct record, member)

const struct column columns[] = {
    {"Time", write_time, 0},
    {"Cluster", TEXT(cluster)},
    {"JobID", write_job, 0},
    {"JobIDRaw", write_raw_job, 0},
    {"JobName", TEXT(job_name)},
    {"Step", TEXT(step_id)},
    {"Restarts", NUMBER(restart_count)},
    {"User", write_user, 0},
    {"UID", NUMBER(user_id)},
    {"Node", TEXT(node)},
    {"NodeList", TEXT(node)},
    {"Rank", NUMBER(rank)},
    {"PID", NUMBER(pid)},
    {"Count", NUMBER(count)},
    {"Program", write_program, 0},
    {"Executable", TEXT(executable)},
    {"Script", TEXT(script)},
    {"WorkDir", TEXT(directory)},
    {"Signal", TEXT(signal)},
    {"Code", TEXT(si_code)},
    {"Address", write_address, 0},
    {"ExitCode", NUMBER(exit_code)},
    {"Cause", write_cause, 0},
    {"Message", TEXT(message)},
    {"Function", write_function, 0},
    {"Line", write_line, 0},
    {"Signature", TEXT(signature)},
    {"MaxRSS", NUMBER(peak_memory)},
    {"Core", write_core, 0},
    {"CorePath", TEXT(core.path)},
    {"CoreBytes", NUMBER(core.bytes)},
    {"Layer", write_layer, 0},
    {"Kind", write_kind, 0},
    {"Ranks", TEXT(ranks)},
};

const size_t column_count = ARRAY_SIZE(columns);

const struct column *columns_find(const char *name)
{
    const struct column *found = NULL;
    for (const struct column *column = columns; *name && column < columns + column_count;
         column++) {
        if (strcasecmp(name, column->name) == 0)
            return column;
        if (!found && strncasecmp(name, column->name, strlen(name)) == 0)
            found = column;
    }
    return found;
}

bool columns_is_numeric(const struct column *column)
{
    return column->write == write_number;
}
