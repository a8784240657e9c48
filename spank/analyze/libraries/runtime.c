// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/libraries/runtime.h"

#include <string.h>

#include "lib/cleanup.h"
#include "lib/debug/paths.h"
#include "lib/function_name.h"
#include "lib/text.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (text_starts_with(text, *prefixes))
            return true;
    return false;
}

static bool is_named(const char *function, const char *const *all)
{
    static const char *const internal[] = {"__GI_", "__libc_"};
    for (size_t i = 0; i < ARRAY_SIZE(internal); i++)
        if (text_starts_with(function, internal[i]))
            function += strlen(internal[i]);
    const size_t length = strcspn(function, "(");
    for (const char *const *names = all; *names; names++)
        if (strlen(*names) == length && !strncmp(function, *names, length))
            return true;
    return text_starts_with(function, "__") && is_named(function + 2, all);
}

// Each distribution builds Rust's library in a directory of its own.
static bool is_rust_library_source(const char *file)
{
    return text_starts_with(file, "/rustc/") || strstr(file, "/library/core/src/") ||
           strstr(file, "/library/std/src/") || strstr(file, "/library/alloc/src/");
}

static bool is_system_source(const char *file)
{
    return text_starts_with(file, "/usr/include/") || strstr(file, "/include/c++/") ||
           strstr(file, "/sysroot/usr/include/") || is_rust_library_source(file);
}

// These are compiled into the program, so only their names tell them from its own functions.
static bool is_standard_library_name(const char *function)
{
    static const char *const any[] = {"std::",    "__gnu_cxx::",       "runtime.",
                                      "runtime/", "internal/runtime/", NULL};
    static const char *const rust[] = {
        "core::",         "alloc::", "<std::",     "<core::",           "<alloc::", "panic_abort::",
        "panic_unwind::", "__rust",  "rust_panic", "rust_begin_unwind", "rust_oom", NULL};
    // A C++ program may have a namespace called core.
    const bool has_parameters =
        text_ends_with(function, ")") || text_ends_with(function, ") const");
    AUTO_FREE char *name = function_name_shorten(function);
    return starts_with_any(name, any) || (!has_parameters && starts_with_any(name, rust));
}

bool runtime_has_module(const char *path)
{
    static const char *const libraries[] = {
        "libstdc++.", "libc++.",  "libc++abi.", "libgcc_s.", "libunwind.", "libgfortran.",
        "libifcore",  "libgomp.", "libomp.",    "libiomp5.", "libasan.",   "libubsan.",
        "libm.so",    "libm-2.",  "libgomp-",   "libtbb.",   "[vdso]",     NULL};
    return paths_is_c_library(path) || starts_with_any(basename(path), libraries);
}

bool runtime_has_frame(const struct record_frame *frame)
{
    // What a static program has of the same.
    static const char *const prefixes[] = {"__libc_",
                                           "__pthread_kill",
                                           "__assert_",
                                           "_int_",
                                           "__cxa_",
                                           "__cxxabiv1::",
                                           "__gnu_cxx::__verbose",
                                           "std::__throw_",
                                           "_gfortran_",
                                           "_Unwind_",
                                           NULL};
    static const char *const functions[] = {"_start",
                                            "raise",
                                            "gsignal",
                                            "abort",
                                            "pthread_kill",
                                            "malloc_printerr",
                                            "malloc",
                                            "free",
                                            "cfree",
                                            "calloc",
                                            "realloc",
                                            "unlink_chunk",
                                            "munmap_chunk",
                                            "malloc_consolidate",
                                            "std::terminate",
                                            "start_thread",
                                            "clone",
                                            "clone3",
                                            NULL};
    if (frame->language)
        return false;
    if (frame->module && runtime_has_module(frame->module))
        return true;
    if (frame->file && is_system_source(frame->file))
        return true;
    return frame->function &&
           (starts_with_any(frame->function, prefixes) || is_named(frame->function, functions) ||
            is_standard_library_name(frame->function));
}

bool runtime_was_in(const struct record *record, const char *const *names)
{
    VECTOR_FOREACH(frame, &record->frames) {
        if (!runtime_has_frame(frame))
            break;
        if (frame->function && is_named(frame->function, names))
            return true;
    }
    return false;
}
