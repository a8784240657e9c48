// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/cli/site/programs.h"

#include <string.h>

#include "lib/cleanup.h"
#include "lib/xalloc.h"
#include "spank/store/reader.h"

char *programs_directory(const char *near, const char *helper)
{
    static const char *const places[] = {".", "../libexec/" PACKAGE, "../../libexec/" PACKAGE,
                                         "../../../libexec/" PACKAGE};
    AUTO_FREE char *file = realpath(near, NULL);
    for (size_t i = 0; file && i < ARRAY_SIZE(places); i++) {
        AUTO_FREE char *place = xasprintf("%.*s%s", (int)(basename(file) - file), file, places[i]);
        AUTO_FREE char *path = xasprintf("%s/%s", place, helper);
        char *directory = access(path, X_OK) == 0 ? realpath(place, NULL) : NULL;
        if (directory)
            return directory;
    }
    return xstrdup(PKGLIBEXECDIR);
}

char *programs_reader(void)
{
    AUTO_FREE char *directory = programs_directory("/proc/self/exe", READER_PROGRAM);
    return xasprintf("%s/" READER_PROGRAM, directory);
}
