// SPDX-License-Identifier: GPL-2.0-or-later
// Input: a core file, whose headers are read and whose stack is unwound.
#include <sys/mman.h>

#include "lib/cleanup.h"
#include "lib/debug/core_file.h"
#include "lib/debug/core_load.h"
#include "lib/debug/unwind.h"
#include "lib/file.h"
#include "tests/fuzz/fuzz.h"

static void try_machine(struct byte_span file, const struct machine *machine)
{
    AUTO(core_load_free) struct loaded_core core = {0};
    if (!core_load_bytes(&core, file, machine))
        return;
    // The input may name no files.
    VECTOR_FOREACH(mapping, &core.mappings)
        mapping->file.deleted = true;
    AUTO(object_cache_free) struct object_cache objects = {0};
    struct unwound stack;
    unwind(&stack, machine, &objects, &core.image, &(struct thread_end){.fatal = core.thread});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct core_file headers;
    AUTO_CLOSE int fd = memfd_create("core", 0);
    if (file_write_all(fd, bytes, length))
        abort();
    core_file_read(&headers, fd);
    try_machine((struct byte_span){(const char *)bytes, length}, &machine_x86_64);
    try_machine((struct byte_span){(const char *)bytes, length}, &machine_aarch64);
    return 0;
}
