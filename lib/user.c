// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/user.h"

#include <pwd.h>
#include <stdlib.h>

#include "lib/number.h"
#include "lib/xalloc.h"

const char *user_name(uid_t uid)
{
    static struct cached_name {
        uid_t uid;
        char *name;
    } cache[4093];
    struct cached_name *slot = &cache[uid % ARRAY_SIZE(cache)];
    if (!slot->name || slot->uid != uid) {
        const struct passwd *entry = getpwuid(uid);
        free(slot->name);
        slot->name = entry ? xstrdup(entry->pw_name) : xasprintf("%u", uid);
        slot->uid = uid;
    }
    return slot->name;
}

int user_parse(const char *text, uid_t *uid, struct error *error)
{
    const struct passwd *entry = getpwnam(text);
    uint64_t number = entry ? entry->pw_uid : 0;
    if (!entry && !number_parse(text, (uid_t)-2, &number))
        return error_set(error, "no such user: %s", text);
    *uid = (uid_t)number;
    return 0;
}
