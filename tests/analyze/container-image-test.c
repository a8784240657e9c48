// SPDX-License-Identifier: GPL-2.0-or-later
// Files from images that the real mksquashfs makes. `make check-containers` has real SIF files.
#include <string.h>

#include "lib/child.h"
#include "lib/cleanup.h"
#include "lib/debug/container_image.h"
#include "lib/file.h"
#include "tests/harness/unit.h"

enum {
    PROGRAM_BYTES = 3 * 4096 + 100, // whole blocks and a fragment
    DESCRIPTOR = 4096 + 585,        // the second
    PARTITION = 8192,
    DAMAGED_IMAGES = 300
};

static char program[PROGRAM_BYTES];

static void put(char *image, size_t offset, uint64_t value, size_t length)
{
    memcpy(image + offset, &value, length);
}

// Returns the bytes of a SIF file that has /opt/tool.
static char *make_image(size_t *length)
{
    for (size_t i = 0; i < sizeof program; i++)
        program[i] = (char)(i / 4096 == 1 ? 0 : i * i >> 3); // one block is a hole
    ck_assert_int_eq(chdir(unit_scratch_directory()), 0);
    ck_assert_int_eq(file_make_directories("root/opt", 0755, NULL), 0);
    AUTO_CLOSE int fd = open("root/opt/tool", O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    ck_assert_int_eq(file_write_all(fd, program, sizeof program), 0);
    const char *const command[] = {"mksquashfs", "root",    "image", "-noappend", "-b",
                                   "4096",       "-offset", "8192",  NULL};
    ck_assert_int_eq(child_run_program(command, 60000, NULL), 0);
    char *image = file_read(AT_FDCWD, "image", 1 << 20, length, NULL);
    memcpy(image + 32, "SIF_MAGIC", sizeof "SIF_MAGIC");
    put(image, 88, 2, 8);
    put(image, 96, 4096, 8);
    put(image, DESCRIPTOR, 0x4004, 4);
    put(image, DESCRIPTOR + 4, 1, 1);
    put(image, DESCRIPTOR + 17, PARTITION, 8);
    put(image, DESCRIPTOR + 25, *length - PARTITION, 8);
    put(image, DESCRIPTOR + 201, 1, 4);
    put(image, DESCRIPTOR + 205, 2, 4);
    return image;
}

static int open_in(const char *image, size_t length, const char *path, uint64_t *room)
{
    AUTO_CLOSE int fd = open("image", O_WRONLY | O_TRUNC | O_CLOEXEC);
    ck_assert_int_eq(file_write_all(fd, image, length), 0);
    return container_image_open("image", path, room);
}

START_TEST(unpacks_a_file_from_sif_or_squashfs_within_its_room)
{
    size_t length = 0;
    AUTO_FREE char *image = make_image(&length);
    const size_t start = _i ? PARTITION : 0;
    uint64_t room = PROGRAM_BYTES + 1;
    ck_assert_int_eq(open_in(image + start, length - start, "/opt/other", &room), -1);
    ck_assert_int_eq(open_in(image + start, length - start, "/opt", &room), -1);
    AUTO_CLOSE int fd = open_in(image + start, length - start, "/opt/tool", &room);
    static char unpacked[PROGRAM_BYTES + 1];
    ck_assert_int_eq(file_pread_all(fd, unpacked, sizeof unpacked, 0), PROGRAM_BYTES);
    ck_assert_int_eq(memcmp(unpacked, program, PROGRAM_BYTES), 0);
    ck_assert_int_eq(open_in(image + start, length - start, "/opt/tool", &room), -1);
}
END_TEST

START_TEST(damaged_headers_give_the_right_file_or_none)
{
    size_t length = 0;
    AUTO_FREE char *image = make_image(&length);
    unsigned seed = 1;
    for (int i = 0; i < DAMAGED_IMAGES; i++) {
        char *byte = image + (i % 2 ? rand_r(&seed) % 128 : DESCRIPTOR + rand_r(&seed) % 210);
        const char saved = TAKE(*byte, (char)rand_r(&seed));
        uint64_t room = 1 << 20;
        AUTO_CLOSE int fd = open_in(image, length, "/opt/tool", &room);
        ck_assert(fd < 0 || lseek(fd, 0, SEEK_END) == PROGRAM_BYTES);
        *byte = saved;
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, unpacks_a_file_from_sif_or_squashfs_within_its_room, 0, 2);
    tcase_add_test(tests, damaged_headers_give_the_right_file_or_none);
}
