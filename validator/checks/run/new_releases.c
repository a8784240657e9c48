// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/run/new_releases.h"

#include "lib/cleanup.h"

static void keep_only(struct check *check, bool (*holds)(const struct finding *))
{
    size_t kept = 0;
    VECTOR_FOREACH(finding, &check->findings) {
        if (holds(finding))
            check->findings.items[kept++] = *finding;
        else
            finding_free(finding);
    }
    check->findings.count = kept;
}

static bool is_undecoded(const struct finding *finding)
{
    return finding->kind == &catalog[FINDING_JOB_RECORD_UNREADABLE] ||
           finding->kind == &catalog[FINDING_STATE_FILE_DAMAGED] ||
           finding->kind == &catalog[FINDING_JOB_STATE_FOREIGN];
}

// These follow from no record, and from no setting.
static bool is_about_whole_state(const struct finding *finding)
{
    return finding->kind == &catalog[FINDING_CHECK_FAILED] ||
           finding->kind == &catalog[FINDING_REPAIR_UNFINISHED] ||
           finding->kind == &catalog[FINDING_STATE_VANISHED];
}

// A fault of one record may be mended in a later Slurm, but none will read bytes that are gone.
static bool is_damage(const struct finding *finding)
{
    return is_undecoded(finding) || is_about_whole_state(finding) ||
           finding->kind == &catalog[FINDING_JOB_STATE_MISSING] ||
           finding->kind == &catalog[FINDING_JOB_DIRECTORY_ORPHANED];
}

// Each file names its own release, and after an upgrade some are still of the old one.
static bool is_provisional_file(const struct check *check, const char *name)
{
    const struct subject *subject = check->subject;
    const struct state_kind *kind = subject->lone_kind ?: state_kind_from_name(name);
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (kind)
        state_file_open(&file, subject_directory(subject),
                        subject->lone_kind ? subject->path : name, kind, NULL);
    return release_is_provisional(file.release);
}

// Where a layout has changed, even the records that did decode may have been misread.
static void doubt_provisional_files(struct check *check)
{
    VECTOR_FOREACH(finding, &check->findings) {
        if (!is_undecoded(finding) || !finding->file || !is_provisional_file(check, finding->file))
            continue;
        AUTO_FREE char *file = xstrdup(finding->file);
        const uint64_t offset = finding->offset;
        keep_only(check, is_about_whole_state);
        check_report(check, FINDING_CHECK_FAILED, 0, file, offset,
                     "%s cannot be decoded. This tool knows Slurm %s only from before its release, "
                     "so it cannot tell whether the file is damaged or its format has changed.",
                     file, release_name(RELEASE_NEWEST));
        return;
    }
}

void check_limit_to_what_is_known(struct check *check)
{
    doubt_provisional_files(check);
    if (*check->subject->unknown_target.text) {
        keep_only(check, is_damage);
        check_skip(check,
                   "all but damage, because the Slurm to be started is newer than this tool");
    } else if (release_is_provisional(check->target.release)) {
        check_skip(check,
                   "what has changed in Slurm %s since its development branch of August "
                   "2026. This tool's knowledge of it is provisional",
                   release_name(check->target.release));
    }
}
