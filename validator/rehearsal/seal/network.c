// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/rehearsal/seal/network.h"

#include <net/if.h>
#include <netdb.h>
#include <string.h>
#include <sys/ioctl.h>

#include "lib/file.h"
#include "lib/strbuf.h"
#include "lib/text.h"

#define NSSWITCH "/etc/nsswitch.conf"

enum {
    DNS_PORT = 53,
    MAX_NSSWITCH_SIZE = 1 << 20,
};

// The kernel's struct in6_ifreq, whose header clashes with libc's.
struct ipv6_request {
    struct in6_addr address;
    uint32_t prefix_length;
    int interface;
};

void network_look_up_addresses(const struct network_spec *spec, struct network_addresses *found)
{
    // AI_ADDRCONFIG ignores 127.0.0.1, and finds nothing to listen on unless there is another.
    *found = (struct network_addresses){
        .count = 1,
        .items[0].v4 = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}},
    };
    const struct addrinfo hints = {
        .ai_socktype = SOCK_STREAM,
        .ai_flags = spec->invents_addresses ? AI_NUMERICHOST : 0,
    };
    for (size_t i = 0; i < NETWORK_OWN_NAMES; i++) {
        struct addrinfo *list;
        if (!spec->own_names[i] || getaddrinfo(spec->own_names[i], NULL, &hints, &list) != 0)
            continue;
        for (const struct addrinfo *item = list; item && found->count < NETWORK_MOST_ADDRESSES;
             item = item->ai_next)
            memcpy(&found->items[found->count++], item->ai_addr, item->ai_addrlen);
        freeaddrinfo(list);
    }
}

// With the mask of its class, a whole network would be local. A repeated address is no fault.
static int add_ipv4(int control, const struct sockaddr_in *address, size_t number)
{
    struct ifreq request = {0};
    snprintf(request.ifr_name, sizeof request.ifr_name, "lo:%zu", number);
    memcpy(&request.ifr_addr, address, sizeof *address);
    if (ioctl(control, SIOCSIFADDR, &request) < 0)
        return errno == EEXIST || errno == EINVAL ? 0 : -1;
    const struct sockaddr_in mask = {.sin_family = AF_INET, .sin_addr = {INADDR_BROADCAST}};
    memcpy(&request.ifr_netmask, &mask, sizeof mask);
    return ioctl(control, SIOCSIFNETMASK, &request) < 0 && errno != EEXIST ? -1 : 0;
}

// This fails where IPv6 is turned off, and then the address is of no use on the host either.
static void add_ipv6(const struct sockaddr_in6 *address)
{
    AUTO_CLOSE int control = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const struct ipv6_request request = {address->sin6_addr, 128, (int)if_nametoindex("lo")};
    ioctl(control, SIOCSIFADDR, &request);
}

static int raise_loopback(int control, const struct network_addresses *addresses)
{
    const struct ifreq up = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK};
    if (ioctl(control, SIOCSIFFLAGS, &up) < 0)
        return -1;
    for (size_t i = 0; i < addresses->count; i++) {
        if (addresses->items[i].any.sa_family == AF_INET6)
            add_ipv6(&addresses->items[i].v6);
        else if (add_ipv4(control, &addresses->items[i].v4, i) < 0)
            return -1;
    }
    return 0;
}

// Users and groups are looked up as on the host.
static int direct_look_ups(const struct network_spec *spec, struct mounts *mounts)
{
    AUTO_FREE char *original = file_read(AT_FDCWD, NSSWITCH, MAX_NSSWITCH_SIZE, NULL, NULL);
    AUTO_STRBUF struct strbuf text = {0};
    for (char *rest = original, *line; (line = strsep(&rest, "\n"));)
        if (!text_starts_with(line + strspn(line, " \t"), "hosts"))
            strbuf_printf(&text, "%s\n", line);
    strbuf_puts(&text, spec->invents_addresses ? "hosts: dns\n" : "hosts: files dns\n");
    if (mounts_write_file(mounts, NSSWITCH, text.data) < 0)
        return -1;
    return mounts_write_file(mounts, "/etc/resolv.conf",
                             "nameserver 127.0.0.1\nsearch .\noptions timeout:30\n");
}

int network_build(const struct network_spec *spec, const struct network_addresses *addresses,
                  struct mounts *mounts, struct error *error)
{
    AUTO_CLOSE int questions = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(DNS_PORT),
        .sin_addr = {htonl(INADDR_LOOPBACK)},
    };
    if (questions < 0 || raise_loopback(questions, addresses) < 0 ||
        bind(questions, (const struct sockaddr *)&address, sizeof address) < 0)
        return error_sys(error, "cannot set up the seal's loopback interface");
    if (direct_look_ups(spec, mounts) < 0)
        return error_sys(error, "cannot set up host names in the seal");
    return TAKE(questions, -1);
}
