// SPDX-License-Identifier: GPL-2.0-or-later
// Each file by itself: is it there, does it parse, and is there a spare copy? What its records name
// is left to references.c, and clustername to the checks against slurm.conf.
#include "validator/checks/files/files.h"

#include <fcntl.h>
#include <inttypes.h>

#include "lib/text.h"
#include "lib/timestamp.h"
#include "validator/layouts/facts.h"

// Says of NAME.new and NAME.old, as far as they exist, whether they could take the file's place.
static void describe_spares(struct strbuf *out, const struct check *check,
                            const struct state_file *file)
{
    static const char *const suffixes[] = {"new", "old"};
    for (size_t i = 0; i < ARRAY_SIZE(suffixes) && !check->subject->lone_kind; i++) {
        AUTO_FREE char *name = xasprintf("%s.%s", file->kind->name, suffixes[i]);
        AUTO(state_file_close) struct state_file spare = STATE_FILE_INIT;
        if (strcmp(name, file->name) == 0)
            continue;
        const enum open_result result =
            state_file_open(&spare, check->subject->directory, name, file->kind, NULL);
        if (result == OPEN_OK && files_verify(&spare).reader.result == READ_OK)
            strbuf_printf(out, " %s is whole, and was saved at %s.", name,
                          timestamp_format(spare.saved ? spare.saved : spare.status.st_mtime).text);
        else if (result != OPEN_MISSING)
            strbuf_printf(out, " %s is not usable.", name);
    }
}

// burst_buffer/lua accepts nearly any version, so zeroes read as no buffers.
static enum circumstances circumstances_of_burst_buffers(const struct state_file *file)
{
    const uint64_t size = file->window.file_size;
    if (size == 0)
        return WITH_FAULT_CRASHING;
    const bool has_count = size >= sizeof(uint16_t) + sizeof(uint32_t);
    return has_count && file->fault.offset == 0 ? WITH_FAULT_SURVIVED : 0;
}

static enum circumstances circumstances_of_fault(const struct state_file *file, bool is_in_header)
{
    const struct state_kind *kind = file->kind;
    if (kind == &kind_slingshot)
        return WITH_FAULT_FATAL;
    if (kind == &kind_burst_buffers)
        return circumstances_of_burst_buffers(file);
    if (kind == &kind_dbd_messages || kind == &kind_heartbeat ||
        (!is_in_header && (kind == &kind_resv_state || kind == &kind_fed_mgr_state)))
        return WITH_FAULT_SURVIVED;
    const bool is_in_gres = kind == &kind_node_state && strstr(file->fault.field, "].topology.") &&
                            !strstr(file->fault.field, ".count");
    return is_in_gres ? WITH_FAULT_IN_GRES : 0;
}

// `records` is null if the damage is in the header.
static void report_damage(const struct files_pass *pass, const struct state_file *file,
                          const struct verified *records, const struct error *error)
{
    AUTO_STRBUF struct strbuf detail = {0};
    enum circumstances circumstances =
        files_circumstances(pass, file->kind) | circumstances_of_fault(file, !records);
    if (circumstances & WITH_FILE_READ_OFFLINE &&
        pass->check->subject->slurmdbd.status == SLURMDBD_DOWN)
        circumstances ^= WITH_FILE_READ_OFFLINE | WITH_FILE_READ;
    if (records) {
        const struct record_reader *reader = &records->reader;
        strbuf_printf(&detail, " After %zu whole record%s, %" PRIu64 " bytes cannot be read.",
                      reader->count, text_plural(reader->count),
                      file->window.file_size - reader->next);
        circumstances |= records->circumstances;
    }
    describe_spares(&detail, pass->check, file);
    check_report(pass->check, FINDING_STATE_FILE_DAMAGED, circumstances, file->name,
                 file->fault.offset, "%s.%s", error->text, strbuf_text(&detail));
}

static void check_records(const struct files_pass *pass, struct state_file *file)
{
    const struct verified records = files_verify(file);
    if (records.reader.result == READ_DAMAGED)
        report_damage(pass, file, &records, &records.reader.error);
    else if (records.reader.result == READ_FAILED)
        check_report_failure(pass->check, file->name, &records.reader.error);
}

// Whether check_file_releases() deals with a release that has no layouts here.
static bool is_beyond_target(const struct check *check, enum release release)
{
    return !check->subject->lone_kind && (release > check->target.release ||
                                          release < release_oldest_loaded(check->target.release));
}

// Checks a file that slurmctld would open.
static void check_opened(const struct files_pass *pass, struct state_file *file,
                         enum open_result result, const struct error *error)
{
    if (result == OPEN_OK)
        check_records(pass, file);
    else if (result == OPEN_FAILED ||
             (result != OPEN_DAMAGED && !is_beyond_target(pass->check, file->release)))
        check_report_failure(pass->check, file->name, error);
    else if (result == OPEN_DAMAGED || !(files_circumstances(pass, file->kind) & WITH_FILE_READ))
        report_damage(pass, file, NULL, error);
}

