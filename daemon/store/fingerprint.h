/* A name for a tenant's request that takes a fifth of SHA-256's time, so that a hit in memory need
 * not wait for the key. It is GHASH under a secret of this process. Since no fingerprint is ever
 * shown or stored, nobody can find two requests that share one. */
#ifndef DAEMON_STORE_FINGERPRINT_H
#define DAEMON_STORE_FINGERPRINT_H

#include "daemon/support/digest.h"

/* A larger body is hashed as it arrives instead, so as not to hold up the loop. */
enum { FINGERPRINTED_BYTES = 512 << 10 };

/* NULL when out of memory. */
struct fingerprinter *fingerprinter_create(void);
void fingerprinter_destroy(struct fingerprinter *fingerprinter);

struct digest fingerprint_of(struct fingerprinter *fingerprinter, const char *tenant,
                             const void *body, size_t size);

#endif
