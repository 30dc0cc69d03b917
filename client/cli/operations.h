/* Asking the daemon for something other than a compile. */
#ifndef CLIENT_CLI_OPERATIONS_H
#define CLIENT_CLI_OPERATIONS_H

#include "client/lib/client.h"
#include "util/arena.h"

#define OPERATION(name) NV50CC__REQUEST_ENVELOPE__OPERATION__##name

/* Long enough for a whole cache, or for warming that waits behind live work. */
enum { PATIENT_DEADLINE_MS = 60 * 60 * 1000 };

struct question {
    Nv50cc__RequestEnvelope__Operation operation;
    const char *subject;           /* for complaints */
    const char *app;               /* may be NULL */
    const ProtobufCMessage *query; /* may be NULL */
};

/* Gives the answer's body, in the arena, or complains and gives NULL data. */
struct nv50cc_bytes ask_for_bytes(struct arena *arena, struct nv50cc_client *client,
                                  struct question question);

/* Gives the answer as a message for protobuf_c_message_free_unpacked, or complains and gives NULL.
 */
void *ask_for_message(struct arena scratch, struct nv50cc_client *client, struct question question,
                      const ProtobufCMessageDescriptor *type);

#endif
