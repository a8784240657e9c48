// SPDX-License-Identifier: GPL-2.0-or-later
// crashlog-read, the set-group-id program that hands users their own records.
//
//   crashlog-read DIR SINCE_US UNTIL_US [JOB_ID...]
//
// It writes a struct reader_frame, a path and a body for each record and each file that it skips.
#pragma once

#include <stdint.h>

#define READER_PROGRAM "crashlog-read"

enum reader_kind {
    READER_RECORD,  // the body is the file
    READER_SKIPPED, // the body says why
    READER_FAILED,  // the body says why, and nothing follows
};

struct reader_frame {
    uint32_t kind;
    uint32_t path_length;
    uint32_t body_length;
};
