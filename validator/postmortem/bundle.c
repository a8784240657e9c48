// SPDX-License-Identifier: GPL-2.0-or-later
// Only named members go in. A log's line or a finding's message may quote any text of a user's, so
// those stay out.
#include "validator/postmortem/bundle.h"

#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>

#include "config.h"
#include "lib/child.h"
#include "lib/cleanup.h"
#include "lib/copy.h"
#include "lib/file.h"
#include "validator/report/fields.h"
#include "validator/report/report.h"
#include "validator/state/job_directories.h"

#define FOLDER "slurm-postmortem"

enum {
    MOST_JOBS = 20,
    MOST_FINDINGS = 1000,
    TAR_TIMEOUT_MS = 60000,
};

static json_object *versions_json(const struct check *check)
{
    struct utsname host;
    uname(&host);
    json_object *object = json_new_object();
    json_set_text(object, "slurm_statecheck", PACKAGE_VERSION);
    json_set_text(object, "slurmctld_of_core", check->crash->version);
    json_set_text(object, "slurmctld_to_start",
                  check_knows_target(check) ? target_name(&check->target).text : NULL);
    json_set_text(object, "state",
                  release_has_layouts(check->release) ? release_name(check->release) : NULL);
    json_set_text(object, "kernel", host.release);
    json_set_text(object, "machine", host.machine);
    return object;
}

static json_object *pick(json_object *from, const char *const *keys)
{
    json_object *object = from ? json_new_object() : NULL;
    for (; from && *keys; keys++)
        json_set(object, *keys, json_object_get(json_object_object_get(from, *keys)));
    return object;
}

static json_object *crash_json(const struct check *check)
{
    AUTO_JSON json_object *whole = report_crash_json(check);
    json_object *object =
        pick(whole, (const char *const[]){"signal", "frames", "job_ids", "step", "certainty",
                                          "core_status", "time", "file", "line", "explained_by",
                                          "next_start", NULL});
    json_set(object, "rehearsal",
             pick(json_object_object_get(whole, "rehearsal"),
                  (const char *const[]){"outcome", "when", "version", "signal", "frames", NULL}));
    return object;
}

static json_object *findings_json(const struct check *check)
{
    json_object *list = json_new_array();
    for (size_t i = 0; i < MIN(check->findings.count, MOST_FINDINGS); i++) {
        AUTO_JSON json_object *whole =
            report_finding_json(&check->findings.items[i], check->subject);
        json_append(list, pick(whole, (const char *const[]){"code", "severity", "effect", "file",
                                                            "offset", "job_id", "outcome", NULL}));
    }
    return list;
}

// The job of the crash, and those that would keep slurmctld from running.
static json_object *jobs_json(const struct check *check)
{
    AUTO(job_ids_free) job_ids ids = {0};
    if (check->crash->certainty >= CRASH_JOB_LIKELY)
        VECTOR_PUSH(&ids, check->crash->job.job_id);
    VECTOR_FOREACH(finding, &check->findings)
        if (finding->job.job_id && finding->rule->effect >= EFFECT_REFUSES && ids.count < MOST_JOBS)
            VECTOR_PUSH(&ids, finding->job.job_id);
    job_ids_sort(&ids);

    json_object *list = json_new_array();
    AUTO(saved_jobs_close) struct saved_jobs saved = SAVED_JOBS_INIT;
    struct job_reader *jobs = ids.count ? subject_open_jobs(check->subject, &saved) : NULL;
    for (enum job_event event; jobs && (event = job_reader_next(jobs, NULL)) > JOB_READ_END;)
        if (event == JOB_READ_JOB && VECTOR_SEARCH(&ids, &jobs->job.job_id, job_ids_compare))
            json_append(list, fields_job_json(jobs, true));
    return list;
}

static int write_files(int parent, const struct check *check, struct error *error)
{
    static const struct {
        const char *name;
        json_object *(*make)(const struct check *);
    } files[] = {{"versions.json", versions_json},
                 {"crash.json", crash_json},
                 {"findings.json", findings_json},
                 {"jobs.json", jobs_json}};
    AUTO_CLOSE int folder = copy_make_directory(parent, FOLDER, error);
    for (size_t i = 0; folder >= 0 && i < ARRAY_SIZE(files); i++) {
        AUTO_JSON json_object *value = files[i].make(check);
        const char *text = json_object_to_json_string_ext(
            value,
            JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
        if (file_replace(folder, files[i].name, text, strlen(text), 0644, false, error) < 0)
            return -1;
    }
    return folder < 0 ? -1 : 0;
}

static int pack(struct strbuf *archive, const struct check *check, struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/statecheck-bundle.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (!mkdtemp(path))
        return error_sys(error, "cannot make %s", path);
    AUTO_CLOSE int parent = copy_open_directory(AT_FDCWD, path, error);
    int result = parent < 0 ? -1 : write_files(parent, check, error);
    if (result == 0 && child_run_program((const char *const[]){"tar", "--create", "--gzip",
                                                               "--file=-", "--owner=0", "--group=0",
                                                               "--directory", path, FOLDER, NULL},
                                         TAR_TIMEOUT_MS, archive) < 0)
        result = error_set(error, "tar or gzip is missing, or has failed");
    copy_remove(AT_FDCWD, path, NULL);
    return result;
}

int bundle_write(const char *path, const struct check *check, struct error *error)
{
    AUTO_STRBUF struct strbuf archive = {0};
    if (access(path, F_OK) == 0)
        return error_set(error, "%s exists already", path);
    return pack(&archive, check, error) < 0
               ? -1
               : file_replace(AT_FDCWD, path, archive.data, archive.length, 0600, false, error);
}
