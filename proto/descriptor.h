/* Passing descriptors over a Unix socket. Neither call raises SIGPIPE. */
#ifndef PROTO_DESCRIPTOR_H
#define PROTO_DESCRIPTOR_H

#include <sys/types.h>

enum { DESCRIPTORS_LIMIT = 2 }; /* of `count` */

/* As send(), with the descriptors attached to the first byte. */
ssize_t descriptors_send(int socket, const void *bytes, size_t size, const int *descriptors,
                         size_t count);

/* As recv(). `descriptors` gets those that came with the bytes (close-on-exec), then -1s. */
ssize_t descriptors_receive(int socket, void *bytes, size_t size, int *descriptors, size_t count);

#endif
