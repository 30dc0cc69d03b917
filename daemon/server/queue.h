/* Decides which waiting job runs next. Live jobs come first; among them, those of the user and then
 * the app with the fewest workers; then whoever has waited longest. */
#ifndef DAEMON_SERVER_QUEUE_H
#define DAEMON_SERVER_QUEUE_H

#include "daemon/server/tenant.h"

struct queue {
    TAILQ_HEAD(, tenant) waiting[URGENCY_COUNT];
    unsigned length;
    int workers; /* that may be busy before only spares are left */
};

void queue_init(struct queue *queue, int workers);

/* A job's urgency must not change while it is queued. */
void queue_add(struct queue *queue, struct job *job);
void queue_remove(struct queue *queue, struct job *job);

/* Removes and gives a job that may start now, or NULL. */
struct job *queue_take(struct queue *queue);

#endif
