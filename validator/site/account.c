// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/account.h"

#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>

#include "lib/child.h"
#include "lib/user.h"
#include "lib/xalloc.h"

int account_find(const char *name, struct account *account, struct error *error)
{
    uid_t uid;
    if (user_parse(name, &uid, error) < 0)
        return -1;
    const struct passwd *entry = getpwuid(uid);
    if (!entry)
        return error_set(error, "no user has the id %s", name);
    *account = (struct account){name, uid, entry->pw_gid};
    return 0;
}

bool account_is_within_reach(const struct account *account)
{
    return geteuid() == 0 || geteuid() == account->uid;
}

static int become(const struct account *account)
{
    if (geteuid() != 0 || account->uid == 0)
        return 0;
    if (initgroups(account->name, account->gid) < 0 || setgid(account->gid) < 0)
        return -1;
    return setuid(account->uid);
}

struct question {
    const struct account *account;
    account_probe *probe;
    max_align_t exchange[];
};

static int ask(void *context, struct error *error)
{
    struct question *question = context;
    if (become(question->account) < 0)
        return error_sys(error, "cannot change the user");
    // After the change of user, which clears it. A probe may hang on the file system.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    question->probe(question->exchange);
    return 0;
}

int account_run(const struct account *account, account_probe *probe, void *exchange, size_t size,
                int timeout_ms, struct error *error)
{
    AUTO_FREE struct question *question = xcalloc(1, sizeof *question + size);
    *question = (struct question){account, probe};
    memcpy(question->exchange, exchange, size);
    const struct child_plan plan = {.name = "the test",
                                    .function = ask,
                                    .context = question,
                                    .context_size = sizeof *question + size,
                                    .timeout_ms = timeout_ms};
    AUTO_CHILD struct child child = CHILD_INIT;
    if (child_run(&child, &plan, error) < 0)
        return error_prefix(error, "cannot get an answer as user %s", account->name);
    memcpy(exchange, question->exchange, size);
    return 0;
}
