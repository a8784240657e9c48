// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/layouts/release.h"

#include <stdio.h>
#include <string.h>

#include "lib/number.h"

static const char *const names[] = {
    [R14_03] = "14.03", [R14_11] = "14.11", [R15_08] = "15.08", [R16_05] = "16.05",
    [R17_02] = "17.02", [R17_11] = "17.11", [R18_08] = "18.08", [R19_05] = "19.05",
    [R20_02] = "20.02", [R20_11] = "20.11", [R21_08] = "21.08", [R22_05] = "22.05",
    [R23_02] = "23.02", [R23_11] = "23.11", [R24_05] = "24.05", [R24_11] = "24.11",
    [R25_05] = "25.05", [R25_11] = "25.11", [R26_05] = "26.05", [R26_11] = "26.11",
};

const char *release_name(enum release release)
{
    if (release < R14_03)
        return "older than 14.03";
    return release > RELEASE_NEWEST ? "newer than 26.11" : names[release];
}

enum release release_oldest_loaded(enum release release)
{
    return release - (release >= R24_11 ? 3 : 2);
}

bool release_loads(enum release release, enum release other)
{
    return other <= release && other >= release_oldest_loaded(release);
}

enum release release_next_hop(enum release from, enum release target)
{
    enum release hop = target;
    while (release_oldest_loaded(hop) > from)
        hop--;
    return hop;
}

void release_append_route(struct strbuf *out, enum release from, enum release target)
{
    for (enum release hop = from; (hop = release_next_hop(hop, target)) != target;) {
        strbuf_separate(out, ", then ");
        strbuf_puts(out, release_name(hop));
    }
}

struct target target_any_patch(enum release release)
{
    return (struct target){release, SLURM_VERSION(release, 0), SLURM_VERSION(release, LAST_PATCH)};
}

static int set_patch(const char *text, const char *rest, struct target *target, struct error *error)
{
    if (*rest == '.') {
        uint64_t patch;
        rest++;
        if (!number_scan(&rest, LAST_PATCH - 1, &patch))
            return error_set(error, "\"%s\" has no patch level after its second dot", text);
        target->first = target->last = SLURM_VERSION(target->release, (uint32_t)patch);
    }
    if (*rest && !strchr("-+~ \n", *rest))
        return error_set(error, "\"%s\" is not a Slurm version such as 24.05 or 24.05.8", text);
    return 0;
}

struct release_text {
    char text[8];
};

// Moves *at past the year and the month.
static bool scan_release(const char **at, struct release_text *name)
{
    uint64_t year;
    uint64_t month;
    if (strncmp(*at, "slurm", 5) == 0)
        *at += strcspn(*at, "0123456789");
    if (!number_scan(at, 99, &year) || *(*at)++ != '.' || !number_scan(at, 12, &month))
        return false;
    snprintf(name->text, sizeof name->text, "%02u.%02u", (unsigned)year, (unsigned)month);
    return true;
}

bool target_is_too_new(const char *text)
{
    struct release_text name;
    return scan_release(&text, &name) && strcmp(name.text, names[RELEASE_NEWEST]) > 0;
}

int target_parse(const char *text, struct target *target, struct error *error)
{
    const char *at = text;
    struct release_text scanned;
    if (!scan_release(&at, &scanned))
        return error_set(error, "\"%s\" is not a Slurm version such as 24.05 or 24.05.8", text);
    const char *name = scanned.text;
    for (enum release release = RELEASE_OLDEST; release <= RELEASE_NEWEST; release++) {
        if (strcmp(name, names[release]) == 0) {
            *target = target_any_patch(release);
            return set_patch(text, at, target, error);
        }
    }
    const char *fault = target_is_too_new(text)                   ? "is newer than this tool"
                        : strcmp(name, names[RELEASE_OLDEST]) < 0 ? "is too old for this tool"
                                                                  : "is not a release";
    return error_set(error, "Slurm %s %s; releases %s to %s are known", name, fault,
                     names[RELEASE_OLDEST], names[RELEASE_NEWEST]);
}

struct version_text target_name(const struct target *target)
{
    struct version_text name;
    if (target->first == target->last)
        snprintf(name.text, sizeof name.text, "%s.%u", release_name(target->release),
                 target->first & LAST_PATCH);
    else
        snprintf(name.text, sizeof name.text, "%s", release_name(target->release));
    return name;
}
