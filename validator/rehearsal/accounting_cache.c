// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/accounting_cache.h"

#include <endian.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "lib/file.h"
#include "validator/codec/editor.h"
#include "validator/layouts/accounting.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"
#include "validator/state/record_reader.h"

enum {
    MAX_CACHE_SIZE = INT_MAX,
    MAX_NAME_SIZE = 4096,
    FIRST_SITE_TRES = 1001,
};

// Those that every cluster has, in the order of their ids from 1.
static const char *const static_tres[] = {"cpu",     "mem",     "energy", "node",
                                          "billing", "fs/disk", "vmem",   "pages"};

#define TRES_LIST FIELD(last_tres, tres)
#define QOS_LIST FIELD(cache, qos)
#define TRES(index, name) FIELD_IN(FIELD(last_tres, tres), index, FIELD(cached_tres, name))
#define QOS(index, name) FIELD_IN(FIELD(cache, qos), index, FIELD(cached_qos, name))
#define ROOT(name) FIELD_IN(FIELD(cache, associations), 0, FIELD(cached_association, name))

static const char *string_at(const struct editor *editor, const struct field_path *path)
{
    const char *text = tree_string(editor->tree, editor_find(editor, path));
    return text ? text : "";
}

// Returns its index.
static size_t add_item(struct editor *editor, const struct field_path *list)
{
    editor_add(editor, list);
    return editor_number(editor, list) - 1;
}

static void append_preamble(struct strbuf *out, enum release release)
{
    const uint16_t protocol = htobe16((uint16_t)(release << 8));
    strbuf_append(out, &protocol, sizeof protocol);
}

static int store(int directory, const char *name, const struct strbuf *bytes, struct error *error)
{
    return file_replace(directory, name, bytes->data, bytes->length, 0600, false, error);
}

// `tres` is "type" or "type/name".
static void add_tres(struct editor *editor, const char *tres, uint64_t id)
{
    AUTO_FREE char *type = xstrndup(tres, strcspn(tres, "/"));
    const char *name = tres[strlen(type)] ? tres + strlen(type) + 1 : NULL;
    for (uint64_t i = 0; i < editor_number(editor, TRES_LIST); i++) {
        if (!strcasecmp(string_at(editor, TRES(i, type)), type) &&
            !strcasecmp(string_at(editor, TRES(i, name)), name ? name : ""))
            return;
        id = MAX(id, editor_number(editor, TRES(i, id)) + 1);
    }
    const size_t index = add_item(editor, TRES_LIST);
    editor_set(editor, TRES(index, id), id);
    editor_set_string(editor, TRES(index, type), type);
    editor_set_string(editor, TRES(index, name), name);
}

// A start adds to the database what AccountingStorageTRES names. A damaged file stays damaged.
static int update_tres(int directory, const struct conf *conf, enum release target,
                       struct error *error)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const char *name = kind_last_tres.name;
    const enum open_result result = state_file_open(&file, directory, name, &kind_last_tres, NULL);
    const enum release release = result == OPEN_OK ? file.release : target;
    AUTO(editor_close) struct editor editor = {0};
    editor_open(&editor, kind_last_tres.header, release);
    size_t length;
    AUTO_FREE char *bytes = file_read(directory, name, MAX_CACHE_SIZE, &length, NULL);
    if (open_result_is_absent(result)) {
        editor_load_empty(&editor);
        for (size_t i = 0; i < ARRAY_SIZE(static_tres); i++)
            add_tres(&editor, static_tres[i], i + 1);
    } else if (result != OPEN_OK || !bytes ||
               !editor_load(&editor, bytes + file.header_start, length - file.header_start)) {
        return 0;
    }
    AUTO_FREE char *list = xstrdup(conf_value(conf, "AccountingStorageTRES", ""));
    for (char *rest = list, *tres; (tres = strsep(&rest, ","));)
        if (strchr(tres, '/'))
            add_tres(&editor, tres, FIRST_SITE_TRES);

    AUTO_STRBUF struct strbuf out = {0};
    append_preamble(&out, release);
    strbuf_append(&out, editor.bytes.data, editor.bytes.length);
    return store(directory, name, &out, error);
}

// One that is gone from the database only loses its name, since associations may have its id.
static void update_qos(struct editor *editor, const struct slurmdbd *slurmdbd)
{
    const uint64_t cached = editor_number(editor, QOS_LIST);
    AUTO_FREE bool *is_current = xcalloc(cached + 1, sizeof(bool));
    VECTOR_FOREACH(qos, &slurmdbd->qos) {
        uint64_t index = 0;
        while (index < cached && editor_number(editor, QOS(index, id)) != qos->id)
            index++;
        is_current[index] = true;
        if (index == cached) {
            index = add_item(editor, QOS_LIST);
            editor_set(editor, QOS(index, id), qos->id);
        }
        if (strcmp(string_at(editor, QOS(index, name)), qos->name) != 0)
            editor_set_string(editor, QOS(index, name), qos->name);
    }
    for (uint64_t index = 0; index < cached; index++)
        if (!is_current[index])
            editor_set_string(editor, QOS(index, name), "(deleted)");
}

