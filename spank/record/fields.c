// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/fields.h"

#include <string.h>

#include "spank/record/record.h"

#define MEMBER(structure, member, ...)                                                   \
    {                                                                                    \
        .name = #member, .offset = offsetof(struct structure, member),                   \
        .size = sizeof(__typeof__(((struct structure *)0)->member)), .type = __VA_ARGS__ \
    }
#define ENUM_OF(table) .names = (table), .most = ARRAY_SIZE(table)

const char *const record_cause_names[CAUSE_COUNT] = {
    [CAUSE_UNKNOWN] = "unknown",
    [CAUSE_NULL_POINTER] = "null-pointer",
    [CAUSE_INVALID_ADDRESS] = "invalid-address",
    [CAUSE_PROTECTION_FAULT] = "protection-fault",
    [CAUSE_STACK_OVERFLOW] = "stack-overflow",
    [CAUSE_CALL_INTO_UNMAPPED] = "call-into-unmapped",
    [CAUSE_HEAP_CORRUPTION] = "heap-corruption",
    [CAUSE_ASSERTION] = "assertion",
    [CAUSE_UNCAUGHT_EXCEPTION] = "uncaught-exception",
    [CAUSE_ABORT] = "abort",
    [CAUSE_ILLEGAL_INSTRUCTION] = "illegal-instruction",
    [CAUSE_ARITHMETIC] = "arithmetic",
    [CAUSE_BUS_ERROR] = "bus-error",
    [CAUSE_OUT_OF_MEMORY] = "out-of-memory",
    [CAUSE_KILLED] = "killed",
    [CAUSE_FILE_CHANGED] = "file-changed",
    [CAUSE_ERROR_EXIT] = "error-exit",
    [CAUSE_MPI_ABORT] = "mpi-abort",
    [CAUSE_FORTRAN_ERROR] = "fortran-error",
    [CAUSE_SANITIZER] = "sanitizer",
    [CAUSE_PANIC] = "panic",
    [CAUSE_BROKEN_PIPE] = "broken-pipe",
    [CAUSE_MISSING_LIBRARY] = "missing-library",
    [CAUSE_OUTPUT_FULL] = "output-full",
    [CAUSE_TIME_LIMIT] = "time-limit",
    [CAUSE_CANCELLED] = "cancelled",
    [CAUSE_SURVIVOR] = "survivor",
    [CAUSE_REQUESTED] = "requested",
};

const char *const record_kind_names[KIND_COUNT] = {
    [KIND_CRASH] = "crash",
    [KIND_FAILURE] = "failure",
    [KIND_STACK] = "stack",
};

const char *const record_activity_names[ACTIVITY_COUNT] = {
    [ACTIVITY_UNKNOWN] = "unknown",
    [ACTIVITY_BUSY] = "busy",
    [ACTIVITY_IDLE] = "idle",
    [ACTIVITY_BLOCKED] = "blocked",
};

const char *const record_layer_names[LAYER_COUNT] = {
    [LAYER_EXIT] = "exit",
    [LAYER_CONNECTOR] = "connector",
    [LAYER_BPF] = "bpf",
};

const char *const record_core_status_names[CORE_STATUS_COUNT] = {
    [CORE_NONE] = "none",           [CORE_PRESENT] = "present",
    [CORE_TRUNCATED] = "truncated", [CORE_OVERWRITTEN] = "overwritten",
    [CORE_MISSING] = "missing",     [CORE_PIPED] = "piped",
    [CORE_REMOTE] = "remote",       [CORE_INACCESSIBLE] = "inaccessible",
};

static const struct field frame_fields[] = {
    MEMBER(record_frame, function, FIELD_TEXT),
    MEMBER(record_frame, module, FIELD_TEXT),
    MEMBER(record_frame, file, FIELD_TEXT),
    MEMBER(record_frame, line, FIELD_INT),
    MEMBER(record_frame, address, FIELD_ADDRESS),
    MEMBER(record_frame, offset, FIELD_ADDRESS),
    MEMBER(record_frame, inlined, FIELD_BOOL),
    MEMBER(record_frame, interpreter, FIELD_BOOL),
    {0},
};

static const struct field script_frame_fields[] = {
    MEMBER(record_frame, language, FIELD_TEXT),    MEMBER(record_frame, function, FIELD_TEXT),
    MEMBER(record_frame, file, FIELD_TEXT),        MEMBER(record_frame, line, FIELD_INT),
    MEMBER(record_frame, native_frame, FIELD_INT), {0},
};

static const struct field source_fields[] = {
    MEMBER(record_source, path, FIELD_PATH),
    MEMBER(record_source, bytes, FIELD_INT),
    MEMBER(record_source, mtime_us, FIELD_INT),
    {0},
};

static const struct field module_fields[] = {
    MEMBER(record_module, path, FIELD_PATH),
    MEMBER(record_module, build_id, FIELD_TEXT),
    MEMBER(record_module, copy, FIELD_PATH),
    MEMBER(record_module, changed, FIELD_BOOL),
    MEMBER(record_module, unloaded, FIELD_BOOL),
    MEMBER(record_module, host_path, FIELD_PATH),
    MEMBER(record_module, unnamed_because, FIELD_TEXT),
    {0},
};

