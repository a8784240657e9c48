// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/cpu.h"

#include <string.h>

#include "lib/text.h"

char *cpu_model(FILE *cpuinfo)
{
    AUTO_STRBUF struct strbuf model = {0};
    char line[8192];
    // Stop after the first processor: the kernel takes long over hundreds.
    while (fgets(line, sizeof line, cpuinfo) && *line != '\n') {
        line[strcspn(line, "\n")] = '\0';
        const char *colon = strstr(line, ": ");
        if (!colon)
            continue;
        if (text_starts_with(line, "model name")) {
            strbuf_puts(&model, colon + 2);
            break;
        }
        // Arm has no model name, only numbers.
        if (text_starts_with(line, "CPU implementer"))
            strbuf_printf(&model, "Arm implementer %s", colon + 2);
        else if (text_starts_with(line, "CPU part"))
            strbuf_printf(&model, " part %s", colon + 2);
    }
    return model.length ? strbuf_take(&model) : NULL;
}
