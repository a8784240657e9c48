// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/json.h"
#include "lib/table.h"
#include "tests/harness/unit.h"

static const char *const tables[] = {
    [TABLE_ALIGNED] = " ID  NAME\n  7  a|b\\n\n100\n",
    [TABLE_PARSABLE] = "ID|NAME|\n7|a\\x7cb\\n|\n100||\n",
    [TABLE_PARSABLE2] = "ID|NAME\n7|a\\x7cb\\n\n100|\n",
};

START_TEST(cells_cannot_break_a_table)
{
    static const struct table_column columns[] = {{"ID", true}, {"NAME", false}};
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    struct table *table = table_begin(out, (enum table_style)_i, true, columns, 2);
    table_printf(table, "%d", 7);
    table_text(table, "a|b\n");
    table_printf(table, "%d", 100);
    table_text(table, NULL);
    table_end(table);
    fclose(out);
    ck_assert_str_eq(text, tables[_i]);
}
END_TEST

START_TEST(a_streamed_document_is_valid_json)
{
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    AUTO_JSON json_object *head = json_new_document(1);
    struct json_stream stream;
    json_stream_begin(&stream, out, head, "items");
    json_stream_add(&stream, json_new_text("\xff\""));
    json_stream_add(&stream, json_new_uint(UINT64_MAX));
    json_stream_end(&stream, NULL);
    fclose(out);
    ck_assert_str_eq(text, "{\n  \"schema_version\": 1,\n  \"items\": [\n"
                           "    \"\xef\xbf\xbd\\\"\",\n    18446744073709551615\n  ]\n}\n");
}
END_TEST

START_TEST(json_escapes_what_a_terminal_would_obey)
{
    // C1's CSI, a right-to-left override and an isolate with their ends, DEL, and a plain letter.
    static const char name[] = "\u00e9\xc2\x9b\xe2\x80\xae\xe2\x80\xac\xe2\x81\xa6\xe2\x81\xa9\x7f";
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    AUTO_JSON json_object *value = json_new_text(name);
    json_print(out, value);
    fclose(out);
    ck_assert_str_eq(text, "\"\u00e9\\u009b\\u202e\\u202c\\u2066\\u2069\\u007f\"\n");
    AUTO_JSON json_object *read = json_tokener_parse(text);
    ck_assert_str_eq(json_object_get_string(read), name);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, json_escapes_what_a_terminal_would_obey);
    tcase_add_loop_test(tests, cells_cannot_break_a_table, 0, ARRAY_SIZE(tables));
    tcase_add_test(tests, a_streamed_document_is_valid_json);
}
