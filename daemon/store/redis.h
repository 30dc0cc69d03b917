/* The tier that daemons share. Nothing here waits: while Redis is absent, slow or behind, calls do
 * nothing, and the connection is made again in the background. */
#ifndef DAEMON_STORE_REDIS_H
#define DAEMON_STORE_REDIS_H

#include "daemon/store/key.h"
#include "daemon/support/blob.h"

#include <event2/event.h>

struct redis_options {
    const char *url; /* redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE] */
    const char *secret_path;
    /* Called for each look-up that hits. The reply is only lent. */
    void (*found)(void *context, const struct digest *key, struct blob *reply);
    void *context;
};

/* NULL, with the cause logged, if the options are wrong. */
struct redis *redis_create(struct event_base *base, const struct redis_options *options);
void redis_destroy(struct redis *redis);

bool redis_is_up(const struct redis *redis);
void redis_look_up(struct redis *redis, const char *tenant, const struct digest *key);
void redis_store(struct redis *redis, const char *tenant, const struct digest *key,
                 const struct blob *reply);

/* Unless it returns false, calls `done` later. */
bool redis_clear(struct redis *redis, const char *tenant, bool with_apps,
                 void (*done)(void *context, bool cleared), void *context);

#endif
