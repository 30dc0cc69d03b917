/* What a caller gets for a job: the daemon's answer, unpacked and checked, or an error. */
#ifndef CLIENT_LIB_RESULT_H
#define CLIENT_LIB_RESULT_H

#include "api/nv50cc.h"
#include "proto/frame.h"

struct result {
    struct nv50cc_result public;
    struct nv50cc_bytes body; /* in place of the reply, for an operation other than COMPILE */
};

extern const struct result result_out_of_memory;

/* These give NULL when out of memory. */
struct result *result_of_error(enum nv50cc_status status, const char *message);
struct result *result_of_answer(const Nv50cc__ReplyEnvelope *envelope, struct nv50cc_bytes body,
                                bool holds_reply);

#endif
