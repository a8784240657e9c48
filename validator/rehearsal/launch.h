// SPDX-License-Identifier: GPL-2.0-or-later
// How slurmctld is to be started in a rehearsal: as the site starts it, as nearly as the caller
// can.
#pragma once

#include "validator/checks/subject.h"
#include "validator/rehearsal/ports.h"
#include "validator/rehearsal/release_files.h"
#include "validator/site/account.h"

// Every path is absolute.
struct launch {
    const struct subject *subject;
    const struct conf *conf; // null if we cannot read it, which is then for slurmctld to judge
    char *conf_path;
    char *state_path;
    char *directory; // the working directory
    char *program;
    struct release_files files;
    unit_words arguments; // each list is ended by null
    unit_words environment;

    // This host is no controller and the state is a copy, so the site's names mean nothing here.
    bool is_elsewhere;
    bool is_conf_proposed;
    char *hostname; // null for the host's
    struct sockaddr_in taken_port;

    struct account user;
    bool is_user_invented;
    bool starts_as_root; // at the site, whether or not the caller is root

    char *munged; // null if slurmctld needs none, or if the site's own does not answer
    char *munge_socket;
    bool lacks_munge; // it needs one, and gets none
};

// Always call launch_free().
int launch_plan(struct launch *launch, const struct subject *subject,
                const struct subject_request *request, struct error *error);
void launch_free(struct launch *launch);

// A path of slurm.conf as slurmctld will find it, for the caller to free.
char *launch_path(const struct launch *launch, const char *path);

// A path of the caller's as it is to be named in the seal, for the caller to free.
char *launch_absolute_path(const char *path);
