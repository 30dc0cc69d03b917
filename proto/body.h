/* The only conversion between the public structs and the bytes of a frame's body (body.proto).
 *
 * Everything is allocated in the arena, whose exhaustion unwinds as usual. What is unpacked does
 * not point into the bytes, and has no NULL string. */
#ifndef PROTO_BODY_H
#define PROTO_BODY_H

#include "api/nv50cc.h"
#include "util/arena.h"

/* The bytes are canonical, since they are the cache key: defaults are left out, and lists whose
 * order means nothing are sorted. */
struct nv50cc_bytes body_pack_request(struct arena *arena, const struct nv50cc_request *request);

/* A NULL string is packed as an empty one. */
struct nv50cc_bytes body_pack_reply(struct arena *arena, const struct nv50cc_reply *reply);

/* False if the bytes are malformed. A request with a field that we do not know counts as such,
 * since ignoring the field would compile something else than was asked for. */
bool body_unpack_request(struct arena *arena, struct nv50cc_bytes body,
                         struct nv50cc_request *request);
bool body_unpack_reply(struct arena *arena, struct nv50cc_bytes body, struct nv50cc_reply *reply);

#endif
