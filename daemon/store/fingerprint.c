/* As in digest.c, OpenSSL's EVP interface would take too long to start. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "daemon/store/fingerprint.h"

#include <openssl/aes.h>
#include <openssl/modes.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 16, NONCE_BYTES = 12 };

struct fingerprinter {
    AES_KEY secret;
    GCM128_CONTEXT *state;
};

static void
encrypt_block(const unsigned char plain[BLOCK_BYTES], unsigned char cipher[BLOCK_BYTES],
              const void *secret)
{
    AES_encrypt(plain, cipher, secret);
}

struct fingerprinter *
fingerprinter_create(void)
{
    struct fingerprinter *fingerprinter = malloc(sizeof *fingerprinter);
    if (!fingerprinter)
        return NULL;
    uint8_t secret[BLOCK_BYTES];
    arc4random_buf(secret, sizeof secret);
    AES_set_encrypt_key(secret, 8 * sizeof secret, &fingerprinter->secret);
    fingerprinter->state = CRYPTO_gcm128_new(&fingerprinter->secret, encrypt_block);
    if (fingerprinter->state)
        return fingerprinter;
    free(fingerprinter);
    return NULL;
}

void
fingerprinter_destroy(struct fingerprinter *fingerprinter)
{
    if (fingerprinter)
        CRYPTO_gcm128_release(fingerprinter->state);
    free(fingerprinter);
}

struct digest
fingerprint_of(struct fingerprinter *fingerprinter, const char *tenant, const void *body,
               size_t size)
{
    static const uint8_t nonce[NONCE_BYTES];
    CRYPTO_gcm128_setiv(fingerprinter->state, nonce, sizeof nonce);
    CRYPTO_gcm128_aad(fingerprinter->state, (const uint8_t *)tenant, strlen(tenant) + 1);
    CRYPTO_gcm128_aad(fingerprinter->state, body, size);

    /* A table looks at the end of a digest. */
    struct digest digest = {0};
    CRYPTO_gcm128_tag(fingerprinter->state, digest.bytes + sizeof digest - BLOCK_BYTES,
                      BLOCK_BYTES);
    return digest;
}
