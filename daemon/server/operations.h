/* Every operation but compiling and cancelling. */
#ifndef DAEMON_SERVER_OPERATIONS_H
#define DAEMON_SERVER_OPERATIONS_H

#include "daemon/server/connection.h"

void operation_run(struct connection *connection, const Nv50cc__RequestEnvelope *envelope,
                   const struct frame *frame);

#endif
