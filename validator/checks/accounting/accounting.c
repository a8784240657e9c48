// SPDX-License-Identifier: GPL-2.0-or-later
// Whether slurmctld can talk to slurmdbd, and whether it can start on its cache if it cannot.
#include "validator/checks/accounting/accounting.h"

#include <string.h>

#include "validator/checks/files/files.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"

enum circumstances accounting_enforcement(const struct conf *conf)
{
    // As _validate_accounting_storage_enforce() reads them.
    static const char *const words[] = {"1", "2", "associations", "limits", "safe", "wckeys"};
    static const char key[] = "AccountingStorageEnforce";
    if (!slurmdbd_is_configured(conf))
        return 0;
    if (conf_has_word(conf, key, "qos") || conf_has_word(conf, key, "all"))
        return WITH_ASSOCIATIONS_ENFORCED | WITH_QOS_ENFORCED;
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        if (conf_has_word(conf, key, words[i]))
            return WITH_ASSOCIATIONS_ENFORCED;
    return 0;
}

bool accounting_has_account(const struct slurmdbd *slurmdbd, const char *name)
{
    return !slurmdbd->shows_every_association || strcasecmp(name, "root") == 0 ||
           slurmdbd_association_named(slurmdbd, name, "");
}

const char *accounting_cluster_remark(const struct slurmdbd *slurmdbd)
{
    return slurmdbd->has_cluster ? "" : " slurmdbd has no cluster with this ClusterName.";
}

static bool has_file(const struct check *check, const struct state_kind *kind)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    return !open_result_is_absent(files_open(check, kind, &file));
}

// What slurmctld needs in order to start without slurmdbd, and does not have; or null.
static const char *missing_from_cache(const struct check *check)
{
    const bool waits = check->target.release >= CLUSTER_ID_SINCE;
    if (!has_file(check, &kind_last_tres))
        return "last_tres";
    if ((waits || (check->circumstances & WITH_ASSOCIATIONS_ENFORCED)) &&
        !has_file(check, &kind_assoc_mgr_state))
        return "assoc_mgr_state";
    return waits && !files_cluster_id(check) ? "cluster id in the file clustername" : NULL;
}

// False unless assoc_mgr_state has a list of QOS that can be read.
static bool read_cached_qos(const struct check *check, struct slurmdbd *cache)
{
    struct cached_list {
        LIST_OF(struct slurmdbd_qos) qos;
    };
    static const struct binding qos_bindings[] = {
        BIND(struct slurmdbd_qos, name, FIELD(cached_qos, name)), BIND_END};
    static const struct view qos_view = {sizeof(struct slurmdbd_qos), qos_bindings};
    static const struct binding bindings[] = {
        BIND_LIST(struct cached_list, qos, FIELD(cache, qos), &qos_view), BIND_END};
    static const struct view view = {sizeof(struct cached_list), bindings};

    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (files_open(check, &kind_assoc_mgr_state, &file) != OPEN_OK)
        return false;
    AUTO(record_reader_close) struct record_reader reader = record_reader_open(&file, &view);
    for (struct cached_list list; record_reader_next(&reader, &list);) {
        for (size_t i = 0; i < list.qos.count; i++) {
            char *name = xstrdup(list.qos.items[i].name ? list.qos.items[i].name : "");
            VECTOR_PUSH(&cache->texts, name);
            VECTOR_PUSH(&cache->qos, (struct slurmdbd_qos){.name = name});
        }
    }
    return cache->qos.count > 0;
}

// `why` is a sentence without its full stop.
static void check_start_on_cache(struct check *check, enum finding_id id, const char *why)
{
    const char *missing = missing_from_cache(check);
    if (missing)
        check_report(check, id, 0, NULL, NO_OFFSET, "%s. The state has no %s.", why, missing);
    else
        check_report(check, id, WITH_CACHE, NULL, NO_OFFSET, "%s.", why);
}

static void check_unreachable(struct check *check, const struct slurmdbd *slurmdbd)
{
    AUTO_FREE char *why =
        xasprintf("slurmdbd did not answer from this host (%s)", slurmdbd->why.text);
    check_start_on_cache(check, FINDING_SLURMDBD_UNREACHABLE, why);
    AUTO(slurmdbd_free) struct slurmdbd cache = {0};
    if (read_cached_qos(check, &cache))
        check_partition_accounting(check, &cache, "the cache in assoc_mgr_state");
    check_skip(check, "slurmdbd's version, cluster id and associations, because it did not answer");
}

// Only a sacctmgr of the target's release shows how slurmdbd would receive the target.
static void check_rejected(struct check *check, const struct slurmdbd *slurmdbd)
{
    if (slurmdbd->client_release != check->target.release) {
        check_skip(check, "slurmdbd, which rejects the installed sacctmgr (%s)",
                   slurmdbd->why.text);
        return;
    }
    AUTO_FREE char *why = xasprintf("slurmdbd rejects the connection of sacctmgr %s (%s)",
                                    release_name(slurmdbd->client_release), slurmdbd->why.text);
    check_start_on_cache(check, FINDING_SLURMDBD_INCOMPATIBLE, why);
}

// Returns false if the target cannot talk to this slurmdbd.
static bool check_version(struct check *check, const struct slurmdbd *slurmdbd)
{
    const enum release target = check->target.release;
    struct target server;
    if (target_parse(slurmdbd->version, &server, NULL) < 0) {
        check_skip(check, "slurmdbd's version, %s, which this tool does not know",
                   slurmdbd->version);
        return true;
    }
    if (target <= server.release && target >= release_oldest_loaded(server.release))
        return true;
    AUTO_FREE char *why =
        xasprintf("slurmdbd is %s, which is too %s for slurmctld %s", slurmdbd->version,
                  target > server.release ? "old" : "new", release_name(target));
    check_start_on_cache(check, FINDING_SLURMDBD_INCOMPATIBLE, why);
    return false;
}

static void check_answers(struct check *check, const struct slurmdbd *slurmdbd)
{
    if (check_version(check, slurmdbd))
        check_cluster_id(check);
    check_partition_accounting(check, slurmdbd, "slurmdbd");
    check_reservation_owners(check);
    if (!slurmdbd->shows_every_association)
        check_skip(check, "accounts and associations, which slurmdbd's PrivateData hides from this "
                          "user");
}

void check_accounting(struct check *check)
{
    const struct slurmdbd *slurmdbd = &check->subject->slurmdbd;
    switch (slurmdbd->status) {
    case SLURMDBD_NOT_ASKED:
        if (slurmdbd_is_configured(check->subject->conf))
            check_skip(check, "slurmdbd's version, QOS and associations (--slurmdbd asks it, for a "
                              "whole state directory)");
        break;
    case SLURMDBD_ANSWERED:
        check_answers(check, slurmdbd);
        break;
    case SLURMDBD_DOWN:
        check_unreachable(check, slurmdbd);
        break;
    case SLURMDBD_REJECTED:
        check_rejected(check, slurmdbd);
        break;
    case SLURMDBD_UNKNOWN:
        if (check->subject->needs_slurmdbd)
            check_report(check, FINDING_SLURMDBD_NOT_ASKED, 0, NULL, NO_OFFSET,
                         "slurmdbd could not be asked: %s.", slurmdbd->why.text);
        else
            check_skip(check, "slurmdbd, which could not be asked (%s)", slurmdbd->why.text);
        break;
    }
}
