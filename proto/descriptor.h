/* Passing one descriptor over a Unix socket. Neither call raises SIGPIPE. */
#ifndef PROTO_DESCRIPTOR_H
#define PROTO_DESCRIPTOR_H

#include <sys/types.h>

/* As send(), with `descriptor` attached to the first byte. */
ssize_t descriptor_send(int socket, const void *bytes, size_t size, int descriptor);

/* As recv(). `descriptor` gets what came with the bytes (close-on-exec), or -1. */
ssize_t descriptor_receive(int socket, void *bytes, size_t size, int *descriptor);

#endif
