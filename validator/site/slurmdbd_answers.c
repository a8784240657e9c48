// SPDX-License-Identifier: GPL-2.0-or-later
// Reads sacctmgr's output, and looks names up in it.
#include <string.h>
#include <unistd.h>

#include "lib/macros.h"
#include "lib/number.h"
#include "lib/text.h"
#include "validator/site/slurmdbd.h"

void slurmdbd_free(struct slurmdbd *slurmdbd)
{
    VECTOR_FOREACH(text, &slurmdbd->texts)
        free(*text);
    VECTOR_FREE(&slurmdbd->texts);
    VECTOR_FREE(&slurmdbd->qos);
    VECTOR_FREE(&slurmdbd->associations);
    VECTOR_FREE(&slurmdbd->by_name);
    free(slurmdbd->search_path);
    *slurmdbd = (struct slurmdbd){0};
}

// Null after the last line that is not empty.
static char *next_line(char **rest)
{
    char *line;
    while ((line = strsep(rest, "\n")) && !*line)
        ;
    return line;
}

// The value of a line "KEY   = VALUE", or null for any other line.
static const char *value_of(const char *line, const char *key)
{
    if (strncmp(line, key, strlen(key)) != 0)
        return NULL;
    const char *rest = line + strlen(key);
    rest += strspn(rest, " ");
    return *rest == '=' ? rest + 1 + strspn(rest + 1, " ") : NULL;
}

void slurmdbd_read_config(struct slurmdbd *slurmdbd, char *text)
{
    VECTOR_PUSH(&slurmdbd->texts, text);
    bool is_private = false;
    bool is_privileged = geteuid() == 0;
    AUTO_FREE char *own_id = xasprintf("(%u)", geteuid());
    for (const char *line; (line = next_line(&text));) {
        const char *private_data = value_of(line, "PrivateData"); // slurmdbd's comes last
        const char *slurm_user = value_of(line, "SlurmUser");
        if (private_data)
            is_private = strstr(private_data, "user") || strstr(private_data, "account");
        is_privileged |= slurm_user && text_ends_with(slurm_user, own_id);
        const char *client = value_of(line, "SLURM_VERSION");
        const char *server = value_of(line, "SLURMDBD_VERSION");
        struct target target;
        if (client && target_parse(client, &target, NULL) == 0)
            slurmdbd->client_release = target.release;
        if (server && *server)
            slurmdbd->version = server;
    }
    slurmdbd->shows_every_association = is_privileged || !is_private;
}

// Splits a line of --parsable2 whose first column is a number.
static int split_row(char *line, uint32_t *number, const char **columns, size_t count,
                     struct error *error)
{
    struct error fault;
    error_set(&fault, "sacctmgr printed a line that cannot be read: %s", line);
    uint64_t value;
    bool is_whole = number_parse(strsep(&line, "|"), UINT32_MAX, &value);
    for (size_t i = 0; i < count; i++)
        is_whole &= (columns[i] = strsep(&line, "|")) != NULL;
    if (!is_whole || line)
        return error_set(error, "%s", fault.text);
    *number = (uint32_t)value;
    return 0;
}

int slurmdbd_read_cluster(struct slurmdbd *slurmdbd, char *text, struct error *error)
{
    VECTOR_PUSH(&slurmdbd->texts, text);
    for (char *line; (line = next_line(&text));) {
        uint32_t protocol = 0;
        if (split_row(line, &protocol, NULL, 0, error) < 0)
            return -1;
        slurmdbd->has_cluster = true;
        slurmdbd->has_registered = protocol != 0;
    }
    return 0;
}

// Both kinds of record begin with their id.
static int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_names(const void *left, const void *right)
{
    const struct slurmdbd_association *a = left;
    const struct slurmdbd_association *b = right;
    const int order = strcasecmp(a->account, b->account);
    return order ? order : strcasecmp(a->user, b->user);
}

int slurmdbd_read_qos(struct slurmdbd *slurmdbd, char *text, struct error *error)
{
    VECTOR_PUSH(&slurmdbd->texts, text);
    for (char *line; (line = next_line(&text));) {
        struct slurmdbd_qos qos;
        if (split_row(line, &qos.id, &qos.name, 1, error) < 0)
            return -1;
        VECTOR_PUSH(&slurmdbd->qos, qos);
    }
    VECTOR_SORT(&slurmdbd->qos, compare_ids);
    return 0;
}

int slurmdbd_read_associations(struct slurmdbd *slurmdbd, char *text, struct error *error)
{
    VECTOR_PUSH(&slurmdbd->texts, text);
    for (char *line; (line = next_line(&text));) {
        uint32_t id;
        const char *columns[3];
        if (split_row(line, &id, columns, ARRAY_SIZE(columns), error) < 0)
            return -1;
        const struct slurmdbd_association association = {id, columns[0], columns[1], columns[2]};
        VECTOR_PUSH(&slurmdbd->associations, association);
        VECTOR_PUSH(&slurmdbd->by_name, association);
    }
    VECTOR_SORT(&slurmdbd->associations, compare_ids);
    VECTOR_SORT(&slurmdbd->by_name, compare_names);
    return 0;
}

const struct slurmdbd_qos *slurmdbd_qos(const struct slurmdbd *slurmdbd, uint32_t id)
{
    return VECTOR_SEARCH(&slurmdbd->qos, &id, compare_ids);
}

const struct slurmdbd_qos *slurmdbd_qos_named(const struct slurmdbd *slurmdbd, const char *name)
{
    VECTOR_FOREACH(qos, &slurmdbd->qos)
        if (strcasecmp(qos->name, name) == 0)
            return qos;
    return NULL;
}

const struct slurmdbd_association *slurmdbd_association(const struct slurmdbd *slurmdbd,
                                                        uint32_t id)
{
    return VECTOR_SEARCH(&slurmdbd->associations, &id, compare_ids);
}

const struct slurmdbd_association *slurmdbd_association_named(const struct slurmdbd *slurmdbd,
                                                              const char *account, const char *user)
{
    const struct slurmdbd_association key = {.account = account, .user = user};
    return VECTOR_SEARCH(&slurmdbd->by_name, &key, compare_names);
}
