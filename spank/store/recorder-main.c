// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-record: root's last stage of a crash. The plugin runs it with its plugstack.conf words.
//
//   crashlog-record WORD...           puts the batch on stdin in the spool, and delivers
//   crashlog-record --start WORD...   checks the words, makes the store, and delivers
//   crashlog-record --flush WORD...   delivers what earlier steps left in the spool
//
// Before it touches the store, which may hang, it prints how many milliseconds the step should go
// on waiting for it.
#include <string.h>
#include <time.h>

#include "lib/file.h"
#include "lib/term.h"
#include "lib/timestamp.h"
#include "spank/record/assemble.h"
#include "spank/store/logline.h"
#include "spank/store/spool.h"

enum {
    LARGEST_ANALYSES = 64 << 20,
    BYPASS_WAIT_MS = 5000, // longer, since the records are lost if the turn does not come
    // How long a step lingers, so that its records can be read as soon as it has ended.
    USUAL_WAIT_MS = 1000,
    BACKLOG_WAIT_MS = 100,
    OLD_BACKLOG_SECONDS = 5,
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

// Slurm's commands must be those of the Slurm that the plugin was built for.
static void prefer_own_slurm(void)
{
    const char *path = getenv("PATH");
    AUTO_FREE char *longer = xasprintf(SLURM_PREFIX "/bin:%s", path ? path : "/usr/bin:/bin");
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

static int record_batch(const struct store_settings *settings)
{
    AUTO_FREE char *analyses = read_analyses();
    struct error error;
    struct batch batch;
    if (batch_read(&batch, STDIN_FILENO, &error) < 0) {
        term_message("%s", error.text);
        return 1;
    }
    AUTO(assembly_free) struct assembly assembly = assemble(&batch, analyses);
    batch_free(&batch);

    const bool has_backlog = has_old_backlog(settings);
    const int wait_ms = has_backlog ? BACKLOG_WAIT_MS : USUAL_WAIT_MS;
    const bool spooled =
        spool_add(settings, assembly.records.items, assembly.records.count, &error) == 0;
    if (!spooled)
        term_message("%s; writing straight to the store instead", error.text);
    for (size_t i = 0; i < assembly.records.count; i++)
        if (assembly.for_syslog.items[i])
            logline_send(&assembly.records.items[i]);
    dprintf(STDOUT_FILENO, "%d\n", wait_ms);
    if (!spooled && spool_bypass(settings, assembly.records.items, assembly.records.count,
                                 getenv("CRASHLOG_RUN_DIR"),
                                 has_backlog ? BACKLOG_WAIT_MS : BYPASS_WAIT_MS, &error) < 0) {
        term_message("records are lost: %s", error.text);
        update_flag(settings);
        return 1;
    }
    return deliver(settings, wait_ms, has_backlog);
}

int main(int argc, char **argv)
{
    const bool start = argc > 1 && strcmp(argv[1], "--start") == 0;
    const bool flush = argc > 1 && strcmp(argv[1], "--flush") == 0;
    const struct store_settings settings = read_settings(argv + 1 + (start || flush), !flush);
    prefer_own_slurm();
    if (start)
        return deliver(&settings, USUAL_WAIT_MS, true);
    return flush ? deliver(&settings, 0, false) : record_batch(&settings);
}
