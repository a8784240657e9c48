// SPDX-License-Identifier: GPL-2.0-or-later
#include "validator/site/munge.h"

#include <string.h>

static char *default_socket(void);

// AuthInfo is a list of options, or in its old form the socket alone.
static char *socket_of(const struct conf *conf)
{
    const char *options = conf ? conf_value(conf, "AuthInfo", NULL) : NULL;
    const char *socket = options ? strstr(options, "socket=") : NULL;
    if (!socket)
        return options && !strchr(options, '=') ? xstrdup(options) : NULL;
    socket += strlen("socket=");
    return xstrndup(socket, strcspn(socket, ","));
}

char *munge_socket(const struct conf *conf)
{
    char *socket = socket_of(conf);
    return socket ? socket : default_socket();
}

#ifdef HAVE_LIBMUNGE

#include <munge.h>

enum {
    TIMEOUT_SECONDS = 5
};

struct round_trip {
    const char *socket; // null for libmunge's own
    bool succeeded;
    char failure[256];
};

static char *default_socket(void)
{
    munge_ctx_t context = munge_ctx_create();
    const char *path = NULL;
    if (!context || munge_ctx_get(context, MUNGE_OPT_SOCKET, &path) != EMUNGE_SUCCESS)
        xalloc_die();
    char *copy = xstrdup(path);
    munge_ctx_destroy(context);
    return copy;
}

static void make_round_trip(void *exchange)
{
    struct round_trip *trip = exchange;
    munge_ctx_t context = munge_ctx_create();
    if (!context)
        xalloc_die();
    if (trip->socket)
        munge_ctx_set(context, MUNGE_OPT_SOCKET, trip->socket);
    munge_ctx_set(context, MUNGE_OPT_UID_RESTRICTION, geteuid());

    AUTO_FREE char *credential = NULL;
    munge_err_t result = munge_encode(&credential, context, NULL, 0);
    if (result == EMUNGE_SUCCESS)
        result = munge_decode(credential, context, NULL, NULL, NULL, NULL);
    trip->succeeded = result == EMUNGE_SUCCESS;
    const char *detail = munge_ctx_strerror(context);
    snprintf(trip->failure, sizeof(trip->failure), "%s", detail ? detail : munge_strerror(result));
    munge_ctx_destroy(context);
}

enum munge_health munge_try(const struct conf *conf, const struct account *account,
                            struct error *error)
{
    AUTO_FREE char *socket = socket_of(conf);
    struct round_trip trip = {.socket = socket};
    if (account_run(account, make_round_trip, &trip, sizeof(trip), TIMEOUT_SECONDS * 1000, error)) {
        if (error->errnum != ETIMEDOUT)
            return MUNGE_NOT_TRIED;
        error_set(error, "no answer came in %d seconds", TIMEOUT_SECONDS);
        return MUNGE_IS_SILENT;
    }
    if (trip.succeeded)
        return MUNGE_ANSWERS;
    error_set(error, "%.*s", (int)sizeof(trip.failure), trip.failure);
    return MUNGE_FAILS;
}

#else

static char *default_socket(void)
{
    return xstrdup("/var/run/munge/munge.socket.2");
}

enum munge_health munge_try(const struct conf *conf, const struct account *account,
                            struct error *error)
{
    (void)conf;
    (void)account;
    error_set(error, "this build has no libmunge");
    return MUNGE_NOT_TRIED;
}

#endif
