// SPDX-License-Identifier: GPL-2.0-or-later
// unload COMMAND LIBRARY...: loads and unloads each library, runs the shell command, and then calls
// work() of the last one.
#include <dlfcn.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int (*work)(void) = NULL;
    for (int i = 2; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        work = dlsym(library, "work");
        dlclose(library);
    }
    if (system(argv[1]))
        return 2;
    return work() != 1;
}
