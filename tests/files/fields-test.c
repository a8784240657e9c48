// SPDX-License-Identifier: GPL-2.0-or-later
// Each path that code names is in the layouts of exactly the releases that fields.def claims.
#include "lib/cleanup.h"
#include "lib/xalloc.h"
#include "tests/harness/unit.h"
#include "validator/layouts/file_layouts.h"
#include "validator/layouts/job_layouts.h"

struct record_places {
    const struct field *layout;
    const char *const *places;
};

#define RECORD(record, layout, ...)                          \
    static const struct record_places places_of_##record = { \
        layout, (const char *const[]){__VA_ARGS__, NULL}};
#define PATH(...)
#include "validator/layouts/fields.def"
#undef PATH
#undef RECORD

static const struct claim {
    const struct record_places *record;
    struct field field; // its name is the path
} claims[] = {
#define RECORD(...)
#define PATH(record, id, path, ...) {&places_of_##record, {.name = (path), __VA_ARGS__}},
#include "validator/layouts/fields.def"
};

// Several rows may share a name, each under its own condition.
static bool has_path(const struct field *layout, enum release release, const char *path)
{
    const size_t length = strcspn(path, ".");
    for (const struct field *row = layout; row && row->wire != WIRE_END; row++) {
        if (!field_is_in(row, release))
            continue;
        if (!row->name && has_path(row->members, release, path))
            return true;
        if (row->name && strncmp(row->name, path, length) == 0 && !row->name[length] &&
            (!path[length] || has_path(row->members, release, path + length + 1)))
            return true;
    }
    return false;
}

static void check_claim(const struct claim *claim, enum release release)
{
    const struct field *layout = claim->record->layout;
    const bool is_claimed = field_is_in(&claim->field, release);
    bool has_place = false;
    for (const char *const *place = claim->record->places; *place; place++) {
        if (**place && !has_path(layout, release, *place))
            continue;
        has_place = true;
        AUTO_FREE char *path = xasprintf("%s%s%s", *place, **place ? "." : "", claim->field.name);
        ck_assert_msg(has_path(layout, release, path) == is_claimed,
                      "the layout of %s %s %s, but fields.def says otherwise",
                      release_name(release), is_claimed ? "lacks" : "has", path);
    }
    ck_assert_msg(has_place || !is_claimed, "the layout of %s lacks the record that holds %s",
                  release_name(release), claim->field.name);
}

START_TEST(each_path_is_in_the_releases_that_it_claims)
{
    for (size_t i = 0; i < ARRAY_SIZE(claims); i++)
        for (enum release release = RELEASE_OLDEST; release <= RELEASE_NEWEST; release++)
            check_claim(&claims[i], release);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, each_path_is_in_the_releases_that_it_claims);
}
