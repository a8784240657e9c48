// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/record/signals.h"

#include <signal.h>
#include <strings.h>

#include "lib/number.h"
#include "lib/xalloc.h"

#define NAMED(constant) [constant] = #constant

static const char *const names[] = {
    NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),    NAMED(SIGTRAP),
    NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL),   NAMED(SIGUSR1),
    NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM),   NAMED(SIGTERM),
    NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGPROF), NAMED(SIGVTALRM), NAMED(SIGSTKFLT),
    NAMED(SIGIO),   NAMED(SIGPWR),  NAMED(SIGSYS),
};

char *signals_name(int number)
{
    if ((size_t)number < ARRAY_SIZE(names) && names[number])
        return xstrdup(names[number]);
    return xasprintf("SIG%d", number);
}

int signals_parse(const char *text)
{
    if (strncasecmp(text, "SIG", 3) == 0)
        text += 3;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (names[i] && strcasecmp(text, names[i] + 3) == 0)
            return (int)i;
    uint64_t number = 0;
    number_parse(text, NSIG - 1, &number);
    return (int)number;
}
