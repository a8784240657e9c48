// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

VPRINTF_LIKE(4)
static void compose(struct error *error, int errnum, const char *cause, const char *format,
                    va_list arguments)
{
    if (!error)
        return;
    const int saved = errno;
    struct error result = {.errnum = errnum}; // the arguments may point into *error
    vsnprintf(result.text, sizeof result.text, format, arguments);
    if (cause) {
        const size_t used = strlen(result.text);
        snprintf(result.text + used, sizeof result.text - used, ": %s", cause);
    }
    *error = result;
    errno = saved;
}

int error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, 0, NULL, format, arguments);
    va_end(arguments);
    return -1;
}

int error_sys(struct error *error, const char *format, ...)
{
    const int errnum = errno;
    char buffer[128];
    va_list arguments;
    va_start(arguments, format);
    compose(error, errnum, strerror_r(errnum, buffer, sizeof buffer), format, arguments);
    va_end(arguments);
    return -1;
}

int error_prefix(struct error *error, const char *format, ...)
{
    if (!error)
        return -1;
    va_list arguments;
    va_start(arguments, format);
    compose(error, error->errnum, error->text, format, arguments);
    va_end(arguments);
    return -1;
}
