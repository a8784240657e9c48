// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/state/last_save.h"

#include "lib/file.h"
#include "lib/json.h"
#include "validator/state/job_reader.h"

#define SUFFIX ".last-save"

enum {
    LAST_SAVE_SCHEMA_VERSION = 1,
    LARGEST_FILE = 64 << 10,
};

bool last_save_of_state(struct last_save *save, const char *directory)
{
    AUTO_CLOSE int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    AUTO(job_reader_close) struct job_reader reader = {0};
    if (fd < 0 ||
        state_file_open(&file, fd, kind_job_state.name, &kind_job_state, NULL) != OPEN_OK ||
        job_reader_open(&reader, &file, NULL) < 0)
        return false;
    *save = (struct last_save){file.saved, job_reader_next_id(&reader), xstrdup(directory), NULL};
    return true;
}

int last_save_read(struct last_save *save, const char *memory_path, struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s" SUFFIX, memory_path);
    AUTO_FREE char *text = file_read(AT_FDCWD, path, LARGEST_FILE, NULL, error);
    if (!text)
        return error->errnum == ENOENT ? 0 : -1;
    AUTO_JSON json_object *document = json_tokener_parse(text);
    const char *directory = json_object_get_string(json_object_object_get(document, "directory"));
    const int64_t saved = json_object_get_int64(json_object_object_get(document, "saved"));
    if (!directory || saved <= 0)
        return error_set(error, "%s is damaged", path);
    *save = (struct last_save){
        .saved = saved,
        .next_job_id =
            (uint32_t)json_object_get_int64(json_object_object_get(document, "next_job_id")),
        .directory = xstrdup(directory),
        .cluster = xstrdup(json_object_get_string(json_object_object_get(document, "cluster"))),
    };
    return 0;
}

int last_save_write(const struct last_save *save, const char *memory_path, struct error *error)
{
    AUTO_JSON json_object *document = json_new_document(LAST_SAVE_SCHEMA_VERSION);
    json_set_text(document, "cluster", save->cluster);
    json_set_text(document, "directory", save->directory);
    json_set_int(document, "saved", save->saved);
    json_set_uint(document, "next_job_id", save->next_job_id);
    AUTO_FREE char *text = xasprintf("%s\n", json_text(document));
    AUTO_FREE char *path = xasprintf("%s" SUFFIX, memory_path);
    // Durable, because a mount is most often missing after a power cut.
    return file_replace(AT_FDCWD, path, text, strlen(text), 0644, true, error);
}

void last_save_free(struct last_save *save)
{
    free(save->directory);
    free(save->cluster);
    *save = (struct last_save){0};
}
