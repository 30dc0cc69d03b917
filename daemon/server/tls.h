/* TLS 1.3, with a certificate on both sides. The subject of the client's names its user. */
#ifndef DAEMON_SERVER_TLS_H
#define DAEMON_SERVER_TLS_H

struct server;

/* NULL, with the cause logged, if the certificates cannot be used. */
struct tls *tls_create(struct server *server);
void tls_destroy(struct tls *tls);

/* Reads the files again for new connections. If they cannot be used, the old ones stay. */
void tls_reload(struct tls *tls);

/* Takes over the socket, which becomes a connection if its handshake succeeds. */
void tls_accept(struct tls *tls, int socket);

#endif
