// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/hardware.h"

#include <ctype.h>
#include <string.h>

#include "lib/number.h"
#include "validator/layouts/facts.h"

static uint32_t or_one(uint32_t number)
{
    return number ? number : 1;
}

static uint32_t sockets_of(const uint16_t *given, enum release release)
{
    const uint32_t boards = given[CONF_BOARDS];
    const uint32_t sockets = given[CONF_SOCKETS];
    const uint32_t cpus = given[CONF_CPUS] ? given[CONF_CPUS] : given[CONF_PROCS];
    const uint32_t per_socket =
        or_one(given[CONF_CORES_PER_SOCKET]) * or_one(given[CONF_THREADS_PER_CORE]);
    if (given[CONF_SOCKETS_PER_BOARD])
        return or_one(boards) * given[CONF_SOCKETS_PER_BOARD];
    if (release >= SOCKETS_ARE_TOTAL_SINCE && sockets)
        return sockets;
    if (release >= SOCKETS_ARE_TOTAL_SINCE)
        return cpus && cpus % per_socket == 0 ? cpus / per_socket : or_one(boards);

    if (boards)
        return boards * or_one(sockets); // Sockets is taken for SocketsPerBoard
    if (!sockets)
        return or_one(cpus / per_socket);
    const bool has_only_sockets = !given[CONF_CORES_PER_SOCKET] && !given[CONF_THREADS_PER_CORE];
    return release <= CPUS_OVERRIDE_SOCKETS_THROUGH && cpus && has_only_sockets ? cpus : sockets;
}

uint32_t hardware_cores(const struct conf_hardware *hardware, enum release release)
{
    return sockets_of(hardware->geometry, release) *
           or_one(hardware->geometry[CONF_CORES_PER_SOCKET]);
}

static uint32_t gres_id(const char *name, size_t length)
{
    uint32_t id = 0;
    for (size_t i = 0; i < length; i++)
        id += (uint32_t)(unsigned char)name[i] << (i % 4 * 8);
    return id;
}

char *hardware_gres_name(const char *types, uint32_t id)
{
    for (const char *name = types; *name; name += strspn(name, ",")) {
        const size_t length = strcspn(name, ",");
        if (gres_id(name, length) == id)
            return xstrndup(name, length);
        name += length;
    }
    return NULL;
}

// Moves *rest past the next item of `name`, and returns what follows the name, such as ":a100:2",
// for the caller to free. A saved item may end with its sockets, as in "gpu:2(S:0,1)".
static char *next_item(const char **rest, const char *name)
{
    const size_t name_length = strlen(name);
    while (*rest && **rest) {
        const char *item = *rest;
        const size_t length = strcspn(item, ",(");
        *rest += strcspn(item, ",");
        *rest += strspn(*rest, ",");
        if (strcspn(item, ":,(") == name_length && !strncmp(item, name, name_length))
            return xstrndup(item + name_length, length - name_length);
    }
    return NULL;
}

uint64_t hardware_gres_count(const char *gres, const char *name)
{
    uint64_t total = 0;
    for (char *item; (item = next_item(&gres, name)); free(item)) {
        const char *last = strrchr(item, ':');
        uint64_t count = 1;
        if (last && isdigit((unsigned char)last[1]) && !number_parse_size(last + 1, &count))
            count = 0;
        total += count;
    }
    return total;
}

bool hardware_gres_has_type(const char *gres, const char *name, const char *type)
{
    bool found = false;
    for (char *item; (item = next_item(&gres, name)); free(item))
        for (char *rest = item, *word; (word = strsep(&rest, ":"));)
            found |= !strcmp(word, type);
    return found;
}

// It mirrors _match_type(): an item without a type takes any line.
bool hardware_gres_accepts_type(const char *gres, const char *name, const char *type)
{
    bool found = false;
    for (char *item; (item = next_item(&gres, name)); free(item)) {
        bool is_typed = false;
        uint64_t count;
        for (char *rest = item, *word; (word = strsep(&rest, ":"));) {
            found |= type && !strcasecmp(word, type);
            is_typed |= *word && strcmp(word, "no_consume") != 0 &&
                        (rest || !number_parse_size(word, &count));
        }
        found |= !is_typed;
    }
    return found;
}
