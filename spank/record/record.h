// SPDX-License-Identifier: GPL-2.0-or-later
// The record of one crashed process, or of others that explain a job's end.
// docs/crash-record-format.md describes its JSON.
//
// Start from record_init(). Every pointer is null when unknown, and otherwise is owned by the
// record and came from malloc. Nothing in spank/record/ may run inside slurmstepd: it
// exits when memory runs out.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"
#include "lib/json.h"
#include "lib/vector.h"

enum {
    RECORD_SCHEMA_VERSION = 1,
    RECORD_MAX_BYTES = 256 * 1024, // of its JSON
    RECORD_MAX_FRAMES = 64,
    RECORD_MAX_SCRIPT_FRAMES = 512,
    RECORD_MAX_MODULES = 64,
    RECORD_MAX_THREADS = 8,
    RECORD_MAX_THREAD_FRAMES = 8,
    RECORD_MAX_LIST = 64, // the environment, and what was dropped
};

// What an int64_t member holds when its value is unknown or does not apply. It is null in JSON.
#define RECORD_UNKNOWN INT64_C(-1)

// The end of the year 9999, so that every record's day has a name of one length.
#define RECORD_LATEST_SECONDS INT64_C(253402300799)

#define RECORD_STAND_IN_SIGNATURE "past-the-cap"

enum record_kind {
    KIND_CRASH,
    KIND_FAILURE, // the first process to fail in a step that failed
    KIND_STACK,   // of processes that did not themselves fail
    KIND_COUNT
};

enum crash_cause {
    CAUSE_UNKNOWN,
    CAUSE_NULL_POINTER,
    CAUSE_INVALID_ADDRESS,
    CAUSE_PROTECTION_FAULT,
    CAUSE_STACK_OVERFLOW,
    CAUSE_CALL_INTO_UNMAPPED,
    CAUSE_HEAP_CORRUPTION,
    CAUSE_ASSERTION,
    CAUSE_UNCAUGHT_EXCEPTION,
    CAUSE_ABORT,
    CAUSE_ILLEGAL_INSTRUCTION,
    CAUSE_ARITHMETIC,
    CAUSE_BUS_ERROR,
    CAUSE_OUT_OF_MEMORY,
    CAUSE_KILLED,
    CAUSE_FILE_CHANGED,
    // Only failures have these.
    CAUSE_ERROR_EXIT,
    CAUSE_MPI_ABORT,
    CAUSE_FORTRAN_ERROR,
    CAUSE_SANITIZER,
    CAUSE_PANIC,
    CAUSE_BROKEN_PIPE,
    CAUSE_MISSING_LIBRARY,
    CAUSE_OUTPUT_FULL,
    // Why a stack was taken.
    CAUSE_TIME_LIMIT,
    CAUSE_CANCELLED,
    CAUSE_SURVIVOR,
    CAUSE_REQUESTED,
    CAUSE_COUNT
};

#define CAUSE_COUNT_OF_CRASHES CAUSE_ERROR_EXIT

enum activity_state {
    ACTIVITY_UNKNOWN,
    ACTIVITY_BUSY,
    ACTIVITY_IDLE,
    ACTIVITY_BLOCKED, // idle, and in uninterruptible sleep
    ACTIVITY_COUNT
};

enum record_layer {
    LAYER_EXIT,
    LAYER_CONNECTOR,
    LAYER_BPF,
    LAYER_COUNT
};

enum core_status {
    CORE_NONE,    // none was written; `reason` says why
    CORE_PRESENT, // the whole file is at `path`
    CORE_TRUNCATED,
    CORE_OVERWRITTEN,
    CORE_MISSING,      // one was written, and is not there
    CORE_PIPED,        // it went to a handler such as systemd-coredump; see `command`
    CORE_REMOTE,       // it is on a disk of another host
    CORE_INACCESSIBLE, // whoever asks may not look
    CORE_STATUS_COUNT
};

// An address, which may be zero. It is a hexadecimal string in JSON, or null.
struct record_address {
    bool known;
    uint64_t value;
};

