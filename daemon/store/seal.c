/* A sealed value is a version byte, a random nonce, the AES-256-GCM ciphertext and its tag. */
#include "daemon/store/seal.h"

#include <ctype.h>
#include <errno.h>
#include <openssl/rand.h>
#include <stdio.h>

enum {
    FORMAT_VERSION = 1,
    NONCE_BYTES = 12,
    HEADER_BYTES = 1 + NONCE_BYTES,
    PROOF_BYTES = 16,
    SECRET_MINIMUM = 32,
};

static struct digest
derive_key(const char *purpose, const uint8_t *secret, size_t size)
{
    return digest_of(purpose, strlen(purpose) + 1, secret, size);
}

const char *
seal_create(struct seal *seal, const char *secret_path)
{
    *seal = (struct seal){0};
    FILE *file = fopen(secret_path, "rbe");
    if (!file)
        return strerror(errno);
    uint8_t secret[4096];
    size_t size = fread(secret, 1, sizeof secret, file);
    fclose(file);
    if (size < SECRET_MINIMUM)
        return "a secret needs at least 32 bytes";
    /* Copies of a secret in text should agree, however their line ends. */
    while (size > SECRET_MINIMUM && isspace(secret[size - 1]))
        size--;

    seal->naming_key = derive_key("nv50cc naming", secret, size);
    seal->sealing_key = derive_key("nv50cc sealing", secret, size);
    OPENSSL_cleanse(secret, sizeof secret);
    seal->cipher = EVP_CIPHER_fetch(NULL, "AES-256-GCM", NULL);
    seal->context = EVP_CIPHER_CTX_new();
    return seal->cipher && seal->context ? NULL : "OpenSSL has no AES-256-GCM";
}

void
seal_destroy(struct seal *seal)
{
    EVP_CIPHER_CTX_free(seal->context);
    EVP_CIPHER_free(seal->cipher);
    OPENSSL_cleanse(seal, sizeof *seal);
}

void
seal_tag(const struct seal *seal, const void *bytes, size_t size, char tag[SEAL_TAG_SIZE])
{
    struct digest digest = digest_of(&seal->naming_key, sizeof seal->naming_key, bytes, size);
    write_hex(tag, digest.bytes, SEAL_TAG_SIZE / 2);
}

static bool
transform(struct seal *seal, bool encrypt, const char *name, const uint8_t *header,
          const uint8_t *from, uint8_t *to, int size)
{
    int written;
    return EVP_CipherInit_ex2(seal->context, seal->cipher, seal->sealing_key.bytes, header + 1,
                              encrypt, NULL) &&
           EVP_CipherUpdate(seal->context, NULL, &written, (const uint8_t *)name, strlen(name)) &&
           EVP_CipherUpdate(seal->context, to, &written, from, size);
}

struct blob *
seal_close(struct seal *seal, const char *name, const struct blob *value)
{
    struct blob *sealed = blob_create(HEADER_BYTES + value->size + PROOF_BYTES);
    if (!sealed)
        return NULL;
    uint8_t *header = sealed->data;
    uint8_t *proof = header + HEADER_BYTES + value->size;
    header[0] = FORMAT_VERSION;
    if (RAND_bytes(header + 1, NONCE_BYTES) == 1 &&
        transform(seal, true, name, header, value->data, header + HEADER_BYTES, value->size) &&
        EVP_CipherFinal_ex(seal->context, proof, &(int){0}) &&
        EVP_CIPHER_CTX_ctrl(seal->context, EVP_CTRL_AEAD_GET_TAG, PROOF_BYTES, proof) > 0)
        return sealed;
    blob_release(sealed);
    return NULL;
}

struct blob *
seal_open(struct seal *seal, const char *name, const uint8_t *sealed, size_t size)
{
    if (size < HEADER_BYTES + PROOF_BYTES || sealed[0] != FORMAT_VERSION)
        return NULL;
    struct blob *value = blob_create(size - HEADER_BYTES - PROOF_BYTES);
    if (!value)
        return NULL;
    uint8_t proof[PROOF_BYTES];
    memcpy(proof, sealed + size - PROOF_BYTES, PROOF_BYTES);
    if (transform(seal, false, name, sealed, sealed + HEADER_BYTES, value->data, value->size) &&
        EVP_CIPHER_CTX_ctrl(seal->context, EVP_CTRL_AEAD_SET_TAG, PROOF_BYTES, proof) > 0 &&
        EVP_CipherFinal_ex(seal->context, proof, &(int){0}) > 0)
        return value;
    blob_release(value);
    return NULL;
}
