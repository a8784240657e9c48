// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/live/sample.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/debug/python_stack.h"
#include "lib/debug/stopped_thread.h"
#include "lib/number.h"
#include "lib/timestamp.h"
#include "spank/protocol/chunk.h"
#include "spank/watcher/environment.h"
#include "spank/watcher/live/thread.h"

enum {
    MOST_THREADS = 16,
    MOST_THREADS_SEEN = 1024,
    STACK_BYTES = 64 * 1024,
    RED_ZONE = 128,
    OBJECT_BYTES = 256, // Python's objects are copied in pieces of this size
    THREAD_BYTES = 320 * 1024,
    MOST_TEXT_BYTES = 128 * 1024,
    STOP_WAIT_MS = 1200, // on a crowded node a thread has to get a processor in order to stop
};

struct sample {
    int memory; // /proc/PID/mem, which stays readable to the user under Yama
    struct stopped_thread maps;
    VECTOR(struct live_thread) threads; // the first stands for the process
    struct strbuf chunks;
    // Of the thread that is being copied.
    VECTOR(struct memory_piece) pieces;
    struct process_image image;
    char room[THREAD_BYTES];
    size_t used;
};

static bool copy_memory(struct sample *sample, uint64_t address, size_t length)
{
    char *bytes = sample->room + sample->used;
    const ssize_t copied = length <= sizeof sample->room - sample->used && address <= INT64_MAX
                               ? pread(sample->memory, bytes, length, (off_t)address)
                               : 0;
    if (copied <= 0)
        return false;
    chunk_append(&sample->chunks, EVENT_CHUNK_MEMORY, address, bytes, (size_t)copied);
    VECTOR_PUSH(&sample->pieces, (struct memory_piece){address, {bytes, (size_t)copied}});
    sample->used += (size_t)copied;
    sample->image.memory = sample->pieces.items;
    sample->image.memory_count = sample->pieces.count;
    return (size_t)copied == length;
}

// Reading a device's memory can have effects.
static bool fetch_object(void *context, uint64_t address)
{
    struct sample *sample = context;
    const struct mapping *mapping = process_image_mapping(&sample->maps.image, address);
    return mapping && mapping->access & MAPPING_READ &&
           strncmp(mapping->file.path, "/dev/", strlen("/dev/")) != 0 &&
           copy_memory(sample, address - address % OBJECT_BYTES, OBJECT_BYTES);
}

// The version is not known here. Reading the frames by each one fetches all that the analysis
// needs.
static void copy_python(struct sample *sample, uint64_t thread_pointer)
{
    const struct mapping *mapping = process_image_mapping(&sample->maps.image, thread_pointer);
    if (!mapping)
        return;
    const uint64_t start = MAX(mapping->start, thread_pointer - PYTHON_PTHREAD_BYTES);
    copy_memory(sample, start, thread_pointer + PYTHON_PTHREAD_BYTES - start);
    for (size_t i = 0; i < PYTHON_VERSION_COUNT; i++) {
        AUTO(python_stack_free) struct python_stack stack = {0};
        python_stack_read(&stack, &sample->image, &python_versions[i], thread_pointer);
    }
}

static bool may_run_python(const struct sample *sample)
{
    VECTOR_FOREACH(mapping, &sample->maps.mappings)
        if (mapping_code_name(mapping) && strstr(mapping->file.path, "python"))
            return true;
    return false;
}

static void copy_thread(struct sample *sample, const struct event_thread *thread)
{
    const uint64_t sp = thread->state.sp;
    const struct mapping *stack = process_image_mapping(&sample->maps.image, sp);
    sample->image = (struct process_image){.fetch = fetch_object, .context = sample};
    sample->pieces.count = sample->used = 0;
    if (stack) {
        const uint64_t start = MAX(stack->start, sp - RED_ZONE);
        copy_memory(sample, start, MIN(stack->end - start, STACK_BYTES));
    }
    if (may_run_python(sample))
        copy_python(sample, thread->thread_pointer);
}

// Libraries start their pools early, so after those at work the newest threads say the most.
static void choose_threads(pid_list *chosen, uint32_t pid, uid_t uid)
{
    AUTO_FREE char *directory = xasprintf("/proc/%u/task", pid);
    pid_list all = {0};
    procfs_list(&all, directory, uid);
    all.count = MIN(all.count, MOST_THREADS_SEEN);
    VECTOR_PUSH(chosen, pid);
    for (int is_asleep = 0; is_asleep <= 1; is_asleep++) {
        const size_t most = is_asleep ? MOST_THREADS : MOST_THREADS / 2;
        for (size_t i = all.count; i-- > 0 && chosen->count < most;) {
            struct process_status status;
            if (all.items[i] && all.items[i] != pid && procfs_status(&status, all.items[i]) &&
                (is_asleep || status.state != 'S'))
                VECTOR_PUSH(chosen, TAKE(all.items[i], 0));
        }
    }
    VECTOR_FREE(&all);
}

static bool is_any_seized(const struct sample *sample)
{
    VECTOR_FOREACH(thread, &sample->threads)
        if (thread->is_seized)
            return true;
    return false;
}

// Returns false if the process must not be looked at any more.
static bool copy_at_stop(struct sample *sample, pid_t tid, int wait_status)
{
    VECTOR_FOREACH(thread, &sample->threads) {
        if (thread->tid != (uint32_t)tid)
            continue;
        const bool is_stopped = live_thread_take_stop(thread, wait_status);
        if (is_stopped)
            copy_thread(sample, &thread->found);
        else
            thread->found.state.flags = 0;
        live_thread_release(thread);
        return is_stopped || !WIFSTOPPED(wait_status);
    }
    return true;
}

