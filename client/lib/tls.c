#include "client/lib/tls.h"

#include <dlfcn.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <pthread.h>
#include <stdlib.h>

#define OPENSSL_FUNCTIONS(X)                                                                       \
    X(BIO_ctrl_pending);                                                                           \
    X(BIO_new);                                                                                    \
    X(BIO_read);                                                                                   \
    X(BIO_s_mem);                                                                                  \
    X(BIO_write);                                                                                  \
    X(ERR_clear_error);                                                                            \
    X(ERR_get_error);                                                                              \
    X(ERR_reason_error_string);                                                                    \
    X(SSL_CTX_ctrl);                                                                               \
    X(SSL_CTX_free);                                                                               \
    X(SSL_CTX_load_verify_file);                                                                   \
    X(SSL_CTX_new);                                                                                \
    X(SSL_CTX_set_ciphersuites);                                                                   \
    X(SSL_CTX_set_default_passwd_cb_userdata);                                                     \
    X(SSL_CTX_set_verify);                                                                         \
    X(SSL_CTX_use_PrivateKey_file);                                                                \
    X(SSL_CTX_use_certificate_chain_file);                                                         \
    X(SSL_ctrl);                                                                                   \
    X(SSL_free);                                                                                   \
    X(SSL_get_error);                                                                              \
    X(SSL_get_verify_result);                                                                      \
    X(SSL_is_init_finished);                                                                       \
    X(SSL_new);                                                                                    \
    X(SSL_read);                                                                                   \
    X(SSL_set1_host);                                                                              \
    X(SSL_set_bio);                                                                                \
    X(SSL_set_connect_state);                                                                      \
    X(SSL_write);                                                                                  \
    X(TLS_client_method);                                                                          \
    X(X509_verify_cert_error_string)

enum { RECORD_BYTES = 16 << 10 };

static struct {
#define DECLARE(name) __typeof__(&(name)) name // NOLINT(bugprone-macro-parentheses)
    OPENSSL_FUNCTIONS(DECLARE);
    bool loaded;
} openssl;

struct tls {
    SSL *session;
    BIO *incoming; /* both belong to the session */
    BIO *outgoing;
};

static void
load_openssl(void)
{
    void *library = dlopen("libssl.so.3", RTLD_NOW | RTLD_LOCAL);
    bool found = library;
#define LOOK_UP(name) found = found && (openssl.name = dlsym(library, #name))
    OPENSSL_FUNCTIONS(LOOK_UP);
    openssl.loaded = found;
}

static const char *
openssl_error(void)
{
    unsigned long error = openssl.ERR_get_error();
    openssl.ERR_clear_error();
    if (ERR_SYSTEM_ERROR(error))
        return strerror(ERR_GET_REASON(error));
    return openssl.ERR_reason_error_string(error) ?: "unknown error";
}

static bool
configure(SSL_CTX *context, struct failure *failure)
{
    const char *certificate = secure_getenv("NV50CC_TLS_CERT");
    const char *key = secure_getenv("NV50CC_TLS_KEY");
    const char *authority = secure_getenv("NV50CC_TLS_CA");
    if (!certificate || !key || !authority)
        return fail_for_good(failure, "a tls:// address needs a certificate: set NV50CC_TLS_CERT, "
                                      "NV50CC_TLS_KEY and NV50CC_TLS_CA");

    openssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_3_VERSION, NULL);
    /* OpenSSL's usual three, the quickest first: the cipher is much of a hit's time. */
    openssl.SSL_CTX_set_ciphersuites(
        context, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");
    openssl.SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    /* With no passphrase at all, OpenSSL would ask for one on the application's terminal. */
    openssl.SSL_CTX_set_default_passwd_cb_userdata(context, "");

    if (openssl.SSL_CTX_use_certificate_chain_file(context, certificate) != 1)
        return fail_for_good(failure, "NV50CC_TLS_CERT=%s: %s", certificate, openssl_error());
    if (openssl.SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1)
        return fail_for_good(failure, "NV50CC_TLS_KEY=%s: %s", key, openssl_error());
    if (openssl.SSL_CTX_load_verify_file(context, authority) != 1)
        return fail_for_good(failure, "NV50CC_TLS_CA=%s: %s", authority, openssl_error());
    return true;
}

