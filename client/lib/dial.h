/* From an address to a stream socket. */
#ifndef CLIENT_LIB_DIAL_H
#define CLIENT_LIB_DIAL_H

#include "client/lib/failure.h"

#include <netdb.h>

struct dialled {
    int fd;
    char tls_host[NI_MAXHOST]; /* whom the certificate must name; empty for a local socket */
};

/* NULL stands for the default paths. `attempt` chooses among a host's addresses, and a TCP
 * connection may still be under way on return. */
bool dial(const char *address, unsigned attempt, struct dialled *dialled, struct failure *failure);

/* Sends an ADOPT frame with `fd` attached. `app` may be NULL. */
bool send_adoption(int socket, int fd, const char *app);

#endif
