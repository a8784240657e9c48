// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/stages.h"

#include <string.h>
#include <sys/mman.h>

#include "lib/file.h"
#include "lib/text.h"
#include "spank/protocol/options.h"
#include "spank/watcher/log.h"

struct stages stages_find(int count, char **words)
{
    struct stages stages = {.analyzer = helper_find("crashlog-analyze"),
                            .recorder = helper_find("crashlog-record")};
    struct capture_options ignored;
    VECTOR_PUSH(&stages.store_words, NULL);
    for (int i = 0; i < count; i++)
        if (capture_options_apply(&ignored, words[i], NULL) == 0)
            VECTOR_PUSH(&stages.store_words, words[i]);
    VECTOR_PUSH(&stages.store_words, NULL);
    return stages;
}

const char *stages_store_word(const struct stages *stages)
{
    const char *found = NULL;
    for (const char **word = stages->store_words.items + 1; *word; word++)
        if (text_starts_with(*word, "dir="))
            found = *word;
    return found;
}

static int seal(const void *head, size_t head_length, const struct strbuf *content)
{
    AUTO_CLOSE int fd = memfd_create("crashlog", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && file_write_all(fd, head, head_length) == 0 &&
        file_write_all(fd, strbuf_text(content), content->length) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) == 0 &&
        lseek(fd, 0, SEEK_SET) == 0)
        return TAKE(fd, -1);
    log_info("cannot hold a batch of crashes: %s", strerror(errno));
    return -1;
}

int stages_seal(const struct strbuf *content)
{
    return seal("", 0, content);
}

int stages_seal_batch(const struct event_step *step, const struct strbuf *events)
{
    return seal(step, sizeof *step, events);
}

void stages_start_analyzer(const struct stages *stages, struct helper *helper,
                           const struct crash_files *files, struct helper_plan plan)
{
    VECTOR(int) pinned = {0};
    VECTOR_FOREACH(file, &files->table)
        if (file->fd >= 0)
            VECTOR_PUSH(&pinned, file->fd);
    plan.program = &stages->analyzer;
    plan.account = files->account;
    plan.analyses = -1;
    plan.inherited = pinned.items;
    plan.inherited_count = pinned.count;
    helper_start(helper, &plan);
    VECTOR_FREE(&pinned);
}

void stages_start_recorder(struct stages *stages, struct helper *helper, const char *mode,
                           struct helper_plan plan)
{
    stages->store_words.items[0] = mode;
    plan.program = &stages->recorder;
    plan.arguments = stages->store_words.items + !mode;
    helper_start(helper, &plan);
}

void stages_keep_whole_lines(struct strbuf *text)
{
    const char *last = memrchr(strbuf_text(text), '\n', text->length);
    strbuf_truncate(text, last ? (size_t)(last + 1 - text->data) : 0);
}
