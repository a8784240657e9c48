// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/unit.h"

#include <ctype.h>
#include <glob.h>
#include <string.h>

#include "lib/file.h"
#include "lib/text.h"

enum {
    MAX_FILE_SIZE = 1 << 20,
    SITE_DIRECTORIES = 2, // how many of unit_directories, from the first, are the site's own
};

// In systemd's order of precedence.
static const char *const unit_directories[] = {
    "/etc/systemd/system",     "/run/systemd/system", "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system", "/lib/systemd/system",
};

struct reader {
    struct unit *unit;
    const char *root;
    char *exec_start;
    unit_words environment; // NAME=VALUE; the last of a name wins
    unit_words environment_files;
};

void unit_words_free(unit_words *words)
{
    VECTOR_FOREACH(word, words)
        free(*word);
    VECTOR_FREE(words);
}

static void replace(char **text, const char *value)
{
    free(*text);
    *text = xstrdup(value);
}

// Appends the words of `text`, without their quotes and backslashes.
static void split_words(unit_words *words, const char *text)
{
    while (*(text += strspn(text, " \t\r\n"))) {
        struct strbuf word = {0};
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else if (*text == '\\' && text[1])
                strbuf_putc(&word, *++text);
            else
                strbuf_putc(&word, *text);
        }
        VECTOR_PUSH(words, strbuf_take(&word));
    }
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

typedef void assignment_handler(struct reader *reader, const char *key, const char *value);

// Units and environment files share this much: KEY=VALUE lines, comments and continued lines.
// Sections need no tracking, as each key that is read here belongs to only one.
static bool read_assignments(struct reader *reader, const char *path, assignment_handler *handle)
{
    AUTO_FREE char *text = file_read(AT_FDCWD, path, MAX_FILE_SIZE, NULL, NULL);
    AUTO_STRBUF struct strbuf joined = {0};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        line = trim(line);
        if (*line == '#' || *line == ';')
            continue;
        strbuf_puts(&joined, line);
        if (text_ends_with(line, "\\")) {
            joined.data[joined.length - 1] = ' ';
            continue;
        }
        char *equals = joined.length ? strchr(joined.data, '=') : NULL;
        if (equals) {
            *equals = '\0';
            handle(reader, trim(joined.data), trim(equals + 1));
        }
        strbuf_truncate(&joined, 0);
    }
    return text != NULL;
}

static void set_variable(struct reader *reader, const char *name, const char *value)
{
    const size_t length = strlen(value);
    const bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    VECTOR_PUSH(&reader->environment,
                xasprintf("%s=%.*s", name, (int)(quoted ? length - 2 : length), value + quoted));
}

static const char *variable(const struct reader *reader, const char *name, size_t length)
{
    for (size_t i = reader->environment.count; i-- > 0;) {
        const char *assignment = reader->environment.items[i];
        if (!strncmp(assignment, name, length) && assignment[length] == '=')
            return assignment + length + 1;
    }
    return "";
}

// An empty value resets a list.
static void set_directive(struct reader *reader, const char *key, const char *value)
{
    if (!strcmp(key, "ExecStart"))
        replace(&reader->exec_start, value);
    else if (!strcmp(key, "User"))
        replace(&reader->unit->user, *value ? value : NULL);
    else if (!strcmp(key, "Environment") && *value)
        split_words(&reader->environment, value);
    else if (!strcmp(key, "Environment"))
        unit_words_free(&reader->environment);
    else if (!strcmp(key, "EnvironmentFile") && *value)
        VECTOR_PUSH(&reader->environment_files, xstrdup(value + (*value == '-')));
    else if (!strcmp(key, "EnvironmentFile"))
        unit_words_free(&reader->environment_files);
    else if (!strcmp(key, "ConditionPathExists") && *value == '/' &&
             text_ends_with(value, "/slurm.conf"))
        replace(&reader->unit->required_conf, value);
}

