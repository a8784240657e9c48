// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/trigger.h"

#include <ctype.h>
#include <string.h>

#include "validator/layouts/fields.h"

enum {
    SLUID_DIGITS = 13,
    BITS_PER_DIGIT = 5,
};

static const struct binding trigger_bindings[] = {
    BIND(struct trigger, id, FIELD(trigger, id)),
    BIND(struct trigger, resource_type, FIELD(trigger, resource_type)),
    BIND(struct trigger, progress, FIELD(trigger, progress)),
    BIND(struct trigger, resource, FIELD(trigger, resource)),
    BIND_END,
};
const struct view trigger_view = {sizeof(struct trigger), trigger_bindings};

bool trigger_names_nodes(const struct trigger *trigger)
{
    return trigger->resource_type == TRIGGER_ON_NODE && trigger->resource &&
           *trigger->resource != '*';
}

// An s, and then Crockford's base 32, which takes O for 0, and I and L for 1.
uint64_t trigger_sluid(const struct trigger *trigger)
{
    static const char digits[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    const char *text = trigger->resource;
    if (!text || *text++ != 's' || strlen(text) != SLUID_DIGITS)
        return 0;
    uint64_t sluid = 0;
    for (; *text; text++) {
        const int letter = toupper((unsigned char)*text);
        const char *digit = strchr(digits, letter == 'O'          ? '0'
                                           : strchr("IL", letter) ? '1'
                                                                  : letter);
        if (!digit)
            return 0;
        sluid = sluid << BITS_PER_DIGIT | (uint64_t)(digit - digits);
    }
    return sluid;
}
