// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/demangle.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/function_name.h"
#include "lib/strbuf.h"
#include "lib/text.h"
#include "lib/xalloc.h"

enum {
    LONGEST_SYMBOL = 2048,
    LONGEST_NAME = 400
};

typedef char *cxa_demangler(const char *symbol, char *buffer, size_t *length, int *status);

// Loaded on first use, so that the build needs no C++ and a C program's crash pays nothing.
static cxa_demangler *find_demangler(void)
{
    static cxa_demangler *demangler;
    static bool tried;
    if (!tried) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
        demangler = library ? (cxa_demangler *)dlsym(library, "__cxa_demangle") : NULL;
        tried = true;
    }
    return demangler;
}

#ifdef HAVE_RUST_DEMANGLE
// From libiberty's demangle.h, which each distribution puts in another place.
int rust_demangle_callback(const char *symbol, int options,
                           void (*append)(const char *, size_t, void *), void *context);

// A short symbol can stand for a huge name.
static void append_piece(const char *piece, size_t length, void *context)
{
    struct strbuf *name = context;
    if (name->length <= (size_t)4 * LONGEST_SYMBOL)
        strbuf_append(name, piece, length);
}
#endif

// Returns null if it is not Rust's. Rust's older names look like C++'s, so this must be asked
// first.
static char *demangle_rust(const char *symbol)
{
#ifdef HAVE_RUST_DEMANGLE
    AUTO_STRBUF struct strbuf name = {0};
    return rust_demangle_callback(symbol, 0, append_piece, &name) ? strbuf_take(&name) : NULL;
#else
    (void)symbol;
    return NULL;
#endif
}

// These pieces and copies of a function come and go with each build.
static void cut_suffixes(char *name)
{
    static const char *const suffixes[] = {"@",           ".cold",      ".part.",      ".isra.",
                                           ".constprop.", ".lto_priv.", ".localalias", ".llvm."};
    for (size_t i = 0; *name && i < ARRAY_SIZE(suffixes); i++) {
        char *suffix = strstr(name + 1, suffixes[i]);
        if (suffix)
            *suffix = '\0';
    }
}

char *demangle(const char *symbol)
{
    if (!symbol || !*symbol)
        return NULL;
    AUTO_FREE char *name = xstrndup(symbol, strnlen(symbol, LONGEST_SYMBOL));
    cut_suffixes(name);
    AUTO_FREE char *plain = demangle_rust(name);
    const char *module_end = text_starts_with(name, "__") ? strstr(name + 2, "_MOD_") : NULL;
    if (!plain && text_starts_with(name, "_Z") && find_demangler())
        plain = find_demangler()(name, NULL, NULL, NULL);
    else if (!plain && module_end)
        plain = xasprintf("%.*s::%s", (int)(module_end - name - 2), name + 2,
                          module_end + strlen("_MOD_"));
    const char *best = plain ? plain : name;
    if (strlen(best) <= LONGEST_NAME)
        return xstrdup(best);
    // The function's own name comes after its class's template arguments, so cut those first.
    AUTO_FREE char *brief = function_name_shorten(best);
    const bool has_parameters = text_ends_with(best, ")") || text_ends_with(best, ") const");
    return xasprintf("%.*s%s%s", LONGEST_NAME, brief, strlen(brief) > LONGEST_NAME ? "..." : "",
                     has_parameters ? "(...)" : "");
}
