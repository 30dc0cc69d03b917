/* What the tests of remote service set up, all on 127.0.0.1: certificates, TLS and Redis. */
#ifndef TESTS_SUPPORT_NETWORK_H
#define TESTS_SUPPORT_NETWORK_H

#include "tests/support/daemon.h"

/* Writes NAME.pem and NAME.key into the daemon's folder, as the manual does. With no `authority` it
 * makes one; a certificate with `days` under 0 has expired. */
void make_certificate(const struct daemon *daemon, const char *name, const char *authority,
                      const char *host, int days);

/* A file in the daemon's folder, in the test arena. */
const char *daemon_file(const struct daemon *daemon, const char *name, const char *suffix);

void daemon_add_options(struct daemon *daemon, const char *const *options);

/* Has a daemon that is not yet running listen on TLS too, with the certificates "server" and "ca"
 * of `keys`, which are made if it is its own. Gives the port. */
int daemon_add_tls(struct daemon *daemon, const struct daemon *keys);

/* A client that shows the certificate `name` and trusts "ca". */
struct nv50cc_client *open_tls_client(const struct daemon *keys, const char *name, int port);

/* The whole response, headers and all. */
const char *http_get(int port, const char *path);

/* For EVAL. */
#define ALTER_EVERY_ENTRY                                                                          \
    "for _, k in ipairs(redis.call('KEYS', '*')) do redis.call('SETRANGE', k, 40, 'xyz') end"

struct redis_server {
    pid_t process;
    int port;
    const struct daemon *home;
};

/* Its files go into `home`'s folder. */
struct redis_server redis_server_create(const struct daemon *home);
void redis_server_run(struct redis_server *server);
void redis_server_kill(struct redis_server *server);

/* Runs redis-cli, and gives its output. */
const char *redis_server_ask(const struct redis_server *server, const char *const *words);

void daemon_add_redis(struct daemon *daemon, const struct redis_server *server);

/* Gives a daemon that is connected to the server. */
struct daemon *daemon_start_sharing(const struct redis_server *server);

#endif
