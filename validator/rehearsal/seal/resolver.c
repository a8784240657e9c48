// SPDX-License-Identifier: GPL-2.0-or-later
// The format is that of RFC 1035, section 4.1.
#include "validator/rehearsal/seal/resolver.h"

#include <arpa/nameser.h>
#include <netdb.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

// Reserved for documentation, and unreachable inside as every other address is.
#define INVENTED_ADDRESS "192.0.2.1"

enum {
    RESULT_BYTE = 3,
    ANSWER_COUNT_BYTE = 7,
};

// Returns the offset after the name, or 0 if it is malformed.
static size_t read_name(const uint8_t *packet, size_t length, char name[RESOLVER_PACKET_SIZE])
{
    char *end = name;
    size_t offset = NS_HFIXEDSZ;
    for (size_t label; offset < length && (label = packet[offset]); offset += 1 + label) {
        if (label > NS_MAXLABEL || label >= length - offset)
            return 0;
        if (end > name)
            *end++ = '.';
        end = mempcpy(end, packet + offset + 1, label);
    }
    *end = '\0';
    return offset < length ? offset + 1 : 0;
}

static const char *invent_address(const char *name, const struct network_spec *spec)
{
    for (size_t i = 0; i < NETWORK_OWN_NAMES; i++)
        if (spec->own_names[i] && strcasecmp(name, spec->own_names[i]) == 0)
            return "127.0.0.1";
    return INVENTED_ADDRESS;
}

static size_t append_address(uint8_t *packet, size_t length, uint8_t type,
                             const struct sockaddr *address)
{
    const uint8_t size = type == ns_t_a ? NS_INADDRSZ : NS_IN6ADDRSZ;
    const size_t offset = type == ns_t_a ? offsetof(struct sockaddr_in, sin_addr)
                                         : offsetof(struct sockaddr_in6, sin6_addr);
    // The question's name, by reference; the type; the class; no time to live; the size.
    const uint8_t record[] = {NS_CMPRSFLGS, NS_HFIXEDSZ, 0, type, 0, ns_c_in, 0, 0, 0, 0, 0, size};
    if (length + sizeof record + size > RESOLVER_PACKET_SIZE)
        return length;
    memcpy(mempcpy(packet + length, record, sizeof record), (const char *)address + offset, size);
    packet[ANSWER_COUNT_BYTE]++;
    return length + sizeof record + size;
}

size_t resolver_answer(uint8_t packet[RESOLVER_PACKET_SIZE], size_t length,
                       const struct network_spec *spec)
{
    char name[RESOLVER_PACKET_SIZE];
    const size_t after_name = read_name(packet, length, name);
    if (!after_name || length - after_name < NS_QFIXEDSZ)
        return 0;
    const uint8_t type = packet[after_name] ? 0 : packet[after_name + 1];
    length = after_name + NS_QFIXEDSZ;
    // After the id: a recursive server's answer without an error, to one question.
    static const uint8_t header[NS_HFIXEDSZ - NS_INT16SZ] = {0x81, 0x80, 0, 1};
    memcpy(packet + NS_INT16SZ, header, sizeof header);

    const struct addrinfo hints = {
        .ai_family = type == ns_t_a ? AF_INET : AF_INET6,
        .ai_socktype = SOCK_STREAM,
    };
    struct addrinfo *list;
    if (type != ns_t_a && type != ns_t_aaaa)
        return length;
    const int failure = getaddrinfo(spec->invents_addresses ? invent_address(name, spec) : name,
                                    NULL, &hints, &list);
    if (failure) {
        packet[RESULT_BYTE] |= failure == EAI_NONAME  ? ns_r_nxdomain
                               : failure == EAI_AGAIN ? ns_r_servfail
                                                      : ns_r_noerror;
        return length;
    }
    for (const struct addrinfo *item = list; item; item = item->ai_next)
        length = append_address(packet, length, type, item->ai_addr);
    freeaddrinfo(list);
    return length;
}

void resolver_serve(int questions, const struct network_spec *spec)
{
    for (;;) {
        uint8_t packet[RESOLVER_PACKET_SIZE];
        struct sockaddr_in asker;
        socklen_t size = sizeof asker;
        const ssize_t count =
            recvfrom(questions, packet, sizeof packet, 0, (struct sockaddr *)&asker, &size);
        if (count < 0)
            _exit(EXIT_FAILURE);
        const size_t length = resolver_answer(packet, (size_t)count, spec);
        if (length)
            sendto(questions, packet, length, 0, (struct sockaddr *)&asker, size);
    }
}
