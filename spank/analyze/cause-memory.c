// SPDX-License-Identifier: GPL-2.0-or-later
// A kill by the kernel's out-of-memory killer, and what in the job used the memory.
#include "lib/number.h"
#include "spank/analyze/cause-rules.h"

#define MORE_MEMORY "ask for more memory with --mem or --mem-per-cpu"

// Each piece of advice needs the sizes that show it to be the right one.
static const char *choose_advice(const struct event *event, const struct event_memory_use *others)
{
    const uint64_t limit = event->cgroup_limit;
    if (others->shared >= limit / 3)
        return "Shared memory and files in /dev/shm or another tmpfs count against the limit. Keep "
               "less there, or " MORE_MEMORY ".";
    if (!event->peak_resident || event->peak_resident >= limit / 2)
        return "Ask for more memory with --mem or --mem-per-cpu. If its memory never stops "
               "growing, look for a leak, such as files that are never closed.";
    if (others->largest[0].resident >= limit / 2)
        return "Another process of the job used most of the memory. Look at that one first, "
               "or " MORE_MEMORY ".";
    if (others->largest[0].resident >= event->peak_resident / 4)
        return "No single process used most of the memory. Run fewer processes or workers at once, "
               "or " MORE_MEMORY ".";
    return "This process used less than half of the limit. Look at what else the job was running, "
           "or " MORE_MEMORY ".";
}

bool cause_rule_oom_killer(const struct cause_context *context)
{
    const struct event *event = context->event;
    if (event->kind != EVENT_OOM_KILLED)
        return false;
    AUTO_FREE char *peak =
        event->peak_resident
            ? xasprintf(" at a peak of %s", number_format_size(event->peak_resident).text)
            : xstrdup("");
    const uint64_t limit = event->cgroup_limit;
    if (limit && (!event->cgroup_peak || event->cgroup_peak >= limit - limit / 10))
        return cause_conclude(
            context, CAUSE_OUT_OF_MEMORY, choose_advice(event, &context->crash->memory_use),
            "The kernel killed it%s, when the job reached its cgroup memory limit of %s.", peak,
            number_format_size(limit).text);
    return cause_conclude(context, CAUSE_OUT_OF_MEMORY,
                          "Use less memory or a larger node. If this process used little memory, "
                          "tell an administrator.",
                          "The kernel killed it%s, when memory ran out on the node, or under some "
                          "limit other than the step's.",
                          peak);
}
