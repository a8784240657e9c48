// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/run/route.h"

#include "validator/checks/run/run.h"

// A hop has a configuration of its own, which is not known. And the state will not be too old.
static bool holds_on_the_way(const struct finding *finding)
{
    return finding->file && finding->kind != &catalog[FINDING_STATE_TOO_OLD] &&
           finding->kind != &catalog[FINDING_CHECK_FAILED] && finding->file[0] != '/' &&
           state_kind_from_name(finding->file);
}

static int compare_places(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    const int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    if (order)
        return order;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset)
                                  : COMPARE(a->job.job_id, b->job.job_id);
}

// One fault is told once, for the release in which it does most harm.
static void add_hop(struct check *check, enum release hop)
{
    struct subject subject = *check->subject;
    // Whoever only passes through a release takes its last patch level.
    subject.target = target_any_patch(hop);
    subject.target.first = subject.target.last - 1;
    AUTO(check_free) struct check other = {0};
    check_run(&other, &subject);

    VECTOR_SORT(&check->findings, compare_places);
    const size_t known = check->findings.count;
    VECTOR_FOREACH(finding, &other.findings) {
        struct finding *same =
            known ? bsearch(finding, check->findings.items, known, sizeof *finding, compare_places)
                  : NULL;
        if (!holds_on_the_way(finding) || (same && same->rule->effect >= finding->rule->effect))
            continue;
        struct finding moved = TAKE(*finding, (struct finding){0});
        AUTO_FREE char *message = moved.message;
        moved.message = xasprintf("On the way, with Slurm %s: %s", release_name(hop), message);
        moved.hop = hop;
        if (same) {
            finding_free(same);
            *same = moved;
        } else {
            VECTOR_PUSH(&check->findings, moved);
        }
    }
}

void check_route(struct check *check)
{
    const enum release target = check->target.release;
    if (!check_knows_target(check) || !release_has_layouts(check->release))
        return;
    for (enum release hop = check->release; (hop = release_next_hop(hop, target)) != target;)
        add_hop(check, hop);
    VECTOR_SORT(&check->findings, finding_compare);
}
