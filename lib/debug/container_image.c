// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/container_image.h"

#include <string.h>
#include <sys/mman.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/xalloc.h"

#ifdef HAVE_LIBSQUASHFS
#include <sqfs/compressor.h>
#include <sqfs/data_reader.h>
#include <sqfs/dir_reader.h>
#include <sqfs/error.h>
#include <sqfs/inode.h>
#include <sqfs/io.h>
#include <sqfs/super.h>

enum {
    SIF_PARTITION = 0x4004,
    SIF_SQUASHFS = 1,
    SIF_PRIMARY_SYSTEM = 2,
    SIF_MOST_DESCRIPTORS = 1024
};

// As pkg/sif/sif.go and descriptor.go of github.com/apptainer/sif define them.
struct __attribute__((packed)) sif_header {
    char launch_script[32];
    char magic[10];
    char version_to_free_descriptors[46];
    uint64_t descriptor_count, descriptor_offset;
};

struct __attribute__((packed)) sif_descriptor {
    uint32_t type;
    uint8_t is_used;
    char ids[12];
    uint64_t offset, size;
    char padded_size_to_name[168];
    uint32_t file_system, partition_type;
    char rest[376];
};

// The part of the image that holds the file system.
struct partition {
    sqfs_file_t methods; // first, as libsquashfs hands it back
    int fd;
    uint64_t offset, size;
};

static bool read_all(int fd, void *bytes, size_t length, uint64_t offset)
{
    return offset <= INT64_MAX / 2 &&
           file_pread_all(fd, bytes, length, (off_t)offset) == (ssize_t)length;
}

static int read_partition(sqfs_file_t *methods, sqfs_u64 offset, void *bytes, size_t length)
{
    const struct partition *partition = (const void *)methods;
    return read_all(partition->fd, bytes, length, partition->offset + offset) ? 0 : SQFS_ERROR_IO;
}

static sqfs_u64 size_of_partition(const sqfs_file_t *methods)
{
    return ((const struct partition *)(const void *)methods)->size;
}

// What is not a SIF file is taken whole.
static struct partition find_partition(int fd, uint64_t size)
{
    struct partition partition = {
        .methods = {.read_at = read_partition, .get_size = size_of_partition}, fd, 0, size};
    struct sif_header header;
    struct sif_descriptor entry;
    if (!read_all(fd, &header, sizeof header, 0) ||
        memcmp(header.magic, "SIF_MAGIC", sizeof header.magic) != 0)
        return partition;
    for (uint64_t i = 0;
         i < MIN(header.descriptor_count, SIF_MOST_DESCRIPTORS) &&
         read_all(fd, &entry, sizeof entry, header.descriptor_offset + i * sizeof entry);
         i++) {
        if (entry.is_used && entry.type == SIF_PARTITION && entry.file_system == SIF_SQUASHFS &&
            entry.partition_type == SIF_PRIMARY_SYSTEM) {
            partition.offset = entry.offset;
            partition.size = entry.size;
        }
    }
    return partition;
}

struct reader {
    sqfs_super_t super;
    sqfs_compressor_t *compressor;
    sqfs_dir_reader_t *directories;
    sqfs_data_reader_t *data;
};

static void close_reader(struct reader *reader)
{
    void *const objects[] = {reader->data, reader->directories, reader->compressor};
    for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
        if (objects[i])
            sqfs_destroy(objects[i]);
}

static bool open_reader(struct reader *reader, sqfs_file_t *file)
{
    const sqfs_super_t *super = &reader->super;
    sqfs_compressor_config_t config;
    if (sqfs_super_read(&reader->super, file) ||
        sqfs_compressor_config_init(&config, super->compression_id, super->block_size,
                                    SQFS_COMP_FLAG_UNCOMPRESS) ||
        sqfs_compressor_create(&config, &reader->compressor))
        return false;
    reader->directories = sqfs_dir_reader_create(super, reader->compressor, file, 0);
    reader->data = sqfs_data_reader_create(file, super->block_size, reader->compressor, 0);
    return reader->directories && reader->data &&
           sqfs_data_reader_load_fragment_table(reader->data, super) == 0;
}

// The blocks come first, and then any fragment.
static bool copy_contents(const struct reader *reader, const sqfs_inode_generic_t *inode,
                          uint64_t size, int to)
{
    for (size_t index = 0, length = 0; size; index++, size -= length) {
        AUTO_FREE sqfs_u8 *bytes = NULL;
        const int failure =
            index < sqfs_inode_get_file_block_count(inode)
                ? sqfs_data_reader_get_block(reader->data, inode, index, &length, &bytes)
                : sqfs_data_reader_get_fragment(reader->data, inode, &length, &bytes);
        if (failure || !length || length > size || file_write_all(to, bytes, length))
            return false;
    }
    return true;
}

static int unpack(const char *image, const char *path, uint64_t *room)
{
    struct stat status;
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, image, 0, &status, NULL);
    if (fd < 0)
        return -1;
    struct partition partition = find_partition(fd, (uint64_t)status.st_size);
    AUTO(close_reader) struct reader reader = {0};
    sqfs_inode_generic_t *found = NULL;
    if (!open_reader(&reader, &partition.methods) ||
        sqfs_dir_reader_find_by_path(reader.directories, NULL, path, &found))
        return -1;
    AUTO_FREE sqfs_inode_generic_t *inode = found;
    sqfs_u64 size = 0;
    if (sqfs_inode_get_file_size(inode, &size) || size > *room)
        return -1;
    *room -= size;
    AUTO_CLOSE int copy = memfd_create("unpacked", MFD_CLOEXEC);
    return copy >= 0 && copy_contents(&reader, inode, size, copy) ? TAKE(copy, -1) : -1;
}
#else
// NOLINTNEXTLINE(readability-non-const-parameter)
static int unpack(const char *image, const char *path, uint64_t *room)
{
    (void)image;
    (void)path;
    (void)room;
    return -1;
}
#endif

int container_image_open(const char *image, const char *path, uint64_t *room)
{
    if (*path != '/')
        return -1;
    AUTO_FREE char *in_directory = xasprintf("%s%s", image, path);
    const int fd = open(in_directory, O_PATH | O_CLOEXEC);
    return fd >= 0 ? fd : unpack(image, path, room);
}
