// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/log.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "lib/number.h"
#include "lib/strbuf.h"
#include "lib/text.h"

enum {
    MOST_LINES = 8,
    OTHER_LINES_BETWEEN = 1, // errors that came before more are about other things
    LONGEST_LINE = 1000,
};

// Parts of the lines that every sealed start has.
static const char *const of_the_seal[] = {
    "persist_conn",
    "PersistInit",
    "Association database appears down",
    "DBD_",
    "_shutdown_bu_thread",
    "xsystemd",
    "chown(",
    "chdir(",
    "Core limit",
    "Unable to get any information from the state file",
};

static const char *without_prefix(const char *line)
{
    const char *end = line[0] == '[' && isdigit((unsigned char)line[1]) ? strstr(line, "] ") : NULL;
    if (end)
        line = end + strlen("] ");
    return text_starts_with(line, "slurmctld: ") ? line + strlen("slurmctld: ") : line;
}

void log_parse(struct log *log, char *text)
{
    *log = (struct log){.text = text};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (*without_prefix(line))
            VECTOR_PUSH(&log->lines, without_prefix(line));
}

void log_free(struct log *log)
{
    free(log->text);
    VECTOR_FREE(&log->lines);
}

static bool is_of_the_seal(const char *line)
{
    for (size_t i = 0; i < ARRAY_SIZE(of_the_seal); i++)
        if (strstr(line, of_the_seal[i]))
            return true;
    return false;
}

const char *log_last_line(const struct log *log)
{
    for (size_t i = log->lines.count; i-- > 0;)
        if (!is_of_the_seal(log->lines.items[i]))
            return log->lines.items[i];
    return "";
}

bool log_has_level(const char *line, const char *level)
{
    const char *found = strstr(line, level);
    // A plugin or a function may put one word before it, as in "sched: error: ".
    return found && (found == line || strchr(line, ' ') + 1 == found);
}

static void add_line(struct strbuf *words, const char *line)
{
    strbuf_separate(words, "\n");
    strbuf_printf(words, "%.*s", LONGEST_LINE, line);
}

char *log_last_words(const struct log *log)
{
    const char *const *lines = log->lines.items;
    size_t fatal = 0;
    while (fatal < log->lines.count && !log_has_level(lines[fatal], "fatal: "))
        fatal++;
    size_t first = fatal;
    for (size_t others = 0; first > 0 && fatal - first < MOST_LINES; first--)
        if (!log_has_level(lines[first - 1], "error: ") && ++others > OTHER_LINES_BETWEEN)
            break;
    struct strbuf words = {0};
    const char *previous = "";
    for (size_t i = first; i < fatal; i++) {
        if (log_has_level(lines[i], "error: ") && !is_of_the_seal(lines[i]) &&
            strcmp(lines[i], previous) != 0)
            add_line(&words, previous = lines[i]);
    }
    // A fatal error may go on for some lines, and other processes then say that it has gone.
    for (size_t i = fatal;
         i < MIN(log->lines.count, fatal + MOST_LINES) && (i == fatal || !strstr(lines[i], ": "));
         i++)
        add_line(&words, lines[i]);
    if (!words.length)
        add_line(&words, log_last_line(log));
    return strbuf_take(&words);
}

char *log_version(const struct log *log)
{
    const char *label = "slurmctld version ";
    VECTOR_FOREACH(line, &log->lines)
        if (text_starts_with(*line, label))
            return xstrndup(*line + strlen(label), strcspn(*line + strlen(label), " "));
    return NULL;
}

static bool is_of_a_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '/';
}

bool log_has_word(const char *text, const char *word)
{
    for (const char *found = text; *word && (found = strcasestr(found, word)); found++)
        if ((found == text || !is_of_a_name(found[-1])) && !is_of_a_name(found[strlen(word)]))
            return true;
    return false;
}

static bool scan_line_number(const char *digits, unsigned *line)
{
    uint64_t number;
    if (!number_scan(&digits, UINT_MAX, &number))
        return false;
    *line = (unsigned)number;
    return true;
}

// "Parse error in file FILE line N"
static char *place_of_parse_error(const char *words, unsigned *line)
{
    const char *label = "rror in file ";
    const char *file = strstr(words, label);
    const char *end = file ? strstr(file + strlen(label), " line ") : NULL;
    if (!end || !scan_line_number(end + strlen(" line "), line))
        return NULL;
    file += strlen(label);
    return xstrndup(file, (size_t)(end - file));
}

// "FILE.lua:N:". Lua cuts a long path at its start, and Slurm's scripts lie beside slurm.conf.
static char *place_in_script(const char *words, const char *conf_path, unsigned *line)
{
    const char *end = words;
    while ((end = strstr(end, ".lua:")) && !scan_line_number(end += strlen(".lua:"), line))
        continue;
    if (!end)
        return NULL;
    const char *start = --end;
    while (start > words && !isspace((unsigned char)start[-1]))
        start--;
    AUTO_FREE char *path = xstrndup(start, (size_t)(end - start));
    const char *slash = strrchr(conf_path, '/');
    if (path[0] == '/' || !slash)
        return TAKE(path, NULL);
    return xasprintf("%.*s/%s", (int)(slash - conf_path), conf_path, basename(path));
}

static bool names_partition(const char *words, const char *name)
{
    static const char *const labels[] = {"partition ", "partition=", "PartitionName="};
    for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
        AUTO_FREE char *phrase = xasprintf("%s%s", labels[i], name);
        if (log_has_word(words, phrase))
            return true;
    }
    return false;
}

// A path or a plugin's name belongs to one setting. So does a key, unless it is a common word.
static const struct conf_place *place_by_name(const char *words, const struct conf *conf)
{
    VECTOR_FOREACH(partition, &conf->partitions)
        if (names_partition(words, partition->name))
            return &partition->place;
    for (size_t i = conf->settings.count; i-- > 0;) {
        const struct conf_setting *setting = &conf->settings.items[i];
        if (strchr(setting->value, '/') && log_has_word(words, setting->value))
            return &setting->place;
    }
    const struct conf_setting *named = NULL;
    VECTOR_FOREACH(setting, &conf->settings) {
        if (!strstr(words, setting->key) || !log_has_word(words, setting->key))
            continue;
        if (named && strcasecmp(named->key, setting->key) != 0)
            return NULL;
        named = setting;
    }
    return named ? &named->place : NULL;
}

void log_find_place(const char *words, const struct conf *conf, const char *conf_path, char **file,
                    unsigned *line)
{
    if ((*file = place_of_parse_error(words, line)) ||
        (*file = place_in_script(words, conf_path, line)))
        return;
    // The last line says what failed, and often only the one before it says why.
    AUTO_FREE char *copy = xstrdup(words);
    const struct conf_place *place = NULL;
    for (int lines = 0; conf && !place && lines < 2; lines++) {
        char *end = strrchr(copy, '\n');
        place = place_by_name(end ? end + 1 : copy, conf);
        *(end ? end : copy) = '\0';
    }
    *file = place ? xstrdup(place->file) : NULL;
    *line = place ? place->line : 0;
}
