// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/crash.h"

#include <stdarg.h>

void crash_note(struct crash *crash, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    VECTOR_PUSH(&crash->notes, xvasprintf(format, arguments));
    va_end(arguments);
}

void crash_free(struct crash *crash)
{
    char *const texts[] = {crash->core_path, crash->program, crash->version, crash->log_path,
                           crash->fatal,     crash->file,    crash->step,    crash->advice,
                           crash->command,   crash->fallback};
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        free(texts[i]);
    json_release(&crash->frames);
    job_summary_free(&crash->job);
    VECTOR_FOREACH(line, &crash->last_errors)
        free(*line);
    VECTOR_FREE(&crash->last_errors);
    VECTOR_FOREACH(note, &crash->notes)
        free(*note);
    VECTOR_FREE(&crash->notes);
    *crash = (struct crash){0};
}
