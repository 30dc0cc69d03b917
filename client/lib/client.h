/* The library's inside, which the command-line tools also use for what is not a compile. */
#ifndef CLIENT_LIB_CLIENT_H
#define CLIENT_LIB_CLIENT_H

#include "client/lib/job.h"

#include <stdatomic.h>

enum { IDLE_QUEUE_LIMIT = 16 };

/* It holds no lock, so a fork can find none taken. */
struct nv50cc_client {
    char *address;       /* NULL for the default paths */
    char *recording;     /* NULL for none */
    atomic_bool reached; /* a daemon has been there, so its absence is probably a restart */
    struct nv50cc_queue *_Atomic idle[IDLE_QUEUE_LIMIT]; /* for blocking calls */
};

/* Connects now. False, with no waiting, if nothing listens. */
bool client_connect(struct nv50cc_client *client);
bool queue_connect(struct nv50cc_queue *queue);

/* These take the job over, and treat NULL as a want of memory. */
uint64_t queue_submit_job(struct nv50cc_queue *queue, struct job *job);
const struct result *client_run_job(struct nv50cc_client *client, struct job *job);

#endif
