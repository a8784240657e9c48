// SPDX-License-Identifier: GPL-2.0-or-later
// Every field of a record, as JSON or as lines of text. With `redact`, users' text and secrets are
// replaced by "[redacted]".
#pragma once

#include "lib/json.h"
#include "lib/strbuf.h"
#include "validator/state/job_reader.h"

// Adds the fields of the record to `object`. Numbers are as stored, Slurm's sentinels included.
void fields_add_json(json_object *object, const struct tree *tree, bool redact);

// One field's value, as JSON or as text. A null node is a field that the record lacks. As text, a
// group or a list is only said to be there.
json_object *fields_value_json(const struct tree *tree, const struct node *node);
void fields_append_value(struct strbuf *out, const struct tree *tree, const struct node *node);

// The reader's latest job: its fields, and its id, state and steps as Slurm's commands name them.
json_object *fields_job_json(struct job_reader *reader, bool redact);

// The same as text, several times faster.
void fields_append_job_json(struct strbuf *out, struct job_reader *reader, bool redact);

// Writes a line for each field: its offset in the file, given the record's, its path and its value.
void fields_print(FILE *out, const struct tree *tree, uint64_t offset, bool redact);
