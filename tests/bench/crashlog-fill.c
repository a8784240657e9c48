// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-fill DIR RECORDS DAYS: fills a store with crashes of a busy cluster, up to now.
// Most jobs have one record; every 50th has 16 ranks, and every 50th is an array of 16 tasks.
#include <string.h>
#include <time.h>

#include "lib/number.h"
#include "lib/term.h"
#include "lib/user.h"
#include "spank/store/store.h"

enum {
    BUGS = 1000,
    NODES = 3000,
    USERS = 500,
    FIRST_UID = 20000,
    FRAMES = 12,
    WIDE = 16,
};

// The second line of a record's file, which is most of its bytes and the same for all.
static char *make_tail(void)
{
    AUTO_RECORD struct record record = record_init();
    record.job_name = xstrdup("simulation");
    record.evidence = xstrdup("It read address 0x0, which is a null pointer.");
    record.advice =
        xstrdup("Look at the pointers that the marked frame uses, and where they are set.");
    record.cpu_model = xstrdup("AMD EPYC 7763 64-Core Processor");
    for (uint64_t i = 0; i < FRAMES; i++) {
        VECTOR_PUSH(
            &record.frames,
            (struct record_frame){
                .function = xasprintf("solver::advance_stage_%" PRIu64 "(Grid&, double)", i),
                .module = xstrdup("/home/project/simulation/build/lib/libsolver.so.3"),
                .file = xstrdup("/home/project/simulation/src/solver/advance.cpp"),
                .line = 100 + (int64_t)i,
                .address = RECORD_ADDRESS(0x7f3a12340000 + i * 64),
                .offset = RECORD_ADDRESS(0x40000 + i * 64),
            });
    }
    AUTO_FREE char *text = record_to_text(&record);
    return xstrdup(strchr(text, '\n'));
}

static struct record make_head(int64_t job, int64_t member, int64_t time_us)
{
    const int64_t bug = job * 7 % BUGS;
    struct record record = record_init();
    record.time_us = time_us;
    record.cluster = xstrdup("bench");
    record.job_id = job * (WIDE + 1);
    record.rank = member;
    if (job % 50 == 25) {
        record.array_job_id = record.job_id;
        record.array_task_id = member;
        record.job_id += member;
        record.rank = 0;
    }
    record.step_id = xstrdup("0");
    record.user_id = FIRST_UID + bug % USERS;
    record.node = xasprintf("cn%04" PRId64, (job * 13 + member) % NODES);
    record.host = xstrdup(record.node);
    record.executable = xasprintf("/home/project/simulation/build/bin/model%" PRId64, bug);
    record.signal = xstrdup("SIGSEGV");
    record.cause = (enum crash_cause)(bug % CAUSE_COUNT_OF_CRASHES);
    record.signature = xasprintf("%016" PRIx64, (uint64_t)bug * UINT64_C(0x9e3779b97f4a7c15));
    if (job % 10 == 0) {
        record.core.status = CORE_PRESENT;
        record.core.path = xasprintf("/nonexistent/core.%" PRId64, job);
    } else {
        record.core.reason = xstrdup("the core size limit is 0");
        record.core.advice = xstrdup("Run `ulimit -c unlimited` before the program or srun.");
    }
    return record;
}

static int fill(const struct store *store, int64_t records, int64_t days, struct error *error)
{
    AUTO_FREE char *tail = make_tail();
    const int64_t period_us = days * DAY_SECONDS * MICROSECONDS;
    const int64_t start_us = time(NULL) * MICROSECONDS - period_us;
    for (int64_t job = 1, done = 0; done < records; job++) {
        for (int64_t member = 0; member < (job % 25 ? 1 : WIDE) && done < records; member++) {
            AUTO_RECORD struct record record =
                make_head(job, member, start_us + period_us / records * done++);
            AUTO_FREE char *head = record_to_text(&record);
            AUTO_FREE char *text = xasprintf("%.*s%s", (int)strcspn(head, "\n"), head, tail);
            if (store_put(store, &record, text, false, error) < 0)
                return -1;
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    uint64_t records;
    uint64_t days;
    if (argc != 4 || !number_parse(argv[2], 100000000, &records) || !records ||
        !number_parse(argv[3], 10000, &days)) {
        term_message("usage: crashlog-fill DIR RECORDS DAYS");
        return 2;
    }
    struct error error;
    AUTO_STORE struct store store = STORE_INIT;
    if (store_open(&store, argv[1], user_name(geteuid()), STORE_GROUP, &error) < 0 ||
        fill(&store, (int64_t)records, (int64_t)days, &error) < 0) {
        term_message("%s", error.text);
        return 1;
    }
    return 0;
}
