// SPDX-License-Identifier: GPL-2.0-or-later
// Whether slurmctld would start on the host, and as the user, that slurm.conf expects.
#include "validator/checks/host/surroundings.h"

static void check_host(struct check *check)
{
    const struct subject *subject = check->subject;
    const struct conf *conf = subject->conf;
    // A host that has the state but no slurmctld, such as a sidecar, is not meant to start it.
    if (!subject->startup.binary || !conf->controllers.count || conf->faulty_line ||
        controller_index(conf) >= 0)
        return;
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    AUTO_STRBUF struct strbuf hosts = {0};
    VECTOR_FOREACH(controller, &conf->controllers) {
        strbuf_separate(&hosts, ", ");
        strbuf_puts(&hosts, controller->host);
    }
    check_report(check, FINDING_HOST_NOT_CONTROLLER, 0, conf->path, NO_OFFSET,
                 "This host is %s, but %s lets slurmctld run only on %s.", name, conf->path,
                 strbuf_text(&hosts));
}

static void check_unit_user(struct check *check, const struct account *slurm_user)
{
    const struct startup *startup = &check->subject->startup;
    struct account unit_user;
    if (!startup->uses_unit || !startup->user || check->subject->conf->faulty_line)
        return;
    if (account_find(startup->user, &unit_user, NULL) < 0)
        check_report(check, FINDING_UNIT_USER_DIFFERS, 0, NULL, NO_OFFSET,
                     "slurmctld.service has User=%s, and there is no such user.", startup->user);
    else if (unit_user.uid != 0 && unit_user.uid != slurm_user->uid)
        check_report(check, FINDING_UNIT_USER_DIFFERS, 0, NULL, NO_OFFSET,
                     "slurmctld.service has User=%s, but SlurmUser is %s.", startup->user,
                     slurm_user->name);
}

void check_identity(struct check *check, const struct account *slurm_user)
{
    check_host(check);
    check_unit_user(check, slurm_user);
}
