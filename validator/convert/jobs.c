// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/convert/jobs.h"

#include <inttypes.h>

#include "lib/progress.h"
#include "lib/slurm/hostlist.h"
#include "validator/layouts/facts.h"
#include "validator/repair/fixes/job_edits.h"
#include "validator/repair/fixes/job_ladder.h"

static const struct cause lacks_request = {
    "request-unsupported", "The job asks for something that the target does not have."};
static const struct cause steps_too_old = {
    "job-protocol-too-old", "The job's slurmstepd is too old for the target to talk to."};
static const struct cause steps_too_new = {
    "job-protocol-too-new",
    "The job's slurmstepd is newer than the target, which cannot talk to it."};

static const struct cause shares_unknown = {"job-gres-shares-missing",
                                            "The job holds shards or MPS, and the state does not "
                                            "have what the target needs to know of them."};

struct job_conversion {
    struct repair *repair;
    struct converter *converter;
    struct job_reader reader;
    struct editor record;
    VECTOR(job_ids) losers; // for each of the converter's losses
    job_ids on_newer_nodes;
    job_ids with_newer_clients;
};

static void job_conversion_free(struct job_conversion *jobs)
{
    job_reader_close(&jobs->reader);
    editor_close(&jobs->record);
    VECTOR_FOREACH(ids, &jobs->losers)
        job_ids_free(ids);
    VECTOR_FREE(&jobs->losers);
    job_ids_free(&jobs->on_newer_nodes);
    job_ids_free(&jobs->with_newer_clients);
}

struct node_search {
    const struct passage *passage;
    bool has_newer;
};

// A node that node_state lacks may be of any release up to the state's own.
static bool look_at_slurmd(const char *name, void *context)
{
    struct node_search *search = context;
    const struct saved_node *node = inventory_node(search->passage->nodes, name);
    search->has_newer = (node ? release_from_protocol(node->protocol) : search->passage->from) >
                        search->passage->to;
    return !search->has_newer;
}

// The shares can be worked out, but slurmctld crashes on them unless it has the nodes' devices.
static bool has_unknown_shares(const struct passage *passage, const struct job *job)
{
    if (passage->from >= NODE_DEVICES_SINCE || passage->to < GRES_SHARES_SINCE ||
        !(job_is_active(job) || job_is_completing(job)))
        return false;
    for (size_t i = 0; i < job->gres_allocated.count; i++)
        if (gres_is_shared(&job->gres_allocated.items[i]))
            return true;
    return false;
}

// A step's protocol is the older of its client's and its nodes'. But the batch and the extern step
// have that of the client that submitted the job, even on a node that was not upgraded.
static const struct cause *judge_running(struct job_conversion *jobs, const struct job *job)
{
    const struct passage *passage = jobs->converter->passage;
    bool has_newer_step = false;
    for (size_t i = 0; i < job->steps.count; i++) {
        const struct step *step = &job->steps.items[i];
        const enum release release = release_from_protocol(step->start_protocol_ver);
        if (!step_has_started(step, job->release))
            continue;
        if (release < release_oldest_loaded(passage->to))
            return &steps_too_old;
        has_newer_step |= release > passage->to;
    }
    if (has_unknown_shares(passage, job))
        return &shares_unknown;
    if (!job_is_active(job) || passage->to > passage->from)
        return NULL;
    struct node_search search = {.passage = passage};
    hostlist_each(job->nodes, look_at_slurmd, &search, NULL);
    if (search.has_newer && has_newer_step)
        return &steps_too_new;
    if (search.has_newer)
        VECTOR_PUSH(&jobs->on_newer_nodes, job->job_id);
    else if (!job->batch_flag && release_from_protocol(job->start_protocol_ver) > passage->to)
        VECTOR_PUSH(&jobs->with_newer_clients, job->job_id);
    return NULL;
}

