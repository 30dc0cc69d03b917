#include "client/lib/connection.h"

#include "client/lib/dial.h"
#include "client/lib/tls.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 32 << 10, CIPHER_READ_BYTES = 8 << 10 };

static ino_t
inode_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

static bool
out_of_memory(struct connection *connection)
{
    return fail_for_good(&connection->failure, "out of memory");
}

/* Judges a failed call on the socket. */
static bool
may_go_on(struct connection *connection)
{
    return errno == EAGAIN || errno == EINTR ||
           fail_for_now(&connection->failure, "the connection to the daemon failed: %m");
}

static bool
flush_tls(struct connection *connection)
{
    if (!tls_take_output(connection->tls, &connection->output))
        return out_of_memory(connection);
    return connection_flush(connection);
}

static bool
decrypt(struct connection *connection, const void *bytes, size_t size)
{
    return tls_decrypt(connection->tls, bytes, size, &connection->input, &connection->failure) &&
           flush_tls(connection);
}

bool
connection_open(struct connection *connection, const char *address, unsigned attempt)
{
    struct dialled dialled;
    if (!dial(address, attempt, &dialled, &connection->failure))
        return false;
    connection->fd = dialled.fd;
    connection->inode = inode_of(dialled.fd);
    if (!dialled.tls_host[0])
        return true;

    connection->tls = tls_open(dialled.tls_host, &connection->failure);
    return connection->tls && decrypt(connection, NULL, 0);
}

void
connection_close(struct connection *connection)
{
    /* A forked child may have closed everything, and used the number for a file of its own. */
    if (connection->fd >= 0 && inode_of(connection->fd) == connection->inode)
        close(connection->fd);
    connection->fd = -1;
    tls_close(connection->tls);
    connection->tls = NULL;
    buffer_free(&connection->input);
    buffer_free(&connection->output);
}

bool
connection_is_established(const struct connection *connection)
{
    return connection->fd >= 0 && (!connection->tls || tls_is_established(connection->tls));
}

bool
connection_flush(struct connection *connection)
{
    struct buffer *output = &connection->output;
    if (!buffer_size(output))
        return true;

    ssize_t sent = send(connection->fd, output->memory + output->start, buffer_size(output),
                        MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0)
        return may_go_on(connection);
    buffer_consume(output, sent);
    return true;
}

bool
connection_send(struct connection *connection, struct nv50cc_bytes head, struct nv50cc_bytes body)
{
    if (connection->tls)
        return tls_encrypt(connection->tls, head.data, head.size, &connection->failure) &&
               tls_encrypt(connection->tls, body.data, body.size, &connection->failure) &&
               flush_tls(connection);

    struct iovec parts[] = {{(void *)head.data, head.size}, {(void *)body.data, body.size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = ARRAY_LENGTH(parts)};
    ssize_t sent = buffer_size(&connection->output)
                       ? 0
                       : sendmsg(connection->fd, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && !may_go_on(connection))
        return false;

    size_t taken = MAX(sent, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        size_t skipped = MIN(taken, parts[i].iov_len);
        taken -= skipped;
        if (skipped < parts[i].iov_len &&
            !buffer_append(&connection->output, (char *)parts[i].iov_base + skipped,
                           parts[i].iov_len - skipped))
            return out_of_memory(connection);
    }
    return true;
}

/* `size` holds the room on the way in, and what arrived on the way out. */
static bool
read_socket(struct connection *connection, void *bytes, size_t *size)
{
    ssize_t received = recv(connection->fd, bytes, *size, MSG_DONTWAIT);
    *size = MAX(received, 0);
    if (received < 0)
        return may_go_on(connection);
    return received || fail_for_now(&connection->failure, "the daemon closed the connection");
}

bool
connection_receive(struct connection *connection)
{
    if (connection->tls) {
        uint8_t cipher[CIPHER_READ_BYTES];
        size_t size = sizeof cipher;
        return read_socket(connection, cipher, &size) &&
               (!size || decrypt(connection, cipher, size));
    }

    struct buffer *input = &connection->input;
    if (!buffer_reserve(input, READ_BYTES))
        return out_of_memory(connection);
    size_t size = input->capacity - input->end;
    bool open = read_socket(connection, input->memory + input->end, &size);
    input->end += size;
    return open;
}
