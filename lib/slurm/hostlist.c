// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/slurm/hostlist.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "lib/number.h"
#include "lib/xalloc.h"

static const char separators[] = ", \t\n";
enum {
    MOST_DIGITS = 18
};

struct range {
    uint64_t first;
    uint64_t last;
    int width; // numbers are padded with zeroes to the width of the first
};

// Reads "N" or "N-M" at *cursor, and stops on the "," or "]" that must follow.
static bool scan_range(const char **cursor, struct range *range)
{
    const char *start = *cursor;
    if (!number_scan(cursor, INT64_MAX, &range->first) || *cursor - start > MOST_DIGITS)
        return false;
    range->width = (int)(*cursor - start);
    range->last = range->first;
    if (**cursor == '-' && *++*cursor != ',' && **cursor != ']') { // Slurm reads "N-" as "N"
        start = *cursor;
        if (!number_scan(cursor, INT64_MAX, &range->last) || *cursor - start > MOST_DIGITS)
            return false;
    }
    return range->first <= range->last && (**cursor == ',' || **cursor == ']');
}

static bool ends_item(char c)
{
    return !c || strchr(separators, c);
}

// Validates the item at *cursor, such as "r[1-2]n[1-8]", and moves past it. Returns what is wrong.
static const char *count_item(const char **cursor, uint64_t *count)
{
    size_t longest_name = 0;
    for (*count = 1; !ends_item(**cursor); ++*cursor) {
        if (**cursor == ']')
            return "has a ] with no [";
        uint64_t choices = **cursor != '[';
        size_t longest_part = 1;
        while (**cursor != ']' && (**cursor == '[' || **cursor == ',')) {
            struct range range;
            ++*cursor;
            if (!scan_range(cursor, &range))
                return "has a malformed range";
            choices += range.last - range.first + 1;
            if (choices > HOSTLIST_MAX_HOSTS)
                return "names too many hosts";
            const int digits = snprintf(NULL, 0, "%0*" PRIu64, range.width, range.last);
            longest_part = MAX(longest_part, (size_t)digits);
        }
        *count *= choices;
        longest_name += longest_part;
        if (*count > HOSTLIST_MAX_HOSTS)
            return "names too many hosts";
    }
    return longest_name > HOSTLIST_MAX_NAME ? "has a name that is too long" : NULL;
}

int hostlist_count(const char *list, size_t *count, struct error *error)
{
    *count = 0;
    for (const char *at = list ? list : ""; *(at += strspn(at, separators));) {
        uint64_t item_count;
        const char *fault = count_item(&at, &item_count);
        if (!fault && (*count += item_count) > HOSTLIST_MAX_HOSTS)
            fault = "names too many hosts";
        if (fault)
            return error_set(error, "the host list \"%.200s\" %s", list, fault);
    }
    return 0;
}

struct expansion {
    hostlist_span_visitor *offer; // or null
    hostlist_visitor *visit;
    void *context;
    const char *item_end;
    char name[HOSTLIST_MAX_NAME + 1];
};

static bool offer_range(struct expansion *expansion, size_t length, struct range range)
{
    char last[HOSTLIST_MAX_NAME + 1];
    memcpy(last, expansion->name, length);
    const size_t room = sizeof last - length;
    const int digits =
        snprintf(expansion->name + length, room, "%0*" PRIu64, range.width, range.first);
    const bool is_even =
        digits == snprintf(last + length, room, "%0*" PRIu64, range.width, range.last);
    if (is_even &&
        expansion->offer(expansion->name, last, range.last - range.first + 1, expansion->context))
        return true;
    if (range.first == range.last)
        return expansion->visit(expansion->name, expansion->context);
    struct range lower = range;
    lower.last = range.first + (range.last - range.first) / 2;
    if (!is_even) {
        lower.last = 9;
        for (int i = 1; i < digits; i++)
            lower.last = lower.last * 10 + 9;
    }
    range.first = lower.last + 1;
    return offer_range(expansion, length, lower) && offer_range(expansion, length, range);
}

