/* What the daemons put in Redis is named and sealed with a secret that only they hold, so access to
 * Redis shows neither tenants nor shaders, and cannot plant or move an entry. */
#ifndef DAEMON_STORE_SEAL_H
#define DAEMON_STORE_SEAL_H

#include "daemon/support/blob.h"
#include "daemon/support/digest.h"

#include <openssl/evp.h>

enum { SEAL_TAG_SIZE = 33 }; /* as a terminated string */

struct seal {
    struct digest naming_key;
    struct digest sealing_key;
    EVP_CIPHER *cipher;
    EVP_CIPHER_CTX *context;
};

/* NULL, or what is wrong with the file. Even then the seal must be destroyed. */
const char *seal_create(struct seal *seal, const char *secret_path);
void seal_destroy(struct seal *seal);

/* A name for the bytes that means nothing without the secret. */
void seal_tag(const struct seal *seal, const void *bytes, size_t size, char tag[SEAL_TAG_SIZE]);

/* `name` is authenticated along with the value. Both give NULL on failure. */
struct blob *seal_close(struct seal *seal, const char *name, const struct blob *value);
struct blob *seal_open(struct seal *seal, const char *name, const uint8_t *sealed, size_t size);

#endif
