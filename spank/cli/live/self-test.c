// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog doctor --self-test
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "lib/child.h"
#include "lib/number.h"
#include "lib/text.h"
#include "lib/timestamp.h"
#include "spank/cli/node-check.h"
#include "spank/cli/query/source.h"

enum {
    SRUN_TIMEOUT_MS = 90 * 1000,
    DELIVERY_MS = 5000,
    POLL_MS = 200,
    MOST_OUTPUT = 1 << 16,
};

// It is a script's child, which only the better layers see.
static const char script[] = "echo $SLURM_JOB_ID $SLURMD_NODENAME; \"$0\" doctor --crash; exit 0";

__attribute__((no_sanitize("address", "undefined"))) void node_check_crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL); // a sanitizer has a handler
    volatile int *volatile nowhere = NULL;
    *nowhere = 0; // NOLINT(clang-analyzer-core.NullDereference): that is the test
    abort();
}

PRINTF_LIKE(2) static struct node_check result(enum health health, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvasprintf(format, arguments);
    va_end(arguments);
    return (struct node_check){"job", health, message};
}

static int run_job(struct child *srun, const struct options *options, struct error *error)
{
    static const char *const usual[] = {"srun",        "--job-name=crashlog-self-test",
                                        "--ntasks=1",  "--time=1",
                                        "--chdir=/",   "--immediate=30",
                                        "--input=none"};
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    VECTOR(const char *) argv = {0};
    for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
        VECTOR_PUSH(&argv, usual[i]);
    for (char **word = options->passed_arguments; *word; word++)
        VECTOR_PUSH(&argv, *word);
    const char *const command[] = {"/bin/sh", "-c", script, self, NULL};
    for (size_t i = 0; i < ARRAY_SIZE(command); i++)
        VECTOR_PUSH(&argv, command[i]);
    const int status = child_run(srun,
                                 &(struct child_plan){.argv = argv.items,
                                                      .out = CHILD_CAPTURE,
                                                      .err = CHILD_CAPTURE,
                                                      .most_output = MOST_OUTPUT,
                                                      .timeout_ms = SRUN_TIMEOUT_MS},
                                 error);
    VECTOR_FREE(&argv);
    return status;
}

static void take_record(const struct source *source, struct record *record)
{
    record_free(source->context);
    *(struct record *)source->context = TAKE(*record, record_init());
}

static int await_record(struct record *record, const struct options *options, uint64_t job_id,
                        int64_t since, struct error *error)
{
    AUTO(filter_free) struct filter filter = FILTER_INIT;
    AUTO_FREE char *job = xasprintf("%" PRIu64, job_id);
    filter.since = since;
    if (filter_add_jobs(&filter, job, error) < 0)
        return -1;
    for (const int64_t end = timestamp_monotonic_ms() + DELIVERY_MS;; timestamp_sleep_ms(POLL_MS)) {
        struct source source = {options->settings.dir, &filter, .visit = take_record,
                                .context = record};
        if (source_read(&source, error) < 0 && error->errnum != ENOENT)
            return -1;
        if (record->node || timestamp_monotonic_ms() > end)
            return 0;
    }
}

struct node_check node_check_with_job(const struct options *options)
{
    enum {
        CLOCKS_MAY_DIFFER_SECONDS = 600
    };
    const int64_t since = time(NULL) - CLOCKS_MAY_DIFFER_SECONDS;
    AUTO_CHILD struct child srun = CHILD_INIT;
    struct error error = {0};
    const int status = run_job(&srun, options, &error);
    const char *rest = strbuf_text(&srun.out.text);
    const char *said = strbuf_text(&srun.err.text);
    uint64_t job_id = 0;
    if (!number_scan(&rest, UINT32_MAX, &job_id) || *rest++ != ' ')
        return result(HEALTH_FAILED,
                      "the test job did not run: %.*s. Give srun's options after --, such as "
                      "-- --partition=debug",
                      status < 0 ? INT32_MAX : (int)strcspn(said, "\n"),
                      status < 0 ? error.text : said);
    AUTO_FREE char *job =
        xasprintf("job %" PRIu64 " on %.*s", job_id, (int)strcspn(rest, "\n"), rest);
    if (strstr(said, "not found") || strstr(said, "No such file"))
        return result(HEALTH_FAILED,
                      "%s could not run slurm-crashlog, which must have the same path there", job);

    AUTO_RECORD struct record record = record_init();
    if (await_record(&record, options, job_id, since, &error) < 0)
        return result(HEALTH_FAILED, "%s crashed, but the store cannot be read: %s", job,
                      error.text);
    if (!record.node && strstr(said, "crashlog: "))
        return result(HEALTH_FAILED,
                      "the plugin saw the crash of %s, but no record has reached %s. Either the "
                      "node has a store of its own, or it cannot write this one",
                      job, options->settings.dir);
    if (!record.node)
        return result(HEALTH_FAILED,
                      "the crash of %s was not recorded. Run doctor on that node, and "
                      "read slurmd's log",
                      job);
    if (!record.frames.count)
        return result(HEALTH_FAILED,
                      "the crash of %s was recorded, but without a backtrace. See "
                      "`slurm-crashlog info %" PRIu64 "`",
                      job, job_id);
    return result(HEALTH_OK, "the crash of %s was recorded, with a backtrace of %zu frame%s", job,
                  record.frames.count, text_plural(record.frames.count));
}