#define RECORD_ADDRESS(address) ((struct record_address){.known = true, .value = (address)})

// A native frame, or a script's. The latter has only a function, file, line and the last two.
struct record_frame {
    char *function; // demangled
    char *module;   // the full path of the executable or library
    char *file;
    int64_t line; // RECORD_UNKNOWN, not 0, when unknown
    struct record_address address;
    struct record_address offset; // within the module, as addr2line takes it
    bool inlined;                 // into the next frame
    bool interpreter;             // in an interpreter, or in what it calls native code with
    char *language;               // "python"; null in a native frame
    int64_t native_frame;         // the index of the interpreter's frame that ran it
};

struct record_frames {
    struct record_frame *items; // innermost first
    size_t count;
    size_t capacity;
};

// Another thread of the process, as the crash ended it.
struct record_thread {
    int64_t thread_id;
    char *name;
    bool in_library; // that of the record's concurrent_use
    bool running;    // and not waiting in a system call; known only in a stack's record
    struct record_frames frames, script_frames;
    int64_t culprit_frame, culprit_script_frame; // as the record's; only in a stack's record
};

// What the processes of a stack's record were doing.
struct record_activity {
    enum activity_state state;
    int64_t seconds;       // for at least this long
    char *waiting_in;      // a call that waits for other ranks, such as "MPI_Allreduce"
    char *kernel_function; // where a blocked process sleeps
    char *file;            // and on what
    bool supervising;      // a shell or a launcher that only waits for its children
};

// The library that crashed, if the program was calling it from other threads too.
struct record_concurrent_use {
    char *library;
    int64_t other_threads;
};

// The file of the script's frame to blame, if it had not changed since the program started.
struct record_source {
    char *path;
    int64_t bytes; // these two tell whether it has changed since
    int64_t mtime_us;
};

struct record_module {
    char *path;
    char *build_id;        // hexadecimal
    char *copy;            // where it was saved beside a kept core
    bool changed;          // the file was modified while the process ran
    bool unloaded;         // before the crash
    char *host_path;       // where the host has it, if the process saw it elsewhere
    char *unnamed_because; // why frames of it have no names: "it is stripped"
};

struct record_core {
    enum core_status status; // when the record was made; see core_status_now()
    char *path;              // as seen from the host, outside the job's namespaces
    char *reason;            // why there is none, or why it is incomplete
    char *advice;            // how to get a whole one next time
    char *command;           // a shell command that retrieves a piped core, on the host
    int64_t bytes;           // these three tell this core from a later file of the same name
    int64_t inode;
    int64_t mtime_us;
    bool node_local; // not on a network file system
    bool temporary;  // Slurm deletes it when the job ends
};

// Soft limits in bytes. RECORD_UNKNOWN also stands for no limit.
struct record_limits {
    int64_t core;
    int64_t stack;
    int64_t address_space;
    int64_t data;
    int64_t cgroup_memory;
};

struct record_process {
    int64_t pid;
    char *name;
    int64_t resident; // bytes
};

// The rest of the job on that node, a moment after the kernel killed the process for lack of
// memory.
struct record_memory_use {
    int64_t other_processes;
    int64_t shared; // bytes of shared memory and of files in tmpfs
    VECTOR(struct record_process) largest;
};

// Who sent the fatal signal, if a process did.
struct record_sender {
    int64_t pid;
    int64_t user_id;
    char *name;
};

struct record_strings {
    char **items;
    size_t count;
    size_t capacity;
};

struct record {
    // Whose crash it is. Only root's side sets these; record_take_analysis() leaves them alone.
    int64_t time_us; // since 1970
    char *cluster;
    int64_t job_id;
    int64_t array_job_id;
    int64_t array_task_id;
    int64_t het_job_id;
    int64_t het_job_offset;
    int64_t restart_count;
    int64_t job_start_time; // seconds; with step_start_time, tells jobs that share an id apart
    char *job_name;
    char *step_id;           // "0", "batch", "extern", "interactive"
    int64_t step_start_time; // seconds, on this node
    int64_t user_id;
    char *node;         // Slurm's name for it
    char *host;         // gethostname()
    int64_t node_index; // among the step's nodes
    int64_t pid;        // as the job's node sees it
    enum record_layer layer;
    int64_t count; // 1, unless it counts repeats, crashes past a cap, or processes with one stack
    enum record_kind kind;

