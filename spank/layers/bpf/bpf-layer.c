// SPDX-License-Identifier: GPL-2.0-or-later
// The BPF layer: registers the step with the node's programs, and collects what they capture.
#include <sched.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "lib/timestamp.h"
#include "spank/layers/bpf/lending.h"
#include "spank/layers/bpf/pages.h"
#include "spank/layers/bpf/probes.h"
#include "spank/watcher/layer.h"
#include "spank/watcher/log.h"

_Static_assert(PROBE_RECENT_FAULTS == STEP_RECENT_FAULTS, "one is copied to the other");

#define MOST_URGENT_US 5000000 // without a pause
#define RING_BYTES 16          // what one ring of the bell adds to its buffer
// This process reads crashes at real-time priority, so a crash loop may not keep it busy. Past this
// burst, room for more is given back only at a steady rate.
#define BURST_CRASHES 4096
#define MS_FOR_EACH_CRASH 10

static struct {
    struct probes probes;
    struct lender lender;
    struct probe_step_key key;
    struct probe_step seen; // when the maps were last searched
    VECTOR(uint64_t) dying; // crashes that are decoded, and whose processes have not ended
    struct probe_freed freed;
    int64_t paid_until_ms; // when the crashes so far will have been paid for, at the steady rate
    int poller;
    uint64_t *consumed, *produced; // the bell's positions
} self = {.lender.listener = -1};

static int map(enum probe_map which)
{
    return self.probes.fds[which];
}

static int prepare_bpf(const struct capture_options *options, struct error *error)
{
    if (probes_acquire(&self.probes, options, true, error) < 0)
        return -1;
    return channel_send_fds(CHANNEL_FD, MESSAGE_HOLD, NULL, 0, self.probes.fds, self.probes.count) <
                   0
               ? error_sys(error, "cannot pass the BPF programs to slurmd")
               : 0;
}

// Every watcher hears every ring: they wait for edges, and leave the last ring unconsumed, so that
// the bell never looks empty to one that wakes late.
static void quiet_bell(void)
{
    epoll_wait(self.poller, (struct epoll_event[2]){0}, 2, 0); // the bell, and the lender
    const uint64_t produced = __atomic_load_n(self.produced, __ATOMIC_ACQUIRE);
    if (produced)
        __atomic_store_n(self.consumed, produced - RING_BYTES, __ATOMIC_RELEASE);
}

// The mappings last as long as this process, and keep only the bell alive.
static int listen_to_bell(struct error *error)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const int bell = map(PROBE_DOORBELL);
    self.consumed = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, bell, 0);
    self.produced = mmap(NULL, page, PROT_READ, MAP_SHARED, bell, (off_t)page);
    self.poller = epoll_create1(EPOLL_CLOEXEC);
    if (self.consumed == MAP_FAILED || self.produced == MAP_FAILED ||
        epoll_ctl(self.poller, EPOLL_CTL_ADD, bell,
                  &(struct epoll_event){.events = EPOLLIN | EPOLLET}) < 0)
        return error_sys(error, "cannot listen to the BPF programs");
    return 0;
}

static void delete_crash(uint64_t key, const struct probe_crash *raw)
{
    pages_delete(map(PROBE_PAGES), key, raw);
    probes_delete(map(PROBE_CRASHES), &key);
}

