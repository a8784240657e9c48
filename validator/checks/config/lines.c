// SPDX-License-Identifier: GPL-2.0-or-later
// It mirrors what s_p_parse_file() refuses, and the lists of words in _validate_and_set_defaults().
// Ranges of values, and settings that exclude each other, are left to a rehearsal.
#include "validator/checks/config/lines.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "validator/checks/config/names.h"

void check_report_line(struct check *check, enum finding_id id, enum circumstances circumstances,
                       const struct conf_place *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    check_report(check, id, circumstances, place->file, NO_OFFSET, "%s:%u: %s", place->file,
                 place->line, text);
}

struct line_pass {
    struct check *check;
    enum circumstances circumstances;
    const struct conf_file *file;
    const struct conf_line *line;
};

// Whether the pair's value is used. A later setting replaces it, and a DEFAULT line's value is used
// only by a later line that has none.
static bool takes_effect(const struct line_pass *pass, const struct conf_pair *pair)
{
    const struct conf_pair *first = pass->line->pairs.items;
    const bool is_default = pair != first && !strcasecmp(first->value, "DEFAULT");
    if (conf_line_value(pass->line, pair->key) != pair->value)
        return false;
    if (pair != first && !is_default)
        return true;
    const struct conf_line *end = pass->file->lines.items + pass->file->lines.count;
    for (const struct conf_line *later = pass->line + 1; later < end; later++) {
        if (!conf_line_starts_with(later, first->key))
            continue;
        const bool has_own = conf_line_value(later, pair->key);
        const bool is_later_default = !strcasecmp(later->pairs.items[0].value, "DEFAULT");
        if (!is_default || has_own == is_later_default)
            return !has_own;
    }
    return !is_default;
}

// Returns whether the target is known to accept the name.
static bool check_name(const struct line_pass *pass, enum finding_id id, enum name_set set,
                       const struct conf_pair *named, const char *context)
{
    const struct target *target = &pass->check->target;
    const struct conf_place *place = &pass->line->place;
    AUTO_STRBUF struct strbuf why = {0};
    const enum name_verdict verdict = names_judge(target, set, named->key, named->value, &why);
    if (names_may_be_added(target, verdict))
        check_skip(pass->check, "%s at %s:%u, which may be new in Slurm %s", named->key,
                   place->file, place->line, target_name(target).text);
    else if (verdict != NAME_ACCEPTED)
        check_report_line(pass->check, id, pass->circumstances, place, "%s%s", context, why.data);
    return verdict == NAME_ACCEPTED;
}

static void check_words(const struct line_pass *pass, enum name_set words,
                        const struct conf_pair *pair)
{
    if (!conf_names_exist(words, &pass->check->target) ||
        (words == NAMES_LOG_LEVEL_WORDS && isdigit((unsigned char)pair->value[0])))
        return;
    AUTO_FREE char *context = xasprintf("In %s, ", pair->key);
    AUTO_FREE char *list = xstrdup(pair->value);
    for (char *rest = list, *word; (word = strsep(&rest, ","));)
        if (*word && !check_name(pass, FINDING_CONF_VALUE_INVALID, words,
                                 &(struct conf_pair){word, ""}, context))
            return;
}

// The parser converts a value of these types wherever it stands.
static int convert(enum value_type type, const struct conf_pair *pair, struct error *error)
{
    uint64_t number;
    bool truth;
    char *end;
    switch (type) {
    case VALUE_U16:
        return conf_number(pair, UINT16_MAX, &number, error);
    case VALUE_U32:
        return conf_number(pair, UINT32_MAX, &number, error);
    case VALUE_U64:
        return conf_number(pair, UINT64_MAX, &number, error);
    case VALUE_FLOAT:
        (void)strtof(pair->value, &end);
        if (*end && !conf_is_unlimited(pair->value))
            return error_set(error, "%s=%s is not a number", pair->key, pair->value);
        break;
    case VALUE_BOOLEAN:
        if (!conf_boolean(pair->value, &truth))
            return error_set(error, "%s=%s is neither yes nor no", pair->key, pair->value);
        break;
    case VALUE_TEXT:
        break;
    }
    return 0;
}

static bool starts_with_one_of(const char *value, const char *choices)
{
    for (size_t length; (length = strcspn(choices, ",")); choices += strspn(choices, ", ")) {
        if (!strncasecmp(value, choices, length))
            return true;
        choices += length;
    }
    return false;
}

