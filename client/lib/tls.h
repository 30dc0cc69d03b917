/* TLS 1.3 between buffers, with both sides verified. It never touches the socket, which OpenSSL
 * would write in a way that raises SIGPIPE. OpenSSL is loaded on first use. */
#ifndef CLIENT_LIB_TLS_H
#define CLIENT_LIB_TLS_H

#include "client/lib/buffer.h"
#include "client/lib/failure.h"

/* Reads the files that NV50CC_TLS_CERT, _KEY and _CA name. NULL on failure. */
struct tls *tls_open(const char *host, struct failure *failure);
void tls_close(struct tls *tls);

bool tls_is_established(const struct tls *tls);

/* Takes bytes from the peer (at first none), and appends what they hold to `plain`. */
bool tls_decrypt(struct tls *tls, const void *bytes, size_t size, struct buffer *plain,
                 struct failure *failure);

/* Only once established. */
bool tls_encrypt(struct tls *tls, const void *bytes, size_t size, struct failure *failure);

/* Appends what the two calls above have left for the peer. False when out of memory. */
bool tls_take_output(struct tls *tls, struct buffer *output);

#endif
