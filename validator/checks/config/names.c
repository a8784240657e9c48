// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/config/names.h"

#include <ctype.h>
#include <string.h>

#include "lib/slurm/conf_syntax.h"
#include "lib/text.h"

enum {
    LONGEST_NAME = 63,
    SHORT_NAME = 5, // up to this length, two slips make another word
};

static bool is_same_letter(char one, char other)
{
    return tolower((unsigned char)one) == tolower((unsigned char)other);
}

// How many letters must be added, dropped, changed or swapped, whatever their case.
static size_t distance(const char *one, const char *other)
{
    const size_t rows = strlen(one), columns = strlen(other);
    if (rows > LONGEST_NAME || columns > LONGEST_NAME)
        return SIZE_MAX;
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int least = (int)(i + j);
            if (i && j) {
                least = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                least = MIN(least, cost[i - 1][j - 1] + !is_same_letter(one[i - 1], other[j - 1]));
            }
            if (i > 1 && j > 1 && is_same_letter(one[i - 1], other[j - 2]) &&
                is_same_letter(one[i - 2], other[j - 1]))
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[rows][columns];
}

// Of a plugin, the part after its kind.
static const char *own_part(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : name;
}

static enum name_verdict suggest_nearest(const struct target *target, enum name_set set,
                                         const char *name, struct strbuf *why)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (const struct conf_name *row = conf_names; row->name; row++) {
        const size_t slips =
            row->set == set && conf_name_is_in(row, target) ? distance(name, row->name) : SIZE_MAX;
        if (slips < least) {
            least = slips;
            nearest = row->name;
        }
    }
    const size_t length = strlen(own_part(name));
    if (!nearest || least > length / 3 + 1 || least >= length)
        return NAME_UNHEARD_OF;
    strbuf_printf(why, " Did you mean %s?", nearest);
    // A site names its variant of job_submit/lua so: job_submit/lua2.
    const bool is_variant = set == NAMES_PLUGINS && text_starts_with(name, nearest);
    return least <= (length <= SHORT_NAME ? 1U : 2U) && !is_variant ? NAME_MISTYPED
                                                                    : NAME_UNHEARD_OF;
}

static bool suggest_other_place(const struct target *target, const char *key, struct strbuf *why)
{
    for (enum name_set set = NAMES_SLURM_CONF; set <= LAST_SET_OF_KEYS; set++) {
        if (conf_name_find(set, key, target)) {
            strbuf_printf(why, " It belongs %s.", conf_names_place(set));
            return true;
        }
    }
    return false;
}

static bool is_refused(const struct retired_name *retired, const struct target *target,
                       const char *value)
{
    if (!retired || !retired->refused_since || target->first < retired->refused_since)
        return false;
    uint64_t number = 1;
    bool truth = false;
    if (*value)
        conf_number(&(struct conf_pair){retired->name, value}, UINT16_MAX, &number, NULL);
    conf_boolean(value, &truth);
    return retired->when == REFUSED_UNLESS_ONE ? number != 1
                                               : retired->when == REFUSED_ALWAYS || truth;
}

static struct version_text name_of_version(slurm_version version)
{
    const enum release release = release_from_protocol(version);
    struct target target = {release, version, version};
    if (version == SLURM_VERSION(release, 0) || version == SLURM_VERSION(release, LAST_PATCH))
        target = target_any_patch(release);
    return target_name(&target);
}

enum name_verdict names_judge(const struct target *target, enum name_set set, const char *name,
                              const char *value, struct strbuf *why)
{
    const struct retired_name *retired = conf_name_retired(set, name);
    if (is_refused(retired, target, value)) {
        strbuf_printf(why, "slurmctld %s does not accept %s%s%s. %s", target_name(target).text,
                      name, *value ? "=" : "", value, retired->advice);
        return NAME_RETIRED;
    }
    if (conf_name_find(set, name, target))
        return NAME_ACCEPTED;

    const struct conf_name *row = conf_name_find(set, name, NULL);
    if (row && row->first > target->last) {
        strbuf_printf(why, "Slurm %s does not have %s. It needs %s or later.",
                      target_name(target).text, name, name_of_version(row->first).text);
        return NAME_TOO_NEW;
    }
    if (row) {
        strbuf_printf(why, "Slurm %s no longer has %s. It was removed after %s. %s",
                      target_name(target).text, name, name_of_version(row->last).text,
                      retired ? retired->advice : "Remove it.");
        return NAME_RETIRED;
    }
    strbuf_printf(why, "Slurm %s does not know \"%s\"%s.", target_name(target).text, name,
                  set <= LAST_SET_OF_KEYS ? " here" : "");
    if (set <= LAST_SET_OF_KEYS && suggest_other_place(target, name, why))
        return NAME_MISTYPED;
    return suggest_nearest(target, set, name, why);
}

bool names_may_be_added(const struct target *target, enum name_verdict verdict)
{
    return !conf_names_cover(target) && (verdict == NAME_TOO_NEW || verdict == NAME_UNHEARD_OF);
}