static const struct field core_fields[] = {
    MEMBER(record_core, status, FIELD_ENUM, ENUM_OF(record_core_status_names)),
    MEMBER(record_core, path, FIELD_PATH),
    MEMBER(record_core, reason, FIELD_TEXT),
    MEMBER(record_core, advice, FIELD_TEXT),
    MEMBER(record_core, command, FIELD_TEXT),
    MEMBER(record_core, bytes, FIELD_INT),
    MEMBER(record_core, inode, FIELD_INT),
    MEMBER(record_core, mtime_us, FIELD_INT),
    MEMBER(record_core, node_local, FIELD_BOOL),
    MEMBER(record_core, temporary, FIELD_BOOL),
    {0},
};

static const struct field limit_fields[] = {
    MEMBER(record_limits, core, FIELD_INT),          MEMBER(record_limits, stack, FIELD_INT),
    MEMBER(record_limits, address_space, FIELD_INT), MEMBER(record_limits, data, FIELD_INT),
    MEMBER(record_limits, cgroup_memory, FIELD_INT), {0},
};

static const struct field process_fields[] = {
    MEMBER(record_process, pid, FIELD_INT),
    MEMBER(record_process, name, FIELD_TEXT),
    MEMBER(record_process, resident, FIELD_INT),
    {0},
};

static const struct field process_element = {
    .type = FIELD_OBJECT, .size = sizeof(struct record_process), .inner = process_fields};

static const struct field memory_use_fields[] = {
    MEMBER(record_memory_use, other_processes, FIELD_INT),
    MEMBER(record_memory_use, shared, FIELD_INT),
    MEMBER(record_memory_use, largest, FIELD_LIST, .inner = &process_element,
           .most = RECORD_MAX_LIST),
    {0},
};

static const struct field sender_fields[] = {
    MEMBER(record_sender, pid, FIELD_INT),
    MEMBER(record_sender, user_id, FIELD_INT),
    MEMBER(record_sender, name, FIELD_TEXT),
    {0},
};

static const struct field text_element = {.type = FIELD_TEXT, .size = sizeof(char *)};
static const struct field frame_element = {
    .type = FIELD_OBJECT, .size = sizeof(struct record_frame), .inner = frame_fields};
static const struct field script_frame_element = {
    .type = FIELD_OBJECT, .size = sizeof(struct record_frame), .inner = script_frame_fields};
static const struct field module_element = {
    .type = FIELD_OBJECT, .size = sizeof(struct record_module), .inner = module_fields};

static const struct field thread_fields[] = {
    MEMBER(record_thread, thread_id, FIELD_INT),
    MEMBER(record_thread, name, FIELD_TEXT),
    MEMBER(record_thread, in_library, FIELD_BOOL),
    MEMBER(record_thread, frames, FIELD_LIST, .inner = &frame_element,
           .most = RECORD_MAX_THREAD_FRAMES),
    MEMBER(record_thread, script_frames, FIELD_LIST, .inner = &script_frame_element,
           .most = RECORD_MAX_THREAD_FRAMES),
    MEMBER(record_thread, running, FIELD_BOOL),
    MEMBER(record_thread, culprit_frame, FIELD_INT),
    MEMBER(record_thread, culprit_script_frame, FIELD_INT),
    {0},
};

static const struct field thread_element = {
    .type = FIELD_OBJECT, .size = sizeof(struct record_thread), .inner = thread_fields};

static const struct field concurrent_use_fields[] = {
    MEMBER(record_concurrent_use, library, FIELD_PATH),
    MEMBER(record_concurrent_use, other_threads, FIELD_INT),
    {0},
};

static const struct field activity_fields[] = {
    MEMBER(record_activity, state, FIELD_ENUM, ENUM_OF(record_activity_names)),
    MEMBER(record_activity, seconds, FIELD_INT),
    MEMBER(record_activity, waiting_in, FIELD_TEXT),
    MEMBER(record_activity, kernel_function, FIELD_TEXT),
    MEMBER(record_activity, file, FIELD_TEXT),
    MEMBER(record_activity, supervising, FIELD_BOOL),
    {0},
};

