// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/qos.h"

#include "lib/cleanup.h"
#include "validator/layouts/fields.h"
#include "validator/state/record_reader.h"

enum {
    QOS_OVERRIDES_MAX_TIME = 1 << 2
};

struct qos {
    uint32_t id;
    uint32_t flags;
};

struct cached_list {
    LIST_OF(struct qos) qos;
};

static const struct binding qos_bindings[] = {
    BIND(struct qos, id, FIELD(cached_qos, id)),
    BIND(struct qos, flags, FIELD(cached_qos, flags)),
    BIND_END,
};
static const struct view qos_view = {sizeof(struct qos), qos_bindings};

static const struct binding list_bindings[] = {
    BIND_LIST(struct cached_list, qos, FIELD(cache, qos), &qos_view),
    BIND_END,
};
static const struct view list_view = {sizeof(struct cached_list), list_bindings};

void qos_overriding_max_time(int directory, qos_ids *ids)
{
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const struct state_kind *kind = &kind_assoc_mgr_state;
    if (state_file_open(&file, directory, kind->name, kind, NULL) != OPEN_OK)
        return;
    AUTO(record_reader_close) struct record_reader reader = record_reader_open(&file, &list_view);
    for (struct cached_list list; record_reader_next(&reader, &list);)
        for (size_t i = 0; i < list.qos.count; i++)
            if (list.qos.items[i].flags & QOS_OVERRIDES_MAX_TIME)
                VECTOR_PUSH(ids, list.qos.items[i].id);
}
