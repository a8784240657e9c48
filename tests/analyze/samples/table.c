// SPDX-License-Identifier: GPL-2.0-or-later
// A library for threads.c. The last of `count` threads to enter it fails, in one of two ways.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static int entered;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void table_insert(int count, int aborts)
{
    if (__atomic_add_fetch(&entered, 1, __ATOMIC_SEQ_CST) == count) {
        if (aborts)
            abort();
        *(volatile int *)8 = 1;
    }
    for (;;)
        continue;
}

void table_insert_locked(int count)
{
    __atomic_add_fetch(&entered, 1, __ATOMIC_SEQ_CST);
    pthread_mutex_lock(&lock);
    while (__atomic_load_n(&entered, __ATOMIC_SEQ_CST) < count)
        usleep(1000);
    usleep(200000);
    *(volatile int *)8 = 1;
}

static void *run_own_thread(void *count)
{
    table_insert(*(int *)count, 0);
    return NULL;
}

void table_insert_in_parallel(int count)
{
    pthread_t thread;
    for (int i = 1; i < count; i++)
        pthread_create(&thread, NULL, run_own_thread, &count);
    while (__atomic_load_n(&entered, __ATOMIC_SEQ_CST) < count - 1)
        usleep(1000);
    table_insert(count, 0);
}
