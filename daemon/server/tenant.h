/* Who is asking. A user is a uid or a certificate's subject; a tenant is a user, or one app of a
 * user. Each has a quota, and a tenant's use also counts against its user's. */
#ifndef DAEMON_SERVER_TENANT_H
#define DAEMON_SERVER_TENANT_H

#include "daemon/server/counters.h"
#include "daemon/store/key.h"

#include <sys/queue.h>

/* What is held on someone's behalf, or the most that may be. */
struct load {
    int connections;
    int requests; /* awaiting a reply, and compiles that no one awaits any longer */
    int64_t bytes;
    int workers; /* busy ones */
    int live_workers;
};

enum urgency { URGENCY_LIVE, URGENCY_BACKGROUND, URGENCY_COUNT };

struct user {
    struct table_node node;
    int tenant_count;
    struct load load;
};

struct tenant {
    struct table_node node;
    struct tenants *tenants;
    struct user *user;
    char name[TENANT_NAME_SIZE];
    bool is_app;
    int references;
    TAILQ_ENTRY(tenant) idle_link;
    struct load load;
    uint64_t counters[COUNTER_COUNT];
    bool sweeping; /* its cache is being verified or cleared */

    /* For the queue. */
    TAILQ_HEAD(, job) jobs[URGENCY_COUNT];
    TAILQ_ENTRY(tenant) waiting_links[URGENCY_COUNT];
    unsigned queued_count;

    /* For sharing the event loop. */
    uint64_t round;
    size_t round_cost;
    TAILQ_HEAD(, connection) stalled[2]; /* those that await no reply, and those that do */
    int stalled_count;
    TAILQ_ENTRY(tenant) stalled_link;
};

struct tenants {
    struct table users;
    struct table tenants;
    TAILQ_HEAD(, tenant) idle; /* unreferenced, and kept only for their counters; oldest first */
    unsigned idle_count;
    struct load load;
    uint64_t counters[COUNTER_COUNT];
};

bool tenants_create(struct tenants *tenants);
void tenants_destroy(struct tenants *tenants);

/* `user` ends at its first slash, if any. `app` is "" for the user's own tenant. */
void tenant_name(char name[TENANT_NAME_SIZE], const char *user, const char *app);
const char *tenant_app(const struct tenant *tenant);

/* A new reference, or NULL when out of memory. */
struct tenant *tenant_find(struct tenants *tenants, const char *user, const char *app);
struct tenant *tenant_retain(struct tenant *tenant);
void tenant_release(struct tenant *tenant);

/* Adds to the load of the tenant, its user and the daemon. Negative amounts give back. */
void tenant_charge(struct tenant *tenant, struct load amount);

/* Whether it and its user hold less than `percent` of their quotas of requests and bytes. */
bool tenant_has_room(const struct tenant *tenant, int percent);

static inline void
tenant_count(struct tenant *tenant, enum counter counter)
{
    tenant->counters[counter]++;
    tenant->tenants->counters[counter]++;
}

#endif
