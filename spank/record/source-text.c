// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/source-text.h"

#include <string.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "spank/record/describe.h"

enum {
    LARGEST_SOURCE = 16 * 1024 * 1024,
    LONGEST_TEXT = 500
};

static int64_t mtime_us(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000 +
                     (uint64_t)status->st_mtim.tv_nsec / 1000);
}

void source_text_remember(struct record_source *source, const char *path, const struct stat *status)
{
    *source = (struct record_source){xstrdup(path), status->st_size, mtime_us(status)};
}

// Python ends a line at \n, \r\n or \r.
static char *find_line(const char *text, int64_t number)
{
    for (; number > 1 && *text; number--) {
        text += strcspn(text, "\r\n");
        text += *text == '\r';
        text += *text == '\n';
    }
    text += strspn(text, " \t\f");
    const size_t length = strcspn(text, "\r\n");
    return length ? xstrndup(text, MIN(length, LONGEST_TEXT)) : NULL;
}

char *source_text_read(const struct record *record, const char *path)
{
    const struct record_source *source = &record->script_source;
    const struct record_frame *frame = describe_script_culprit(record);
    if (!source->path || !frame || frame->line <= 0 || (geteuid() == 0 && record->user_id > 0))
        return NULL;
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path ? path : source->path, 0, &status, NULL);
    if (fd < 0 || status.st_size != source->bytes || status.st_size > LARGEST_SOURCE ||
        mtime_us(&status) != source->mtime_us)
        return NULL;
    AUTO_FREE char *text = xcalloc((size_t)status.st_size + 1, 1);
    return file_pread_all(fd, text, (size_t)status.st_size, 0) < 0 ? NULL
                                                                   : find_line(text, frame->line);
}
