// SPDX-License-Identifier: GPL-2.0-or-later
// Whether the target reads the release that saved each file. One finding covers all the files.
#include "validator/checks/files/files.h"

// The files on one side of the range of releases that the target reads.
struct misfits {
    struct strbuf names;
    const char *first_name;
    uint64_t first_offset;
    enum release farthest;
    enum circumstances circumstances;
};

static void misfits_free(struct misfits *misfits)
{
    strbuf_free(&misfits->names);
}

static void add_misfit(struct misfits *misfits, const struct state_file *file, bool is_farther)
{
    if (!misfits->first_name) {
        misfits->first_name = file->name;
        misfits->first_offset = file->header_start - sizeof(uint16_t);
    }
    if (!misfits->farthest || is_farther)
        misfits->farthest = file->release;
    if (file->kind == &kind_job_state)
        misfits->circumstances |= WITH_JOB_STATE;
    strbuf_separate(&misfits->names, ", ");
    strbuf_puts(&misfits->names, file->name);
}

static void report_too_old(struct check *check, const struct misfits *old)
{
    const enum release target = check->target.release;
    AUTO_STRBUF struct strbuf route = {0};
    release_append_route(&route, old->farthest, target);
    check_report(
        check, FINDING_STATE_TOO_OLD, old->circumstances, old->first_name, old->first_offset,
        "Slurm %s reads only state from %s or later, but %s saved %s. Upgrade through %s first%s.",
        release_name(target), release_name(release_oldest_loaded(target)),
        release_name(old->farthest), strbuf_text(&old->names), strbuf_text(&route),
        old->farthest >= CONVERTS_SINCE ? ", or use `slurm-statecheck convert`" : "");
}

static void report_too_new(struct check *check, const struct misfits *new)
{
    check_report(check, FINDING_STATE_TOO_NEW, new->circumstances, new->first_name,
                 new->first_offset, "Slurm %s cannot read what a later release (%s) saved: %s.",
                 release_name(check->target.release), release_name(new->farthest),
                 strbuf_text(&new->names));
}

// A file that opens with the version string is refused only at its first record.
static bool has_telling_release(const struct state_file *file, enum open_result result)
{
    if (file->kind == &kind_burst_buffers)
        return false; // its plugin accepts any version
    if (result == OPEN_OK && file->kind->preamble == PREAMBLE_NAMED)
        return file->records_start < file->window.file_size;
    return file->release && (result == OPEN_OK || result == OPEN_OTHER_RELEASE);
}

// node_state has each slurmd's release as of its last registration.
static void check_slurmds(struct check *check)
{
    const enum release oldest = release_oldest_loaded(check->target.release);
    if (check->subject->lone_kind || check->target.release <= check->release)
        return;
    AUTO(inventory_free) struct inventory inventory = {0};
    AUTO_STRBUF struct strbuf nodes = {0};
    inventory_read(&inventory, check->subject->directory, check->target.release);
    const size_t count =
        inventory_list_slurmds(&nodes, &inventory, RELEASE_FIRST_NAMED, oldest - 1);
    if (count)
        check_report(check, FINDING_SLURMD_TOO_OLD, 0, kind_node_state.name, NO_OFFSET,
                     "Slurm %s talks only to a slurmd of %s or later. %zu node%s an older one: %s.",
                     release_name(check->target.release), release_name(oldest), count,
                     count == 1 ? " has" : "s have", nodes.data);
}

void check_file_releases(const struct files_pass *pass)
{
    struct check *check = pass->check;
    const enum release target = check->target.release;
    AUTO(misfits_free) struct misfits old = {0};
    AUTO(misfits_free) struct misfits new = {0};
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
        if (!(files_circumstances(pass, *kind) & WITH_FILE_READ) ||
            !has_telling_release(&file, files_open(check, *kind, &file)))
            continue;
        if (file.release < release_oldest_loaded(target))
            add_misfit(&old, &file, file.release < old.farthest);
        else if (file.release > target)
            add_misfit(&new, &file, file.release > new.farthest);
    }
    if (old.first_name)
        report_too_old(check, &old);
    if (new.first_name)
        report_too_new(check, &new);
    check_slurmds(check);
}
