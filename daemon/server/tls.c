#include "daemon/server/tls.h"

#include "daemon/server/server.h"
#include "daemon/support/clock.h"
#include "daemon/support/log.h"

#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <unistd.h>

#define HANDSHAKE_DEADLINE (5 * SECOND)

enum { HANDSHAKE_LIMIT = 128 };

struct handshake {
    TAILQ_ENTRY(handshake) link;
    struct tls *tls;
    struct bufferevent *stream;
    struct event deadline;
    char peer[INET6_ADDRSTRLEN];
};

struct tls {
    struct server *server;
    SSL_CTX *context;
    TAILQ_HEAD(, handshake) handshakes; /* oldest first */
    int handshake_count;
};

static const char *
describe_error(unsigned long error)
{
    const char *reason =
        ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    ERR_clear_error();
    return reason ? reason : "unknown error";
}

/* Gives the file that could not be used, or NULL. */
static const char *
load_files(SSL_CTX *context, const struct options *options)
{
    if (SSL_CTX_use_certificate_chain_file(context, options->tls_certificate) != 1)
        return options->tls_certificate;
    if (SSL_CTX_use_PrivateKey_file(context, options->tls_key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return options->tls_key;
    if (SSL_CTX_load_verify_file(context, options->tls_authority) != 1)
        return options->tls_authority;
    return NULL;
}

static SSL_CTX *
create_context(const struct options *options)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context)
        return NULL;
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    /* A resumed session would skip the check of a certificate that has since expired. */
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    /* Without a password to try, OpenSSL would prompt for one and stop the loop. */
    SSL_CTX_set_default_passwd_cb_userdata(context, "");

    const char *unusable = load_files(context, options);
    if (!unusable)
        return context;
    log_line(LOG_ERR, "cannot use %s: %s", unusable, describe_error(ERR_peek_error()));
    SSL_CTX_free(context);
    return NULL;
}

/* Gives the stream to the caller. */
static struct bufferevent *
end_handshake(struct handshake *handshake)
{
    struct bufferevent *stream = handshake->stream;
    TAILQ_REMOVE(&handshake->tls->handshakes, handshake, link);
    handshake->tls->handshake_count--;
    evtimer_del(&handshake->deadline);
    free(handshake);
    return stream;
}

static void
refuse(struct handshake *handshake, const char *cause)
{
    log_line(LOG_WARNING, "refusing the TLS client at %s: %s", handshake->peer, cause);
    bufferevent_free(end_handshake(handshake));
}

static void
on_deadline(evutil_socket_t unused, short events, void *handshake)
{
    (void)unused;
    (void)events;
    refuse(handshake, "its handshake timed out");
}

static void
admit(struct handshake *handshake, const SSL *session)
{
    const X509_NAME *subject = X509_get_subject_name(SSL_get0_peer_certificate(session));
    const uint8_t *encoded;
    size_t size;
    if (X509_NAME_entry_count(subject) == 0 || !X509_NAME_get0_der(subject, &encoded, &size)) {
        refuse(handshake, "its certificate has no subject to name a tenant");
        return;
    }
    struct digest digest = digest_of(encoded, size, "", 0);
    char user[64] = "tls:";
    write_hex(user + strlen(user), &digest, 24);

    struct server *server = handshake->tls->server;
    struct bufferevent *stream = end_handshake(handshake);
    if (server->draining) {
        bufferevent_free(stream);
        return;
    }
    const char *refusal = connection_open(server, bufferevent_getfd(stream), stream, user, "");
    if (refusal)
        log_line(LOG_WARNING, "turning away %s: %s", user, refusal);
}

static void
on_handshake_event(struct bufferevent *stream, short events, void *handshake)
{
    const SSL *session = bufferevent_openssl_get_ssl(stream);
    long verdict = SSL_get_verify_result(session);
    unsigned long error = bufferevent_get_openssl_error(stream);
    if (events & BEV_EVENT_CONNECTED)
        admit(handshake, session);
    else if (verdict != X509_V_OK)
        refuse(handshake, X509_verify_cert_error_string(verdict));
    else if (BIO_number_read(SSL_get_rbio(session)) == 0)
        bufferevent_free(end_handshake(handshake)); /* a load balancer's probe */
    else
        refuse(handshake, ERR_GET_LIB(error) ? describe_error(error) : "it hung up");
}

static void
name_peer(int socket, char *name, size_t size)
{
    struct sockaddr_storage address;
    socklen_t address_size = sizeof address;
    if (getpeername(socket, (struct sockaddr *)&address, &address_size) == 0)
        getnameinfo((struct sockaddr *)&address, address_size, name, size, NULL, 0, NI_NUMERICHOST);
}

void
tls_accept(struct tls *tls, int socket)
{
    /* Dropping the oldest, not the newest, keeps stalled handshakes from locking others out. */
    if (tls->handshake_count == HANDSHAKE_LIMIT)
        refuse(TAILQ_FIRST(&tls->handshakes), "too many handshakes are under way");
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));

    struct handshake *handshake = malloc(sizeof *handshake);
    SSL *session = handshake ? SSL_new(tls->context) : NULL;
    struct bufferevent *stream =
        session ? bufferevent_openssl_socket_new(tls->server->base, socket, session,
                                                 BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
                : NULL;
    if (!stream) {
        free(handshake);
        close(socket);
        return;
    }
    *handshake = (struct handshake){.tls = tls, .stream = stream, .peer = "an unknown address"};
    name_peer(socket, handshake->peer, sizeof handshake->peer);
    TAILQ_INSERT_TAIL(&tls->handshakes, handshake, link);
    tls->handshake_count++;
    bufferevent_setcb(stream, NULL, NULL, on_handshake_event, handshake);
    evtimer_assign(&handshake->deadline, tls->server->base, on_deadline, handshake);
    evtimer_add(&handshake->deadline, INTERVAL(HANDSHAKE_DEADLINE));
}

struct tls *
tls_create(struct server *server)
{
    SSL_CTX *context = create_context(server->options);
    struct tls *tls = context ? malloc(sizeof *tls) : NULL;
    if (tls)
        *tls = (struct tls){server, context, TAILQ_HEAD_INITIALIZER(tls->handshakes)};
    else
        SSL_CTX_free(context);
    return tls;
}

void
tls_reload(struct tls *tls)
{
    SSL_CTX *context = create_context(tls->server->options);
    if (!context)
        return;
    SSL_CTX_free(tls->context);
    tls->context = context;
    log_line(LOG_INFO, "reloaded the certificates");
}

void
tls_destroy(struct tls *tls)
{
    for (struct handshake *handshake = TAILQ_FIRST(&tls->handshakes), *next; handshake;
         handshake = next) {
        next = TAILQ_NEXT(handshake, link);
        bufferevent_free(end_handshake(handshake));
    }
    SSL_CTX_free(tls->context);
    free(tls);
}
