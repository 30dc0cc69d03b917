#include "client/lib/uplink.h"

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
out_of_memory(struct uplink *uplink)
{
    return fail_for_good(&uplink->failure, "out of memory");
}

/* Judges a failed call on the socket. */
static bool
may_go_on(struct uplink *uplink)
{
    return errno == EAGAIN || errno == EINTR ||
           fail_for_now(&uplink->failure, "the connection to the daemon failed: %m");
}

static bool
gather_tls(struct uplink *uplink)
{
    return tls_take_output(uplink->tls, &uplink->output) || out_of_memory(uplink);
}

static bool
decrypt(struct uplink *uplink, const void *bytes, size_t size)
{
    return tls_decrypt(uplink->tls, bytes, size, &uplink->input, &uplink->failure) &&
           gather_tls(uplink) && uplink_flush(uplink);
}

bool
uplink_open(struct uplink *uplink, const char *address, unsigned attempt)
{
    struct dialled dialled;
    if (!dial(address, attempt, &dialled, &uplink->failure))
        return false;
    uplink->fd = dialled.fd;
    uplink->inode = inode_of(dialled.fd);
    if (!dialled.tls_host[0])
        return true;

    uplink->tls = tls_open(dialled.tls_host, &uplink->failure);
    return uplink->tls && decrypt(uplink, NULL, 0);
}

void
uplink_close(struct uplink *uplink)
{
    /* A forked child may have closed everything, and used the number for a file of its own. */
    if (uplink->fd >= 0 && inode_of(uplink->fd) == uplink->inode)
        close(uplink->fd);
    uplink->fd = -1;
    tls_close(uplink->tls);
    uplink->tls = NULL;
    buffer_free(&uplink->input);
    buffer_free(&uplink->output);
}

bool
uplink_is_established(const struct uplink *uplink)
{
    return uplink->fd >= 0 && (!uplink->tls || tls_is_established(uplink->tls));
}

bool
uplink_flush(struct uplink *uplink)
{
    struct buffer *output = &uplink->output;
    if (!buffer_size(output))
        return true;

    ssize_t sent = send(uplink->fd, output->memory + output->start, buffer_size(output),
                        MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0)
        return may_go_on(uplink);
    buffer_consume(output, sent);
    return true;
}

bool
uplink_send(struct uplink *uplink, struct nv50cc_bytes head, struct nv50cc_bytes body, bool holds)
{
    if (uplink->tls)
        return tls_encrypt(uplink->tls, head.data, head.size, &uplink->failure) &&
               tls_encrypt(uplink->tls, body.data, body.size, &uplink->failure) &&
               gather_tls(uplink) && (holds || uplink_flush(uplink));

    struct iovec parts[] = {{(void *)head.data, head.size}, {(void *)body.data, body.size}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = ARRAY_LENGTH(parts)};
    ssize_t sent = holds || buffer_size(&uplink->output)
                       ? 0
                       : sendmsg(uplink->fd, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && !may_go_on(uplink))
        return false;

    size_t taken = MAX(sent, 0);
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        size_t skipped = MIN(taken, parts[i].iov_len);
        taken -= skipped;
        if (skipped < parts[i].iov_len &&
            !buffer_append(&uplink->output, (char *)parts[i].iov_base + skipped,
                           parts[i].iov_len - skipped))
            return out_of_memory(uplink);
    }
    return true;
}

/* `size` holds the room on the way in, and what arrived on the way out. */
static bool
read_socket(struct uplink *uplink, void *bytes, size_t *size)
{
    ssize_t received = recv(uplink->fd, bytes, *size, MSG_DONTWAIT);
    *size = MAX(received, 0);
    if (received < 0)
        return may_go_on(uplink);
    return received || fail_for_now(&uplink->failure, "the daemon closed the connection");
}

bool
uplink_receive(struct uplink *uplink)
{
    if (uplink->tls) {
        uint8_t cipher[CIPHER_READ_BYTES];
        size_t size = sizeof cipher;
        return read_socket(uplink, cipher, &size) && (!size || decrypt(uplink, cipher, size));
    }

    struct buffer *input = &uplink->input;
    if (!buffer_reserve(input, READ_BYTES))
        return out_of_memory(uplink);
    size_t size = input->capacity - input->end;
    bool open = read_socket(uplink, input->memory + input->end, &size);
    input->end += size;
    return open;
}
