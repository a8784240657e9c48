// SPDX-License-Identifier: GPL-2.0-or-later
// slurm-crashlog doctor: the verdict in one line, then each check.
#include "lib/prometheus.h"
#include "lib/term.h"
#include "lib/text.h"
#include "spank/cli/commands.h"
#include "spank/cli/node-check.h"
#include "spank/cli/output.h"

static const struct {
    const char *name;
    enum term_style style;
    const char *verdict;
} healths[] = {
    [HEALTH_OK] = {"ok", TERM_GREEN, "This node is set up to record crashes."},
    [HEALTH_WARNING] = {"warning", TERM_YELLOW,
                        "There is a warning about crash recording on this node: "},
    [HEALTH_FAILED] = {"failed", TERM_RED, "This node cannot record crashes properly: "},
};

static void print_text(const struct node_checks *checks, const struct node_check *worst)
{
    printf("%s%s%s", term_style(stdout, healths[worst->health].style),
           healths[worst->health].verdict, term_style(stdout, TERM_RESET));
    text_print(stdout, worst->health == HEALTH_OK ? "" : worst->message);
    putchar('\n');
    VECTOR_FOREACH(answer, checks) {
        AUTO_FREE char *label =
            xasprintf("  %-8s %-8s ", healths[answer->health].name, answer->check);
        term_paragraph(stdout, label, answer->message);
    }
}

static void print_json(const struct node_checks *checks, enum health verdict)
{
    AUTO_JSON json_object *document = json_new_document(OUTPUT_SCHEMA_VERSION);
    json_set_text(document, "verdict", healths[verdict].name);
    json_object *list = json_set(document, "checks", json_new_array());
    VECTOR_FOREACH(answer, checks) {
        json_object *check = json_append(list, json_new_object());
        json_set_text(check, "check", answer->check);
        json_set_text(check, "status", healths[answer->health].name);
        json_set_text(check, "message", answer->message);
    }
    json_print(stdout, document);
}

static int write_metrics(const struct node_checks *checks, enum health verdict, const char *path,
                         struct error *error)
{
    AUTO_PROMETHEUS struct prometheus metrics = {.prefix = "slurm_crashlog_node"};
    prometheus_single(&metrics, "health",
                      "0 if the node records crashes, 1 with a warning, 2 if it cannot.", verdict);
    prometheus_single(&metrics, "lesser_layer_steps",
                      "Steps since slurmd's start that got a lesser layer than the node has.",
                      checks->lesser_steps);
    return prometheus_write(&metrics, path, error);
}

int doctor_main(struct options *options)
{
    if (options->crashes)
        node_check_crash();
    AUTO(node_checks_free) struct node_checks checks = node_checks_run(options);
    const struct node_check *worst = checks.items;
    for (size_t i = 1; i < checks.count; i++)
        if (checks.items[i].health > worst->health)
            worst = &checks.items[i];
    struct error error;
    if (options->prometheus &&
        write_metrics(&checks, worst->health, options->prometheus, &error) < 0)
        return output_failure(options, &error);
    if (options->json)
        print_json(&checks, worst->health);
    else if (!options->prometheus)
        print_text(&checks, worst);
    return worst->health == HEALTH_FAILED ? STATUS_NO : STATUS_OK;
}
