// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/convert/surroundings.h"

#include "lib/copy.h"
#include "lib/file.h"
#include "lib/number.h"
#include "lib/slurm/hostlist.h"
#include "lib/text.h"
#include "validator/checks/files/files.h"
#include "validator/layouts/facts.h"
#include "validator/layouts/fields.h"

// An older slurmctld takes the id for a part of the name, and refuses to start.
static int drop_cluster_id(struct repair *repair, const struct passage *passage,
                           struct error *error)
{
    if (passage->to >= CLUSTER_ID_SINCE || !files_cluster_id(&repair->check))
        return 0;
    AUTO_FREE char *text =
        file_read(repair->subject->directory, kind_clustername.name, PATH_MAX, NULL, error);
    if (!text || workspace_begin(&repair->workspace, error) < 0)
        return -1;
    fwrite(text, 1, strcspn(text, "|"), repair->workspace.draft);
    plan_change_file(&repair->plan, &kind_clustername);
    return workspace_commit(&repair->workspace, &kind_clustername, error);
}

// The messages are requests to slurmdbd, which no layout describes. slurmctld converts those of the
// releases that it reads.
static int drop_foreign_messages(struct repair *repair, const struct passage *passage,
                                 struct error *error)
{
    static const struct binding version_binding[] = {
        BIND_VALUE(const char *, FIELD(dbd_header, version)), BIND_END};
    const struct state_kind *kind = &kind_dbd_messages;
    AUTO(state_file_close) struct state_file file = STATE_FILE_INIT;
    const char *version = NULL;
    uint64_t protocol = 0;
    if (state_file_open(&file, repair->subject->directory, kind->name, kind, NULL) != OPEN_OK ||
        !file.window.file_size)
        return 0;
    if (state_file_header(&file, &(struct view){sizeof version, version_binding}, &version, error) <
        0)
        return -1;
    if (version && text_starts_with(version, "VER"))
        number_parse(version + strlen("VER"), UINT16_MAX, &protocol);
    if (release_loads(passage->to, release_from_protocol(protocol)))
        return 0;

    const size_t count = files_verify(&file).reader.count;
    plan_add_note(&repair->plan, "dbd-messages-dropped",
                  "dbd.messages has %zu message%s for slurmdbd that Slurm %s cannot read. The file "
                  "is left out, so accounting will lack them. To keep them, first run slurmctld %s "
                  "with slurmdbd up, until sdiag shows a DBD Agent queue size of 0.",
                  count, text_plural(count), release_name(passage->to),
                  release_name(passage->from));
    plan_change_file(&repair->plan, kind)->is_removed = true;
    return copy_remove(repair->workspace.directory, kind->name, error);
}

static void note_slurmdbd(struct repair *repair, const struct passage *passage)
{
    const char *from = release_name(passage->from);
    const char *to = release_name(passage->to);
    if (!files_use_slurmdbd(&repair->check) || passage->from == passage->to)
        return;
    AUTO_STRBUF struct strbuf route = {0};
    release_append_route(&route, passage->from, passage->to);
    if (passage->to > passage->from)
        plan_add_note(&repair->plan, "slurmdbd",
                      "slurmdbd's database is not converted. Before slurmctld starts, slurmdbd "
                      "must be %s or later%s%s%s.",
                      to, route.length ? ". To upgrade its database, first start slurmdbd " : "",
                      strbuf_text(&route), route.length ? ", and let each finish" : "");
    else if (release_loads(passage->from, passage->to))
        plan_add_note(&repair->plan, "slurmdbd",
                      "Keep slurmdbd at %s: it serves a slurmctld of %s, and its database cannot "
                      "go back. Have it running when slurmctld starts.",
                      from, to);
    else
        plan_add_note(&repair->plan, "slurmdbd",
                      "slurmdbd %s does not serve a slurmctld of %s, and its database cannot go "
                      "back. Restore a dump from before its upgrade. Accounting then lacks what "
                      "has happened since.",
                      from, to);
}

static void note_nodes(struct repair *repair, const struct passage *passage)
{
    const enum release oldest = release_oldest_loaded(passage->to);
    AUTO_STRBUF struct strbuf nodes = {0};
    if (inventory_list_slurmds(&nodes, passage->nodes, RELEASE_FIRST_NAMED, oldest - 1))
        plan_add_note(&repair->plan, "slurmd-too-old",
                      "Slurm %s talks only to a slurmd of %s or later. Before slurmctld starts, "
                      "upgrade these nodes: %s.",
                      release_name(passage->to), release_name(oldest), nodes.data);
    strbuf_truncate(&nodes, 0);
    if (inventory_list_slurmds(&nodes, passage->nodes, passage->to + 1, RELEASE_NEWEST))
        plan_add_note(&repair->plan, "slurmd-too-new",
                      "slurmctld does not talk to a slurmd that is newer than itself. Before it "
                      "starts, install Slurm %s on these nodes: %s.",
                      release_name(passage->to), nodes.data);
}

static int list_if_unknown(int directory, const char *name, void *context, struct error *error)
{
    (void)directory, (void)error;
    static const char *const known[] = {"hash.",      "core",       "crontab",
                                        "lost+found", "statecheck", "."};
    for (size_t i = 0; i < ARRAY_SIZE(known); i++)
        if (text_starts_with(name, known[i]))
            return 0;
    const struct state_kind *kind = state_kind_from_name(name);
    if (!kind || (kind == &kind_slingshot && strcmp(name, kind->name) == 0)) {
        strbuf_separate(context, ", ");
        strbuf_puts(context, name);
    }
    return 0;
}

static int note_other_files(struct repair *repair, struct error *error)
{
    AUTO_STRBUF struct strbuf names = {0};
    if (copy_for_each(repair->subject->directory, list_if_unknown, &names, error) < 0)
        return -1;
    if (names.length)
        plan_add_note(&repair->plan, "files-not-converted",
                      "These files are left as they are: %s. If a plugin wrote one, the target's "
                      "plugin may not read it. A rehearsal shows that.",
                      names.data);
    return 0;
}

int convert_surroundings(struct repair *repair, const struct passage *passage, struct error *error)
{
    if (drop_cluster_id(repair, passage, error) < 0 ||
        drop_foreign_messages(repair, passage, error) < 0)
        return -1;
    if (plan_is_empty(&repair->plan))
        return 0;
    note_slurmdbd(repair, passage);
    note_nodes(repair, passage);
    return note_other_files(repair, error);
}
