// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/ranges.h"

#include <inttypes.h>

#include "lib/number.h"

void ranges_add(struct ranges *ranges, int64_t number)
{
    if (number >= 0 && number <= UINT32_MAX)
        VECTOR_PUSH(ranges, (struct range){(uint32_t)number, (uint32_t)number});
}

void ranges_add_text(struct ranges *ranges, const char *text)
{
    for (uint64_t first = 0; number_scan(&text, UINT32_MAX, &first); text++) {
        uint64_t last = first;
        if (*text == '-' && (text++, !number_scan(&text, UINT32_MAX, &last) || last < first))
            return;
        VECTOR_PUSH(ranges, (struct range){(uint32_t)first, (uint32_t)last});
        if (*text != ',')
            return;
    }
}

void ranges_add_ranks(struct ranges *ranges, const struct record *record)
{
    ranges_add(ranges, record->rank);
    if (record->ranks)
        ranges_add_text(ranges, record->ranks);
}

bool ranges_contain(const struct ranges *ranges, int64_t number)
{
    VECTOR_FOREACH(range, ranges)
        if (number >= range->first && number <= range->last)
            return true;
    return false;
}

static int compare_ranges(const void *left, const void *right)
{
    return COMPARE(((const struct range *)left)->first, ((const struct range *)right)->first);
}

size_t ranges_fold(struct strbuf *out, struct ranges *ranges)
{
    VECTOR_SORT(ranges, compare_ranges);
    size_t distinct = 0;
    for (size_t next = 0; next < ranges->count;) {
        struct range run = ranges->items[next++];
        for (; next < ranges->count && ranges->items[next].first <= (uint64_t)run.last + 1; next++)
            run.last = MAX(run.last, ranges->items[next].last);
        strbuf_printf(out, "%s%" PRIu32, distinct ? "," : "", run.first);
        if (run.last != run.first)
            strbuf_printf(out, "-%" PRIu32, run.last);
        distinct += (size_t)(run.last - run.first) + 1;
    }
    return distinct;
}

void ranges_free(struct ranges *ranges)
{
    VECTOR_FREE(ranges);
}
