// SPDX-License-Identifier: GPL-2.0-or-later
// The catalog with every explanation and remedy reworded. It is linked in place of the real one.
#define WORDS(...) "Something is wrong.", "Ask a colleague.", "Ask a colleague now."

#include "validator/findings/catalog.c" // NOLINT(bugprone-suspicious-include)
