/* Shared bytes. Only the event loop's thread may retain or release them. */
#ifndef DAEMON_SUPPORT_BLOB_H
#define DAEMON_SUPPORT_BLOB_H

#include "util/macros.h"

struct blob {
    uint8_t *data; /* within `storage` */
    size_t size;
    size_t references;
    uint8_t storage[];
};

/* Both give NULL when out of memory. */
struct blob *blob_create(size_t size);
struct blob *blob_copy(const void *bytes, size_t size);

static inline struct blob *
blob_retain(struct blob *blob)
{
    blob->references++;
    return blob;
}

/* Accepts NULL. */
void blob_release(struct blob *blob);

#endif
