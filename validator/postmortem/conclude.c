// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/postmortem/conclude.h"

#include <inttypes.h>
#include <string.h>

#include "lib/cleanup.h"
#include "lib/text.h"
#include "validator/suspect/frames.h"

static bool is_of_rehearsal(const struct finding *finding)
{
    return text_starts_with(finding->kind->code, "rehearsal-");
}

// A finding about another job is no explanation, however grave.
static const struct finding_kind *find_explanation(const struct check *check)
{
    const struct crash *crash = check->crash;
    const enum effect effect = crash->fatal ? EFFECT_REFUSES : EFFECT_CRASHES;
    VECTOR_FOREACH(finding, &check->findings) {
        if (is_of_rehearsal(finding) || finding->rule->effect != effect)
            continue;
        if (crash->certainty >= CRASH_JOB_LIKELY
                ? finding->job.job_id == crash->job.job_id
                : crash->file && finding->file && !strcmp(finding->file, crash->file))
            return finding->kind;
    }
    return NULL;
}

static bool has_failed(const struct rehearsal *rehearsal)
{
    return rehearsal && rehearsal->outcome > REHEARSAL_STARTS;
}

static enum crash_outlook foresee(const struct crash *crash, const struct rehearsal *rehearsal)
{
    if (has_failed(rehearsal)) {
        const bool is_alike =
            (crash->fatal && strstr(rehearsal->message, crash->fatal)) ||
            (crash->core == CRASH_CORE_READ && rehearsal->signal == crash->signal &&
             frames_begin_alike(crash->frames, rehearsal->frames));
        return is_alike ? OUTLOOK_FAILS_ALIKE : OUTLOOK_FAILS_OTHERWISE;
    }
    if (crash->explanation)
        return OUTLOOK_PREDICTED;
    return rehearsal ? OUTLOOK_PASSES : OUTLOOK_UNKNOWN;
}

// The worst critical finding of the rules that repair does, or does not, treat; or null.
static const struct finding *find_critical(const struct check *check, bool is_treated)
{
    VECTOR_FOREACH(finding, &check->findings)
        if (!finding->is_ignored && !is_of_rehearsal(finding) &&
            effect_verdict(finding->rule->effect) == VERDICT_CRITICAL &&
            (finding->kind->treatment != TREATMENT_NONE) == is_treated)
            return finding;
    return NULL;
}

static void advise(struct crash *crash, const char *advice, char *command)
{
    crash->advice = xstrdup(advice);
    crash->command = command;
}

static void advise_on_failure(const struct check *check, const char *subject, const char *rehearsed)
{
    struct crash *crash = check->crash;
    const struct rehearsal *rehearsal = check->rehearsal;
    const struct finding *untreated = find_critical(check, false);
    if (rehearsal && rehearsal->file) {
        crash->advice =
            xasprintf("Correct line %u of %s, and then run", rehearsal->line, rehearsal->file);
        crash->command = xasprintf("slurm-statecheck rehearse%s", rehearsed);
    } else if (untreated || !(has_failed(rehearsal) || find_critical(check, true))) {
        crash->advice = xasprintf("Follow the remedy of %s below, and then run",
                                  (untreated ? untreated : check->findings.items)->kind->code);
        crash->command = xasprintf("slurm-statecheck rehearse%s", rehearsed);
    } else {
        const bool is_in_place = check->subject->is_live && !check->subject->controller.running;
        advise(crash,
               is_in_place ? "Stop slurmctld on every standby, and then run"
                           : "To see what a repair would do, run",
               xasprintf("slurm-statecheck repair%s%s%s", rehearsal ? " --rehearse" : "",
                         is_in_place ? " --in-place" : "", rehearsal ? rehearsed : subject));
    }
}

static void choose_command(const struct check *check, const char *subject, const char *rehearsed)
{
    struct crash *crash = check->crash;
    if (has_failed(check->rehearsal) || check_verdict(check) == VERDICT_CRITICAL) {
        advise_on_failure(check, subject, rehearsed);
        return;
    }
    if (check_verdict(check) == VERDICT_UNKNOWN)
        return; // a finding says why
    if (!check->rehearsal)
        advise(crash, "To try the start on a copy, run",
               xasprintf("slurm-statecheck rehearse%s", rehearsed));
    else if (check->subject->controller.running)
        advise(crash, "slurmctld is running. To see whether it answers, run",
               xstrdup("scontrol ping"));
    else if (check->subject->is_live)
        advise(crash, "Start slurmctld with", xstrdup("systemctl start slurmctld"));
    if (crash->certainty >= CRASH_JOB_LIKELY)
        crash->fallback = xasprintf("If it fails on this job again, remove the job with: "
                                    "slurm-statecheck repair --in-place --drop-job %" PRIu32 "%s",
                                    crash->job.job_id, subject);
}

void conclude(struct check *check, const char *program)
{
    struct crash *crash = check->crash;
    crash->explanation = find_explanation(check);
    crash->outlook = foresee(crash, check->rehearsal);

    AUTO_FREE char *subject = subject_arguments(check->subject);
    AUTO_STRBUF struct strbuf rehearsed = {0};
    if (program) {
        strbuf_puts(&rehearsed, " --slurmctld ");
        text_shell_quote(&rehearsed, program);
    }
    strbuf_puts(&rehearsed, subject);
    choose_command(check, subject, strbuf_text(&rehearsed));
}
