// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-record: root's last stage of a crash. The plugin runs it with its plugstack.conf words.
//
//   crashlog-record WORD...           puts the batch on stdin in the spool, and delivers
//   crashlog-record --start WORD...   checks the words, makes the store, and delivers
//   crashlog-record --flush WORD...   delivers what earlier steps left in the spool
//   crashlog-record --notes WORD...   the first, for failures and stacks; prints lines for the job
//   crashlog-record --why WORD...     says why the step of the batch on stdin is being ended
//
// In the first form, before it touches the store, which may hang, it prints how many milliseconds
// the step should go on waiting for it. With --notes the step waits until stdout is closed.
#include <string.h>
#include <time.h>

#include "lib/child.h"
#include "lib/file.h"
#include "lib/term.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/record/assemble.h"
#include "spank/store/logline.h"
#include "spank/store/notes.h"
#include "spank/store/spool.h"

enum {
    LARGEST_ANALYSES = 64 << 20,
    BYPASS_WAIT_MS = 5000, // longer, since the records are lost if the turn does not come
    // How long a step lingers, so that its records can be read as soon as it has ended.
    USUAL_WAIT_MS = 1000,
    BACKLOG_WAIT_MS = 100,
    OLD_BACKLOG_SECONDS = 5,
    // For the record of the failure that made survivors: while their step waits, and after it.
    FAILURE_WAIT_MS = 1000,
    LATE_FAILURE_WAIT_MS = 6000,
};

static struct store_settings read_settings(char **words, bool warns)
{
    struct store_settings settings = STORE_SETTINGS_DEFAULT;
    for (; *words; words++) {
        struct error error;
        const int applied = settings_apply(&settings, *words, &error);
        if (applied == 0)
            error_set(&error, "%s: no such option", *words);
        if (applied <= 0 && warns)
            term_message("ignoring an option in plugstack.conf: %s", error.text);
    }
    return settings;
}

// A command of another release may not be able to talk to the controller.
static void prefer_running_slurm(void)
{
    const char *running = getenv("CRASHLOG_SLURM_BIN");
    const char *path = getenv("PATH");
    AUTO_FREE char *longer =
        xasprintf("%s:%s", running ? running : SLURM_PREFIX "/bin", path ? path : "/usr/bin:/bin");
    setenv("PATH", longer, 1);
}

// Tells later steps whether to flush. Removing before looking cannot lose another process's record.
static void update_flag(const struct store_settings *settings)
{
    const char *directory = getenv("CRASHLOG_RUN_DIR");
    if (!directory)
        return;
    AUTO_FREE char *path = xasprintf("%s/undelivered", directory);
    unlink(path);
    struct spool_backlog backlog;
    if (spool_inspect(settings, &backlog, NULL) == 0 && backlog.records)
        file_replace(AT_FDCWD, path, "", 0, 0644, false, NULL);
}

// While the store is hung, one process holds the turn, and the others must not pile up behind it.
// They lose nothing by leaving: the holder looks at the spool again when it has finished.
static int deliver(const struct store_settings *settings, int wait_ms, bool has_backlog)
{
    struct error error;
    update_flag(settings); // in case the store hangs
    const bool failed = spool_deliver(settings, wait_ms, &error) < 0;
    if (failed && (has_backlog || error.errnum != EWOULDBLOCK))
        term_message("cannot deliver the records in %s to the store: %s", settings->spool,
                     error.text);
    update_flag(settings);
    return failed;
}

static bool has_old_backlog(const struct store_settings *settings)
{
    struct spool_backlog backlog;
    return spool_inspect(settings, &backlog, NULL) == 0 && backlog.records &&
           time(NULL) - backlog.oldest_us / MICROSECONDS > OLD_BACKLOG_SECONDS;
}

