// SPDX-License-Identifier: GPL-2.0-or-later
// Where the package's helper programs are.
#pragma once

// The directory that holds `helper` for the installation or build tree that the file `near` is part
// of, or else the one that was configured. For the caller to free.
char *programs_directory(const char *near, const char *helper);

// The path of this command's privileged reader, for the caller to free.
char *programs_reader(void);