// Returns whether the job has lost something that it asked for.
static bool note_losses(struct job_conversion *jobs, const struct job *job)
{
    const struct converter *converter = jobs->converter;
    bool has_lost_request = false;
    for (size_t i = 0; i < converter->losses.count && !job_is_finished(job); i++) {
        const struct lost_value *lost = &converter->losses.items[i];
        if (lost->loss == LOSS_DETAIL || !converter_has_just_lost(converter, lost))
            continue;
        while (jobs->losers.count <= i)
            VECTOR_PUSH(&jobs->losers, (job_ids){0});
        VECTOR_PUSH(&jobs->losers.items[i], job->job_id);
        has_lost_request |= lost->loss == LOSS_REQUEST;
    }
    return has_lost_request;
}

static int convert_job(struct job_conversion *jobs, struct error *error)
{
    struct repair *repair = jobs->repair;
    const struct job *job = &jobs->reader.job;
    if (converter_run(jobs->converter, job_reader_tree(&jobs->reader), error) < 0)
        return error_prefix(error, "job %" PRIu32 " must be dropped with `repair --drop-job` first",
                            job->job_id);
    const struct strbuf *result = &jobs->converter->result;

    const struct cause *cause = job_has_ended(job) ? NULL : judge_running(jobs, job);
    if (note_losses(jobs, job) && !cause)
        cause = &lacks_request;
    unsigned actions = 0;
    if (cause && editor_load(&jobs->record, result->data, result->length))
        actions = cause == &lacks_request ? job_edit_hold(&jobs->record)
                                          : job_ladder_take_off_nodes(&(struct job_fix){
                                                repair, job, .record = &jobs->record});
    if (actions) {
        const struct record before = {.length = result->length,
                                      .bytes = (const uint8_t *)result->data};
        struct planned_job *change = plan_add_job(&repair->plan, job->job_id, &before);
        change->actions = (uint16_t)actions;
        change->other_cause = cause;
        result = &jobs->record.bytes;
    }
    fwrite(result->data, 1, result->length, repair->workspace.draft);
    return 0;
}

static void write_notes(struct job_conversion *jobs)
{
    struct plan *plan = &jobs->repair->plan;
    const char *target = release_name(jobs->converter->passage->to);
    for (size_t i = 0; i < jobs->losers.count; i++) {
        const struct lost_value *lost = &jobs->converter->losses.items[i];
        if (lost->loss == LOSS_REQUEST)
            plan_add_job_note(plan, lacks_request.code, &jobs->losers.items[i],
                              "Slurm %s does not have %s. A pending job that asks for it is held. "
                              "If you release the job, it runs without it.",
                              target, lost->what);
        else
            plan_add_job_note(plan, "plugin-data-dropped", &jobs->losers.items[i],
                              "The data of the %s plugin in running jobs cannot be converted, and "
                              "is dropped. slurmctld then does not know what they hold of the "
                              "network. Let them end before you convert, or before other jobs "
                              "start.",
                              lost->what);
    }
    plan_add_job_note(plan, "job-on-newer-node", &jobs->on_newer_nodes,
                      "These jobs run on nodes whose slurmd is newer than %s. They are kept, "
                      "because they seem to have started before that slurmd was installed. One "
                      "that started later cannot report its end, and may then be run again.",
                      target);
    plan_add_job_note(plan, "client-too-new", &jobs->with_newer_clients,
                      "These jobs run on, but their srun or salloc is newer than %s, and cannot "
                      "give the allocation back. Cancel each when its work is done.",
                      target);
}

int convert_jobs(struct repair *repair, struct converter *converter, struct state_file *file,
                 const struct strbuf *start, struct error *error)
{
    AUTO(job_conversion_free) struct job_conversion jobs = {repair, .converter = converter};
    if (job_reader_open(&jobs.reader, file, error) < 0 ||
        repair_begin_journal(repair, start, error) < 0)
        return -1;
    repair->saved = file->saved;
    editor_open(&jobs.record, kind_job_state.record, converter->passage->to);
    enum job_event event;
    while ((event = job_reader_next(&jobs.reader, error)) == JOB_READ_JOB) {
        progress_show("Converting jobs", jobs.reader.next, file->window.file_size);
        if (convert_job(&jobs, error) < 0)
            return -1;
    }
    if (event == JOB_READ_GAP)
        state_file_describe(file, &jobs.reader.gap.fault, error);
    plan_sort(&repair->plan);
    write_notes(&jobs);
    return event == JOB_READ_END ? 0 : -1;
}
