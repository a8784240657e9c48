// SPDX-License-Identifier: GPL-2.0-or-later
// The table of findings: for each, its code, what it means, what to do, and its effect in each
// range of Slurm versions. The entries are in the .def files, one for each family of checks.
#pragma once

#include <stddef.h>

#include "validator/findings/circumstances.h"
#include "validator/layouts/release.h"

// From mildest to worst.
enum effect {
    EFFECT_NONE,
    EFFECT_DEGRADED, // something is wrong, but slurmctld starts and keeps every job
    EFFECT_UNKNOWN,  // the check could not be made
    EFFECT_REQUEUES,
    EFFECT_KILLS,
    EFFECT_LOSES, // records of jobs are dropped for good
    EFFECT_REFUSES,
    EFFECT_CRASHES,
};

// A finding's severity, and the verdict of a whole check. Each is also its exit status.
enum verdict {
    VERDICT_OK,
    VERDICT_WARNING,
    VERDICT_CRITICAL,
    VERDICT_UNKNOWN,
};

// A bound of 0 is no bound.
struct version_range {
    slurm_version first;
    slurm_version last;
};

enum {
    MOST_RANGES = 3
};

struct rule {
    enum effect effect;
    const char *outcome; // what slurmctld will do, as sentences; null ends a list of rules
    slurm_version first; // 0 for no lower bound
    slurm_version last;  // 0 for no upper bound
    struct version_range also[MOST_RANGES - 1]; // later versions for which it holds again
    enum circumstances when;                    // all must hold
    enum circumstances any_of;                  // if there are any, one must hold
    enum circumstances unless;                  // none may hold

    // The evidence, as a list with commas. Each item is one of:
    //   function()         of Slurm, in the newest of the rule's releases that has it
    //   commit HASH        of Slurm
    //   case NAME          measured on real controllers, in the corpus's outcomes.tsv
    //   upgrades.tsv       likewise
    //   tests/FILE         a test of ours that shows it
    const char *source;
};

// What `slurm-statecheck repair` does about a finding. The remedy's words have no say in it.
enum treatment {
    TREATMENT_NONE,
    TREATMENT_JOBS,          // rebuilds job_state, and fixes or removes the job that is named
    TREATMENT_JOB_DIRECTORY, // the same, and moves a directory that stays without a job
    TREATMENT_DROP_FAULTY,   // drops the faulty records of another file, or else the whole file
    TREATMENT_OTHER_COPY,    // the same, unless a whole copy of that file can take its place
};

struct finding_kind {
    const char *code;
    const char *explanation;
    // The second is for a controller that is still running. finding_remedy() fills in "{job}",
    // "{state}" and "{subject}".
    const char *remedy;
    const char *live_remedy;
    const struct rule *rules;
    enum treatment treatment;
    // slurmctld refuses this by itself, and harms nothing. So a mistake of ours must not stop it.
    bool passes_gate;
};

// clang-format off
// For the entries: FINDING(NAME, "code", "explanation", "remedy", "live remedy", RULES(RULE(...), ...)).
// One that repair treats ends with `.treatment = TREATMENT_...`.
#define RULES(...)            ((const struct rule[]){__VA_ARGS__, {.outcome = NULL}})
#define RULE(what, text, ...) {.effect = (what), .outcome = (text), __VA_ARGS__}
#define FROM(release, patch)  .first = SLURM_VERSION(release, patch)
#define TO(release, patch)    .last = SLURM_VERSION(release, patch)
#define TO_END_OF(release)    TO(release, LAST_PATCH)
#define ALSO(...)             .also = {__VA_ARGS__}
#define ONLY_IN(release)      FROM(release, 0), TO_END_OF(release)
// The two rules of a fault at which slurmctld exits unless it is given -i.
#define REFUSES_UNLESS_IGNORED(effect_if_ignored, outcome_if_ignored, ...)                        \
    RULE(EFFECT_REFUSES, "slurmctld refuses to start. With -i it starts, but " outcome_if_ignored, \
         .unless = WITH_IGNORE, __VA_ARGS__),                                                     \
    RULE(effect_if_ignored, "slurmctld starts, because of -i, but " outcome_if_ignored,           \
         .when = WITH_IGNORE, __VA_ARGS__)
// clang-format on

enum finding_id {
#define FINDING(name, ...) FINDING_##name,
#include "validator/findings/all.def"
#undef FINDING
    FINDING_COUNT
};

extern const struct finding_kind catalog[FINDING_COUNT];

// Null for an unknown code.
const struct finding_kind *catalog_find(const char *code);

// The worst rule that holds for any version of the target, and of equals the first. Null if none
// holds: then there is nothing to report.
const struct rule *catalog_rule(const struct finding_kind *kind, const struct target *target,
                                enum circumstances circumstances);

// Fills in the versions for which the rule holds, oldest first, and returns how many ranges.
size_t rule_ranges(const struct rule *rule, struct version_range ranges[static MOST_RANGES]);

// When the rule holds, as words to follow "if", for the caller to free. Null if it always holds.
char *rule_condition(const struct rule *rule);

// "crashes", "refuses-to-start", "loses-jobs" and so on.
const char *effect_name(enum effect effect);
enum verdict effect_verdict(enum effect effect);

// "ok", "warning", "critical", "unknown"; as a finding's severity, "ok" is "note".
const char *verdict_name(enum verdict verdict);
const char *severity_name(enum effect effect);
