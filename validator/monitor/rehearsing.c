// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/monitor/rehearsing.h"

#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/hash.h"
#include "lib/term.h"
#include "lib/text.h"
#include "validator/checks/run/run.h"
#include "validator/rehearsal/rehearse.h"
#include "validator/report/tally.h"

enum {
    RETRY_SECONDS = 60 * 60,
    SLURMDBD_TIMEOUT_MS = 30000,
};

// Of the files that slurmctld reads beside slurm.conf. Logs and pid files may lie there too.
static const char *const suffixes[] = {".conf", ".lua", ".yaml", ".key", ".jwks", ".json", ".pem"};

// The time of the last change covers the owner and the mode, and cannot be set back.
static uint64_t hash_file(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    AUTO_FREE char *key =
        xasprintf("%s %ju %jd %jd.%ld", path, (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                  (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return hash_text(key);
}

static uint64_t hash_neighbours(const char *conf_path)
{
    AUTO_FREE char *copy = xstrdup(conf_path);
    const char *directory = dirname(copy);
    AUTO_CLOSEDIR DIR *list = opendir(directory);
    uint64_t sum = 0;
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        AUTO_FREE char *path = xasprintf("%s/%s", directory, entry->d_name);
        for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
            if (text_ends_with(path, suffixes[i]))
                sum += hash_file(path);
    }
    return sum;
}

typedef VECTOR(const char *) paths;

// The lines of one file share its name's memory.
static void add_file(paths *files, const struct conf_place *place)
{
    for (size_t i = files->count; i-- > 0;)
        if (files->items[i] == place->file)
            return;
    VECTOR_PUSH(files, place->file);
}

static uint64_t hash_included_files(const struct conf *conf)
{
    paths files = {0};
    VECTOR_FOREACH(setting, &conf->settings)
        add_file(&files, &setting->place);
    VECTOR_FOREACH(node, &conf->nodes)
        add_file(&files, &node->hardware->place);
    VECTOR_FOREACH(partition, &conf->partitions)
        add_file(&files, &partition->place);
    VECTOR_FOREACH(node_set, &conf->node_sets)
        add_file(&files, &node_set->place);
    VECTOR_FOREACH(line, &conf->down_lines)
        add_file(&files, &line->place);
    uint64_t sum = 0;
    VECTOR_FOREACH(file, &files)
        sum += hash_file(*file);
    VECTOR_FREE(&files);
    return sum;
}

static uint64_t hash_words(const unit_words *words)
{
    uint64_t hash = 0;
    VECTOR_FOREACH(word, words)
        hash = hash * 31 + hash_text(*word);
    return hash;
}

static uint64_t fingerprint_of(const struct subject *subject)
{
    const struct startup *startup = &subject->startup;
    uint64_t sum = hash_neighbours(subject->conf->path) + hash_words(&startup->arguments) +
                   hash_words(&startup->environment) +
                   hash_text(startup->user ? startup->user : "");
    if (startup->binary)
        sum += hash_file(startup->binary);
    return sum + hash_included_files(subject->conf);
}

static bool is_due(const struct rehearsal_memory *memory, uint64_t fingerprint, int64_t now)
{
    return memory->fingerprint != fingerprint || memory->has_findings ||
           (memory->failed && llabs(now - memory->failed) >= RETRY_SECONDS);
}

static void check_again(struct rehearsing *rehearsing, const struct subject *subject)
{
    rehearsing->subject = *subject;
    rehearsing->subject.slurmdbd = (struct slurmdbd){0};
    if (slurmdbd_is_configured(subject->conf))
        slurmdbd_ask(&rehearsing->subject.slurmdbd, subject->conf, subject->startup.binary,
                     SLURMDBD_TIMEOUT_MS);
    check_run(&rehearsing->check, &rehearsing->subject);
}

const struct check *rehearsing_run_if_due(struct rehearsing *rehearsing, const struct check *check,
                                          const struct subject_request *request, int64_t deadline,
                                          struct rehearsal_memory *memory)
{
    const struct subject *subject = check->subject;
    if (!subject->conf || !check->target.release)
        return check;
    const uint64_t fingerprint = fingerprint_of(subject);
    const int64_t now = time(NULL);
    if (!is_due(memory, fingerprint, now))
        return check;
    memory->fingerprint = fingerprint;

    check_again(rehearsing, subject);
    struct check *second = &rehearsing->check;
    const struct rehearsal_options options = {.request = request, .deadline = deadline};
    struct error error;
    if (rehearse(second, &options, &error) == 0) {
        if (memory->failed)
            puts("Rehearsals are being made again.");
        memory->failed = 0;
        memory->has_findings = tally_of(second).fingerprint != tally_of(check).fingerprint;
        return second;
    }
    if (memory->has_findings) {
        rehearse_report_failure(second, &error); // or it would pass for a recovery
        return second;
    }
    if (!memory->failed)
        term_message("changes to the configuration are not being rehearsed: %s", error.text);
    memory->failed = now;
    return check;
}

void rehearsing_free(struct rehearsing *rehearsing)
{
    check_free(&rehearsing->check);
    slurmdbd_free(&rehearsing->subject.slurmdbd);
}
