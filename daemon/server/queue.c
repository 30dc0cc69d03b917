#include "daemon/server/queue.h"

#include "daemon/server/job.h"

/* Beyond --workers, for tenants that hold none. */
enum { SPARES_PER_USER = 8, SPARES_IN_ALL = 64 };

void
queue_init(struct queue *queue, int workers)
{
    queue->workers = workers;
    for (int urgency = 0; urgency < URGENCY_COUNT; urgency++)
        TAILQ_INIT(&queue->waiting[urgency]);
}

void
queue_add(struct queue *queue, struct job *job)
{
    struct tenant *tenant = job->tenant;
    if (TAILQ_EMPTY(&tenant->jobs[job->urgency]))
        TAILQ_INSERT_TAIL(&queue->waiting[job->urgency], tenant, waiting_links[job->urgency]);
    TAILQ_INSERT_TAIL(&tenant->jobs[job->urgency], job, queue_link);
    tenant->queued_count++;
    queue->length++;
    job->queued = true;
}

void
queue_remove(struct queue *queue, struct job *job)
{
    struct tenant *tenant = job->tenant;
    TAILQ_REMOVE(&tenant->jobs[job->urgency], job, queue_link);
    if (TAILQ_EMPTY(&tenant->jobs[job->urgency]))
        TAILQ_REMOVE(&queue->waiting[job->urgency], tenant, waiting_links[job->urgency]);
    tenant->queued_count--;
    queue->length--;
    job->queued = false;
}

/* Background workers run at idle priority, so they are not in a live job's way. */
static int
workers_in_the_way(const struct load *load, enum urgency urgency)
{
    return urgency == URGENCY_LIVE ? load->live_workers : load->workers;
}

static bool
may_start(const struct queue *queue, const struct tenant *tenant, enum urgency urgency)
{
    /* A job that misses its deadline turns into a background one, so these need bounds too. */
    const struct load *all = &tenant->tenants->load;
    int both_kinds = 2 * queue->workers;
    if (tenant->load.workers >= both_kinds ||
        tenant->user->load.workers >= both_kinds + SPARES_PER_USER ||
        all->workers >= both_kinds + SPARES_IN_ALL)
        return false;
    return workers_in_the_way(all, urgency) < queue->workers ||
           workers_in_the_way(&tenant->load, urgency) == 0;
}

static bool
holds_less(const struct tenant *tenant, const struct tenant *other)
{
    if (tenant->user->load.workers != other->user->load.workers)
        return tenant->user->load.workers < other->user->load.workers;
    return tenant->load.workers < other->load.workers;
}

static struct tenant *
choose_tenant(const struct queue *queue, enum urgency urgency)
{
    struct tenant *chosen = NULL;
    struct tenant *tenant;
    TAILQ_FOREACH (tenant, &queue->waiting[urgency], waiting_links[urgency]) {
        if (may_start(queue, tenant, urgency) && (!chosen || holds_less(tenant, chosen)))
            chosen = tenant;
    }
    return chosen;
}

struct job *
queue_take(struct queue *queue)
{
    for (enum urgency urgency = 0; urgency < URGENCY_COUNT; urgency++) {
        struct tenant *tenant = choose_tenant(queue, urgency);
        if (!tenant)
            continue;
        TAILQ_REMOVE(&queue->waiting[urgency], tenant, waiting_links[urgency]);
        TAILQ_INSERT_TAIL(&queue->waiting[urgency], tenant, waiting_links[urgency]);
        struct job *job = TAILQ_FIRST(&tenant->jobs[urgency]);
        queue_remove(queue, job);
        return job;
    }
    return NULL;
}
