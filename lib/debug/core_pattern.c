// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/core_pattern.h"

#include <inttypes.h>
#include <string.h>

#include "lib/text.h"

// Leaves `line` alone if the file cannot be read.
static void read_line(const char *path, char *line, int size)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    if (file && fgets(line, size, file))
        line[strcspn(line, "\n")] = '\0';
}

struct core_pattern core_pattern_read(void)
{
    struct core_pattern pattern = {.text = "core"};
    char uses_pid[16] = "0";
    read_line("/proc/sys/kernel/core_pattern", pattern.text, sizeof pattern.text);
    read_line("/proc/sys/kernel/core_uses_pid", uses_pid, sizeof uses_pid);
    pattern.uses_pid = strcmp(uses_pid, "0") != 0;
    return pattern;
}

enum core_destination core_pattern_destination(const struct core_pattern *pattern)
{
    const char *text = pattern->text;
    // "|" names a program and, from Linux 6.16, "@" a socket.
    if (*text != '|' && *text != '@')
        return (!*text && !pattern->uses_pid) || !strcmp(text, "/dev/null") ? CORE_TO_NOWHERE
                                                                            : CORE_TO_FILE;
    if (strstr(text, "systemd-coredump") || strstr(text, "systemd/coredump"))
        return CORE_TO_SYSTEMD;
    if (strstr(text, "apport"))
        return CORE_TO_APPORT;
    if (strstr(text, "abrt-hook-ccpp"))
        return CORE_TO_ABRT;
    if (text_ends_with(text, "/bin/false") || text_ends_with(text, "/bin/true"))
        return CORE_TO_NOWHERE;
    return CORE_TO_OTHER_HANDLER;
}

bool core_pattern_has(const struct core_pattern *pattern, char specifier)
{
    for (const char *at = strchr(pattern->text, '%'); at && at[1]; at = strchr(at + 2, '%'))
        if (at[1] == specifier)
            return true;
    return false;
}

static void put_literal(struct strbuf *out, char c)
{
    if (strchr("*?[\\", c))
        strbuf_putc(out, '\\');
    strbuf_putc(out, c);
}

static void put_number(struct strbuf *out, int64_t number)
{
    if (number < 0)
        strbuf_putc(out, '*');
    else
        strbuf_printf(out, "%" PRId64, number);
}

// The kernel keeps a name that the process chose from leading to another directory.
static void put_name(struct strbuf *out, const char *name)
{
    if (!name)
        strbuf_putc(out, '*');
    else if (!*name || !strcmp(name, ".") || !strcmp(name, ".."))
        strbuf_printf(out, "!%s", *name ? name + 1 : "");
    else
        for (; *name; name++)
            put_literal(out, (char)(*name == '/' ? '!' : *name));
}

static void put_specifier(struct strbuf *out, char specifier, const struct core_values *values)
{
    const char *slash = values->executable ? strrchr(values->executable, '/') : NULL;
    const struct {
        char specifier;
        int64_t value;
    } numbers[] = {
        {'p', values->pid}, {'i', values->tid}, {'P', values->host_pid}, {'I', values->host_tid},
        {'u', values->uid}, {'g', values->gid}, {'s', values->signal},   {'d', values->dump_mode},
        {'t', -1},          {'C', -1},
    };
    const struct {
        char specifier;
        const char *value;
    } names[] = {
        {'h', values->host},
        {'e', values->thread_name},
        {'E', values->executable},
        {'f', slash ? slash + 1 : values->executable},
        {'%', "%"},
    };
    // Any other specifier stands for nothing.
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        if (numbers[i].specifier == specifier)
            put_number(out, numbers[i].value);
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (names[i].specifier == specifier)
            put_name(out, names[i].value);
    if (specifier == 'c')
        strbuf_printf(out, "%" PRIu64, values->limit);
}

static bool appends_pid(const struct core_pattern *pattern)
{
    return pattern->uses_pid && !core_pattern_has(pattern, 'p');
}

char *core_pattern_expand(const struct core_pattern *pattern, const struct core_values *values)
{
    struct strbuf out = {0};
    for (const char *at = pattern->text; *at; at++) {
        if (*at != '%')
            put_literal(&out, *at);
        else if (at[1])
            put_specifier(&out, *++at, values);
    }
    if (appends_pid(pattern)) {
        strbuf_putc(&out, '.');
        put_number(&out, values->pid);
    }
    return strbuf_take(&out);
}

void core_pattern_describe(struct strbuf *out, const struct core_pattern *pattern)
{
    switch (core_pattern_destination(pattern)) {
    case CORE_TO_FILE:
        strbuf_printf(out, "to files named %s%s%s", pattern->text,
                      appends_pid(pattern) ? ".%p" : "",
                      *pattern->text == '/' ? "" : " in the working directory");
        break;
    case CORE_TO_NOWHERE:
        strbuf_printf(out, "nowhere (core_pattern is \"%s\")", pattern->text);
        break;
    case CORE_TO_SYSTEMD:
        strbuf_puts(out, "to systemd-coredump");
        break;
    case CORE_TO_APPORT:
        strbuf_puts(out, "to apport");
        break;
    case CORE_TO_ABRT:
        strbuf_puts(out, "to ABRT");
        break;
    case CORE_TO_OTHER_HANDLER:
        strbuf_printf(out, "to %s", pattern->text + strspn(pattern->text, "|@ "));
        break;
    }
}
