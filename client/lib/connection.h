/* A byte stream to a daemon, plain or encrypted, that never blocks. A call that gives false leaves
 * the cause in `failure`, and the connection fit only for closing. */
#ifndef CLIENT_LIB_CONNECTION_H
#define CLIENT_LIB_CONNECTION_H

#include "api/nv50cc.h"
#include "client/lib/buffer.h"
#include "client/lib/failure.h"

#include <sys/types.h>

struct connection {
    int fd; /* -1 when closed */
    ino_t inode;
    struct tls *tls;
    struct buffer input;  /* as plain bytes */
    struct buffer output; /* what the socket has not taken yet */
    struct failure failure;
};

bool connection_open(struct connection *connection, const char *address, unsigned attempt);
void connection_close(struct connection *connection);

/* Open, and past any handshake. Only then may frames be sent. */
bool connection_is_established(const struct connection *connection);

/* Takes a whole frame, of which the caller keeps nothing. */
bool connection_send(struct connection *connection, struct nv50cc_bytes head,
                     struct nv50cc_bytes body);
bool connection_flush(struct connection *connection);

/* Appends what has arrived to `input`. */
bool connection_receive(struct connection *connection);

#endif