// Reads `name` from the first directory that has it. Even a link to /dev/null hides the others.
static bool read_unit_file(struct reader *reader, const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(unit_directories); i++) {
        AUTO_FREE char *path = xasprintf("%s%s/%s", reader->root, unit_directories[i], name);
        if (access(path, F_OK) != 0)
            continue;
        AUTO_FREE char *earlier = TAKE(reader->exec_start, NULL);
        const bool found = read_assignments(reader, path, set_directive);
        reader->unit->has_site_file |= found && i < SITE_DIRECTORIES;
        if (reader->exec_start)
            reader->unit->customized = i < SITE_DIRECTORIES;
        else
            reader->exec_start = TAKE(earlier, NULL);
        return found;
    }
    return false;
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_matches(unit_words *paths, const char *root, const char *pattern)
{
    AUTO_FREE char *rooted = xasprintf("%s%s", root, pattern);
    glob_t matches;
    if (glob(rooted, 0, NULL, &matches) != 0)
        return;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        VECTOR_PUSH(paths, xstrdup(matches.gl_pathv[i]));
    globfree(&matches);
}

// Drop-ins apply in the order of their names, whichever directory each is in.
static void read_drop_ins(struct reader *reader)
{
    AUTO(unit_words_free) unit_words paths = {0};
    AUTO(unit_words_free) unit_words names = {0};
    for (size_t i = 0; i < ARRAY_SIZE(unit_directories); i++) {
        AUTO_FREE char *pattern = xasprintf("%s/slurmctld.service.d/*.conf", unit_directories[i]);
        add_matches(&paths, reader->root, pattern);
    }
    VECTOR_FOREACH(path, &paths)
        VECTOR_PUSH(&names, xasprintf("slurmctld.service.d%s", strrchr(*path, '/')));
    VECTOR_SORT(&names, compare_words);
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(names.items[i], names.items[i - 1]) != 0)
            read_unit_file(reader, names.items[i]);
}

static void read_environment_files(struct reader *reader)
{
    AUTO(unit_words_free) unit_words paths = {0};
    VECTOR_FOREACH(pattern, &reader->environment_files)
        add_matches(&paths, reader->root, *pattern);
    VECTOR_FOREACH(path, &paths)
        read_assignments(reader, *path, set_variable);
}

// "$NAME" alone becomes the words of its value; "${NAME}" is replaced within its word.
static void expand_word(const struct reader *reader, const char *word, unit_words *command)
{
    if (word[0] == '$' && word[1] != '{') {
        split_words(command, variable(reader, word + 1, strlen(word + 1)));
        return;
    }
    struct strbuf expanded = {0};
    for (const char *open, *close; (open = strstr(word, "${")) && (close = strchr(open, '}'));) {
        strbuf_append(&expanded, word, (size_t)(open - word));
        strbuf_puts(&expanded, variable(reader, open + 2, (size_t)(close - open - 2)));
        word = close + 1;
    }
    strbuf_puts(&expanded, word);
    VECTOR_PUSH(command, strbuf_take(&expanded));
}

static void expand_command(struct reader *reader)
{
    AUTO(unit_words_free) unit_words words = {0};
    const char *text = reader->exec_start ? reader->exec_start : "slurmctld $SLURMCTLD_OPTIONS";
    const size_t prefixes = strspn(text, "-@:+!");
    if (strcspn(text, "+!") < prefixes && !strstr(text, "!!"))
        replace(&reader->unit->user, NULL); // with these, User= does not apply to the command
    split_words(&words, text + prefixes);
    // sh -c '...': the script is the command.
    if (words.count == 3 && text_ends_with(words.items[0], "sh") && !strcmp(words.items[1], "-c")) {
        AUTO_FREE char *script = TAKE(words.items[2], NULL);
        unit_words_free(&words);
        split_words(&words, script);
    }
    VECTOR_FOREACH(word, &words)
        expand_word(reader, *word, &reader->unit->command);
}

void unit_read(struct unit *unit, const char *root)
{
    *unit = (struct unit){0};
    struct reader reader = {.unit = unit, .root = root};
    if (!read_unit_file(&reader, "slurmctld.service")) {
        set_directive(&reader, "EnvironmentFile", "/etc/sysconfig/slurmctld");
        set_directive(&reader, "EnvironmentFile", "/etc/default/slurmctld");
    }
    read_drop_ins(&reader);
    read_environment_files(&reader);
    expand_command(&reader);
    const char *conf = variable(&reader, "SLURM_CONF", strlen("SLURM_CONF"));
    unit->slurm_conf = *conf ? xstrdup(conf) : NULL;

    free(reader.exec_start);
    unit->environment = reader.environment;
    unit_words_free(&reader.environment_files);
}

void unit_free(struct unit *unit)
{
    unit_words_free(&unit->command);
    free(unit->user);
    unit_words_free(&unit->environment);
    free(unit->slurm_conf);
    free(unit->required_conf);
}
