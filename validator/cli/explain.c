// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/table.h"
#include "lib/term.h"
#include "validator/checks/finding.h"
#include "validator/cli/command.h"

enum {
    OPTION_MARKDOWN = FIRST_OWN_OPTION
};

// A version at either end of its release is shown as the release.
static struct version_text bound_name(slurm_version version, unsigned open_patch)
{
    const enum release release = (enum release)(version >> 8);
    const struct target exact = {release, version, version};
    const struct target whole = target_any_patch(release);
    return target_name((version & LAST_PATCH) == open_patch ? &whole : &exact);
}

static char *range_name(const struct rule *rule)
{
    const struct version_text first = bound_name(rule->first, 0);
    const struct version_text last = bound_name(rule->last, LAST_PATCH);
    if (!rule->first)
        return rule->last ? xasprintf("through %s", last.text) : xstrdup("any version");
    if (!rule->last)
        return xasprintf("from %s", first.text);
    return strcmp(first.text, last.text) == 0 ? xstrdup(first.text)
                                              : xasprintf("%s to %s", first.text, last.text);
}

static void explain(const struct finding_kind *kind)
{
    AUTO_FREE char *remedy = finding_remedy(kind->remedy, 0, NULL);
    AUTO_FREE char *live_remedy = finding_remedy(kind->live_remedy, 0, NULL);
    printf("%s%s%s\n", term_style(stdout, TERM_BOLD), kind->code, term_style(stdout, TERM_RESET));
    term_paragraph(stdout, "  ", kind->explanation);
    puts("\nEffect (the worst that applies):");
    for (const struct rule *rule = kind->rules; rule->outcome; rule++) {
        AUTO_FREE char *range = range_name(rule);
        AUTO_FREE char *label = xasprintf("  %-19s %-9s ", range, severity_name(rule->effect));
        term_paragraph(stdout, label, rule->outcome);
    }
    putchar('\n');
    term_paragraph(stdout, "Remedy: ", remedy);
    term_paragraph(stdout, "If slurmctld is running: ", live_remedy);
}

static void explain_in_markdown(const struct finding_kind *kind)
{
    AUTO_FREE char *remedy = finding_remedy(kind->remedy, 0, NULL);
    AUTO_FREE char *live_remedy = finding_remedy(kind->live_remedy, 0, NULL);
    printf("\n## %s\n\n%s\n\n| Slurm | Effect | Outcome |\n| --- | --- | --- |\n", kind->code,
           kind->explanation);
    for (const struct rule *rule = kind->rules; rule->outcome; rule++) {
        AUTO_FREE char *range = range_name(rule);
        printf("| %s | `%s` | %s |\n", range, effect_name(rule->effect), rule->outcome);
    }
    printf("\n- Remedy: %s\n- If slurmctld is running: %s\n", remedy, live_remedy);
}

static void list_codes(void)
{
    static const struct table_column columns[] = {{"CODE", false}, {"AT WORST", false}};
    struct table *table = table_begin(stdout, TABLE_ALIGNED, true, columns, ARRAY_SIZE(columns));
    for (size_t i = 0; i < FINDING_COUNT; i++) {
        enum effect worst = EFFECT_NONE;
        for (const struct rule *rule = catalog[i].rules; rule->outcome; rule++)
            worst = MAX(worst, rule->effect);
        table_text(table, catalog[i].code);
        table_text(table, effect_name(worst));
    }
    table_end(table);
}

static void write_manual_page(void)
{
    puts("# Findings\n\n"
         "This page is the output of `slurm-statecheck explain --markdown`. Where several rows of "
         "a\n"
         "finding apply, the worst is reported.");
    for (size_t i = 0; i < FINDING_COUNT; i++)
        explain_in_markdown(&catalog[i]);
}

static int run(const struct command *command, int argc, char **argv)
{
    bool as_markdown = false;
    for (int option; (option = command_next_option(command, argc, argv, NULL)) != -1;)
        as_markdown |= option == OPTION_MARKDOWN;
    const char *code = command_operands(command, argc, argv, 0, 1);
    const struct finding_kind *kind = code ? catalog_find(code) : NULL;
    if (code && !kind)
        command_usage_error(command, "there is no finding \"%s\"; with no CODE, they are listed",
                            code);
    if (kind)
        (as_markdown ? explain_in_markdown : explain)(kind);
    else
        (as_markdown ? write_manual_page : list_codes)();
    return EXIT_SUCCESS;
}

const struct command command_explain = {
    .name = "explain",
    .synopsis = "[--markdown] [CODE]",
    .summary = "Say what a finding means in each version of Slurm, or list the findings.",
    .options_help =
        "      --markdown          print Markdown; with no CODE, every finding in full\n",
    .options =
        (const struct option[]){
            COMMON_OPTIONS,
            {"markdown", no_argument, NULL, OPTION_MARKDOWN},
            {0},
        },
    .run = run,
};
