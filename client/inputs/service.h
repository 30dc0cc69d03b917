/* The daemon that a command-line tool talks to: the one that is listening, or else a private one
 * that lasts as long as the command. */
#ifndef CLIENT_INPUTS_SERVICE_H
#define CLIENT_INPUTS_SERVICE_H

#include "api/nv50cc.h"

#include <sys/types.h>

struct service_options {
    unsigned workers; /* of a private daemon; 0 for its default */
    bool uncached;    /* always a private daemon, with no cache and no packs */
};

struct service {
    struct nv50cc_client *client;
    pid_t private_daemon; /* 0 if there is none */
    int door;             /* the private daemon's fd:N */
};

/* Follows NV50CC_SERVER. On failure it prints the cause and gives false: exit with EXIT_SERVICE. */
bool service_start(struct service *service, struct service_options options);

/* Closes the client, and waits for a private daemon to write out its cache. */
void service_stop(struct service *service);

#endif
