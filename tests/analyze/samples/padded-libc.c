// SPDX-License-Identifier: GPL-2.0-or-later
// Aborts as glibc does where pages have 64 KiB: the pointer to its message lies some 58,000 bytes
// before the end of its data's mapping. For x86-64, and without calling the real C library.
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct {
    struct {
        unsigned size;
        char text[];
    } * message;
    char padding[58000];
} data = {.padding = {1}};

void give_up(void)
{
    long call = SYS_kill;
    data.message = mmap(NULL, 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    data.message->size = 65536;
    strcpy(data.message->text, "free(): invalid pointer\n");
    __asm__ volatile("syscall" : "+a"(call) : "D"(getpid()), "S"(SIGABRT) : "rcx", "r11", "memory");
}