// The least with which slurmctld runs: the QOS, and the root of the associations.
static void make_cache(struct strbuf *out, const struct launch *launch,
                       const struct slurmdbd *slurmdbd, enum release release)
{
    static const unsigned lists[] = {SAVED_USERS, SAVED_RESOURCES, SAVED_QOS, SAVED_WCKEYS,
                                     SAVED_ASSOCIATIONS};
    append_preamble(out, release);
    const uint64_t now = htobe64((uint64_t)time(NULL));
    strbuf_append(out, &now, sizeof now);
    AUTO(editor_close) struct editor editor = {0};
    editor_open(&editor, kind_assoc_mgr_state.record, release);
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        // The type, no items, and a return code.
        const uint8_t empty[10] = {(uint8_t)(lists[i] >> 8), (uint8_t)lists[i]};
        editor_load(&editor, empty, sizeof empty);
        if (lists[i] == SAVED_QOS)
            update_qos(&editor, slurmdbd);
        if (lists[i] == SAVED_ASSOCIATIONS) {
            add_item(&editor, FIELD(cache, associations));
            editor_set(&editor, ROOT(id), 1);
            editor_set_string(&editor, ROOT(account), "root");
            editor_set_string(&editor, ROOT(cluster), launch->conf->cluster_name);
            editor_set_string(&editor, ROOT(lineage), "/");
        }
        strbuf_append(out, editor.bytes.data, editor.bytes.length);
    }
}

static const struct binding type_binding[] = {BIND_VALUE(uint16_t, FIELD(cache, type)), BIND_END};
static const struct view type_view = {sizeof(uint16_t), type_binding};

// False if slurmctld could not use the cache, which it does not read while slurmdbd answers.
static bool splice_qos(struct strbuf *out, int directory, const struct slurmdbd *slurmdbd,
                       enum release target)
{
    const struct state_kind *kind = &kind_assoc_mgr_state;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO_FREE char *bytes = file_read(directory, kind->name, MAX_CACHE_SIZE, NULL, NULL);
    if (!bytes || state_file_open(&file, directory, kind->name, kind, NULL) != OPEN_OK ||
        file.release > target || file.release < release_oldest_loaded(target))
        return false;
    strbuf_append(out, bytes, file.records_start);
    AUTO(editor_close) struct editor editor = {0};
    editor_open(&editor, kind->record, file.release);
    AUTO(record_reader_close) struct record_reader reader = record_reader_open(&file, &type_view);
    bool has_qos = false;
    uint64_t start = file.records_start;
    for (uint16_t type; record_reader_next(&reader, &type); start = reader.next) {
        if (type == SAVED_QOS && editor_load(&editor, bytes + start, reader.next - start)) {
            has_qos = true;
            update_qos(&editor, slurmdbd);
            strbuf_append(out, editor.bytes.data, editor.bytes.length);
        } else {
            strbuf_append(out, bytes + start, reader.next - start);
        }
    }
    return has_qos && reader.result == READ_OK;
}

static int update_lists(int directory, const struct launch *launch, const struct slurmdbd *slurmdbd,
                        enum release target, struct error *error)
{
    AUTO_STRBUF struct strbuf out = {0};
    if (!splice_qos(&out, directory, slurmdbd, target)) {
        strbuf_truncate(&out, 0);
        make_cache(&out, launch, slurmdbd, target);
    }
    return store(directory, kind_assoc_mgr_state.name, &out, error);
}

// A release that keeps an id after the name waits for slurmdbd until it has one. Any will do.
static int update_cluster_id(int directory, const struct conf *conf, struct error *error)
{
    const char *file = kind_clustername.name;
    AUTO_FREE char *name = file_read(directory, file, MAX_NAME_SIZE, NULL, NULL);
    if (name ? strchr(name, '|') != NULL : !conf->cluster_name)
        return 0;
    AUTO_STRBUF struct strbuf out = {0};
    strbuf_printf(&out, "%s|1", name ? name : conf->cluster_name);
    return store(directory, file, &out, error);
}

bool accounting_cache_is_in_doubt(const struct launch *launch)
{
    const enum slurmdbd_status status = launch->subject->slurmdbd.status;
    return slurmdbd_is_configured(launch->conf) && status != SLURMDBD_ANSWERED &&
           (launch->is_elsewhere || status == SLURMDBD_NOT_ASKED || status == SLURMDBD_UNKNOWN);
}

int accounting_cache_update(int directory, const struct launch *launch, struct error *error)
{
    const struct slurmdbd *slurmdbd = &launch->subject->slurmdbd;
    const bool has_answered = slurmdbd->status == SLURMDBD_ANSWERED;
    const enum release release = launch->subject->target.release;
    if (!release || (!has_answered && !accounting_cache_is_in_doubt(launch)))
        return 0;
    if (!has_answered && faccessat(directory, kind_assoc_mgr_state.name, F_OK, 0) < 0)
        return error_set(error,
                         "slurmdbd was not asked or gave no answer, and the state has no %s "
                         "to take its place",
                         kind_assoc_mgr_state.name);
    const enum release target = MIN(release, RELEASE_NEWEST);
    if (update_tres(directory, launch->conf, target, error) < 0 ||
        (has_answered && update_lists(directory, launch, slurmdbd, target, error) < 0) ||
        (release >= CLUSTER_ID_SINCE && update_cluster_id(directory, launch->conf, error) < 0))
        return error_prefix(error, "cannot prepare the copy of slurmdbd's cache");
    return 0;
}
