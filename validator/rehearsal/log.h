// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld wrote, in a rehearsal or before a postmortem.
#pragma once

#include "validator/site/conf.h"

struct log {
    char *text;
    VECTOR(const char *) lines; // without their times and the program's name; none is empty
};

// Takes the text over. Null is an empty log.
void log_parse(struct log *log, char *text);
void log_free(struct log *log);

// `level` is as in "error: ".
bool log_has_level(const char *line, const char *level);

// Why it ended, in its own words, one line each: the fatal error and those that led to it. For the
// caller to free. What the seal itself causes, such as a slurmdbd out of reach, is left out.
char *log_last_words(const struct log *log);

// The last line that is not about what the seal causes, or "".
const char *log_last_line(const struct log *log);

// The version that it says it is, for the caller to free, or null.
char *log_version(const struct log *log);

// The place in the configuration that `words` are about. *file is for the caller to free, and is
// null if they name none. `conf` may be null.
void log_find_place(const char *words, const struct conf *conf, const char *conf_path, char **file,
                    unsigned *line);

// Whether `word` stands in `text` with no letter or digit next to it, in any letter case.
bool log_has_word(const char *text, const char *word);
