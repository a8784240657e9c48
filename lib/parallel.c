// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

#include "lib/cleanup.h"
#include "lib/xalloc.h"

struct loop {
    size_t count;
    size_t batch;
    parallel_body *body;
    void *context;
    atomic_size_t next;
};

static void *take_turns(void *argument)
{
    struct loop *loop = argument;
    for (size_t first; (first = atomic_fetch_add(&loop->next, loop->batch)) < loop->count;)
        for (size_t i = first; i < MIN(first + loop->batch, loop->count); i++)
            loop->body(i, loop->context);
    return NULL;
}

void parallel_for(size_t count, size_t batch, size_t threads, parallel_body *body, void *context)
{
    struct loop loop = {.count = count, .batch = batch, .body = body, .context = context};
    threads = MIN(threads, (count + batch - 1) / batch);
    AUTO_FREE pthread_t *others = xcalloc(threads, sizeof *others);
    size_t started = 0;
    while (started + 1 < threads && pthread_create(&others[started], NULL, take_turns, &loop) == 0)
        started++;
    take_turns(&loop);
    while (started)
        pthread_join(others[--started], NULL);
}
