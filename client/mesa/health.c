/* After a failure, Mesa compiles while a probe that nobody waits for asks the daemon again, at
 * growing intervals. So a frozen daemon costs the application one wait, however long it lasts. */
#include "client/mesa/adapter.h"

#include "util/os_time.h"
#include "util/simple_mtx.h"

#include <stdatomic.h>

enum { FIRST_PAUSE_MS = 250, LONGEST_PAUSE_MS = 60000 };

static atomic_bool failing;

static simple_mtx_t lock = SIMPLE_MTX_INITIALIZER;
static struct nv50cc_queue *probe; /* NULL between probes */
static int64_t pause_ms = FIRST_PAUSE_MS;
static int64_t next_probe_ms;

static int64_t
now_ms(void)
{
    return os_time_get_nano() / 1000000;
}

static void
plan_probe(void)
{
    next_probe_ms = now_ms() + pause_ms;
    pause_ms = MIN2(2 * pause_ms, LONGEST_PAUSE_MS);
}

/* The probe is an empty program, and the daemon's refusal of it is a sign of life. It is never
 * cached, so that it takes a worker to answer. */
static void
advance_probe(struct nv50cc_client *client)
{
    static const struct nv50cc_call call = {.background = true, .no_cache = true};
    if (!probe && now_ms() >= next_probe_ms) {
        probe = nv50cc_queue_open(client);
        if (probe)
            nv50cc_queue_submit(probe, &(struct nv50cc_request){0}, &call);
    }
    const struct nv50cc_result *result = probe ? nv50cc_queue_take(probe) : NULL;
    if (!result)
        return;

    failing = result->status != NV50CC_OK;
    if (failing)
        plan_probe();
    nv50cc_result_free(result);
    nv50cc_queue_close(probe);
    probe = NULL;
}

bool
daemon_is_healthy(struct nv50cc_client *client)
{
    if (!failing)
        return true;
    simple_mtx_lock(&lock);
    advance_probe(client);
    simple_mtx_unlock(&lock);
    return !failing;
}

void
daemon_has_failed(void)
{
    simple_mtx_lock(&lock);
    if (now_ms() - next_probe_ms > LONGEST_PAUSE_MS)
        pause_ms = FIRST_PAUSE_MS;
    if (!atomic_exchange(&failing, true))
        plan_probe();
    simple_mtx_unlock(&lock);
}
