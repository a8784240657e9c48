// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/debug/demangle.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#include "lib/cleanup.h"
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
    AUTO_FREE char *plain = NULL;
    cut_suffixes(name);
    const char *module_end = text_starts_with(name, "__") ? strstr(name + 2, "_MOD_") : NULL;
    if (text_starts_with(name, "_Z") && find_demangler())
        plain = find_demangler()(name, NULL, NULL, NULL);
    else if (module_end)
        plain = xasprintf("%.*s::%s", (int)(module_end - name - 2), name + 2,
                          module_end + strlen("_MOD_"));
    const char *best = plain ? plain : name;
    return strlen(best) > LONGEST_NAME ? xasprintf("%.*s...", LONGEST_NAME, best) : xstrdup(best);
}
