// SPDX-License-Identifier: GPL-2.0-or-later
// Every file that a real controller saved decodes to its last byte.
#include <fcntl.h>
#include <glob.h>

#include "lib/cleanup.h"
#include "tests/harness/unit.h"
#include "validator/state/inventory.h"
#include "validator/state/record_reader.h"

// `pattern` is within the directory of unpacked states.
static glob_t find_saved(const char *pattern)
{
    AUTO_FREE char *path = xasprintf("%s/tests/data/%s", getenv("BUILD_DIR"), pattern);
    glob_t found;
    ck_assert_msg(glob(path, 0, NULL, &found) == 0, "nothing matches %s", path);
    return found;
}

static glob_t find_kind(const struct state_kind *kind)
{
    if (kind == &kind_slingshot)
        return (glob_t){0}; // no kept state has one; tests/site/stranded.bats has its bytes
    AUTO_FREE char *pattern = xasprintf("*/*/*/state/%s", kind->name);
    return find_saved(pattern);
}

static void assert_decodes(const char *path, const struct state_kind *kind)
{
    struct error error;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const enum open_result result = state_file_open(&file, AT_FDCWD, path, kind, &error);
    ck_assert_msg(result == OPEN_OK, "%s", error.text);
    AUTO(record_reader_close) struct record_reader reader = record_reader_open(&file, NULL);
    while (record_reader_next(&reader, NULL))
        ck_assert_uint_eq(record_reader_tree(&reader)->nodes.items->end, reader.record.length);
    ck_assert_msg(reader.result == READ_OK, "%s", reader.error.text);
    ck_assert_msg(reader.next == file.window.file_size, "%s has bytes left over", path);
}

START_TEST(every_saved_file_decodes_to_its_last_byte)
{
    AUTO(globfree) glob_t found = find_kind(state_kinds[_i]);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_decodes(found.gl_pathv[i], state_kinds[_i]);
}
END_TEST

static void assert_no_part_decodes(struct record_reader *reader)
{
    for (size_t size = 1, length; size < reader->record.length; size++) {
        // A block of the exact size lets a sanitizer see any read past the end.
        AUTO_FREE uint8_t *part = memcpy(xcalloc(size, 1), reader->record.bytes, size);
        struct fault fault;
        if (decoder_run(reader->decoder, part, size, NULL, &length, &fault))
            ck_abort_msg("%zu bytes of a record of %s decode", size, reader->file->name);
    }
}

START_TEST(no_cut_record_decodes)
{
    AUTO(globfree) glob_t found = find_kind(state_kinds[_i]);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
        if (state_file_open(&file, AT_FDCWD, found.gl_pathv[i], state_kinds[_i], NULL) != OPEN_OK)
            continue;
        AUTO(record_reader_close) struct record_reader reader = record_reader_open(&file, NULL);
        while (record_reader_next(&reader, NULL))
            assert_no_part_decodes(&reader);
    }
}
END_TEST

static void read_inventory(struct inventory *inventory, const char *path)
{
    AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY);
    inventory_read(inventory, directory, RELEASE_NEWEST);
    ck_assert(inventory->has_all_nodes && inventory->has_all_partitions);
}

START_TEST(the_inventory_has_each_nodes_hardware)
{
    AUTO(globfree) glob_t found = find_saved("corpus/*/basic/state");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO(inventory_free) struct inventory inventory = {0};
        read_inventory(&inventory, found.gl_pathv[i]);
        ck_assert_uint_eq(inventory.nodes.count, 4);
        const struct saved_node *node = inventory_node(&inventory, "cn3");
        ck_assert_uint_eq(node->sockets, 2);
        ck_assert_uint_eq(node->cores_per_socket, 8);
        ck_assert_uint_eq(node->threads_per_core, 1);
        ck_assert(!saved_node_is_dynamic(node));
        ck_assert_ptr_null(inventory_node(&inventory, "cn5"));
        ck_assert_str_eq(inventory_partition(&inventory, "debug")->nodes, "cn[1-2]");
    }
}
END_TEST

START_TEST(dynamic_nodes_are_told_from_configured_ones)
{
    AUTO(globfree) glob_t found = find_saved("extras/2[2-9].*/features/state");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO(inventory_free) struct inventory inventory = {0};
        read_inventory(&inventory, found.gl_pathv[i]);
        ck_assert(saved_node_is_dynamic(inventory_node(&inventory, "joined")));
        ck_assert(saved_node_is_dynamic(inventory_node(&inventory, "made2")));
        ck_assert(!saved_node_is_dynamic(inventory_node(&inventory, "cloud1")));
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    int kinds = 0;
    while (state_kinds[kinds])
        kinds++;
    tcase_add_loop_test(tests, every_saved_file_decodes_to_its_last_byte, 0, kinds);
    tcase_add_loop_test(tests, no_cut_record_decodes, 1, kinds); // job_state has tests of its own
    tcase_add_test(tests, dynamic_nodes_are_told_from_configured_ones);
    tcase_add_test(tests, the_inventory_has_each_nodes_hardware);
}
