#include "proto/descriptor.h"

#include <string.h>
#include <sys/socket.h>

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(DESCRIPTORS_LIMIT * sizeof(int))];
};

ssize_t
descriptors_send(int socket, const void *bytes, size_t size, const int *descriptors, size_t count)
{
    union control control = {.bytes = {0}};
    control.header.cmsg_len = CMSG_LEN(count * sizeof *descriptors);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(control.bytes + CMSG_LEN(0), descriptors, count * sizeof *descriptors);

    struct iovec data = {(void *)bytes, size};
    struct msghdr message = {
        .msg_iov = &data,
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = CMSG_SPACE(count * sizeof *descriptors),
    };
    return sendmsg(socket, &message, MSG_NOSIGNAL);
}

ssize_t
descriptors_receive(int socket, void *bytes, size_t size, int *descriptors, size_t count)
{
    union control control;
    struct iovec data = {bytes, size};
    /* With room for exactly so many descriptors, the kernel closes any others. */
    struct msghdr message = {
        .msg_iov = &data,
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = CMSG_LEN(count * sizeof *descriptors),
    };
    ssize_t received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);

    memset(descriptors, -1, count * sizeof *descriptors);
    if (received >= 0 && message.msg_controllen > CMSG_LEN(0) &&
        control.header.cmsg_level == SOL_SOCKET && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(descriptors, control.bytes + CMSG_LEN(0), control.header.cmsg_len - CMSG_LEN(0));
    return received;
}
