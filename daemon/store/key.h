/* What a compile is known by. */
#ifndef DAEMON_STORE_KEY_H
#define DAEMON_STORE_KEY_H

#include "daemon/support/digest.h"

/* A tenant's name is its user's, a slash, and the app id if there is one: "uid:1000/org.game". */
enum { TENANT_NAME_SIZE = 192 };

/* The tenants whose names lie between these two, inclusive. */
struct scope {
    char first[TENANT_NAME_SIZE];
    char last[TENANT_NAME_SIZE];
};

/* The leading bytes of a scoped key, which are the same under every build of the compiler. */
enum { KEY_INPUT_BYTES = 8 };

struct key {
    struct digest content; /* SHA-256 of the body and the build id; packs are looked up by it */
    struct digest scoped;  /* one tenant's name for it, on disk and in Redis */
    struct digest recent;  /* its name in memory: its fingerprint if it has one, else `scoped` */
};

/* The linker's hash of this program, in hexadecimal. Empty if the linker made none. */
const char *build_id(void);

/* The hash of as much of a request's body as has been seen. With a `size` of 0 it starts afresh. */
struct body_hash {
    struct hasher hasher;
    size_t size;
};

/* `body` is from its start, and `size` never falls. */
void body_hash_advance(struct body_hash *hash, const uint8_t *body, size_t size);

/* `hash` is of the whole body. */
struct key key_finish(struct body_hash *hash, const char *tenant);

struct digest key_content(const void *body, size_t size, const char *build);

/* Ties a stored reply to its key and its tenant ("" in a pack). */
struct digest entry_checksum(const struct digest *key, const char *tenant, const void *reply,
                             size_t size);

/* One tenant; or, given a user's own tenant and `with_apps`, all of that user's. */
struct scope scope_of(const char *tenant, bool with_apps);
bool scope_holds(const struct scope *scope, const char *tenant);

#endif
