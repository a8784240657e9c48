// SPDX-License-Identifier: GPL-2.0-or-later
// gres.conf. Each slurmd reads it, and slurmctld reads it in the place of a cloud node.
#include <inttypes.h>
#include <string.h>

#include "lib/slurm/hostlist.h"
#include "validator/checks/config/lines.h"
#include "validator/site/hardware.h"

// The GPUs that one line gives to one node.
struct grant {
    const struct conf_node *node; // null for every node
    const char *type;             // or null
    size_t files;
    bool is_detected; // slurmd may find more by itself
};

struct gres_pass {
    const struct conf *conf;
    struct grant next;
    VECTOR(struct grant) for_all;
    VECTOR(struct grant) for_some; // sorted by node
};

static bool add_grant(const char *name, void *context)
{
    struct gres_pass *pass = context;
    pass->next.node = conf_node(pass->conf, name);
    if (pass->next.node)
        VECTOR_PUSH(&pass->for_some, pass->next);
    return true;
}

static void read_grants(struct gres_pass *pass, const struct conf_line *line)
{
    const char *name = conf_line_value(line, "Name");
    const char *detect = conf_line_value(line, "AutoDetect");
    const char *files = conf_line_value(line, "File");
    pass->next = (struct grant){.type = conf_line_value(line, "Type"),
                                .is_detected = detect && strcasecmp(detect, "off") != 0};
    if (!pass->next.is_detected && (!name || strcasecmp(name, "gpu") != 0))
        return;
    if (conf_line_value(line, "MultipleFiles"))
        pass->next.files = 1;
    else if (hostlist_count(files ? files : conf_line_value(line, "Files"), &pass->next.files,
                            NULL) < 0)
        pass->next.is_detected = true;
    if (conf_line_starts_with(line, "NodeName"))
        hostlist_each(line->pairs.items[0].value, add_grant, pass, NULL);
    else
        VECTOR_PUSH(&pass->for_all, pass->next);
}

static int compare_grants(const void *left, const void *right)
{
    return COMPARE(((const struct grant *)left)->node, ((const struct grant *)right)->node);
}

// The device files that slurmd pairs with the node's Gres. UINT64_MAX if that cannot be told.
static uint64_t count_files(const struct grant *grants, size_t count, const char *gres)
{
    uint64_t files = 0;
    for (size_t i = 0; i < count; i++) {
        if (grants[i].is_detected)
            return UINT64_MAX;
        if (hardware_gres_accepts_type(gres, "gpu", grants[i].type))
            files += grants[i].files;
    }
    return files;
}

// The nodes of one NodeName line that lack the same number of GPUs.
struct shortage {
    const struct conf_hardware *hardware;
    uint64_t files;
    const char *node;
};

static int compare_shortages(const void *left, const void *right)
{
    const struct shortage *one = left, *other = right;
    const int order = COMPARE(one->hardware->place.line, other->hardware->place.line);
    if (order || one->hardware != other->hardware)
        return order ? order : strcmp(one->hardware->place.file, other->hardware->place.file);
    return COMPARE(one->files, other->files);
}

static void report_shortages(struct check *check, const struct shortage *all, size_t count)
{
    VECTOR(const char *) names = {0};
    for (const struct shortage *one = all; one < all + count; one++) {
        VECTOR_PUSH(&names, one->node);
        if (one + 1 < all + count && !compare_shortages(one, one + 1))
            continue;
        AUTO_STRBUF struct strbuf list = {0};
        hostlist_compress(&list, names.items, names.count);
        check_report_line(check, FINDING_NODE_GRES_MISSING, 0, &one->hardware->place,
                          "%s must have Gres=%s, but gres.conf has a File for only %" PRIu64
                          " of those GPUs.",
                          list.data, one->hardware->gres, one->files);
        names.count = 0;
    }
    VECTOR_FREE(&names);
}

// slurmd's gres_g_node_config_load() drops a GPU that has no File, and slurmctld's
// _node_config_validate() then drains the node.
static void check_gpu_counts(struct check *check, const struct conf_file *file)
{
    struct gres_pass pass = {.conf = check->subject->conf};
    VECTOR_FOREACH(line, &file->lines)
        read_grants(&pass, line);
    VECTOR_SORT(&pass.for_some, compare_grants);

    const bool is_sent_to_nodes =
        conf_has_word(pass.conf, "SlurmctldParameters", "enable_configless");
    VECTOR(struct shortage) shortages = {0};
    size_t end = 0;
    VECTOR_FOREACH(node, &pass.conf->nodes) {
        const size_t first = end;
        while (end < pass.for_some.count && pass.for_some.items[end].node == node)
            end++;
        const char *gres = node->hardware->gres;
        const uint64_t wanted = hardware_gres_count(gres, "gpu");
        // A node that this file says nothing of may have a gres.conf of its own.
        if (!wanted || node->hardware->is_future ||
            !(end > first || pass.for_all.count || is_sent_to_nodes))
            continue;
        const uint64_t shared = count_files(pass.for_all.items, pass.for_all.count, gres);
        const uint64_t own =
            end > first ? count_files(&pass.for_some.items[first], end - first, gres) : 0;
        if (shared < wanted && own < wanted - shared)
            VECTOR_PUSH(&shortages, (struct shortage){node->hardware, shared + own, node->name});
    }
    VECTOR_SORT(&shortages, compare_shortages);
    if (shortages.count)
        report_shortages(check, shortages.items, shortages.count);
    VECTOR_FREE(&shortages);
    VECTOR_FREE(&pass.for_all);
    VECTOR_FREE(&pass.for_some);
}

static bool has_cloud_node(const struct conf *conf)
{
    VECTOR_FOREACH(node, &conf->nodes)
        if (node->hardware->is_cloud)
            return true;
    return false;
}

void check_conf_gres(struct check *check)
{
    const struct conf *conf = check->subject->conf;
    if (!*conf_value(conf, "GresTypes", ""))
        return;
    AUTO_CONF_FILE struct conf_file file;
    if (check_conf_beside(check, "gres.conf", NAMES_GRES_CONF,
                          has_cloud_node(conf) ? 0 : WITH_NODES_ONLY, &file) &&
        !conf->faulty_line && conf_has_word(conf, "GresTypes", "gpu") &&
        check->target.release >= GPU_NEEDS_FILE_SINCE)
        check_gpu_counts(check, &file);
}
