// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/prometheus.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "lib/file.h"
#include "lib/text.h"

void prometheus_gauge(struct prometheus *metrics, const char *name, const char *help)
{
    metrics->name = name;
    strbuf_printf(&metrics->text, "# HELP %s_%s %s\n", metrics->prefix, name, help);
    strbuf_printf(&metrics->text, "# TYPE %s_%s gauge\n", metrics->prefix, name);
}

static void add_label(struct strbuf *out, const char *name, const char *value)
{
    AUTO_STRBUF struct strbuf valid = {0};
    text_to_utf8(&valid, value, strlen(value));
    strbuf_printf(out, "%s=\"", name);
    for (const char *c = strbuf_text(&valid); *c; c++) {
        if (strchr("\\\"\n", *c))
            strbuf_putc(out, '\\');
        strbuf_putc(out, (char)(*c == '\n' ? 'n' : *c));
    }
    strbuf_putc(out, '"');
}

void prometheus_sample(struct prometheus *metrics, int64_t value, ...)
{
    AUTO_STRBUF struct strbuf labels = {0};
    va_list arguments;
    va_start(arguments, value);
    for (const char *name; (name = va_arg(arguments, const char *));) {
        strbuf_separate(&labels, ",");
        add_label(&labels, name, va_arg(arguments, const char *));
    }
    va_end(arguments);
    strbuf_printf(&metrics->text, "%s_%s", metrics->prefix, metrics->name);
    if (labels.length)
        strbuf_printf(&metrics->text, "{%s}", labels.data);
    strbuf_printf(&metrics->text, " %" PRId64 "\n", value);
}

void prometheus_single(struct prometheus *metrics, const char *name, const char *help,
                       int64_t value)
{
    prometheus_gauge(metrics, name, help);
    prometheus_sample(metrics, value, NULL);
}

int prometheus_write(struct prometheus *metrics, const char *path, struct error *error)
{
    prometheus_single(metrics, "last_run_timestamp_seconds", "When these metrics were written.",
                      time(NULL));
    return file_replace(AT_FDCWD, path, metrics->text.data, metrics->text.length, 0644, false,
                        error);
}

void prometheus_free(struct prometheus *metrics)
{
    strbuf_free(&metrics->text);
}