static const struct field record_fields[] = {
    MEMBER(record, time_us, FIELD_INT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, cluster, FIELD_TEXT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, job_id, FIELD_INT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, array_job_id, FIELD_INT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, array_task_id, FIELD_INT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, het_job_id, FIELD_INT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, het_job_offset, FIELD_INT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, restart_count, FIELD_INT, FIELD_IDENTITY),
    MEMBER(record, job_start_time, FIELD_INT, FIELD_IDENTITY),
    MEMBER(record, job_name, FIELD_TEXT, FIELD_IDENTITY),
    MEMBER(record, step_id, FIELD_TEXT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, step_start_time, FIELD_INT, FIELD_IDENTITY),
    MEMBER(record, user_id, FIELD_INT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, node, FIELD_TEXT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, host, FIELD_TEXT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, node_index, FIELD_INT, FIELD_IDENTITY),
    MEMBER(record, pid, FIELD_INT, FIELD_IDENTITY),
    MEMBER(record, layer, FIELD_ENUM, FIELD_IDENTITY, ENUM_OF(record_layer_names)),
    MEMBER(record, count, FIELD_INT, FIELD_IDENTITY | FIELD_HEAD),
    MEMBER(record, kind, FIELD_ENUM, FIELD_IDENTITY | FIELD_HEAD | FIELD_ADDED,
           ENUM_OF(record_kind_names)),
    MEMBER(record, rank, FIELD_INT, FIELD_HEAD),
    MEMBER(record, ranks, FIELD_TEXT, FIELD_HEAD | FIELD_ADDED),
    MEMBER(record, thread_id, FIELD_INT),
    MEMBER(record, process_name, FIELD_TEXT, FIELD_HEAD),
    MEMBER(record, executable, FIELD_PATH, FIELD_HEAD),
    MEMBER(record, script, FIELD_TEXT, FIELD_HEAD),
    MEMBER(record, directory, FIELD_PATH),
    MEMBER(record, container, FIELD_PATH),
    MEMBER(record, signal, FIELD_TEXT, FIELD_HEAD),
    MEMBER(record, final_signal, FIELD_TEXT),
    MEMBER(record, si_code, FIELD_TEXT),
    MEMBER(record, fault_address, FIELD_ADDRESS),
    MEMBER(record, exit_code, FIELD_INT),
    MEMBER(record, sender, FIELD_OBJECT, .inner = sender_fields),
    MEMBER(record, cause, FIELD_ENUM, FIELD_HEAD, ENUM_OF(record_cause_names)),
    MEMBER(record, message, FIELD_TEXT),
    MEMBER(record, evidence, FIELD_TEXT),
    MEMBER(record, advice, FIELD_TEXT),
    MEMBER(record, signature, FIELD_TEXT, FIELD_HEAD),
    MEMBER(record, culprit_frame, FIELD_INT),
    MEMBER(record, culprit_script_frame, FIELD_INT),
    MEMBER(record, script_source, FIELD_OBJECT, .inner = source_fields),
    MEMBER(record, script_note, FIELD_TEXT),
    MEMBER(record, core, FIELD_OBJECT, FIELD_HEAD, .inner = core_fields),
    MEMBER(record, limits, FIELD_OBJECT, .inner = limit_fields),
    MEMBER(record, memory_use, FIELD_OBJECT, .inner = memory_use_fields),
    MEMBER(record, peak_memory, FIELD_INT),
    MEMBER(record, peak_address_space, FIELD_INT),
    MEMBER(record, cpu_model, FIELD_TEXT),
    MEMBER(record, dropped, FIELD_LIST, .inner = &text_element, .most = RECORD_MAX_LIST),
    MEMBER(record, environment, FIELD_LIST, .inner = &text_element, .most = RECORD_MAX_LIST),
    MEMBER(record, frames, FIELD_LIST, .inner = &frame_element, .most = RECORD_MAX_FRAMES),
    MEMBER(record, script_frames, FIELD_LIST, .inner = &script_frame_element,
           .most = RECORD_MAX_SCRIPT_FRAMES),
    MEMBER(record, concurrent_use, FIELD_OBJECT, .inner = concurrent_use_fields),
    MEMBER(record, activity, FIELD_OBJECT, .inner = activity_fields),
    MEMBER(record, threads, FIELD_LIST, .inner = &thread_element, .most = RECORD_MAX_THREADS),
    MEMBER(record, modules, FIELD_LIST, .inner = &module_element, .most = RECORD_MAX_MODULES),
    {0},
};

const struct field field_record = {
    .name = "record", .type = FIELD_OBJECT, .size = sizeof(struct record), .inner = record_fields};

void field_init(const struct field *field, void *value)
{
    memset(value, 0, field->size);
    if (field->type == FIELD_INT)
        *(int64_t *)value = RECORD_UNKNOWN;
    if (field->type == FIELD_OBJECT)
        for (const struct field *member = field->inner; member->name; member++)
            field_init(member, (char *)value + member->offset);
}

void field_free(const struct field *field, void *value)
{
    if (field->type == FIELD_TEXT || field->type == FIELD_PATH) {
        free(TAKE(*(char **)value, NULL));
    } else if (field->type == FIELD_OBJECT) {
        for (const struct field *member = field->inner; member->name; member++)
            field_free(member, (char *)value + member->offset);
    } else if (field->type == FIELD_LIST) {
        struct field_list *list = value;
        for (size_t i = 0; i < list->count; i++)
            field_free(field->inner, list->items + i * field->inner->size);
        VECTOR_FREE(list);
    }
}

unsigned field_enum_value(const struct field *field, const char *name)
{
    for (unsigned i = 0; i < field->most; i++)
        if (strcmp(field->names[i], name) == 0)
            return i;
    return 0;
}
