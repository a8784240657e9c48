// SPDX-License-Identifier: GPL-2.0-or-later
// The accounts, users and QOS that a reservation is for, as _validate_one_reservation() judges
// them.
#include <string.h>

#include "lib/user.h"
#include "validator/checks/accounting/accounting.h"
#include "validator/checks/files/files.h"
#include "validator/layouts/fields.h"

struct reservation {
    const char *name;
    const char *accounts;
    const char *users;
    const char *qos;
};

static const struct binding bindings[] = {
    BIND(struct reservation, name, FIELD(reservation, name)),
    BIND(struct reservation, accounts, FIELD(reservation, accounts)),
    BIND(struct reservation, users, FIELD(reservation, users)),
    BIND(struct reservation, qos, FIELD(reservation, qos)),
    BIND_END,
};
static const struct view view = {sizeof(struct reservation), bindings};

static bool has_user(const struct slurmdbd *slurmdbd, const char *name)
{
    (void)slurmdbd; // slurmctld asks this host, and not the database
    uid_t uid;
    return user_parse(name, &uid, NULL) == 0;
}

static bool has_qos(const struct slurmdbd *slurmdbd, const char *name)
{
    return slurmdbd_qos_named(slurmdbd, name);
}

struct missing_names {
    struct strbuf text;
    bool has_all;
    bool has_last;
};

static void missing_names_free(struct missing_names *missing)
{
    strbuf_free(&missing->text);
}

// A name with a minus is one that the reservation keeps out. It must exist all the same.
static struct missing_names find_missing(const struct slurmdbd *slurmdbd, const char *list,
                                         bool (*exists)(const struct slurmdbd *, const char *))
{
    struct missing_names missing = {.has_all = true};
    AUTO_FREE char *names = xstrdup(list);
    for (char *rest = names, *name; (name = strsep(&rest, ","));) {
        name += *name == '-';
        if (!*name)
            continue;
        missing.has_last = !exists(slurmdbd, name);
        missing.has_all &= missing.has_last;
        if (missing.has_last) {
            strbuf_separate(&missing.text, ",");
            strbuf_puts(&missing.text, name);
        }
    }
    return missing;
}

static void check_reservation(struct check *check, const struct record_reader *reader,
                              const struct reservation *reservation)
{
    const struct slurmdbd *slurmdbd = &check->subject->slurmdbd;
    const char *file = reader->file->name;
    const uint64_t offset = reader->record.offset;
    const char *name = reservation->name ? reservation->name : "";
    AUTO(missing_names_free)
    struct missing_names accounts =
        find_missing(slurmdbd, reservation->accounts, accounting_has_account);
    AUTO(missing_names_free)
    struct missing_names users = find_missing(slurmdbd, reservation->users, has_user);
    AUTO(missing_names_free)
    struct missing_names qos = find_missing(slurmdbd, reservation->qos, has_qos);

    if (accounts.text.length)
        check_report(check, FINDING_RESERVATION_ACCOUNT_UNKNOWN, 0, file, offset,
                     "Reservation %s names account %s, which slurmdbd does not have.%s", name,
                     accounts.text.data, accounting_cluster_remark(slurmdbd));
    if (users.text.length)
        check_report(check, FINDING_RESERVATION_USER_UNKNOWN, users.has_all ? WITH_NO_USER_LEFT : 0,
                     file, offset, "Reservation %s names user %s, whom this host does not know.",
                     name, users.text.data);
    // _build_qos_list() keeps only the result of its last look-up.
    if (qos.has_last)
        check_report(check, FINDING_RESERVATION_QOS_UNKNOWN, 0, file, offset,
                     "Reservation %s names QOS %s, which slurmdbd does not have.", name,
                     qos.text.data);
}

void check_reservation_owners(struct check *check)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (check->subject->options.recovery == RECOVER_NOTHING ||
        files_open(check, &kind_resv_state, &file) != OPEN_OK)
        return;
    AUTO(record_reader_close) struct record_reader reader = record_reader_open(&file, &view);
    for (struct reservation reservation; record_reader_next(&reader, &reservation);)
        check_reservation(check, &reader, &reservation);
}