// Visits each way to finish a name whose first `length` bytes are in place.
static bool expand(struct expansion *expansion, const char *at, size_t length)
{
    while (!ends_item(*at) && *at != '[')
        expansion->name[length++] = *at++;
    if (*at != '[') {
        expansion->name[length] = '\0';
        expansion->item_end = at;
        return expansion->visit(expansion->name, expansion->context);
    }
    const char *rest = strchr(at, ']') + 1;
    for (struct range range; *at++ != ']' && scan_range(&at, &range);) {
        if (expansion->offer && ends_item(*rest)) {
            expansion->item_end = rest;
            if (!offer_range(expansion, length, range))
                return false;
            continue;
        }
        for (uint64_t number = range.first; number <= range.last; number++) {
            const int digits = snprintf(expansion->name + length, sizeof expansion->name - length,
                                        "%0*" PRIu64, range.width, number);
            if (!expand(expansion, rest, length + (size_t)digits))
                return false;
        }
    }
    return true;
}

int hostlist_each(const char *list, hostlist_visitor *visit, void *context, struct error *error)
{
    return hostlist_each_span(list, NULL, visit, context, error);
}

int hostlist_each_span(const char *list, hostlist_span_visitor *offer, hostlist_visitor *visit,
                       void *context, struct error *error)
{
    size_t count;
    if (hostlist_count(list, &count, error) < 0)
        return -1;
    struct expansion expansion = {
        .offer = offer, .visit = visit, .context = context, .item_end = ""};
    for (const char *at = list ? list : ""; *(at += strspn(at, separators));
         at = expansion.item_end)
        if (!expand(&expansion, at, 0))
            break;
    return 0;
}

static bool until_found(const char *host, void *context)
{
    const char **wanted = context;
    if (strcmp(host, *wanted) == 0)
        *wanted = NULL;
    return *wanted != NULL;
}

bool hostlist_contains(const char *list, const char *host)
{
    hostlist_each(list, until_found, &host, NULL);
    return !host;
}

// A name, split before its final digits.
struct numbered_host {
    const char *name;
    size_t stem_length;
    int digits; // 0 if it has no number
    uint64_t number;
};

static struct numbered_host split_host(const char *name)
{
    struct numbered_host host = {.name = name, .stem_length = strlen(name)};
    while (host.stem_length && host.digits < MOST_DIGITS &&
           isdigit((unsigned char)name[host.stem_length - 1])) {
        host.stem_length--;
        host.digits++;
    }
    number_parse(name + host.stem_length, UINT64_MAX, &host.number);
    return host;
}

static int compare_stems(const struct numbered_host *a, const struct numbered_host *b)
{
    int order = memcmp(a->name, b->name, MIN(a->stem_length, b->stem_length));
    if (!order)
        order = COMPARE(a->stem_length, b->stem_length);
    return order ? order : COMPARE(a->digits > 0, b->digits > 0);
}

static int compare_hosts(const void *left, const void *right)
{
    const struct numbered_host *a = left;
    const struct numbered_host *b = right;
    int order = compare_stems(a, b);
    if (!order)
        order = COMPARE(a->digits, b->digits);
    return order ? order : COMPARE(a->number, b->number);
}

// Whether a range that starts at `first` and has reached `last` would next yield `next`.
static bool continues(const struct numbered_host *first, const struct numbered_host *last,
                      const struct numbered_host *next)
{
    return next->number == last->number + 1 &&
           snprintf(NULL, 0, "%0*" PRIu64, first->digits, next->number) == next->digits;
}

static void fold_stem(struct strbuf *out, const struct numbered_host *hosts, size_t count)
{
    if (count == 1) {
        strbuf_puts(out, hosts->name);
        return;
    }
    strbuf_append(out, hosts->name, hosts->stem_length);
    for (size_t first = 0, last; first < count; first = last + 1) {
        last = first;
        while (last + 1 < count && continues(&hosts[first], &hosts[last], &hosts[last + 1]))
            last++;
        strbuf_printf(out, "%c%s", first ? ',' : '[', hosts[first].name + hosts->stem_length);
        if (last > first)
            strbuf_printf(out, "-%s", hosts[last].name + hosts->stem_length);
    }
    strbuf_putc(out, ']');
}

void hostlist_compress(struct strbuf *out, const char *const *hosts, size_t count)
{
    AUTO_FREE struct numbered_host *sorted = xcalloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = split_host(hosts[i]);
    qsort(sorted, count, sizeof *sorted, compare_hosts);
    size_t unique = 0;
    for (size_t i = 0; i < count; i++)
        if (!unique || compare_hosts(&sorted[unique - 1], &sorted[i]) != 0)
            sorted[unique++] = sorted[i];

    for (size_t first = 0, end = 0; first < unique; first = end) {
        while (end < unique && compare_stems(&sorted[first], &sorted[end]) == 0)
            end++;
        if (first)
            strbuf_putc(out, ',');
        fold_stem(out, sorted + first, end - first);
    }
}
