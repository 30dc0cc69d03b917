/* Blocking calls: each borrows a queue, so that threads never wait for one another. */
#include "client/lib/client.h"

#include <stdlib.h>

/* An empty setting counts as none. False when out of memory. */
static bool
copy_setting(char **copy, const char *value)
{
    bool given = value && *value;
    *copy = given ? strdup(value) : NULL;
    return *copy || !given;
}

struct nv50cc_client *
nv50cc_open(const char *address)
{
    struct nv50cc_client *client = calloc(1, sizeof *client);
    if (client && copy_setting(&client->address, address ?: secure_getenv("NV50CC_SERVER")) &&
        copy_setting(&client->recording, secure_getenv("NV50CC_RECORD")))
        return client;
    nv50cc_close(client);
    return NULL;
}

void
nv50cc_close(struct nv50cc_client *client)
{
    if (!client)
        return;
    for (size_t i = 0; i < IDLE_QUEUE_LIMIT; i++)
        nv50cc_queue_close(client->idle[i]);
    free(client->address);
    free(client->recording);
    free(client);
}

static struct nv50cc_queue *
borrow_queue(struct nv50cc_client *client)
{
    for (size_t i = 0; i < IDLE_QUEUE_LIMIT; i++) {
        struct nv50cc_queue *queue = atomic_exchange(&client->idle[i], NULL);
        if (queue)
            return queue;
    }
    return nv50cc_queue_open(client);
}

static void
return_queue(struct nv50cc_client *client, struct nv50cc_queue *queue)
{
    for (size_t i = 0; i < IDLE_QUEUE_LIMIT && queue; i++)
        queue = atomic_exchange(&client->idle[i], queue);
    nv50cc_queue_close(queue);
}

bool
client_connect(struct nv50cc_client *client)
{
    struct nv50cc_queue *queue = borrow_queue(client);
    bool connected = queue && queue_connect(queue);
    return_queue(client, queue);
    return connected;
}

const struct result *
client_run_job(struct nv50cc_client *client, struct job *job)
{
    struct nv50cc_queue *queue = job ? borrow_queue(client) : NULL;
    if (!queue) {
        free(job);
        return &result_out_of_memory;
    }
    queue_submit_job(queue, job);
    const struct result *result = (const struct result *)nv50cc_queue_wait(queue);
    return_queue(client, queue);
    return result;
}

const struct nv50cc_result *
nv50cc_compile(struct nv50cc_client *client, const struct nv50cc_request *request,
               const struct nv50cc_call *call)
{
    return &client_run_job(client, job_of_request(request, call))->public;
}