static bool
start_session(struct tls *tls, SSL_CTX *context, const char *host)
{
    tls->session = openssl.SSL_new(context);
    if (!tls->session)
        return false;
    tls->incoming = openssl.BIO_new(openssl.BIO_s_mem());
    tls->outgoing = openssl.BIO_new(openssl.BIO_s_mem());
    openssl.SSL_set_bio(tls->session, tls->incoming, tls->outgoing);
    openssl.SSL_set_connect_state(tls->session);
    openssl.SSL_ctrl(tls->session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                     (void *)host);
    return tls->incoming && tls->outgoing && openssl.SSL_set1_host(tls->session, host) == 1;
}

struct tls *
tls_open(const char *host, struct failure *failure)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_openssl);
    if (!openssl.loaded) {
        fail_for_good(failure, "a tls:// address needs OpenSSL's libssl.so.3");
        return NULL;
    }

    /* A context for each connection reads renewed certificates, and shares nothing over a fork. */
    openssl.ERR_clear_error();
    SSL_CTX *context = openssl.SSL_CTX_new(openssl.TLS_client_method());
    struct tls *tls = calloc(1, sizeof *tls);
    fail_for_good(failure, "cannot start a TLS session");
    if (!context || !tls || !configure(context, failure) || !start_session(tls, context, host)) {
        tls_close(tls);
        tls = NULL;
    }
    openssl.SSL_CTX_free(context);
    return tls;
}

void
tls_close(struct tls *tls)
{
    if (tls)
        openssl.SSL_free(tls->session);
    free(tls);
}

bool
tls_is_established(const struct tls *tls)
{
    return openssl.SSL_is_init_finished(tls->session);
}

static bool
explain_stop(struct tls *tls, int outcome, struct failure *failure)
{
    int error = openssl.SSL_get_error(tls->session, outcome);
    if (error == SSL_ERROR_WANT_READ)
        return true;
    if (error == SSL_ERROR_ZERO_RETURN)
        return fail_for_now(failure, "the daemon closed the connection");

    const char *cause = openssl_error();
    long verdict = openssl.SSL_get_verify_result(tls->session);
    if (verdict != X509_V_OK)
        return fail_for_good(failure, "the daemon's certificate is refused: %s",
                             openssl.X509_verify_cert_error_string(verdict));
    return fail_for_good(failure, "TLS with the daemon failed: %s", cause);
}

bool
tls_decrypt(struct tls *tls, const void *bytes, size_t size, struct buffer *plain,
            struct failure *failure)
{
    openssl.ERR_clear_error();
    if (size && openssl.BIO_write(tls->incoming, bytes, size) <= 0)
        return fail_for_good(failure, "out of memory");

    while (buffer_reserve(plain, RECORD_BYTES)) {
        int length = openssl.SSL_read(tls->session, plain->memory + plain->end, RECORD_BYTES);
        if (length <= 0)
            return explain_stop(tls, length, failure);
        plain->end += length;
    }
    return fail_for_good(failure, "out of memory");
}

bool
tls_encrypt(struct tls *tls, const void *bytes, size_t size, struct failure *failure)
{
    return !size || openssl.SSL_write(tls->session, bytes, size) > 0 ||
           fail_for_now(failure, "TLS with the daemon failed: %s", openssl_error());
}

bool
tls_take_output(struct tls *tls, struct buffer *output)
{
    size_t size = openssl.BIO_ctrl_pending(tls->outgoing);
    if (!buffer_reserve(output, size))
        return false;
    if (size)
        output->end += openssl.BIO_read(tls->outgoing, output->memory + output->end, size);
    return true;
}