static int interpret(enum name_set set, const struct conf_pair *pair, struct error *error)
{
    const char *choices = conf_names_choices(set, pair->key);
    if (choices && !starts_with_one_of(pair->value, choices))
        return error_set(error, "%s=%s is none of %s", pair->key, pair->value, choices);
    uint32_t minutes;
    if (set == NAMES_PARTITION_LINE &&
        (!strcasecmp(pair->key, "MaxTime") || !strcasecmp(pair->key, "DefaultTime")) &&
        !conf_minutes(pair->value, &minutes))
        return error_set(error, "%s=%s is not a time such as 90, 1:30:00 or 2-00:00:00", pair->key,
                         pair->value);
    return 0;
}

static void check_value(const struct line_pass *pass, enum name_set set,
                        const struct conf_pair *pair)
{
    const struct target *target = &pass->check->target;
    const bool is_strict = target->release >= BAD_VALUE_REFUSED_SINCE;
    const enum name_set words = conf_names_of_value(set, pair->key);
    struct error error;
    if (is_strict && (convert(conf_name_find(set, pair->key, target)->type, pair, &error) < 0 ||
                      (interpret(set, pair, &error) < 0 && takes_effect(pass, pair))))
        check_report_line(pass->check, FINDING_CONF_VALUE_INVALID, 0, &pass->line->place, "%s.",
                          error.text);
    else if (words && (is_strict || set == NAMES_SLURM_CONF) && takes_effect(pass, pair))
        check_words(pass, words, pair);
}

// What this release cannot read in a list of nodes that another release can, or null.
static const char *fault_in_names(const char *names, enum release release)
{
    const char *close = strrchr(names, ']');
    if (!close && strchr(names, '[') && release >= OPEN_BRACKET_REFUSED_SINCE)
        return "has a [ with no ]";
    if (close && close[1] && close[1] != ',' && strchr(names, '[') &&
        release < TEXT_AFTER_RANGE_SINCE)
        return "goes on after its last range, which this release does not allow";
    return NULL;
}

static void check_line(const struct line_pass *pass)
{
    const enum name_set keys = pass->file->keys;
    const struct conf_line *line = pass->line;
    const struct conf_pair *first = line->pairs.items;
    if (first) {
        // Some retired keys are refused only with certain values.
        const bool is_unused = conf_name_retired(keys, first->key) && !takes_effect(pass, first);
        const struct conf_pair named = {first->key, is_unused ? "" : first->value};
        // A misspelt NodeName is a better answer than "CPUs may not share a line".
        if (!check_name(pass, FINDING_CONF_KEY_UNKNOWN, keys, &named, ""))
            return;
    }
    if (line->fault || !first) {
        check_report_line(pass->check, FINDING_CONF_SYNTAX, pass->circumstances, &line->place,
                          "%s.", line->fault);
        return;
    }
    const enum name_set others = conf_names_after(keys, first->key);
    const char *fault = others == NAMES_NODE_LINE
                            ? fault_in_names(first->value, pass->check->target.release)
                            : NULL;
    if (fault)
        check_report_line(pass->check, FINDING_CONF_SYNTAX, 0, &line->place, "NodeName=%s %s.",
                          first->value, fault);
    check_value(pass, keys, first);
    for (const struct conf_pair *pair = first + 1; pair < first + line->pairs.count; pair++)
        if (check_name(pass, FINDING_CONF_KEY_UNKNOWN, others, pair, ""))
            check_value(pass, others, pair);
}

bool check_conf_lines(struct check *check, const struct conf_file *file,
                      enum circumstances circumstances)
{
    const size_t earlier = check->findings.count;
    VECTOR_FOREACH(line, &file->lines)
        check_line(&(struct line_pass){check, circumstances, file, line});
    return check->findings.count == earlier;
}

// DebugFlags=GLOB_SILENCE lets Slurm pass over an Include with a wildcard, outside slurm.conf.
static bool has_silenced_include(const struct conf *conf, const struct conf_file *file)
{
    VECTOR_FOREACH(line, &file->lines)
        if (line->fault && !line->text)
            return conf_has_word(conf, "DebugFlags", "GLOB_SILENCE");
    return false;
}

bool check_conf_beside(struct check *check, const char *name, enum name_set keys,
                       enum circumstances circumstances, struct conf_file *file)
{
    const struct conf *conf = check->subject->conf;
    AUTO_FREE char *path = conf_path_beside(conf->path, name);
    struct error error;
    struct stat status;
    *file = (struct conf_file){0};
    if (!conf_has_file_beside(conf, name))
        return false;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return true; // Slurm finds no lines in /dev/null or in a directory
    if (conf_file_read(file, path, keys, check->target.release, &error) < 0)
        check_skip(check, "%s (%s)", name, error.text);
    else if (has_silenced_include(conf, file))
        check_skip(check, "%s, which has an Include that Slurm may pass over", name);
    else
        return check_conf_lines(check, file, circumstances);
    return false;
}
