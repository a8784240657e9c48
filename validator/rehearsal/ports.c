// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/ports.h"

#include <glob.h>
#include <netinet/tcp.h>
#include <string.h>

#include "lib/file.h"
#include "lib/user.h"

// Of a line of /proc/net/tcp: "N: ADDRESS:PORT ADDRESS:PORT STATE QUEUES TIMER RETRIES UID 0
// INODE".
enum {
    COLUMN_ADDRESS = 1,
    COLUMN_STATE = 3,
    COLUMN_UID = 7,
    COLUMN_INODE = 9,
    COLUMN_COUNT,
    IPV4_DIGITS = 8,
};

static bool is_slurmctld(const char *descriptor)
{
    AUTO_FREE char *path =
        xasprintf("%.*s/comm", (int)(strstr(descriptor, "/fd/") - descriptor), descriptor);
    char name[32] = "";
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return file_pread_all(fd, name, sizeof name - 1, 0) <= 0 || strstr(name, "slurmctld") ||
           strstr(name, "slurmscriptd");
}

static bool is_held_by_another(const char *inode)
{
    AUTO_FREE char *wanted = xasprintf("socket:[%s]", inode);
    glob_t all;
    if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &all) != 0)
        return false;
    size_t holders = 0;
    size_t controllers = 0;
    for (size_t i = 0; i < all.gl_pathc && !controllers; i++) {
        char target[64] = "";
        if (readlink(all.gl_pathv[i], target, sizeof target - 1) > 0 && !strcmp(target, wanted)) {
            holders++;
            controllers += is_slurmctld(all.gl_pathv[i]);
        }
    }
    globfree(&all);
    return holders && !controllers;
}

// The kernel prints an address as the words that it has in memory. Of IPv6, only "any" counts.
static struct sockaddr_in judge_socket(char *line, const struct conf *conf, unsigned long last_port)
{
    const char *columns[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if (!(columns[i] = strtok_r(i ? NULL : line, " \n", &line)))
            return (struct sockaddr_in){0};
    const char *address = columns[COLUMN_ADDRESS];
    const size_t digits = strcspn(address, ":");
    const unsigned long port = address[digits] ? strtoul(address + digits + 1, NULL, 16) : 0;
    if (strtoul(columns[COLUMN_STATE], NULL, 16) != TCP_LISTEN || port < conf->slurmctld_port ||
        port > last_port || (digits != IPV4_DIGITS && strspn(address, "0") != digits))
        return (struct sockaddr_in){0};

    const unsigned long owner = strtoul(columns[COLUMN_UID], NULL, 10);
    uid_t slurm_user;
    const bool is_of_other_user = owner != 0 &&
                                  user_parse(conf->slurm_user, &slurm_user, NULL) == 0 &&
                                  owner != slurm_user && geteuid() != 0;
    if (!is_of_other_user && !is_held_by_another(columns[COLUMN_INODE]))
        return (struct sockaddr_in){0};
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr = {(in_addr_t)strtoul(address, NULL, 16)}};
}

struct sockaddr_in ports_find_taken(const struct conf *conf)
{
    static const char *const tables[] = {"/proc/net/tcp", "/proc/net/tcp6"};
    const char *dash = strchr(conf_value(conf, "SlurmctldPort", ""), '-');
    const unsigned long last_port = dash ? strtoul(dash + 1, NULL, 10) : conf->slurmctld_port;
    struct sockaddr_in taken = {0};
    for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
        AUTO_FCLOSE FILE *table = fopen(tables[i], "re");
        char line[256];
        while (table && !taken.sin_port && fgets(line, sizeof line, table))
            taken = judge_socket(line, conf, last_port);
    }
    return taken;
}

int ports_take(const struct sockaddr_in *address)
{
    const int on = 1;
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_IP, IP_FREEBIND, &on, sizeof on) < 0 ||
        bind(fd, (const struct sockaddr *)address, sizeof *address) < 0)
        return -1;
    return listen(fd, 1);
}
