// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/libraries/mpi.h"

#include <ctype.h>
#include <string.h>

#include "lib/text.h"

// Each function has a second name, with a P before it, for profilers. Two of Open MPI's leave no
// frame, since they end in a jump.
static const char *call_of(const struct record_frame *frame)
{
    const char *name = frame->function ? frame->function + (*frame->function == 'P') : "";
    if (!strcmp(name, "ompi_mpi_abort"))
        return MPI_ABORT_CALL;
    if (!strcmp(name, "ompi_mpi_finalize"))
        return "MPI_Finalize";
    return text_starts_with(name, "MPI_") && isupper((unsigned char)name[strlen("MPI_")]) ? name
                                                                                          : NULL;
}

// One call may make others, so take the outermost. Returns the number of frames if there is none.
static size_t find_call(const struct record *record)
{
    for (size_t i = record->frames.count; i-- > 0;)
        if (call_of(&record->frames.items[i]))
            return i;
    return record->frames.count;
}

const char *mpi_find_call(const struct record *record)
{
    const size_t index = find_call(record);
    return index < record->frames.count ? call_of(&record->frames.items[index]) : NULL;
}

bool mpi_is_aborting(const struct record *record)
{
    VECTOR_FOREACH(frame, &record->frames)
        if (call_of(frame) && !strcmp(call_of(frame), MPI_ABORT_CALL))
            return true;
    return false;
}

bool mpi_call_waits(const char *call)
{
    static const char *const beginnings[] = {
        "Allgather", "Allreduce",  "Alltoall", "Barrier",   "Bcast",  "Cart_create", "Comm_create",
        "Comm_dup",  "Comm_split", "Exscan",   "Finalize",  "Gather", "Improbe",     "Init",
        "Iprobe",    "Mprobe",     "Mrecv",    "Neighbor_", "Probe",  "Recv",        "Reduce",
        "Scan",      "Scatter",    "Send",     "Ssend",     "Test",   "Wait",        "Win_",
    };
    for (size_t i = 0; i < ARRAY_SIZE(beginnings); i++)
        if (text_starts_with(call + strlen("MPI_"), beginnings[i]))
            return true;
    return false;
}

void mpi_drop_inner_frames(struct record *record)
{
    const size_t inner = find_call(record);
    if (inner == record->frames.count)
        return;
    struct record_frames dropped = {record->frames.items, inner, inner};
    record_frames_truncate(&dropped, 0);
    record->frames.count -= inner;
    memmove(record->frames.items, record->frames.items + inner,
            record->frames.count * sizeof *record->frames.items);
}

static bool is_binding(const struct record_frame *frame)
{
    const char *module = frame->module ? basename(frame->module) : "";
    return text_starts_with(module, "libmpi") || text_starts_with(module, "MPI.cpython");
}

size_t mpi_count_frames(const struct record *record)
{
    size_t count = find_call(record) + 1;
    if (count > record->frames.count)
        return 0;
    while (count < record->frames.count && is_binding(&record->frames.items[count]))
        count++;
    return count;
}
