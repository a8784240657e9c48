// SPDX-License-Identifier: GPL-2.0-or-later
// What a mapping allows. These are also the kernel's VM_ flags, so BPF programs include this file.
#pragma once

enum mapping_access {
    MAPPING_READ = 1,
    MAPPING_WRITE = 2,
    MAPPING_EXECUTE = 4,
    MAPPING_ANY_ACCESS = 7
};
