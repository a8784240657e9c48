// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/identity.h"

#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "lib/cleanup.h"
#include "lib/macros.h"
#include "lib/number.h"
#include "spank/plugin/releases.h"

#define MOST_HET_COMPONENTS 128
#define COPY_TEXT(to, from) copy_text(to, sizeof(to), from)

static void copy_text(char *to, size_t size, const char *from)
{
    snprintf(to, size, "%s", from ? from : "");
}

const char *identity_getenv(spank_t spank, const char *name)
{
    char **environment = NULL;
    spank_get_item(spank, S_JOB_ENV, &environment);
    const size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    return NULL;
}

static uint32_t item(spank_t spank, spank_item_t name)
{
    uint32_t value = 0;
    return spank_get_item(spank, name, &value) == ESPANK_SUCCESS ? value : EVENT_NONE;
}

static uint32_t variable(spank_t spank, const char *name)
{
    const char *text = identity_getenv(spank, name);
    uint64_t value = 0;
    return text && number_parse(text, UINT32_MAX, &value) ? (uint32_t)value : EVENT_NONE;
}

static uint32_t step_id(spank_t spank)
{
    const uint32_t id = item(spank, S_JOB_STEPID);
    if (releases_has_old_step_ids() && id >= NO_VAL)
        return id == NO_VAL ? EVENT_STEP_BATCH : EVENT_STEP_EXTERN;
    return id;
}

static void describe_array(spank_t spank, struct event_step *step)
{
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(19, 5, 0)
    step->array_job_id = item(spank, S_JOB_ARRAY_ID);
    step->array_task_id = item(spank, S_JOB_ARRAY_TASK_ID);
#else
    step->array_job_id = variable(spank, "SLURM_ARRAY_JOB_ID");
    step->array_task_id = variable(spank, "SLURM_ARRAY_TASK_ID");
#endif
    // For a step of srun, Slurm takes these from the user's environment.
    if (!step->array_job_id || step->array_job_id > step->job_id || step->array_task_id >= NO_VAL)
        step->array_job_id = step->array_task_id = EVENT_NONE;
}

// SPANK has no item for this, and the environment is the user's, so it must fit the job id.
static void describe_heterogeneous(spank_t spank, struct event_step *step)
{
    const uint32_t size = variable(spank, "SLURM_HET_SIZE");
    uint32_t leader = variable(spank, "SLURM_JOB_ID_HET_GROUP_0");
    if (leader == EVENT_NONE)
        leader = variable(spank, "SLURM_JOB_ID");
    const bool is_component =
        size <= MOST_HET_COMPONENTS && leader <= step->job_id && step->job_id - leader < size;
    step->het_job_id = is_component ? leader : EVENT_NONE;
    step->het_job_offset = is_component ? step->job_id - leader : EVENT_NONE;
}

// Slurm applies the submitter's limit, where it is propagated, only after the last callback.
static uint64_t task_limit(spank_t spank, const char *name, int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit((unsigned)resource, &limit);
    const char *text = identity_getenv(spank, name);
    uint64_t wanted = 0;
    if (text && number_parse(text + (text[0] == 'U'), UINT64_MAX, &wanted))
        return MIN(wanted, limit.rlim_max);
    return limit.rlim_cur;
}

// slurmstepd listens at SPOOL/NODE_JOB.STEP.
static bool name_node_from_socket(struct event_step *step, int fd)
{
    struct sockaddr_un address = {0};
    socklen_t size = sizeof address - 1;
    if (getsockname(fd, (struct sockaddr *)&address, &size) < 0 || address.sun_family != AF_UNIX)
        return false;
    char job[16];
    snprintf(job, sizeof job, "_%u.", step->job_id);
    const char *name = basename(address.sun_path);
    const char *end = strrchr(name, '_');
    if (!end || strncmp(end, job, strlen(job)) != 0)
        return false;
    snprintf(step->node, sizeof step->node, "%.*s", (int)(end - name), name);
    return true;
}

// The node's name need not be the host's, and slurmstepd has it in a variable only from 22.05 on.
static void name_node(struct event_step *step)
{
    COPY_TEXT(step->node, getenv("SLURMD_NODENAME"));
    AUTO_CLOSEDIR DIR *descriptors = *step->node ? NULL : opendir("/proc/self/fd");
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        uint64_t fd = 0;
        if (number_parse(entry->d_name, INT32_MAX, &fd) && name_node_from_socket(step, (int)fd))
            return;
    }
}

void identity_describe_step(spank_t spank, struct message_step *description)
{
    const uint32_t job_start = variable(spank, "SLURM_JOB_START_TIME");
    const uint32_t restarts = item(spank, S_SLURM_RESTART_COUNT);
    *description = (struct message_step){
        .step = {.magic = EVENT_MAGIC,
                 .job_id = item(spank, S_JOB_ID),
                 .step_id = step_id(spank),
                 .restart_count = restarts == EVENT_NONE ? 0 : restarts,
                 .uid = item(spank, S_JOB_UID),
                 .gid = item(spank, S_JOB_GID),
                 .node_index = item(spank, S_JOB_NODEID),
                 .node_count = item(spank, S_JOB_NNODES),
                 .local_tasks = item(spank, S_JOB_LOCAL_TASK_COUNT),
                 .total_tasks = item(spank, S_JOB_TOTAL_TASK_COUNT),
                 .start_time = time(NULL),
                 .job_start_time = job_start > time(NULL) ? 0 : job_start},
        .limits = {.core = task_limit(spank, "SLURM_RLIMIT_CORE", RLIMIT_CORE),
                   .stack = task_limit(spank, "SLURM_RLIMIT_STACK", RLIMIT_STACK),
                   .address_space = task_limit(spank, "SLURM_RLIMIT_AS", RLIMIT_AS),
                   .data = task_limit(spank, "SLURM_RLIMIT_DATA", RLIMIT_DATA),
                   .file_size = task_limit(spank, "SLURM_RLIMIT_FSIZE", RLIMIT_FSIZE),
                   .cpu = task_limit(spank, "SLURM_RLIMIT_CPU", RLIMIT_CPU)},
        .stepd_pid = (uint32_t)getpid(),
    };
    struct event_step *step = &description->step;
    if (!step->restart_count && variable(spank, "SLURM_RESTART_COUNT") <= UINT16_MAX)
        step->restart_count = variable(spank, "SLURM_RESTART_COUNT");
    describe_array(spank, step);
    describe_heterogeneous(spank, step);
    name_node(step);
    COPY_TEXT(step->job_name, identity_getenv(spank, "SLURM_JOB_NAME"));
}

struct message_task identity_describe_task(spank_t spank)
{
    struct message_task task = {item(spank, S_TASK_PID), item(spank, S_TASK_GLOBAL_ID), 0};
    const bool has_ended =
        spank_get_item(spank, S_TASK_EXIT_STATUS, &task.wait_status) == ESPANK_SUCCESS;
    // SPANK counts within one component. The job-wide rank is set only for the task's epilog.
    if (identity_getenv(spank, "SLURM_HET_SIZE"))
        task.rank = has_ended ? variable(spank, "SLURM_PROCID") : EVENT_NONE;
    return task;
}
