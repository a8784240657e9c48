// SPDX-License-Identifier: GPL-2.0-or-later
// What the site's slurmdbd says of a cluster, asked through `sacctmgr --readonly`.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"
#include "lib/vector.h"
#include "validator/site/conf.h"

enum slurmdbd_status {
    SLURMDBD_NOT_ASKED,
    SLURMDBD_ANSWERED,
    SLURMDBD_DOWN,     // it, or its database, cannot be reached from this host
    SLURMDBD_REJECTED, // it does not accept the connection of this sacctmgr's release
    SLURMDBD_UNKNOWN,  // the questions failed for a reason that says nothing about slurmdbd
};

struct slurmdbd_qos {
    uint32_t id;
    const char *name;
};

struct slurmdbd_association {
    uint32_t id;
    const char *account;
    const char *user; // "" for the account's own association
    const char *qos;  // the names of those that it may use, with commas
};

// All zeroes is SLURMDBD_NOT_ASKED.
struct slurmdbd {
    enum slurmdbd_status status;
    struct error why;            // unless it answered
    enum release client_release; // of sacctmgr; RELEASE_NONE if that is not known
    const char *version;         // of slurmdbd, such as "24.05.8"

    bool has_cluster;
    bool has_registered;             // a controller of the cluster has connected at some time
    bool shows_every_association;    // PrivateData can hide other users' from the caller
    VECTOR(struct slurmdbd_qos) qos; // sorted by id
    VECTOR(struct slurmdbd_association) associations; // sorted by id
    VECTOR(struct slurmdbd_association) by_name;      // the same, by account and user

    const char *conf_path;
    const char *cluster_name;
    char *search_path; // in which sacctmgr is looked for
    int64_t ms_left;   // for later questions
    VECTOR(char *) texts;
};

// Whether slurm.conf has slurmctld use slurmdbd.
bool slurmdbd_is_configured(const struct conf *conf);

// Never fails: see `status`. sacctmgr is looked for in PATH, and then in the installation of
// `slurmctld`, which may be null. `conf` must outlive the answers.
void slurmdbd_ask(struct slurmdbd *slurmdbd, const struct conf *conf, const char *slurmctld,
                  int64_t timeout_ms);

// Asks when the cluster was last added to the database. Gives 0 if that has been purged.
int slurmdbd_ask_cluster_added(const struct slurmdbd *slurmdbd, int64_t *added,
                               struct error *error);

void slurmdbd_free(struct slurmdbd *slurmdbd);

// These return null if there is none. Names match in any letter case, as they do in slurmctld.
const struct slurmdbd_qos *slurmdbd_qos(const struct slurmdbd *slurmdbd, uint32_t id);
const struct slurmdbd_qos *slurmdbd_qos_named(const struct slurmdbd *slurmdbd, const char *name);
const struct slurmdbd_association *slurmdbd_association(const struct slurmdbd *slurmdbd,
                                                        uint32_t id);
const struct slurmdbd_association *
slurmdbd_association_named(const struct slurmdbd *slurmdbd, const char *account, const char *user);

// The steps of slurmdbd_ask() that read sacctmgr's output. Each takes `text` over.
void slurmdbd_read_config(struct slurmdbd *slurmdbd, char *text);
int slurmdbd_read_cluster(struct slurmdbd *slurmdbd, char *text, struct error *error);
int slurmdbd_read_qos(struct slurmdbd *slurmdbd, char *text, struct error *error);
int slurmdbd_read_associations(struct slurmdbd *slurmdbd, char *text, struct error *error);
