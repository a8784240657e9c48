// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/monitor/gate.h"

#include <inttypes.h>

#include "lib/file.h"
#include "lib/hash.h"
#include "lib/term.h"
#include "lib/text.h"
#include "lib/user.h"
#include "validator/checks/files/history.h"
#include "validator/report/report.h"
#include "validator/report/tally.h"

#define ACCEPT_VARIABLE "SLURM_STATECHECK_ACCEPT"

// Names these findings in this save of the state. It lapses when slurmctld next saves, so one that
// is left in systemd's environment does no harm.
static char *acceptance_token(const struct check *check)
{
    const int64_t saved = check->saved ? check->saved : check->subject->last_save.saved;
    AUTO_FREE char *key = xasprintf("%" PRIu64 " %" PRId64 " %zu", tally_of(check).fingerprint,
                                    saved, check->job_count);
    return xasprintf("%08" PRIx64, hash_text(key) >> 32);
}

static bool has_finding(const struct check *check, enum finding_id id)
{
    VECTOR_FOREACH(finding, &check->findings)
        if (finding->kind == &catalog[id] && !finding->is_ignored)
            return true;
    return false;
}

static enum effect worst_that_may_stop(const struct check *check)
{
    enum effect worst = EFFECT_NONE;
    VECTOR_FOREACH(finding, &check->findings)
        if (!finding->is_ignored && !finding->kind->passes_gate)
            worst = MAX(worst, finding->rule->effect);
    return worst;
}

// Null if there is none.
static const char *reason_to_go(const struct check *check, enum gate_mode mode)
{
    const enum effect worst = worst_that_may_stop(check);
    const struct conf *conf = check->subject->conf;
    if (check_worst_effect(check) > worst && check_verdict(check) == VERDICT_CRITICAL &&
        (worst < EFFECT_REQUEUES || (worst < EFFECT_LOSES && mode != GATE_STRICT)))
        return "slurmctld judges its configuration itself, and a refusal harms no job";
    if (worst == EFFECT_UNKNOWN)
        return "the check could not be made";
    if (effect_verdict(worst) != VERDICT_CRITICAL)
        return "no job is at risk";
    const bool is_half_repaired = has_finding(check, FINDING_REPAIR_UNFINISHED);
    if (check->target.release > RELEASE_NEWEST && !is_half_repaired)
        return "this release of Slurm is newer than the tool";
    // No gate runs at a takeover, and a standby without the state would then kill every job.
    if (conf && controller_index(conf) > 0 && !history_shows_loss(check) && !is_half_repaired)
        return "this host is a standby, which reads the state only when it takes over";
    if (worst < EFFECT_LOSES && mode != GATE_STRICT)
        return "slurmctld will run and keep every job's record (--gate=strict would stop it)";
    return NULL;
}

static void name_standbys(FILE *out, const struct conf *conf)
{
    if (!conf || conf->controllers.count < 2 || controller_index(conf) > 0)
        return;
    AUTO_STRBUF struct strbuf hosts = {0};
    for (size_t i = 1; i < conf->controllers.count; i++) {
        strbuf_separate(&hosts, ", ");
        strbuf_puts(&hosts, conf->controllers.items[i].host);
    }
    AUTO_FREE char *line = xasprintf("Stop slurmctld on %s now: a standby takes over this same "
                                     "state within %" PRIu32 " seconds, with no check.",
                                     strbuf_text(&hosts), conf->slurmctld_timeout);
    term_paragraph(out, "Gate: ", line);
}

// Without this, the new state would be critical until its job ids had passed the old state's.
static void declare_fresh_start(FILE *out, const struct subject *subject)
{
    static const char note[] = "An admin let slurmctld start here without the earlier state.\n";
    struct error error;
    // slurmctld would make the directory next, and as the same user.
    uid_t slurm_user;
    if (subject->directory < 0 && user_parse(subject->conf->slurm_user, &slurm_user, NULL) == 0 &&
        slurm_user == geteuid())
        mkdir(subject->path, 0755);
    AUTO_FREE char *path = xasprintf("%s/" FRESH_START_FILE, subject->path);
    if (file_replace(AT_FDCWD, path, note, strlen(note), 0644, true, &error) < 0)
        term_paragraph(out, "Gate: The fresh start could not be recorded: ", error.text);
}

static void name_repair(FILE *out, const struct subject *subject)
{
    AUTO_FREE char *arguments = subject_arguments(subject);
    AUTO_FREE char *escaped = text_escaped(arguments);
    fprintf(out, "Gate: To see what a repair would do: slurm-statecheck repair%s\n", escaped);
    if (!subject->lone_kind)
        fprintf(out, "Gate: To carry it out: slurm-statecheck repair --in-place%s\n", escaped);
}

enum gate_decision gate_let_go(FILE *out, const char *reason)
{
    term_paragraph(out, "Gate: The start goes on: ", reason);
    return GATE_GO;
}

enum gate_decision gate_decide(FILE *out, const struct check *check, enum gate_mode mode)
{
    if (has_finding(check, FINDING_REPAIR_RUNNING)) {
        fputs("Gate: The start is STOPPED: a repair is running (repair-running).\n"
              "Gate: Start slurmctld again when the repair has ended.\n",
              out);
        return GATE_STOP;
    }
    const char *reason = reason_to_go(check, mode);
    if (reason)
        return gate_let_go(out, reason);
    AUTO_FREE char *token = acceptance_token(check);
    const char *accepted = getenv(ACCEPT_VARIABLE);
    if (accepted && strcmp(accepted, token) == 0) {
        if (history_shows_loss(check))
            declare_fresh_start(out, check->subject);
        return gate_let_go(out, ACCEPT_VARIABLE " accepts these findings for this state");
    }

    // All that matters is here at the end, since `systemctl status` shows only the last lines.
    AUTO_STRBUF struct strbuf prediction = {0};
    report_prediction(&prediction, check);
    fprintf(out, "Gate: The start is STOPPED: %s (%s).\n", strbuf_text(&prediction),
            check->findings.items[0].kind->code);
    name_standbys(out, check->subject->conf);
    if (history_shows_loss(check))
        fputs("Gate: This cluster's state is not in its place. Check that StateSaveLocation is "
              "right, and mounted.\n",
              out);
    else
        name_repair(out, check->subject);
    fprintf(out,
            "Gate: To start on this state as it is: systemctl set-environment " ACCEPT_VARIABLE
            "=%s\n",
            token);
    return GATE_STOP;
}
