// SPDX-License-Identifier: GPL-2.0-or-later
// Input: a container's image, from which one file is unpacked.
#include "lib/cleanup.h"
#include "lib/debug/container_image.h"
#include "tests/fuzz/fuzz.h"

enum {
    ROOM = 1 << 20
};

// libsquashfs allocates what an image's sizes ask for before it reads that much. Outside a
// sanitizer such a request fails, or its pages are never touched.
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier,cert-dcl*)
const char *__asan_default_options(void)  // NOLINT(bugprone-reserved-identifier,cert-dcl*)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=256";
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    uint64_t room = ROOM;
    AUTO_CLOSE int fd = container_image_open(fuzz_file(bytes, length), "/opt/tool", &room);
    require(fd < 0 || lseek(fd, 0, SEEK_END) == (off_t)(ROOM - room));
    return 0;
}
