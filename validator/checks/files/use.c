// SPDX-License-Identifier: GPL-2.0-or-later
// Which files a given start of slurmctld reads.
#include "lib/number.h"
#include "validator/checks/files/files.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"
#include "validator/site/cluster.h"

enum open_result files_open(const struct check *check, const struct state_kind *kind,
                            struct state_file *file)
{
    const struct subject *subject = check->subject;
    if (!subject->lone_kind)
        return state_file_open_as_loaded(file, subject->directory, kind, check->target.release,
                                         NULL);
    if (subject->lone_kind != kind)
        return OPEN_MISSING;
    return state_file_open(file, subject_directory(subject), subject->path, kind, NULL);
}

bool files_use_slurmdbd(const struct check *check)
{
    if (check->subject->conf)
        return slurmdbd_is_configured(check->subject->conf);

    static const struct binding bindings[] = {
        BIND_VALUE(char *, FIELD(last_config, accounting_storage_type)), BIND_END};
    static const struct view view = {sizeof(char *), bindings};
    const char *type;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    return files_open(check, &kind_last_config_lite, &file) == OPEN_OK &&
           state_file_header(&file, &view, &type, NULL) == 0 && type && strstr(type, "slurmdbd");
}

bool files_keep_saved_partitions(const struct check *check)
{
    const struct subject *subject = check->subject;
    return cluster_keeps_partitions(subject->conf, &check->target, subject->options.recovery);
}

// Only the plugin writes its file, so without a slurm.conf take it for configured.
static bool may_use_plugin(const struct check *check, const char *key, const char *plugin)
{
    return !check->subject->conf || strstr(conf_value(check->subject->conf, key, ""), plugin);
}

// Only priority/multifactor writes the file, so without a slurm.conf take it for configured.
static bool decays_usage(const struct check *check)
{
    const struct conf *conf = check->subject->conf;
    const char *usual =
        check->target.release >= DEFAULT_MULTIFACTOR_SINCE ? "multifactor" : "basic";
    return !conf || strcmp(conf_plugin(conf, "PriorityType", usual), "multifactor") == 0;
}

static enum circumstances read_if(bool is_read)
{
    return is_read ? WITH_FILE_READ : WITH_FILE_UNREAD;
}

// Two releases take having no accounting for a slurmdbd that is down.
static bool runs_on_cache(const struct files_pass *pass)
{
    const enum release release = pass->check->target.release;
    return !pass->uses_slurmdbd && release >= NO_ACCOUNTING_USES_CACHE_SINCE &&
           release <= NO_ACCOUNTING_USES_CACHE_THROUGH;
}

// last_tres and assoc_mgr_state stand in for slurmdbd.
static enum circumstances use_of_cache(const struct files_pass *pass, const struct state_kind *kind)
{
    if (kind == &kind_last_tres && pass->check->target.release <= ALWAYS_READS_LAST_TRES_THROUGH)
        return WITH_FILE_READ;
    if (pass->uses_slurmdbd)
        return WITH_FILE_READ_OFFLINE;
    return read_if(runs_on_cache(pass));
}

static enum circumstances use_of(const struct files_pass *pass, const struct state_kind *kind)
{
    const struct check *check = pass->check;
    if (kind == &kind_part_state)
        return read_if(
            files_keep_saved_partitions(check) ||
            cluster_has_reconfig_flag(check->subject->conf, &check->target, "KeepPartState"));
    if (check->subject->lone_kind)
        return WITH_FILE_READ;
    if (kind == &kind_job_state || kind == &kind_node_state || kind == &kind_trigger_state)
        return read_if(check->subject->options.recovery != RECOVER_NOTHING);
    if (kind == &kind_last_tres || kind == &kind_assoc_mgr_state)
        return use_of_cache(pass, kind);
    if (kind == &kind_qos_usage || kind == &kind_fed_mgr_state || kind == &kind_dbd_messages)
        return read_if(pass->uses_slurmdbd);
    if (kind == &kind_assoc_usage)
        return read_if(!runs_on_cache(pass));
    if (kind == &kind_burst_buffers)
        return read_if(may_use_plugin(check, "BurstBufferType", "lua"));
    if (kind == &kind_slingshot)
        return read_if(may_use_plugin(check, "SwitchType", "hpe_slingshot") &&
                       check->subject->options.recovery != RECOVER_NOTHING);
    if (kind == &kind_last_decay)
        return read_if(pass->uses_slurmdbd && decays_usage(check));
    return WITH_FILE_READ;
}

static bool is_required_with_slurmdbd(const struct state_kind *kind)
{
    return kind == &kind_node_state || kind == &kind_resv_state || kind == &kind_trigger_state ||
           kind == &kind_assoc_usage || kind == &kind_fed_mgr_state;
}

uint32_t files_cluster_id(const struct check *check)
{
    static const struct binding bindings[] = {
        BIND_VALUE(struct wire_array, FIELD(cluster_name, name)), BIND_END};
    static const struct view view = {sizeof(struct wire_array), bindings};
    struct wire_array name;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    if (files_open(check, &kind_clustername, &file) != OPEN_OK ||
        state_file_header(&file, &view, &name, NULL) < 0)
        return 0;
    AUTO_FREE char *text = xstrndup((const char *)name.bytes, name.count);
    const char *cursor = text + strcspn(text, "|");
    uint64_t id;
    return *cursor++ && number_scan(&cursor, UINT16_MAX, &id) ? (uint32_t)id : 0;
}

static bool is_required(const struct files_pass *pass, const struct state_kind *kind)
{
    const struct check *check = pass->check;
    if (pass->uses_slurmdbd)
        return check->target.release >= REQUIRES_STATE_FILES_SINCE &&
               is_required_with_slurmdbd(kind) && files_cluster_id(check);
    // These look for the TRES in assoc_mgr_state instead, and give up at what they find there.
    AUTO(state_file_close) struct state_file cache = STATE_FILE_INIT;
    return kind == &kind_last_tres && check->target.release <= ALWAYS_READS_LAST_TRES_THROUGH &&
           files_open(check, &kind_assoc_mgr_state, &cache) == OPEN_OK;
}

enum circumstances files_circumstances(const struct files_pass *pass, const struct state_kind *kind)
{
    return use_of(pass, kind) | (is_required(pass, kind) ? WITH_FILE_REQUIRED : 0);
}
