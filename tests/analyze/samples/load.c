// SPDX-License-Identifier: GPL-2.0-or-later
// load FUNCTION COMMAND LIBRARY...: loads the libraries, runs the shell command, and then calls the
// first library's function. It also maps each library as data, $DATA_MAPPINGS times.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const int mappings = atoi(getenv("DATA_MAPPINGS") ?: "0");
    void (*function)(void) = dlsym(dlopen(argv[3], RTLD_NOW), argv[1]);
    for (int i = 3; i < argc; i++) {
        const int fd = open(argv[i], O_RDONLY);
        for (int j = 0; j < mappings; j++)
            mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
        close(fd);
        if (!dlopen(argv[i], RTLD_NOW))
            return 2;
    }
    if (system(argv[2]))
        return 2;
    function();
    return 0;
}