    // What happened. Either side may set these.
    int64_t rank;
    char *ranks; // all that have this stack, "0-3,7"; `rank` is one of them
    int64_t thread_id;
    char *process_name; // the kernel's short name
    char *executable;
    char *script; // what an interpreter was running
    char *directory;
    char *container;    // the Apptainer image that it ran in
    char *signal;       // "SIGSEGV": the original fault's, if a handler raised another or exited
    char *final_signal; // the one that ended the process, if that was another
    char *si_code;      // "SEGV_ACCERR"
    struct record_address fault_address;
    int64_t exit_code; // if the process ended by exiting
    struct record_sender sender;
    enum crash_cause cause;
    char *message;   // the program's own last words, such as glibc's "free(): invalid pointer"
    char *evidence;  // one sentence
    char *advice;    // one sentence
    char *signature; // equal for crashes of one bug
    int64_t culprit_frame;        // the index of the first frame that is not the runtime's
    int64_t culprit_script_frame; // the index of the first script frame that is the user's own
    struct record_source script_source;
    char *script_note; // why script frames are missing, in one sentence
    struct record_core core;
    struct record_limits limits;
    struct record_memory_use memory_use;
    int64_t peak_memory;        // resident bytes
    int64_t peak_address_space; // bytes
    char *cpu_model;
    struct record_strings dropped;     // what could not be captured, in a few words each
    struct record_strings environment; // "NAME=value"
    struct record_frames frames, script_frames;
    struct record_concurrent_use concurrent_use;
    struct record_activity activity;
    VECTOR(struct record_thread) threads; // some of the others, those in that library first
    VECTOR(struct record_module) modules; // those that the frames are in
};

void record_strings_free(struct record_strings *strings);

// Frees all but the innermost `count`.
void record_frames_truncate(struct record_frames *frames, size_t count);

#define AUTO_RECORD AUTO(record_free)

// A record in which everything is unknown, and `count` is 1.
struct record record_init(void);
void record_free(struct record *record);

// The names used in JSON, indexed by their enums.
extern const char *const record_cause_names[CAUSE_COUNT];
extern const char *const record_kind_names[KIND_COUNT];
extern const char *const record_activity_names[ACTIVITY_COUNT];
extern const char *const record_layer_names[LAYER_COUNT];
extern const char *const record_core_status_names[CORE_STATUS_COUNT];

// The record as a new JSON object. Very long strings and lists are cut.
json_object *record_to_json(const struct record *record);

// The text of a record's file, for the caller to free: two lines, within RECORD_MAX_BYTES.
char *record_to_text(const struct record *record);

// Reads one record from bytes that may be anything. *record is overwritten, and must be freed
// whether or not this fails. Members that this version does not know are ignored.
int record_parse(struct record *record, const char *text, size_t length, struct error *error);

// The same, but may leave out the members that fields.c does not mark FIELD_HEAD. Much faster.
// There must be a NUL after the text.
int record_parse_head(struct record *record, const char *text, size_t length, struct error *error);

// Exchanges the members under "What happened". This is how root accepts the work of a helper that
// ran as the user, who could have made it say anything.
void record_take_analysis(struct record *record, struct record *analysis);

// Fails unless the record says when, in which job and step, for whom and on which node.
int record_check_identity(const struct record *record, struct error *error);

// The id that the job's user knows: that of its array or heterogeneous job, or else its own.
int64_t record_family_id(const struct record *record);

// Orders by time, for qsort.
int record_compare_times(const void *left, const void *right);

// Whether it only counts crashes that met a cap, and so tells of no process.
bool record_is_stand_in(const struct record *record);
