// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/monitoring.h"

#include <inttypes.h>

#include "lib/text.h"

static void add_threshold(struct strbuf *perfdata, int64_t threshold)
{
    strbuf_putc(perfdata, ';');
    if (threshold >= 0)
        strbuf_printf(perfdata, "%" PRId64, threshold);
}

enum monitoring_status monitoring_add(struct strbuf *perfdata, struct monitoring_value value)
{
    strbuf_separate(perfdata, " ");
    strbuf_printf(perfdata, "%s=%" PRId64 "%s", value.label, value.value, value.unit);
    add_threshold(perfdata, value.warning);
    add_threshold(perfdata, value.critical);
    strbuf_puts(perfdata, ";0");
    if (value.critical >= 0 && value.value > value.critical)
        return MONITORING_CRITICAL;
    return value.warning >= 0 && value.value > value.warning ? MONITORING_WARNING : MONITORING_OK;
}

void monitoring_add_plain(struct strbuf *perfdata, const char *label, int64_t value,
                          const char *unit)
{
    monitoring_add(perfdata, (struct monitoring_value){label, value, unit, MONITORING_NO_THRESHOLD,
                                                       MONITORING_NO_THRESHOLD});
}

// A bar on any line would start performance data.
static void print_text(FILE *out, const char *text)
{
    AUTO_FREE char *escaped = text_escaped(text);
    for (const char *c = escaped; *c; c++) {
        if (*c == '|')
            fputs("\\x7c", out);
        else
            fputc(*c, out);
    }
}

enum monitoring_status monitoring_report(FILE *out, const char *service,
                                         enum monitoring_status status, const char *summary,
                                         const struct strbuf *perfdata)
{
    static const char *const names[] = {"OK", "WARNING", "CRITICAL", "UNKNOWN"};
    fprintf(out, "%s %s: ", service, names[status]);
    print_text(out, summary);
    if (perfdata && perfdata->length)
        fprintf(out, " | %s", perfdata->data);
    fputc('\n', out);
    return status;
}

void monitoring_detail(FILE *out, const char *text)
{
    print_text(out, text);
    fputc('\n', out);
}
