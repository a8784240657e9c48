// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/repair/commit/lost_found.h"

#include <inttypes.h>

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/progress.h"
#include "lib/text.h"
#include "validator/report/fields.h"
#include "validator/report/report.h"

enum {
    ENVIRONMENT_COUNT_BYTES = 4,
    LONGEST_ENVIRONMENT = 1 << 20,
};

// -1 if it is not there, or is a link or anything else but a file.
static int open_job_file(int state_directory, uint32_t job_id, const char *name,
                         struct error *error)
{
    const struct job_path path = job_directory_path(job_id, NULL);
    AUTO_CLOSE int hash = job_directory_open_hash(state_directory, job_id, false, error);
    AUTO_CLOSE int job =
        hash < 0 ? -1 : copy_open_directory(hash, job_directory_name(&path), error);
    struct stat status;
    return job < 0 ? -1 : file_open_regular(job, name, O_NOFOLLOW, &status, error);
}

char *lost_found_guess_user(int state_directory, uint32_t job_id)
{
    AUTO_CLOSE int fd = open_job_file(state_directory, job_id, "environment", NULL);
    AUTO_FREE char *bytes = xreallocarray(NULL, LONGEST_ENVIRONMENT + 1, 1);
    const ssize_t length =
        fd < 0 ? 0 : file_pread_all(fd, bytes, LONGEST_ENVIRONMENT, ENVIRONMENT_COUNT_BYTES);
    bytes[MAX(length, 0)] = '\0';
    for (const char *entry = bytes; entry < bytes + length; entry += strlen(entry) + 1)
        if (text_starts_with(entry, "USER="))
            return xstrdup(entry + strlen("USER="));
    return NULL;
}

bool lost_found_is_needed(const struct plan *plan)
{
    VECTOR_FOREACH(change, &plan->jobs)
        if (planned_job_is_loss(change))
            return true;
    return plan->set_aside.count > 0;
}

// An earlier repair, or another record with the same id, may have taken the plain name.
static int make_entry(int lost_found, uint32_t job_id, struct error *error)
{
    for (unsigned serial = 1;; serial++) {
        AUTO_FREE char *name = serial == 1 ? xasprintf("job.%" PRIu32, job_id)
                                           : xasprintf("job.%" PRIu32 ".%u", job_id, serial);
        if (mkdirat(lost_found, name, 0700) == 0)
            return copy_open_directory(lost_found, name, error);
        if (errno != EEXIST)
            return error_sys(error, "cannot create %s", name);
    }
}

// One of a job's files: as slurmctld keeps it, or as sbatch takes it.
struct saved_file {
    const char *from;
    const char *to;
    uint64_t offset;
    bool drops_final_nul;
};

static int drop_final_nul(int fd)
{
    const off_t last = lseek(fd, 0, SEEK_CUR) - 1;
    char byte;
    return last >= 0 && pread(fd, &byte, 1, last) == 1 && !byte ? ftruncate(fd, last) : 0;
}

static int save_file(int from, const struct saved_file *file, int entry, struct error *error)
{
    AUTO_CLOSE int fd = openat(entry, file->to, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_sys(error, "cannot create %s", file->to);
    if (copy_bytes(from, file->offset, fd, file->to, error) < 0)
        return -1;
    if (file->drops_final_nul && drop_final_nul(fd) < 0)
        return error_sys(error, "cannot write %s", file->to);
    return copy_sync(fd, file->to, error);
}

static int save_files(const struct repair *repair, uint32_t job_id, int entry, struct error *error)
{
    static const struct saved_file files[] = {
        {"script", "script", 0, false},
        {"script", "script.sh", 0, true},
        {"environment", "environment", 0, false},
        {"environment", "export-file", ENVIRONMENT_COUNT_BYTES, false},
    };
    for (size_t i = 0; repair->directories.count && i < ARRAY_SIZE(files); i++) {
        AUTO_CLOSE int fd = open_job_file(repair->subject->directory, job_id, files[i].from, error);
        if (fd < 0 && errno != ENOENT && errno != EINVAL && errno != ENOTDIR && errno != ELOOP)
            return -1;
        if (fd >= 0 && save_file(fd, &files[i], entry, error) < 0)
            return -1;
    }
    return copy_sync(entry, "lost+found", error);
}

static int save_job(struct repair *repair, const struct planned_job *change, int lost_found,
                    struct error *error)
{
    const struct job *job = plan_read_job(&repair->plan, change, error);
    AUTO_CLOSE int entry = job ? make_entry(lost_found, change->job_id, error) : -1;
    if (entry < 0)
        return -1;
    AUTO_JSON json_object *document = json_new_document(STATECHECK_SCHEMA_VERSION);
    json_set_text(document, "release", release_name(job->release));
    json_set(document, "job", fields_job_json(&repair->plan.journal_reader, false));
    AUTO_FREE char *text = xasprintf(
        "%s\n",
        json_object_to_json_string_ext(document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                     JSON_C_TO_STRING_NOSLASHESCAPE));
    if (file_replace(entry, "fields.json", text, strlen(text), 0600, true, error) < 0)
        return -1;
    // The directory of a duplicate's id is the other job's, and may be another user's.
    if (change->actions & ACTION_DUPLICATE)
        return 0;
    return save_files(repair, job->array_job_id ? job->array_job_id : job->job_id, entry, error);
}

int lost_found_write(struct repair *repair, int parent, const char *name, struct error *error)
{
    const struct plan *plan = &repair->plan;
    AUTO_CLOSE int lost_found = copy_make_directory(parent, name, error);
    if (lost_found < 0)
        return -1;
    VECTOR_FOREACH(change, &plan->jobs) {
        progress_show("Saving lost jobs", (size_t)(change - plan->jobs.items), plan->jobs.count);
        if (planned_job_is_loss(change) && save_job(repair, change, lost_found, error) < 0)
            return error_prefix(error, "%s", name);
    }
    VECTOR_FOREACH(id, &plan->set_aside) {
        progress_show("Saving scripts", (size_t)(id - plan->set_aside.items),
                      plan->set_aside.count);
        if (plan_find_job(plan, *id))
            continue;
        AUTO_CLOSE int entry = make_entry(lost_found, *id, error);
        if (entry < 0 || save_files(repair, *id, entry, error) < 0)
            return error_prefix(error, "%s", name);
    }
    return copy_sync(lost_found, name, error);
}
