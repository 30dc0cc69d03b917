/* The sockets that the daemon listens on: its own, or those that systemd passed. */
#ifndef DAEMON_SERVER_LISTENER_H
#define DAEMON_SERVER_LISTENER_H

#include "daemon/support/clock.h"

#include <stdbool.h>

struct server;

/* How long to stop accepting after a failure, such as running out of descriptors. The client stays
 * in the backlog, and would wake us again at once. */
#define ACCEPT_BACK_OFF (100 * MILLISECOND)

/* Both give false or -1, with the cause logged, on failure. */
bool listeners_open(struct server *server);
int listen_on_network(const char *host_and_port);

void listeners_close(struct server *server);

/* Serves a connected Unix socket as its peer's own tenant. */
bool serve_local_socket(struct server *server, int socket);

#endif
