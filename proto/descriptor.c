#include "proto/descriptor.h"

#include <string.h>
#include <sys/socket.h>

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

ssize_t
descriptor_send(int socket, const void *bytes, size_t size, int descriptor)
{
    union control control = {.bytes = {0}};
    control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(control.bytes + CMSG_LEN(0), &descriptor, sizeof descriptor);

    struct iovec data = {(void *)bytes, size};
    struct msghdr message = {
        .msg_iov = &data,
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = sizeof control,
    };
    return sendmsg(socket, &message, MSG_NOSIGNAL);
}

ssize_t
descriptor_receive(int socket, void *bytes, size_t size, int *descriptor)
{
    union control control;
    struct iovec data = {bytes, size};
    /* With room for exactly one descriptor, the kernel closes any others. */
    struct msghdr message = {
        .msg_iov = &data,
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = CMSG_LEN(sizeof *descriptor),
    };
    ssize_t count = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);

    *descriptor = -1;
    if (count >= 0 && message.msg_controllen >= CMSG_LEN(sizeof *descriptor) &&
        control.header.cmsg_level == SOL_SOCKET && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(descriptor, control.bytes + CMSG_LEN(0), sizeof *descriptor);
    return count;
}