static char *read_analyses(void)
{
    struct stat status;
    if (fstat(BATCH_ANALYSES_FD, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    const size_t size = (size_t)MIN(status.st_size, LARGEST_ANALYSES);
    char *text = xcalloc(size + 1, 1);
    file_pread_all(BATCH_ANALYSES_FD, text, size, 0);
    return text;
}

struct storing {
    const struct store_settings *settings;
    const struct assembly *assembly;
    bool has_backlog;
    bool is_spooled;
};

static int wait_ms_for(const struct storing *storing)
{
    return storing->has_backlog ? BACKLOG_WAIT_MS : USUAL_WAIT_MS;
}

// Does all that needs only the node.
static struct storing begin_storing(const struct store_settings *settings,
                                    const struct assembly *assembly)
{
    struct error error;
    struct storing storing = {settings, assembly, .has_backlog = has_old_backlog(settings)};
    storing.is_spooled =
        spool_add(settings, assembly->records.items, assembly->records.count, &error) == 0;
    if (!storing.is_spooled)
        term_message("%s; writing straight to the store instead", error.text);
    for (size_t i = 0; i < assembly->records.count; i++)
        if (assembly->for_syslog.items[i])
            logline_send(&assembly->records.items[i]);
    return storing;
}

static int finish_storing(void *context, struct error *error)
{
    const struct storing *storing = context;
    const struct assembly *assembly = storing->assembly;
    if (!storing->is_spooled &&
        spool_bypass(storing->settings, assembly->records.items, assembly->records.count,
                     getenv("CRASHLOG_RUN_DIR"),
                     storing->has_backlog ? BACKLOG_WAIT_MS : BYPASS_WAIT_MS, error) < 0) {
        term_message("records are lost: %s", error->text);
        update_flag(storing->settings);
        return 1;
    }
    return deliver(storing->settings, wait_ms_for(storing), storing->has_backlog);
}

static int record_crashes(const struct store_settings *settings, const struct assembly *assembly)
{
    struct storing storing = begin_storing(settings, assembly);
    dprintf(STDOUT_FILENO, "%d\n", wait_ms_for(&storing));
    return finish_storing(&storing, &(struct error){0});
}

static void release_step(void)
{
    fflush(stdout);
    AUTO_CLOSE int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nothing, STDOUT_FILENO);
}

// A child delivers, so that a hung store holds up neither the lines nor the step.
static int record_notes(const struct store_settings *settings, const struct batch *batch,
                        const struct assembly *assembly, bool names_store)
{
    if (batch->step.occasion == EVENT_AT_REQUEST) {
        notes_print_answer(&batch->step, assembly);
        return 0;
    }
    if (!assembly->records.count)
        return 0;
    if (!notes_are_wanted(settings, batch, assembly, FAILURE_WAIT_MS)) {
        release_step();
        if (!notes_are_wanted(settings, batch, assembly, LATE_FAILURE_WAIT_MS))
            return 0;
    }
    struct storing storing = begin_storing(settings, assembly);
    const int64_t deadline = timestamp_monotonic_ms() + wait_ms_for(&storing);
    AUTO_CHILD struct child child = CHILD_INIT;
    if (child_start(&child,
                    &(struct child_plan){.name = "the delivery",
                                         .function = finish_storing,
                                         .context = &storing,
                                         .err = CHILD_INHERIT},
                    NULL) < 0)
        return 1;
    notes_print_notice(settings, &batch->step, assembly, names_store);
    while (!child_poll(&child) && timestamp_monotonic_ms() < deadline)
        timestamp_sleep_ms(1);
    release_step();
    return child_wait(&child, NULL) != 0;
}

static int take_batch(const struct store_settings *settings, const char *mode, char **words)
{
    AUTO_FREE char *analyses = read_analyses();
    struct error error;
    struct batch batch;
    if (batch_read(&batch, STDIN_FILENO, &error) < 0) {
        term_message("%s", error.text);
        return 1;
    }
    AUTO(assembly_free) struct assembly assembly = assemble(&batch, analyses);
    AUTO_RECORD struct record step = assemble_identity(&batch.step);
    bool names_store = false;
    for (; *words; words++)
        names_store |= text_starts_with(*words, "dir=");
    int status = 0;
    if (!strcmp(mode, "--why"))
        notes_print_occasion(&step);
    else if (!strcmp(mode, "--notes"))
        status = record_notes(settings, &batch, &assembly, names_store);
    else
        status = record_crashes(settings, &assembly);
    batch_free(&batch);
    return status;
}

int main(int argc, char **argv)
{
    const char *mode =
        argc > 1 && text_has_word("--start --flush --notes --why", argv[1]) ? argv[1] : "";
    char **words = argv + 1 + (*mode != '\0');
    const bool start = !strcmp(mode, "--start");
    const struct store_settings settings = read_settings(words, start || !*mode);
    prefer_running_slurm();
    if (start)
        return deliver(&settings, USUAL_WAIT_MS, true);
    return strcmp(mode, "--flush") == 0 ? deliver(&settings, 0, false)
                                        : take_batch(&settings, mode, words);
}
