// SPDX-License-Identifier: GPL-2.0-or-later
// The names of signals.
#pragma once

// "SIGSEGV", or "SIG34" for one that has no name, for the caller to free.
char *signals_name(int number);

// The number for "SIGSEGV", "segv" or "11", or else 0.
int signals_parse(const char *text);
