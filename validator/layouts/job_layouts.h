// SPDX-License-Identifier: GPL-2.0-or-later
// The layouts that make up job_state.
#pragma once

#include "validator/codec/layout.h"
#include "validator/layouts/release.h"

extern const struct field layout_job_header[];
extern const struct field layout_job[];

// Its parts.
extern const struct field layout_job_details[];
extern const struct field layout_job_resources[];
extern const struct field layout_dependency[];
extern const struct field layout_job_gres[];
extern const struct field layout_step[];
extern const struct field layout_step_gres[];
extern const struct field layout_step_request[];
extern const struct field layout_tres[];
extern const struct field layout_select_data[];
extern const struct field layout_checkpoint_data[];
extern const struct field layout_step_switch_data[];
