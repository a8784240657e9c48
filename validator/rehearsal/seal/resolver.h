// SPDX-License-Identifier: GPL-2.0-or-later
// Answers the seal's DNS questions from outside it, with what getaddrinfo() says on the host. No
// packet is passed on: a name is all that leaves the seal.
#pragma once

#include <stdint.h>

#include "validator/rehearsal/seal/network.h"

enum {
    RESOLVER_PACKET_SIZE = 512
};

// Turns the question of `length` bytes into its answer, in place. Returns the answer's length, or 0
// if the bytes are no question.
size_t resolver_answer(uint8_t packet[RESOLVER_PACKET_SIZE], size_t length,
                       const struct network_spec *spec);

_Noreturn void resolver_serve(int questions, const struct network_spec *spec);
