// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/format/state_kind.h"

#include "validator/format/job_layouts.h"

const struct state_kind kind_job_state = {
    .name = "job_state",
    .preamble = PREAMBLE_NAMED,
    .header = layout_job_header,
    .record = layout_job,
    .records_name = "jobs",
};

const struct state_kind *const state_kinds[] = {
    &kind_job_state,
    NULL,
};

const struct state_kind *state_kind_from_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++)
        if (strstr(name, (*kind)->name))
            return *kind;
    return NULL;
}
