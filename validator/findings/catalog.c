// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/findings/catalog.h"

#include <string.h>

// A test builds the program with other words, to show that nothing is decided by them.
#ifndef WORDS
#define WORDS(explanation, remedy, live_remedy) explanation, remedy, live_remedy
#endif

const struct finding_kind catalog[FINDING_COUNT] = {
#define FINDING(name, its_code, explanation, remedy, live_remedy, ...) \
    [FINDING_##name] = {.code = its_code, WORDS(explanation, remedy, live_remedy), __VA_ARGS__},
#include "validator/findings/all.def"
#undef FINDING
};

const struct finding_kind *catalog_find(const char *code)
{
    for (size_t i = 0; i < FINDING_COUNT; i++)
        if (strcmp(catalog[i].code, code) == 0)
            return &catalog[i];
    return NULL;
}

const struct rule *catalog_rule(const struct finding_kind *kind, const struct target *target,
                                unsigned circumstances)
{
    const struct rule *worst = NULL;
    for (const struct rule *rule = kind->rules; rule->outcome; rule++) {
        const bool holds =
            rule->first <= target->last && (!rule->last || rule->last >= target->first) &&
            (circumstances & rule->when) == rule->when && !(circumstances & rule->unless);
        if (holds && (!worst || rule->effect > worst->effect))
            worst = rule;
    }
    return worst;
}

const char *effect_name(enum effect effect)
{
    static const char *const names[] = {
        [EFFECT_NONE] = "none",
        [EFFECT_DEGRADED] = "degraded",
        [EFFECT_UNKNOWN] = "unknown",
        [EFFECT_REQUEUES] = "requeues-jobs",
        [EFFECT_KILLS] = "kills-jobs",
        [EFFECT_LOSES] = "loses-jobs",
        [EFFECT_REFUSES] = "refuses-to-start",
        [EFFECT_CRASHES] = "crashes",
    };
    return names[effect];
}

enum verdict effect_verdict(enum effect effect)
{
    switch (effect) {
    case EFFECT_NONE:
        return VERDICT_OK;
    case EFFECT_DEGRADED:
        return VERDICT_WARNING;
    case EFFECT_UNKNOWN:
        return VERDICT_UNKNOWN;
    default:
        return VERDICT_CRITICAL;
    }
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"ok", "warning", "critical", "unknown"};
    return names[verdict];
}

const char *severity_name(enum effect effect)
{
    return effect == EFFECT_NONE ? "note" : verdict_name(effect_verdict(effect));
}
