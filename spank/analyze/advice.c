// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/advice.h"

#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/paths.h"
#include "spank/record/describe.h"

// Takes over `sentence`, which may be null.
static void put_first(struct record *record, char *sentence)
{
    AUTO_FREE char *first = sentence;
    AUTO_FREE char *rest = first ? TAKE(record->advice, NULL) : NULL;
    if (first)
        record->advice = xasprintf("%s %s", first, rest);
}

// HotSpot writes it in its working directory, or in /tmp if it cannot.
static char *name_jvm_report(const struct batch_crash *crash)
{
    const char *const directories[] = {crash->directory.path, "/tmp"};
    const uint32_t pid = crash->event.own_pid ? crash->event.own_pid : crash->event.pid;
    for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
        AUTO_FREE char *path = xasprintf("%s/hs_err_pid%u.log", directories[i], pid);
        AUTO_CLOSE int fd = paths_find(&crash->image, path);
        if (fd >= 0)
            return xasprintf("The JVM wrote the Java frames to %s.", path);
    }
    return NULL;
}

// We cannot read these runtimes' frames, but they write them out from their signal handlers.
static char *point_to_own_trace(const struct batch_crash *crash)
{
    const char *program = basename(crash->executable.path);
    if (!strcmp(program, "java"))
        return name_jvm_report(crash);
    if (!strcmp(program, "julia") && crash->event.fault.number)
        return xstrdup("Julia prints your script's lines in the job's error output, after the word "
                       "\"signal\".");
    if (!strcmp(program, "R") && crash->event.fault.number)
        return xstrdup("R prints your script's calls in the job's error output, after the word "
                       "\"Traceback\".");
    return NULL;
}

void advice_fit_language(struct record *record, const struct batch_crash *crash)
{
    const struct record_frame *culprit = describe_culprit(record);
    const bool used_bad_pointer = record->cause == CAUSE_NULL_POINTER ||
                                  record->cause == CAUSE_INVALID_ADDRESS ||
                                  record->cause == CAUSE_PROTECTION_FAULT;
    if (culprit && culprit->language && used_bad_pointer && !record->concurrent_use.library) {
        free(record->advice);
        record->advice =
            xstrdup("Check the types, shapes and sizes that your line passes to native code. If "
                    "they are right, report the crash to the library's authors.");
    }
    put_first(record, point_to_own_trace(crash));
}
