// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/findings/catalog.h"

#include <string.h>

#include "lib/macros.h"
#include "lib/strbuf.h"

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

size_t rule_ranges(const struct rule *rule, struct version_range ranges[static MOST_RANGES])
{
    size_t count = 0;
    ranges[count++] = (struct version_range){rule->first, rule->last};
    for (size_t i = 0; i < ARRAY_SIZE(rule->also) && rule->also[i].first; i++)
        ranges[count++] = rule->also[i];
    return count;
}

static bool holds(const struct rule *rule, const struct target *target,
                  enum circumstances circumstances)
{
    if ((circumstances & rule->when) != rule->when || (circumstances & rule->unless) ||
        (rule->any_of && !(circumstances & rule->any_of)))
        return false;
    struct version_range ranges[MOST_RANGES];
    const size_t count = rule_ranges(rule, ranges);
    for (size_t i = 0; i < count; i++)
        if (ranges[i].first <= target->last && (!ranges[i].last || ranges[i].last >= target->first))
            return true;
    return false;
}

const struct rule *catalog_rule(const struct finding_kind *kind, const struct target *target,
                                enum circumstances circumstances)
{
    const struct rule *worst = NULL;
    for (const struct rule *rule = kind->rules; rule->outcome; rule++)
        if (holds(rule, target, circumstances) && (!worst || rule->effect > worst->effect))
            worst = rule;
    return worst;
}

static void add_phrases(struct strbuf *out, enum circumstances set, bool is_true, const char *joint)
{
    static const char *const phrases[CIRCUMSTANCE_COUNT][2] = {
#define CIRCUMSTANCE(name, if_true, if_false) {if_false, if_true},
#include "validator/findings/circumstances.def"
#undef CIRCUMSTANCE
    };
    const char *before = ", and ";
    for (size_t bit = 0; bit < CIRCUMSTANCE_COUNT; bit++) {
        if (set >> bit & 1) {
            strbuf_separate(out, before);
            strbuf_puts(out, phrases[bit][is_true]);
            before = joint;
        }
    }
}

char *rule_condition(const struct rule *rule)
{
    struct strbuf text = {0};
    add_phrases(&text, rule->any_of, true, " or ");
    add_phrases(&text, rule->when, true, ", and ");
    add_phrases(&text, rule->unless, false, ", and ");
    return text.length ? strbuf_take(&text) : NULL;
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
