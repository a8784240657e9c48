// SPDX-License-Identifier: GPL-2.0-or-later
// threads fault|abort|locked|own: four threads use table.c, beside a large idle pool.
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

enum {
    WORKERS = 4,
    IDLE_THREADS = 40
};

void table_insert(int count, int aborts);
void table_insert_locked(int count);
void table_insert_in_parallel(int count);

static void *idle(void *never)
{
    sem_wait(never);
    return NULL;
}

static void *work(void *mode)
{
    if (!strcmp(mode, "locked"))
        table_insert_locked(WORKERS);
    else
        table_insert(WORKERS, !strcmp(mode, "abort"));
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    sem_t never;
    sem_init(&never, 0, 0);
    for (int i = 0; i < IDLE_THREADS; i++)
        pthread_create(&thread, NULL, idle, &never);
    usleep(100000);
    if (!strcmp(argv[argc - 1], "own"))
        table_insert_in_parallel(WORKERS);
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&thread, NULL, work, argv[argc - 1]);
    return pthread_join(thread, NULL);
}
