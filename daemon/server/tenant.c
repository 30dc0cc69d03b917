#include "daemon/server/tenant.h"

#include <stdio.h>
#include <stdlib.h>

enum { BUCKET_BITS = 10, IDLE_TENANT_LIMIT = 4096 };

static const struct load tenant_quota = {.requests = 2048, .bytes = 128 << 20};
static const struct load user_quota = {.requests = 8192, .bytes = 512 << 20};

bool
tenants_create(struct tenants *tenants)
{
    TAILQ_INIT(&tenants->idle);
    return table_create(&tenants->users, BUCKET_BITS) &&
           table_create(&tenants->tenants, BUCKET_BITS);
}

static void
forget_idle_tenants(struct tenants *tenants, unsigned kept)
{
    for (struct tenant *tenant = TAILQ_FIRST(&tenants->idle), *next; tenants->idle_count > kept;
         tenant = next) {
        next = TAILQ_NEXT(tenant, idle_link);
        TAILQ_REMOVE(&tenants->idle, tenant, idle_link);
        tenants->idle_count--;
        table_remove(&tenants->tenants, &tenant->node);
        if (--tenant->user->tenant_count == 0) {
            table_remove(&tenants->users, &tenant->user->node);
            free(tenant->user);
        }
        free(tenant);
    }
}

void
tenants_destroy(struct tenants *tenants)
{
    forget_idle_tenants(tenants, 0);
    table_destroy(&tenants->users);
    table_destroy(&tenants->tenants);
}

void
tenant_name(char name[TENANT_NAME_SIZE], const char *user, const char *app)
{
    snprintf(name, TENANT_NAME_SIZE, "%.*s/%s", (int)strcspn(user, "/"), user, app);
}

const char *
tenant_app(const struct tenant *tenant)
{
    return tenant->name + strcspn(tenant->name, "/") + 1;
}

static struct user *
find_user(struct tenants *tenants, const char *name)
{
    struct digest key = digest_of(name, strcspn(name, "/"), "", 0);
    struct user *user = table_find(&tenants->users, &key);
    if (!user && (user = calloc(1, sizeof *user))) {
        user->node.key = key;
        table_insert(&tenants->users, &user->node);
    }
    return user;
}

static struct tenant *
create_tenant(struct tenants *tenants, const char name[TENANT_NAME_SIZE], const struct digest *key)
{
    struct tenant *tenant = malloc(sizeof *tenant);
    struct user *user = tenant ? find_user(tenants, name) : NULL;
    if (!user) {
        free(tenant);
        return NULL;
    }
    *tenant = (struct tenant){
        .node.key = *key,
        .tenants = tenants,
        .user = user,
        .is_app = name[strlen(name) - 1] != '/',
        .references = 1,
    };
    memcpy(tenant->name, name, TENANT_NAME_SIZE);
    for (int urgency = 0; urgency < URGENCY_COUNT; urgency++)
        TAILQ_INIT(&tenant->jobs[urgency]);
    for (size_t i = 0; i < ARRAY_LENGTH(tenant->stalled); i++)
        TAILQ_INIT(&tenant->stalled[i]);
    user->tenant_count++;
    table_insert(&tenants->tenants, &tenant->node);
    return tenant;
}

struct tenant *
tenant_find(struct tenants *tenants, const char *user, const char *app)
{
    char name[TENANT_NAME_SIZE];
    tenant_name(name, user, app);
    struct digest key = digest_of(name, strlen(name), "", 0);
    struct tenant *tenant = table_find(&tenants->tenants, &key);
    return tenant ? tenant_retain(tenant) : create_tenant(tenants, name, &key);
}

struct tenant *
tenant_retain(struct tenant *tenant)
{
    if (tenant->references++ == 0) {
        TAILQ_REMOVE(&tenant->tenants->idle, tenant, idle_link);
        tenant->tenants->idle_count--;
    }
    return tenant;
}

void
tenant_release(struct tenant *tenant)
{
    if (--tenant->references > 0)
        return;
    struct tenants *tenants = tenant->tenants;
    TAILQ_INSERT_TAIL(&tenants->idle, tenant, idle_link);
    tenants->idle_count++;
    forget_idle_tenants(tenants, IDLE_TENANT_LIMIT);
}

static void
add_load(struct load *load, const struct load *amount)
{
    load->connections += amount->connections;
    load->requests += amount->requests;
    load->bytes += amount->bytes;
    load->workers += amount->workers;
    load->live_workers += amount->live_workers;
}

void
tenant_charge(struct tenant *tenant, struct load amount)
{
    add_load(&tenant->load, &amount);
    add_load(&tenant->user->load, &amount);
    add_load(&tenant->tenants->load, &amount);
}

static bool
is_within(const struct load *load, const struct load *quota, int percent)
{
    return load->requests * 100 < quota->requests * percent &&
           load->bytes * 100 < quota->bytes * percent;
}

bool
tenant_has_room(const struct tenant *tenant, int percent)
{
    return is_within(&tenant->load, &tenant_quota, percent) &&
           is_within(&tenant->user->load, &user_quota, percent);
}
