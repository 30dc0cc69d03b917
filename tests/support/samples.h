/* Requests for the daemon's tests. What each function gives is good until the next is called. */
#ifndef TESTS_SUPPORT_SAMPLES_H
#define TESTS_SUPPORT_SAMPLES_H

#include "tests/support/peer.h"

/* A small fragment shader. Each number has a reply of its own. */
const struct nv50cc_request *sample_request(unsigned number);
struct nv50cc_bytes sample_body(unsigned number);

/* The same, with a chain of `statements` that all reach the output, and `padding` bytes of
 * comment. */
const struct nv50cc_request *large_request(unsigned number, unsigned statements, size_t padding);
struct nv50cc_bytes large_body(unsigned number, unsigned statements, size_t padding);

struct nv50cc_bytes body_of_source(const char *fragment_source);

/* The reply must be, byte for byte, what the compiler gives in this process. */
void assert_right_reply(const struct response *response, struct nv50cc_bytes request);

/* The same for a result from the library, which it frees. Gives the tier. */
int check_result(const struct nv50cc_result *result, const struct nv50cc_request *request);

#endif
