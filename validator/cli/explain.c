// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/strbuf.h"
#include "lib/table.h"
#include "lib/term.h"
#include "validator/checks/finding.h"
#include "validator/cli/command.h"

// A version at either end of its release is shown as the release.
static struct version_text bound_name(slurm_version version, unsigned open_patch)
{
    const enum release release = (enum release)(version >> 8);
    const struct target exact = {release, version, version};
    const struct target whole = target_any_patch(release);
    return target_name((version & LAST_PATCH) == open_patch ? &whole : &exact);
}

static void add_range(struct strbuf *out, const struct version_range *range)
{
    const struct version_text first = bound_name(range->first, 0);
    const struct version_text last = bound_name(range->last, LAST_PATCH);
    if (!range->first && !range->last)
        strbuf_puts(out, "any version");
    else if (!range->first)
        strbuf_printf(out, "%s and earlier", last.text);
    else if (!range->last)
        strbuf_printf(out, "%s and later", first.text);
    else if (strcmp(first.text, last.text) == 0)
        strbuf_puts(out, first.text);
    else if (range->first >> 8 == range->last >> 8 && (range->last & LAST_PATCH) == LAST_PATCH)
        strbuf_printf(out, "%s to the last %s", first.text, last.text);
    else
        strbuf_printf(out, "%s to %s", first.text, last.text);
}

static char *versions_of(const struct rule *rule)
{
    struct version_range ranges[MOST_RANGES];
    const size_t count = rule_ranges(rule, ranges);
    struct strbuf text = {0};
    for (size_t i = 0; i < count; i++) {
        strbuf_separate(&text, ", ");
        add_range(&text, &ranges[i]);
    }
    return strbuf_take(&text);
}

// Null if the rule always applies. One with no condition of its own yields to a worse rule.
static char *condition_of(const struct finding_kind *kind, const struct rule *rule)
{
    char *condition = rule_condition(rule);
    for (const struct rule *other = kind->rules; !condition && other < rule; other++)
        if (other->effect >= rule->effect && !rule->first && !rule->last)
            condition = xstrdup("none of the above applies");
    return condition;
}

static void explain_rule(const struct finding_kind *kind, const struct rule *rule)
{
    AUTO_FREE char *versions = versions_of(rule);
    AUTO_FREE char *condition = condition_of(kind, rule);
    AUTO_FREE char *when =
        condition ? xasprintf("In %s, if %s.", versions, condition) : xasprintf("In %s.", versions);
    AUTO_FREE char *label = xasprintf("  %-9s ", severity_name(rule->effect));
    putchar('\n');
    term_paragraph(stdout, label, rule->outcome);
    term_paragraph(stdout, "            When:     ", when);
    term_paragraph(stdout, "            Evidence: ", rule->source);
}

static void explain(const struct finding_kind *kind)
{
    AUTO_FREE char *remedy = finding_remedy(kind->remedy, 0, NULL);
    AUTO_FREE char *live_remedy = finding_remedy(kind->live_remedy, 0, NULL);
    printf("%s%s%s\n", term_style(stdout, TERM_BOLD), kind->code, term_style(stdout, TERM_RESET));
    term_paragraph(stdout, "  ", kind->explanation);
    puts(kind->rules[1].outcome ? "\nEffect (if several apply, the worst is reported):"
                                : "\nEffect:");
    for (const struct rule *rule = kind->rules; rule->outcome; rule++)
        explain_rule(kind, rule);
    putchar('\n');
    term_paragraph(stdout, "Remedy: ", remedy);
    term_paragraph(stdout, "If slurmctld is running: ", live_remedy);
}

static void explain_in_markdown(const struct finding_kind *kind)
{
    AUTO_FREE char *remedy = finding_remedy(kind->remedy, 0, NULL);
    AUTO_FREE char *live_remedy = finding_remedy(kind->live_remedy, 0, NULL);
    printf("\n## %s\n\n%s\n\n| Slurm | When | Effect | Outcome | Evidence |\n"
           "| --- | --- | --- | --- | --- |\n",
           kind->code, kind->explanation);
    for (const struct rule *rule = kind->rules; rule->outcome; rule++) {
        AUTO_FREE char *versions = versions_of(rule);
        AUTO_FREE char *condition = condition_of(kind, rule);
        printf("| %s | %s%s | `%s` | %s | `%s` |\n", versions, condition ? "If " : "Always",
               condition ? condition : "", effect_name(rule->effect), rule->outcome, rule->source);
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
         "This page is the output of `slurm-statecheck explain --markdown`. If several rows of a\n"
         "finding apply, the worst is reported.\n\n"
         "The evidence for a row is a function or a commit of Slurm, a test of this project, or a\n"
         "case that was measured on real controllers. [accuracy.md](accuracy.md) describes the\n"
         "measured cases.");
    for (size_t i = 0; i < FINDING_COUNT; i++)
        explain_in_markdown(&catalog[i]);
}

struct options {
    bool as_markdown;
};

static int run(const struct command *command, int argc, char **argv)
{
    struct options options = {0};
    const char *code = *command_parse(command, argc, argv, &options, 1);
    const struct finding_kind *kind = code ? catalog_find(code) : NULL;
    if (code && !kind)
        command_usage_error(command, "there is no finding \"%s\"; with no CODE, they are listed",
                            code);
    if (kind)
        (options.as_markdown ? explain_in_markdown : explain)(kind);
    else
        (options.as_markdown ? write_manual_page : list_codes)();
    return EXIT_SUCCESS;
}

static const struct option_row rows[] = {
    {"markdown", 0, NULL, "print Markdown; with no CODE, every finding in full",
     OPTION_FLAG(struct options, as_markdown)},
    {0},
};

const struct command command_explain = {
    .name = "explain",
    .synopsis = "[--markdown] [CODE]",
    .summary = "Say what a finding means in each version of Slurm, or list the findings.",
    .options = rows,
    .run = run,
};
