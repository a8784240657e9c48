// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/watcher/log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "spank/protocol/channel.h"

// Few enough to fit in the socket, with a report, until the plugin next reads it.
#define MOST_LINES 32

VPRINTF_LIKE(2) static void send_line(uint32_t type, const char *format, va_list arguments)
{
    static unsigned lines;
    if (lines >= MOST_LINES)
        return;
    lines++;
    char line[512];
    vsnprintf(line, sizeof line, format, arguments);
    for (char *c = line; *c; c++)
        if (!isprint((unsigned char)*c))
            *c = '?';
    channel_send(CHANNEL_FD, type, line, strlen(line));
}

void log_info(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_line(MESSAGE_INFO, format, arguments);
    va_end(arguments);
}

void log_debug(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_line(MESSAGE_DEBUG, format, arguments);
    va_end(arguments);
}
