/* Sends requests in the background, a few at a time, and counts what becomes of them. */
#ifndef CLIENT_CLI_WARMER_H
#define CLIENT_CLI_WARMER_H

#include "client/inputs/service.h"
#include "util/arena.h"

struct warmer {
    struct service service;
    struct nv50cc_queue *queue;
    bool collects; /* for a pack */
    unsigned window;
    unsigned outstanding;

    size_t compiled_count;
    size_t cached_count;
    size_t refused_count;
    size_t failed_count; /* the service's fault */
    bool daemon_is_gone;
    char *last_refusal; /* so that one fault is not printed for each chip */

    bool shows_progress;
    double drawn_us;
};

/* `jobs` is 0 for all cores. With `collects`, the daemon is a private one without a cache. On
 * failure it complains and gives false. */
bool warmer_start(struct warmer *warmer, unsigned jobs, bool collects);

/* `name` is for complaints. Waits while the window is full. */
void warmer_submit(struct warmer *warmer, const struct nv50cc_request *request, const char *name);

/* Counts an input that gave no request. */
void warmer_refuse(struct warmer *warmer, const char *message);

void warmer_show_progress(struct warmer *warmer, size_t done, size_t total);

/* False after an interrupt, or once the daemon is gone. */
bool warmer_may_go_on(const struct warmer *warmer);

/* Stops the service. After an interrupt, the program then ends by that signal. */
void warmer_stop(struct warmer *warmer);

/* Waits for the rest, prints the summary, writes the pack unless `pack` is NULL, stops, and gives
 * the exit status. */
int warmer_finish(struct warmer *warmer, struct arena scratch, const char *pack);

#endif
