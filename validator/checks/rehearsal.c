// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/checks/rehearsal.h"

void rehearsal_free(struct rehearsal *rehearsal)
{
    free(rehearsal->program);
    free(rehearsal->version);
    free(rehearsal->message);
    free(rehearsal->file);
    free(rehearsal->why_not_found);
    job_ids_free(&rehearsal->culprits);
    job_ids_free(&rehearsal->partners);
    VECTOR_FREE(&rehearsal->culprit_files);
    json_release(&rehearsal->frames);
    for (size_t item = 0; item < REHEARSAL_ITEM_COUNT; item++) {
        VECTOR_FOREACH(change, &rehearsal->changes[item]) {
            free(change->name);
            free(change->from);
            free(change->to);
        }
        VECTOR_FREE(&rehearsal->changes[item]);
    }
    *rehearsal = (struct rehearsal){0};
}
