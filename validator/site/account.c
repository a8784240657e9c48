// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/account.h"

#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/cleanup.h"
#include "lib/file.h"
#include "lib/user.h"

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

static _Noreturn void run_child(const struct account *account, account_probe *probe, void *exchange,
                                size_t size, int output)
{
    if (become(account) < 0)
        _exit(EXIT_FAILURE);
    // After the change of user, which clears it. A probe may hang on the file system.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    probe(exchange);
    _exit(file_write_all(output, exchange, size) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

static int read_answer(int fd, char *answer, size_t size, int timeout_ms)
{
    for (size_t length = 0; length < size;) {
        const int ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms);
        if (ready == 0)
            return ETIMEDOUT;
        const ssize_t count = ready < 0 ? -1 : read(fd, answer + length, size - length);
        if (count == 0)
            return EPERM; // the child could not become the user
        if (count < 0 && errno != EINTR)
            return errno;
        length += (size_t)MAX(count, 0);
    }
    return 0;
}

int account_run(const struct account *account, account_probe *probe, void *exchange, size_t size,
                int timeout_ms, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_sys(error, "cannot make a pipe");
    AUTO_CLOSE int input = ends[0];
    AUTO_CLOSE int output = ends[1];
    const pid_t child = fork();
    if (child < 0)
        return error_sys(error, "cannot fork");
    if (child == 0)
        run_child(account, probe, exchange, size, output);

    cleanup_close(&output);
    const int failure = read_answer(input, exchange, size, timeout_ms);
    if (failure)
        kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    errno = failure;
    return failure ? error_sys(error, "cannot get an answer as user %s", account->name) : 0;
}
