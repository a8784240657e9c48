// SPDX-License-Identifier: GPL-2.0-or-later
// What a unit test file needs: Check's assertions, and a main() that runs its tests.
#pragma once

#include <check.h>

// Each test program defines this, and adds its tests with tcase_add_test() and the like.
void unit_add_tests(TCase *tests);

// An empty directory of this test's own, removed when the program ends.
const char *unit_scratch_directory(void);
