// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/layouts/plugin_releases.h"

#include "validator/layouts/job_constants.h"

const struct removed_plugin removed_select_plugins[] = {
    {SELECT_ALPS, "select/alps", SLURM_VERSION(R19_05, 0)},
    {SELECT_SERIAL, "select/serial", SLURM_VERSION(R19_05, 0)},
    {SELECT_CRAY_CONS_RES, "select/cray_aries", SLURM_VERSION(R24_05, 0)},
    {SELECT_CRAY_LINEAR, "select/cray_aries", SLURM_VERSION(R24_05, 0)},
    {SELECT_CRAY_CONS_TRES, "select/cray_aries", SLURM_VERSION(R24_05, 0)},
    {0},
};

const struct removed_plugin removed_switch_plugins[] = {
    {SWITCH_NRT, "switch/nrt", SLURM_VERSION(R19_05, 0)},
    {SWITCH_GENERIC, "switch/generic", SLURM_VERSION(R20_11, 0)},
    {SWITCH_CRAY, "switch/cray_aries", SLURM_VERSION(R24_05, 0)},
    {0},
};