// Each thread stands still only while it is copied, and nothing may take the processor meanwhile.
// One that has not stopped in time is released when this process ends.
static bool copy_seized_threads(struct sample *sample)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGCHLD);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    const int64_t deadline = timestamp_monotonic_ms() + STOP_WAIT_MS;
    VECTOR_FOREACH(thread, &sample->threads)
        live_thread_interrupt(thread);
    for (int64_t left = STOP_WAIT_MS; left > 0 && is_any_seized(sample);
         left = deadline - timestamp_monotonic_ms()) {
        int status = 0;
        const pid_t tid = waitpid(-1, &status, __WALL | WNOHANG);
        if (tid > 0 && !copy_at_stop(sample, tid, status))
            return false;
        if (tid <= 0)
            sigtimedwait(&stops, NULL, &(struct timespec){left / 1000, left % 1000 * 1000000});
    }
    return true;
}

static void add_text(struct sample *sample, struct event *event, uint32_t type, const char *name)
{
    AUTO_FREE char *path = xasprintf("/proc/%u/%s", event->pid, name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO_FREE char *bytes = xcalloc(MOST_TEXT_BYTES + 1, 1);
    const ssize_t length = read(fd, bytes, MOST_TEXT_BYTES);
    const struct strbuf text = {bytes, (size_t)MAX(length, 0), MOST_TEXT_BYTES};
    chunk_append(&sample->chunks, type, 0, bytes, text.length);
    uint64_t rank = 0;
    if (type == EVENT_CHUNK_ENVIRONMENT &&
        number_parse(environment_get(&text, "SLURM_PROCID"), INT32_MAX, &rank))
        event->rank = (uint32_t)rank;
}

static void add_link(struct sample *sample, uint32_t pid, uint32_t type, const char *name)
{
    AUTO_FREE char *path = procfs_link(pid, name);
    if (path)
        chunk_append_file(&sample->chunks, type, &(struct process_file){.path = path, .fd = -1});
}

static void add_surroundings(struct sample *sample, struct event *event)
{
    add_text(sample, event, EVENT_CHUNK_ARGUMENTS, "cmdline");
    add_text(sample, event, EVENT_CHUNK_ENVIRONMENT, "environ");
    add_link(sample, event->pid, EVENT_CHUNK_EXECUTABLE, "exe");
    add_link(sample, event->pid, EVENT_CHUNK_DIRECTORY, "cwd");
    VECTOR_FOREACH(mapping, &sample->maps.mappings) {
        const struct event_mapping range = {.start = mapping->start,
                                            .end = mapping->end,
                                            .offset = mapping->offset,
                                            .access = mapping->access,
                                            .is_vdso = mapping->is_vdso};
        if (mapping->access & MAPPING_EXECUTE)
            chunk_append_mapping(&sample->chunks, &range, &mapping->file);
    }
    AUTO_FREE char *own = procfs_link((uint32_t)getpid(), "ns/mnt");
    AUTO_FREE char *theirs = procfs_link(event->pid, "ns/mnt");
    if (own && theirs && strcmp(own, theirs) != 0)
        event->flags |= EVENT_CONTAINED;
}

static void append_event(struct strbuf *out, struct event event, const struct sample_plan *plan,
                         struct strbuf *chunks)
{
    chunk_append(chunks, EVENT_CHUNK_ACTIVITY, 0, &plan->activity, sizeof plan->activity);
    event.size = (uint32_t)(sizeof event + chunks->length);
    strbuf_append(out, &event, sizeof event);
    strbuf_append(out, chunks->data, chunks->length);
}

void sample_process(struct strbuf *out, const struct sample_plan *plan,
                    const struct account *account)
{
    static struct sample sample; // the process ends with this call
    struct event event = plan->event;
    AUTO_FREE char *memory = xasprintf("/proc/%u/mem", event.pid);
    sample.memory = open(memory, O_RDONLY | O_CLOEXEC);
    if (!procfs_is_open_to(event.pid, account->uid) ||
        stopped_thread_read_mappings(&sample.maps, (pid_t)event.pid, NULL) < 0 ||
        !sample.maps.mappings.count)
        return;
    add_surroundings(&sample, &event);
    pid_list tids = {0};
    if (plan->only_tid)
        VECTOR_PUSH(&tids, plan->only_tid);
    else
        choose_threads(&tids, event.pid, account->uid);

    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
    VECTOR_FOREACH(tid, &tids)
        VECTOR_PUSH(&sample.threads, live_thread_open(*tid));
    VECTOR_FREE(&tids);
    if (!procfs_is_open_to(event.pid, account->uid)) // it has executed a program meanwhile
        return;
    helper_become(account);
    AUTO_FREE bool *was_seized = xcalloc(sample.threads.count, sizeof *was_seized);
    for (size_t i = 0; i < sample.threads.count; i++)
        was_seized[i] = sample.threads.items[i].is_seized;
    if (!copy_seized_threads(&sample))
        return;
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});

    for (size_t i = 0; i < sample.threads.count; i++) {
        const struct event_thread *thread = &sample.threads.items[i].found;
        if (!was_seized[i])
            copy_thread(&sample, thread);
        if (i > 0) {
            chunk_append(&sample.chunks, EVENT_CHUNK_THREAD, 0, thread, sizeof *thread);
            continue;
        }
        event.fatal = thread->state;
        event.own_tid = thread->own_tid;
        event.thread_pointer = thread->thread_pointer;
    }
    event.flags |= EVENT_IS_ALIVE;
    append_event(out, event, plan, &sample.chunks);
}

void sample_without_stack(struct strbuf *out, const struct sample_plan *plan)
{
    AUTO_STRBUF struct strbuf chunks = {0};
    struct event event = plan->event;
    event.dropped |= EVENT_DROP_STACK;
    append_event(out, event, plan, &chunks);
}
