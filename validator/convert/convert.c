// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/convert/convert.h"

#include "validator/checks/run/run.h"
#include "validator/convert/files.h"
#include "validator/convert/surroundings.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"
#include "validator/repair/fixes/fixes.h"

static int require_convertible(const struct subject *subject, struct error *error)
{
    if (*subject->unknown_target.text)
        return error_set(error, "%s", subject->unknown_target.text);
    if (subject->lone_kind)
        return error_set(error, "%s is a single file, and convert needs the whole state directory",
                         subject->path);
    if (subject->target.release < CONVERTS_SINCE)
        return error_set(error, "--target: convert knows only Slurm %s and later",
                         release_name(CONVERTS_SINCE));
    return 0;
}

// Only select/linear gives out whole nodes, and no parts of them.
static bool jobs_show_linear(const struct subject *subject)
{
    AUTO(saved_jobs_close) struct saved_jobs jobs = SAVED_JOBS_INIT;
    struct job_reader *reader = subject_open_jobs(subject, &jobs);
    while (reader && job_reader_next(reader, NULL) == JOB_READ_JOB)
        if (reader->job.resources.present)
            return !(node_number(job_reader_tree(reader)->nodes.items,
                                 FIELD(job, resources_cr_type), 0) &
                     CR_PARTS_OF_NODES);
    return false;
}

static uint32_t find_select_plugin(const struct subject *subject, enum release from)
{
    const enum release to = subject->target.release;
    if (!subject->conf) {
        const bool is_needed = from > READS_SELECT_ID_THROUGH && to <= READS_SELECT_ID_THROUGH;
        return is_needed && jobs_show_linear(subject) ? SELECT_LINEAR : SELECT_CONS_TRES;
    }
    const char *name = conf_select_plugin(subject->conf, to);
    return strcmp(name, "linear") == 0     ? SELECT_LINEAR
           : strcmp(name, "cons_res") == 0 ? SELECT_CONS_RES
                                           : SELECT_CONS_TRES;
}

// What only the target would fail on is repaired. The configuration has no say in that: where it
// does not fit the state, the admin decides which of the two to change.
static int treat_for_target(struct repair *repair, struct error *error)
{
    struct subject *result = &repair->workspace.subject;
    const struct subject whole = *result;
    result->conf = NULL;
    result->is_snapshot = true; // the job directories were checked, and do not change
    repair->changes_jobs = repair->plan.journal != NULL;
    const int status = fixes_treat_findings(repair, error);
    *result = whole;
    job_ids_free(&repair->directories); // none is set aside
    if (status < 0 || (repair->plan.jobs.count && fixes_locate_results(repair, error) < 0))
        return -1;
    return fixes_require_success(repair, error);
}

static int plan_conversion(struct repair_session *session, struct error *error)
{
    struct repair *repair = &session->repair;
    const struct subject *subject = &session->subject;
    AUTO(inventory_free) struct inventory nodes = {0};
    if (require_convertible(subject, error) < 0 ||
        fixes_require_sound_state(repair, subject, error) < 0 ||
        repair_open_workspace(session, error) < 0 ||
        job_directories_list(subject->directory, &repair->directories, error) < 0)
        return -1;
    const enum release from = repair->check.release;
    if (!from)
        return error_set(error, "%s has no saved state to convert", subject->path);
    inventory_read(&nodes, subject->directory, from);
    struct passage passage = {from, subject->target.release, find_select_plugin(subject, from),
                              &nodes};
    repair->plan.converts_from = from;
    if (convert_files(repair, &passage, error) < 0)
        return -1;
    passage.from = from;
    if (convert_surroundings(repair, &passage, error) < 0 ||
        (!plan_is_empty(&repair->plan) && treat_for_target(repair, error) < 0))
        return -1;
    check_free(&repair->check);
    // In place, the state itself is checked once it is written.
    if (!session->request.in_place || plan_is_empty(&repair->plan))
        check_run(&repair->check, &repair->workspace.subject);
    return 0;
}

const struct operation operation_convert = {
    .verb = "convert",
    .noun = "conversion",
    .done = "Converted ",
    .plan = plan_conversion,
};
