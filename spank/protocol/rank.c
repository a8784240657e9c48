// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/protocol/rank.h"

#include <string.h>

#include "lib/macros.h"
#include "lib/number.h"
#include "spank/protocol/event.h"

static uint32_t find_number(const char *environment, size_t length, const char *name)
{
    const size_t name_length = strlen(name);
    const char *const limit = environment + length;
    uint64_t number = EVENT_NONE;
    for (const char *entry = environment, *end;
         (end = memchr(entry, '\0', (size_t)(limit - entry))); entry = end + 1)
        if (strncmp(entry, name, name_length) == 0 && entry[name_length] == '=')
            return number_parse(entry + name_length + 1, INT32_MAX, &number) ? (uint32_t)number
                                                                             : EVENT_NONE;
    return EVENT_NONE;
}

uint32_t rank_from_launcher(const char *environment, size_t length)
{
    // torchrun, DeepSpeed and Accelerate set all three; RANK alone could mean anything. They come
    // first because mpirun or srun may have started the launcher, whose MPI rank is then inherited.
    uint32_t rank = EVENT_NONE;
    if (find_number(environment, length, "LOCAL_RANK") != EVENT_NONE &&
        find_number(environment, length, "WORLD_SIZE") != EVENT_NONE)
        rank = find_number(environment, length, "RANK");

    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                        "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "HOROVOD_RANK"};
    for (size_t i = 0; i < ARRAY_SIZE(names) && rank == EVENT_NONE; i++)
        rank = find_number(environment, length, names[i]);
    return rank;
}
