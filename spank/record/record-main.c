// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-record: root's last stage of a crash. The plugin runs it with its plugstack.conf words.
//
//   crashlog-record WORD...           records the batch on stdin, and delivers
//   crashlog-record --start WORD...   when slurmd starts: checks the words, makes the store,
//   delivers crashlog-record --flush WORD...   after any step, while the file "undelivered" exists:
//   delivers
//
// It closes stdout when the step need wait for it no longer.
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "lib/file.h"
#include "lib/term.h"
#include "spank/record/assemble.h"
#include "spank/record/command.h"
#include "spank/record/layout.h"
#include "spank/record/logline.h"
#include "spank/record/spool.h"

enum {
    LARGEST_ANALYSES = 64 << 20,
    TURN_WAIT_MS = 5000,
    // How long a step lingers, so that its records can be read as soon as it has ended.
    HEALTHY_WAIT_MS = 1000,
    AILING_WAIT_MS = 100,
    AILING_AFTER_SECONDS = 5,
};

static struct store_settings read_settings(char **words, bool complain)
{
    struct store_settings settings = STORE_SETTINGS_DEFAULT;
    for (; *words; words++) {
        struct error error;
        const int applied = settings_apply(&settings, *words, &error);
        if (applied == 0)
            error_set(&error, "unknown option %s", *words);
        if (applied <= 0 && complain)
            term_complain("%s; going on without it", error.text);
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

// `unspooled` has the records that the spool did not take, or is null.
static int deliver(const struct store_settings *settings, const struct assembly *unspooled,
                   int wait_ms)
{
    struct error error;
    update_flag(settings); // in case the store hangs
    const bool lost = unspooled && spool_bypass(settings, unspooled->records.items,
                                                unspooled->records.count, &error) < 0;
    if (lost)
        term_complain("records are lost: %s", error.text);
    const int delivered = spool_deliver(settings, wait_ms, &error);
    if (delivered < 0)
        term_complain("cannot deliver from %s: %s", settings->spool, error.text);
    update_flag(settings);
    return lost || delivered < 0;
}

// Only a child touches the store, so that the step can be let go whatever the store does.
static int deliver_in_child(const struct store_settings *settings, const struct assembly *unspooled,
                            int patience_ms)
{
    const pid_t child = fork();
    if (child <= 0) {
        close(STDOUT_FILENO);
        open("/dev/null", O_WRONLY);
        return deliver(settings, unspooled, TURN_WAIT_MS);
    }
    int status = 0;
    if (!command_wait(child, patience_ms, &status)) {
        close(STDOUT_FILENO);
        waitpid(child, &status, 0);
    }
    return status != 0;
}

static bool store_is_ailing(const struct store_settings *settings)
{
    struct spool_backlog backlog;
    return spool_inspect(settings, &backlog, NULL) == 0 && backlog.records &&
           time(NULL) - backlog.oldest_us / MICROSECONDS > AILING_AFTER_SECONDS;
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
        term_complain("%s", error.text);
        return 1;
    }
    AUTO(assembly_free) struct assembly assembly = assemble(&batch, analyses);
    batch_free(&batch);

    const int patience_ms = store_is_ailing(settings) ? AILING_WAIT_MS : HEALTHY_WAIT_MS;
    const bool spooled =
        spool_add(settings, assembly.records.items, assembly.records.count, &error) == 0;
    if (!spooled)
        term_complain("%s; trying the store at once", error.text);
    for (size_t i = 0; i < assembly.records.count; i++)
        if (assembly.for_syslog.items[i])
            logline_send(&assembly.records.items[i]);
    return deliver_in_child(settings, spooled ? NULL : &assembly, patience_ms);
}

int main(int argc, char **argv)
{
    const bool start = argc > 1 && strcmp(argv[1], "--start") == 0;
    const bool flush = argc > 1 && strcmp(argv[1], "--flush") == 0;
    const struct store_settings settings = read_settings(argv + 1 + (start || flush), !flush);
    prefer_own_slurm();
    if (start)
        return deliver_in_child(&settings, NULL, HEALTHY_WAIT_MS);
    return flush ? deliver(&settings, NULL, 0) : record_batch(&settings);
}
