// SPDX-License-Identifier: GPL-2.0-or-later
// The state and slurm.conf against what slurmdbd has said. Nothing is judged unless it was asked.
#pragma once

#include "validator/checks/check.h"

// What AccountingStorageEnforce enforces. `conf` may be null.
enum circumstances accounting_enforcement(const struct conf *conf);

// For each job in turn.
void check_job_accounting(struct check *check, const struct job *job);

// Everything else, after the last job.
void check_accounting(struct check *check);

// The rest is shared by the checks themselves.

// Whether slurmdbd has the account, or would make it. True if the caller may not see that.
bool accounting_has_account(const struct slurmdbd *slurmdbd, const char *name);

// A sentence to end a message with, if slurmdbd lacks the whole cluster; else "".
const char *accounting_cluster_remark(const struct slurmdbd *slurmdbd);

void check_cluster_id(struct check *check);
void check_reservation_owners(struct check *check);

// `source` says where the lists of `known` come from.
void check_partition_accounting(struct check *check, const struct slurmdbd *known,
                                const char *source);
