// SPDX-License-Identifier: GPL-2.0-or-later
// Whether something listens on a SlurmctldHost's port. It is the only sign of a controller on
// another host. Nothing is sent.
#pragma once

#include "lib/error.h"
#include "validator/site/conf.h"

enum port_reply {
    PORT_REFUSED, // the host is up, and nothing listens
    PORT_NONE,    // `why` has the reason
    PORT_ANSWERED,
};

enum port_reply controller_port_probe(const struct conf *conf,
                                      const struct conf_controller *controller, struct error *why);
