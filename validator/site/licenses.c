// SPDX-License-Identifier: GPL-2.0-or-later
// The syntax is that of Slurm's _build_license_list().
#include "validator/site/licenses.h"

#include <inttypes.h>
#include <string.h>

#include "lib/number.h"
#include "lib/text.h"

struct license {
    const char *name;
    size_t length;
    uint64_t count;
};

static bool next_license(const char **rest, struct license *license)
{
    *rest += strspn(*rest, ",;|");
    *license = (struct license){*rest, strcspn(*rest, ":=*,;|"), 1};
    *rest += license->length;
    if (**rest && strchr(":=*", **rest)) {
        ++*rest;
        number_scan(rest, UINT32_MAX, &license->count);
    }
    *rest += strcspn(*rest, ",;|");
    return *rest != license->name;
}

// Returns UINT64_MAX if the list does not have it.
static uint64_t total_in(const char *list, const struct license *wanted)
{
    uint64_t total = UINT64_MAX;
    for (struct license license; next_license(&list, &license);)
        if (license.length == wanted->length &&
            !strncmp(license.name, wanted->name, license.length))
            total = (total == UINT64_MAX ? 0 : total) + license.count;
    return total;
}

static bool may_be_defined_elsewhere(const struct conf *conf, const struct license *license)
{
    if (memchr(license->name, '@', license->length) ||
        conf_has_word(conf, "LicenseParameters", "RemoteFuzzyMatch"))
        return true;
    return conf->has_resources_yaml;
}

enum license_supply licenses_compare(const struct conf *conf, const char *request,
                                     struct strbuf *lack)
{
    const struct conf_setting *setting = conf_setting(conf, "Licenses");
    const bool needs_only_one = request && strchr(request, '|');
    enum license_supply worst = LICENSES_ENOUGH;
    struct license lacking = {0};
    uint64_t defined = 0;
    const char *rest = request ? request : "";
    for (struct license license; next_license(&rest, &license);) {
        const uint64_t total = total_in(setting ? setting->value : "", &license);
        enum license_supply supply = total < license.count ? LICENSES_TOO_FEW : LICENSES_ENOUGH;
        if (total == UINT64_MAX && license.count && !may_be_defined_elsewhere(conf, &license))
            supply = LICENSES_UNDEFINED;
        if (supply == LICENSES_ENOUGH && needs_only_one)
            return LICENSES_ENOUGH;
        if (supply > worst) {
            worst = supply;
            lacking = license;
            defined = total;
        }
    }
    if (worst == LICENSES_UNDEFINED)
        strbuf_printf(lack, "the license %.*s, which %s does not define", (int)lacking.length,
                      lacking.name, conf->path);
    else if (worst == LICENSES_TOO_FEW && setting)
        strbuf_printf(lack, "%" PRIu64 " %.*s license%s, but %s:%u has only %" PRIu64,
                      lacking.count, (int)lacking.length, lacking.name, text_plural(lacking.count),
                      setting->place.file, setting->place.line, defined);
    return worst;
}
