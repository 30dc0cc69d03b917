#include "daemon/support/blob.h"

#include <stdlib.h>

struct blob *
blob_create(size_t size)
{
    struct blob *blob = malloc(sizeof *blob + size);
    if (blob)
        *blob = (struct blob){.data = blob->storage, .size = size, .references = 1};
    return blob;
}

struct blob *
blob_copy(const void *bytes, size_t size)
{
    struct blob *blob = blob_create(size);
    if (blob && size)
        memcpy(blob->data, bytes, size);
    return blob;
}

void
blob_release(struct blob *blob)
{
    if (blob && --blob->references == 0)
        free(blob);
}