static uint32_t serial_of(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

// Calls `visit` for each captured crash on the node. The keys are gathered first, as a walk whose
// key is deleted starts again.
static void for_each_crash(void (*visit)(struct step_state *, uint64_t, const struct probe_crash *),
                           struct step_state *state)
{
    VECTOR(uint64_t) keys = {0};
    for (uint64_t key = 0;
         keys.count < (size_t)4 * PROBE_MOST_CRASHES &&
         probes_next_key(map(PROBE_CRASHES), keys.count ? &key : NULL, &key) == 0;)
        VECTOR_PUSH(&keys, key);
    struct probe_crash raw = {0};
    VECTOR_FOREACH(key, &keys)
        if (probes_lookup(map(PROBE_CRASHES), key, &raw) == 0 && raw.is_captured)
            visit(state, *key, &raw);
    VECTOR_FREE(&keys);
}

// What a killed watcher left is cleared by the next step to begin or end.
static void delete_if_orphaned(struct step_state *state, uint64_t key,
                               const struct probe_crash *raw)
{
    (void)state;
    struct probe_step step = {0};
    if (probes_lookup(map(PROBE_STEPS), &raw->step, &step) < 0 || step.serial != serial_of(key))
        delete_crash(key, raw);
}

static int register_step(const struct step_state *state, struct error *error)
{
    struct stat namespace;
    const struct event_step *step = &state->description.step;
    self.seen = (struct probe_step){
        .uid = state->account.uid,
        .job_id = step->het_job_id == EVENT_NONE ? step->job_id : step->het_job_id,
        .wishes = (step_state_wants_failures(state) ? PROBE_WANTS_FAILURES : 0u) |
                  (step_state_wants_stacks(state) ? PROBE_WANTS_STACKS : 0u),
        .page_shift = (uint32_t)__builtin_ctzl((size_t)sysconf(_SC_PAGESIZE))};
    if (stat("/proc/self/ns/pid", &namespace) < 0 ||
        getrandom(&self.seen.serial, sizeof self.seen.serial, GRND_NONBLOCK) < 0)
        return error_sys(error, "cannot identify the step");
    self.key = (struct probe_step_key){(uint32_t) namespace.st_ino, state->description.stepd_pid};
    if (probes_update(map(PROBE_FREED), &self.key, &self.freed) < 0 ||
        probes_update(map(PROBE_STEPS), &self.key, &self.seen) < 0)
        return error_sys(error, "cannot register the step with the BPF programs");
    return 0;
}

// A script may delete a library a millisecond after the crash, on a node whose every CPU is busy.
// The watcher's work is short and its helpers drop this again; the limit is in case of a bug.
static void take_precedence(void)
{
    if (setrlimit(RLIMIT_RTTIME, &(struct rlimit){MOST_URGENT_US, MOST_URGENT_US}) == 0)
        sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
}

static int open_bpf(struct step_state *state, struct error *error)
{
    if ((state->is_in_job_namespace
             ? lending_borrow(&self.probes, state, error)
             : probes_acquire(&self.probes, &state->options, false, error)) < 0)
        return -1;
    if (listen_to_bell(error) < 0 || register_step(state, error) < 0) {
        probes_release(&self.probes);
        return -1;
    }
    for_each_crash(delete_if_orphaned, NULL);
    if (state->description.step.step_id == EVENT_STEP_EXTERN) {
        self.lender = lending_begin(state);
        epoll_ctl(self.poller, EPOLL_CTL_ADD, self.lender.listener,
                  &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    }
    take_precedence();
    state->layer_sees_tasks = true;
    return self.poller;
}

static uint64_t *find_dying(uint64_t key)
{
    VECTOR_FOREACH(dying, &self.dying)
        if (*dying == key)
            return dying;
    return NULL;
}

static void free_room(uint64_t key, const struct probe_crash *raw)
{
    delete_crash(key, raw);
    self.freed.crashes++;
    self.freed.pages += raw->page_count;
    if (!PROBE_IS_NOTE_KEY(key)) // the programs limit the rate of those
        self.paid_until_ms = MAX(self.paid_until_ms, timestamp_monotonic_ms()) + MS_FOR_EACH_CRASH;
}

// For a process that has ended, so that all of its threads are there. `crash` may be null.
static void collect_threads(struct crash_files *files, struct crash *crash, uint64_t crash_key,
                            const struct probe_crash *raw)
{
    struct probe_crash thread = {0};
    const bool may_have_threads = raw->event.threads > 1 || raw->event.kind == EVENT_STACK;
    for (size_t place = 0; may_have_threads && place < PROBE_MOST_THREADS; place++) {
        const uint64_t key = PROBE_THREAD_KEY(crash_key, place);
        if (probes_lookup(map(PROBE_CRASHES), &key, &thread) < 0)
            continue;
        if (crash)
            pages_add_thread(crash, raw, map(PROBE_PAGES), key, &thread, files);
        free_room(key, &thread);
    }
}

// Most of these come to nothing, so their files are not opened yet.
static void collect_note(struct step_state *state, uint64_t key, const struct probe_crash *raw)
{
    if (!raw->has_ended)
        return;
    struct note note = {.files.replies = -1,
                        .missed_child_ns = pages_epoch_ns(raw->missed_child_ns)};
    note.crash = pages_decode(map(PROBE_PAGES), key, raw, &note.files);
    pages_note_end(note.crash, raw);
    collect_threads(&note.files, note.crash, key, raw);
    free_room(key, raw);
    step_state_add_note(state, note);
}

// A crash is taken at once, so that its files can be opened, and finished when its process ends.
static void collect(struct step_state *state, uint64_t key, const struct probe_crash *raw)
{
    if (serial_of(key) != self.seen.serial || PROBE_IS_THREAD_KEY(key))
        return;
    if (PROBE_IS_NOTE_KEY(key)) {
        collect_note(state, key, raw);
        return;
    }
    uint64_t *dying = find_dying(key);
    struct crash *crash = dying ? step_state_find_dying(state, raw->event.pid) : NULL;
    if (!dying) {
        crash = pages_decode(map(PROBE_PAGES), key, raw, &state->files);
        step_state_add(state, crash);
        crash_files_advance(&state->files);
    }
    if (!raw->has_ended) {
        if (!dying)
            VECTOR_PUSH(&self.dying, key);
        return;
    }
    if (crash)
        pages_note_end(crash, raw);
    if (dying)
        *dying = self.dying.items[--self.dying.count];
    collect_threads(&state->files, crash, key, raw);
    free_room(key, raw);
}

static void give_back_room(void)
{
    if (self.paid_until_ms - timestamp_monotonic_ms() <= (int64_t)BURST_CRASHES * MS_FOR_EACH_CRASH)
        probes_replace(map(PROBE_FREED), &self.key, &self.freed);
}

static void drain_bpf(struct step_state *state)
{
    quiet_bell();
    lending_serve(&self.lender, &self.probes);
    struct probe_step step = self.seen;
    // Without its entry, slurmstepd has died; what was captured is still there.
    const bool is_gone = probes_lookup(map(PROBE_STEPS), &self.key, &step) < 0;
    if (step.serial != self.seen.serial)
        return;
    if (step.untracked && !self.seen.untracked)
        log_info("the step has too many processes, so crashes of some may be missed");
    state->layer_sees_tasks = !step.untracked;
    state->omitted += (uint32_t)(step.lost - self.seen.lost);
    state->endings += step.endings - self.seen.endings;
    state->is_ending |= step.is_ending;
    for (size_t i = 0; i < PROBE_RECENT_FAULTS; i++)
        if (step.faults[i].time_ns != self.seen.faults[i].time_ns)
            state->faults[i] = pages_decode_fault(&step.faults[i]);
    const bool has_news = is_gone || step.events != self.seen.events;
    self.seen = step;
    if (has_news)
        for_each_crash(collect, state);
    if (self.freed.crashes)
        give_back_room();
}

static void close_bpf(void)
{
    struct probe_step step = {0};
    if (probes_lookup(map(PROBE_STEPS), &self.key, &step) == 0 && step.serial == self.seen.serial) {
        probes_delete(map(PROBE_STEPS), &self.key);
        probes_delete(map(PROBE_FREED), &self.key);
    }
    for_each_crash(delete_if_orphaned, NULL);
    lending_end(&self.lender);
    cleanup_close(&self.poller);
    probes_release(&self.probes);
}

const struct layer bpf_layer = {prepare_bpf, open_bpf, drain_bpf, close_bpf};
