// SPDX-License-Identifier: GPL-2.0-or-later
// Runs sacctmgr, and tells from its errors why slurmdbd did not answer.
#include "validator/site/slurmdbd.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "lib/child.h"
#include "lib/macros.h"
#include "lib/number.h"
#include "lib/timestamp.h"

enum {
    MOST_OUTPUT = 256 << 20 // several million associations
};

bool slurmdbd_is_configured(const struct conf *conf)
{
    return conf && strcmp(conf_plugin(conf, "AccountingStorageType", ""), "slurmdbd") == 0;
}

struct environment {
    const char *conf_path;
    const char *search_path;
};

static int prepare_environment(void *context, struct error *error)
{
    const struct environment *environment = context;
    unsetenv("SACCTMGR_JSON");
    unsetenv("SACCTMGR_YAML");
    if (setenv("SLURM_CONF", environment->conf_path, 1) < 0 ||
        setenv("PATH", environment->search_path, 1) < 0 || setenv("SLURM_TIME_FORMAT", "%s", 1) < 0)
        return error_sys(error, "cannot start sacctmgr");
    return 0;
}

// Runs `sacctmgr show WORDS`. Returns -1 unless it has printed its whole answer.
static int show(struct child *child, const struct slurmdbd *slurmdbd, const char *const words[3],
                struct error *error)
{
    struct environment environment = {slurmdbd->conf_path, slurmdbd->search_path};
    const char *const argv[] = {"sacctmgr", "--readonly", "--noheader", "--parsable2", "show",
                                words[0],   words[1],     words[2],     NULL};
    const struct child_plan plan = {
        .function = prepare_environment,
        .context = &environment,
        .argv = argv,
        .out = CHILD_CAPTURE,
        .err = CHILD_CAPTURE,
        .most_output = MOST_OUTPUT,
        .timeout_ms = MAX(slurmdbd->ms_left, 1),
    };
    const int status = child_run(child, &plan, error);
    if (status < 0)
        return -1;
    // After some failures sacctmgr exits with 0, and an empty list would then raise false alarms.
    const char *errors = strbuf_text(&child->err.text);
    const char *failure = strstr(errors, "Sending PersistInit msg: ");
    if (!failure)
        failure = strstr(errors, "fatal: ");
    if (!failure)
        failure = strstr(errors, " failure: ");
    if (!failure && !status)
        return 0;
    if (!*errors)
        return error_set(error, "sacctmgr exited with status %d", status);
    const char *line = failure ? failure : errors;
    while (line > errors && line[-1] != '\n')
        line--;
    return error_set(error, "%.*s", (int)strcspn(line, "\n"), line);
}

// When one of two slurmdbds is down, sacctmgr reports that and then uses the other. So the errors
// count only if there is no answer.
static enum slurmdbd_status explain_silence(const struct child *child)
{
    const char *errors = strbuf_text(&child->err.text);
    if (child->is_late)
        return SLURMDBD_DOWN;
    if (strstr(errors, "uthentication error") && !strstr(errors, "Incompatible versions"))
        return SLURMDBD_UNKNOWN; // this caller's MUNGE, which may not be slurmctld's
    if (strstr(errors, "Failed to unpack SLURM_PERSIST_INIT"))
        return SLURMDBD_REJECTED;
    return strstr(errors, "Sending PersistInit msg: ") ? SLURMDBD_DOWN : SLURMDBD_UNKNOWN;
}

static enum slurmdbd_status ask_version(struct slurmdbd *slurmdbd)
{
    AUTO_CHILD struct child child = CHILD_INIT;
    const int64_t started = timestamp_monotonic_ms();
    const int result = show(&child, slurmdbd, (const char *[3]){"config"}, &slurmdbd->why);
    slurmdbd->ms_left -= timestamp_monotonic_ms() - started;
    slurmdbd_read_config(slurmdbd, xstrdup(strbuf_text(&child.out.text)));
    if (slurmdbd->version)
        return SLURMDBD_ANSWERED;
    if (result == 0)
        error_set(&slurmdbd->why, "`sacctmgr show config` did not give slurmdbd's version");
    return explain_silence(&child);
}

static int ask_list(struct slurmdbd *slurmdbd, const char *const words[3],
                    int (*read_list)(struct slurmdbd *, char *, struct error *))
{
    AUTO_CHILD struct child child = CHILD_INIT;
    const int64_t started = timestamp_monotonic_ms();
    if (show(&child, slurmdbd, words, &slurmdbd->why) < 0)
        return -1;
    slurmdbd->ms_left -= timestamp_monotonic_ms() - started;
    return read_list(slurmdbd, xstrdup(strbuf_text(&child.out.text)), &slurmdbd->why);
}

// cron's and systemd's PATH may lack the directory that Slurm was installed in.
static char *search_path_for(const char *slurmctld)
{
    const char *path = getenv("PATH");
    if (!path || !*path)
        path = "/usr/local/bin:/usr/bin:/bin";
    AUTO_FREE char *copy = xstrdup(slurmctld);
    return copy ? xasprintf("%s:%s/../bin", path, dirname(copy)) : xstrdup(path);
}

void slurmdbd_ask(struct slurmdbd *slurmdbd, const struct conf *conf, const char *slurmctld,
                  int64_t timeout_ms)
{
    *slurmdbd = (struct slurmdbd){
        .status = SLURMDBD_UNKNOWN,
        .conf_path = conf->path,
        .cluster_name = conf->cluster_name,
        .search_path = search_path_for(slurmctld),
        .ms_left = timeout_ms,
    };
    if (!conf->cluster_name) {
        error_set(&slurmdbd->why, "slurm.conf has no ClusterName");
        return;
    }
    slurmdbd->status = ask_version(slurmdbd);
    if (slurmdbd->status != SLURMDBD_ANSWERED)
        return;
    AUTO_FREE char *cluster = xasprintf("cluster=%s", conf->cluster_name);
    if (ask_list(slurmdbd, (const char *[3]){"clusters", cluster, "format=RPC"},
                 slurmdbd_read_cluster) < 0 ||
        ask_list(slurmdbd, (const char *[3]){"qos", "format=ID,Name"}, slurmdbd_read_qos) < 0 ||
        ask_list(slurmdbd, (const char *[3]){"associations", cluster, "format=ID,Account,User,QOS"},
                 slurmdbd_read_associations) < 0)
        slurmdbd->status = SLURMDBD_UNKNOWN;
}

int slurmdbd_ask_cluster_added(const struct slurmdbd *slurmdbd, int64_t *added, struct error *error)
{
    AUTO_CHILD struct child child = CHILD_INIT;
    if (show(&child, slurmdbd,
             (const char *[3]){"transactions", "action=Add Clusters", "format=Where,TimeStamp"},
             error) < 0)
        return -1;
    *added = 0;
    AUTO_FREE char *text = xstrdup(strbuf_text(&child.out.text));
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        uint64_t time;
        if (strcmp(strsep(&line, "|"), slurmdbd->cluster_name) != 0)
            continue;
        if (!line || !number_parse(line, INT64_MAX, &time))
            return error_set(error, "sacctmgr printed a time that cannot be read");
        *added = MAX(*added, (int64_t)time);
    }
    return 0;
}