static bool exists(const struct check *check, const char *name, const char *suffix)
{
    AUTO_FREE char *path = xasprintf("%s%s", name, suffix);
    return faccessat(check->subject->directory, path, F_OK, 0) == 0;
}

// A young controller has not yet saved every kind, so absence is a fault only with a sign of loss.
static bool was_lost(const struct files_pass *pass, const struct state_kind *kind)
{
    const struct check *check = pass->check;
    const enum circumstances circumstances = files_circumstances(pass, kind);
    if (circumstances & WITH_FILE_UNREAD || kind == &kind_heartbeat || kind == &kind_dbd_messages)
        return false;
    if (exists(check, kind->name, ".old"))
        return true;
    if (check->subject->controller.running || !check->release)
        return false;
    return circumstances & WITH_FILE_REQUIRED ||
           (kind == &kind_node_state && exists(check, kind_job_state.name, "") &&
            exists(check, kind_last_config_lite.name, ""));
}

// slurmctld takes an empty file, or a directory, for a missing file.
static void check_absent(const struct files_pass *pass, const struct state_file *file,
                         const struct error *absence)
{
    struct check *check = pass->check;
    const struct state_kind *kind = file->kind;
    struct error error;
    AUTO(state_file_close) struct state_file old = STATE_FILE_INIT;
    const bool falls_back =
        !check->subject->lone_kind && state_kind_falls_back(kind, check->target.release);
    const enum open_result old_result =
        falls_back ? state_file_open(&old, check->subject->directory, kind->fallback, kind, &error)
                   : OPEN_MISSING;
    const bool loads_old = !open_result_is_absent(old_result);

    AUTO_STRBUF struct strbuf spares = {0};
    describe_spares(&spares, check, file);
    check_report(check, FINDING_STATE_FILE_MISSING,
                 files_circumstances(pass, kind) | (loads_old ? WITH_OLD_COPY : 0), file->name,
                 NO_OFFSET, "%s.%s", absence->text, strbuf_text(&spares));
    if (loads_old)
        check_opened(pass, &old, old_result, &error);
}

// The other loaders take an empty file for a missing one.
static bool is_read_when_empty(const struct state_kind *kind, enum release target)
{
    return kind == &kind_slingshot ||
           (kind == &kind_burst_buffers && target > SKIPS_SHORT_BURST_BUFFERS_THROUGH) ||
           (kind == &kind_last_decay && target <= READS_EMPTY_LAST_DECAY_THROUGH);
}

static bool is_taken_for_missing(const struct state_file *file, enum open_result result,
                                 enum release target)
{
    return open_result_is_absent(result) ||
           (result != OPEN_FAILED && file->kind == &kind_burst_buffers &&
            target <= SKIPS_SHORT_BURST_BUFFERS_THROUGH &&
            file->window.file_size < sizeof(uint32_t));
}

static void check_file(const struct files_pass *pass, const struct state_kind *kind,
                       const char *name)
{
    struct check *check = pass->check;
    struct error error;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const enum open_result result =
        state_file_open(&file, subject_directory(check->subject), name, kind, &error);
    if (result == OPEN_MISSING && !was_lost(pass, kind))
        return;
    if (result == OPEN_NOT_A_FILE && S_ISFIFO(file.status.st_mode) &&
        files_circumstances(pass, kind) & WITH_FILE_READ)
        check_report(check, FINDING_STATE_FILE_BLOCKS, 0, name, NO_OFFSET, "%s.", error.text);
    else if (result == OPEN_EMPTY && is_read_when_empty(kind, check->target.release))
        report_damage(pass, &file, NULL, &error);
    else if (is_taken_for_missing(&file, result, check->target.release))
        check_absent(pass, &file, &error);
    else
        check_opened(pass, &file, result, &error);
}

static bool is_checked_here(const struct check *check, const struct state_kind *kind)
{
    // A running controller has taken dbd.messages into memory, and will write it again in place.
    return kind != &kind_job_state && kind != &kind_clustername &&
           !(kind == &kind_dbd_messages && check->subject->controller.running);
}

void check_files(struct check *check)
{
    const struct subject *subject = check->subject;
    // The check of job_state has said that this state is of a release that is not known here.
    if (check->release > RELEASE_NEWEST ||
        (check->release && check->release < RELEASE_OLDEST && !subject->target.release))
        return;
    struct files_pass pass = {.check = check, .uses_slurmdbd = files_use_slurmdbd(check)};
    for (const struct state_kind *const *kind = state_kinds; *kind; kind++) {
        const char *name = subject_file(subject, *kind);
        if (name && is_checked_here(check, *kind))
            check_file(&pass, *kind, name);
    }
    if (check->release || !subject->lone_kind)
        check_file_releases(&pass);
    if (subject->conf && !subject->lone_kind)
        inventory_read(&pass.inventory, subject->directory, check->target.release);
    check_file_references(&pass);
    inventory_free(&pass.inventory);
}
