/* A byte stream to a daemon, plain or encrypted, that never blocks. A call that gives false leaves
 * the cause in `failure`, and the connection fit only for closing. */
#ifndef CLIENT_LIB_UPLINK_H
#define CLIENT_LIB_UPLINK_H

#include "api/nv50cc.h"
#include "client/lib/buffer.h"
#include "client/lib/failure.h"

#include <sys/types.h>

struct uplink {
    int fd; /* -1 when closed */
    ino_t inode;
    struct tls *tls;
    struct buffer input;  /* as plain bytes */
    struct buffer output; /* what the socket has not taken yet */
    struct failure failure;
};

bool uplink_open(struct uplink *uplink, const char *address, unsigned attempt);
void uplink_close(struct uplink *uplink);

/* Open, and past any handshake. Only then may frames be sent. */
bool uplink_is_established(const struct uplink *uplink);

/* Takes a whole frame, of which the caller keeps nothing. One that it `holds` goes out with the
 * next flush. */
bool uplink_send(struct uplink *uplink, struct nv50cc_bytes head, struct nv50cc_bytes body,
                 bool holds);
bool uplink_flush(struct uplink *uplink);

/* Appends what has arrived to `input`. */
bool uplink_receive(struct uplink *uplink);

#endif
