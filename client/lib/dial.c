#include "client/lib/dial.h"

#include "proto/descriptor.h"
#include "proto/frame.h"

#include <errno.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

static const char system_socket[] = "/run/nv50cc/socket";

/* Lets a large request go out in one call. */
enum { SEND_BUFFER_BYTES = 1 << 20 };

/* A host that vanishes closes nothing. After this long unacknowledged, another is tried. */
enum { SILENT_HOST_MS = 10000 };

static bool
dial_path(const char *path, int *fd, struct failure *failure)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof name.sun_path)
        return fail_for_good(failure, "the socket path %s is too long", path);
    memcpy(name.sun_path, path, strlen(path));

    *fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*fd >= 0 && connect(*fd, (struct sockaddr *)&name, sizeof name) == 0)
        return true;

    fail_for_now(failure, "cannot connect to %s: %m", path);
    if (*fd >= 0)
        close(*fd);
    return false;
}

/* Nobody chose this path, so whoever listens there must not be another user. */
static bool
dial_default_path(const char *path, int *fd, struct failure *failure)
{
    if (!dial_path(path, fd, failure))
        return false;

    struct ucred peer;
    if (getsockopt(*fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        (peer.uid == 0 || peer.uid == geteuid()))
        return true;
    close(*fd);
    return fail_for_good(failure, "%s is served by neither root nor this user", path);
}

static bool
dial_default(int *fd, struct failure *failure)
{
    const char *runtime = secure_getenv("XDG_RUNTIME_DIR");
    if (runtime && *runtime == '/') {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/nv50cc/socket", runtime);
        if (dial_default_path(path, fd, failure))
            return true;
    }
    return dial_default_path(system_socket, fd, failure);
}

bool
send_adoption(int socket, int fd, const char *app)
{
    Nv50cc__RequestEnvelope envelope = NV50CC__REQUEST_ENVELOPE__INIT;
    envelope.version = PROTOCOL_VERSION;
    envelope.id = 1;
    envelope.has_operation = true;
    envelope.operation = NV50CC__REQUEST_ENVELOPE__OPERATION__ADOPT;
    envelope.app = (char *)app;

    uint8_t head[FRAME_HEAD_LIMIT];
    ssize_t size = frame_write_head(head, &envelope.base, 0);
    return descriptors_send(socket, head, size, &fd, 1) == size;
}

/* Many processes share the descriptor, so it carries only one end of a new socket pair. Its far
 * end is `nv50cc connect`, or a private daemon, whose acknowledgements are of no use to us. */
static bool
dial_descriptor(const char *number, int *fd, struct failure *failure)
{
    char *end;
    long door = strtol(number, &end, 10);
    if (end == number || *end || door < 0 || door > INT_MAX)
        return fail_for_good(failure, "fd:%s does not name a descriptor", number);

    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return fail_for_now(failure, "cannot make a socket pair: %m");

    bool sent = send_adoption(door, pair[1], NULL);
    if (sent) {
        char acknowledgements[256];
        recv(door, acknowledgements, sizeof acknowledgements, MSG_DONTWAIT);
        *fd = pair[0];
    } else {
        bool full = errno == EAGAIN;
        fail_for_now(failure, "cannot use fd:%ld: %m", door);
        failure->lasting = !full;
        close(pair[0]);
    }
    close(pair[1]);
    return sent;
}

static bool
dial_one_of(const struct addrinfo *choices, unsigned attempt, int *fd)
{
    const struct addrinfo *choice = choices;
    while (attempt--)
        choice = choice->ai_next ?: choices;

    *fd = socket(choice->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (*fd < 0)
        return false;
    setsockopt(*fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(*fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){SILENT_HOST_MS}, sizeof(int));
    if (connect(*fd, choice->ai_addr, choice->ai_addrlen) == 0 || errno == EINPROGRESS)
        return true;
    close(*fd);
    return false;
}

static bool
dial_host(const char *place, unsigned attempt, struct dialled *dialled, struct failure *failure)
{
    const char *colon = strrchr(place, ':');
    if (!colon || colon == place || !colon[1])
        return fail_for_good(failure, "tls://%s is not of the form tls://HOST:PORT", place);
    int brackets = place[0] == '[' && colon[-1] == ']';
    snprintf(dialled->tls_host, sizeof dialled->tls_host, "%.*s",
             (int)(colon - place) - 2 * brackets, place + brackets);

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *choices;
    int error = getaddrinfo(dialled->tls_host, colon + 1, &hints, &choices);
    if (error)
        return fail_for_good(failure, "cannot resolve %s: %s", place, gai_strerror(error));

    bool started = dial_one_of(choices, attempt, &dialled->fd) ||
                   fail_for_now(failure, "cannot connect to %s: %m", place);
    freeaddrinfo(choices);
    return started;
}

static bool
dial_local(const char *address, int *fd, struct failure *failure)
{
    if (!address)
        return dial_default(fd, failure);
    if (!strncmp(address, "fd:", 3))
        return dial_descriptor(address + 3, fd, failure);
    if (!strcmp(address, "private"))
        return fail_for_good(failure, "only the command-line tools can start a private daemon");
    if (strstr(address, "://"))
        return fail_for_good(failure, "%s is none of a path, fd:N and tls://HOST:PORT", address);
    return dial_path(address, fd, failure);
}

bool
dial(const char *address, unsigned attempt, struct dialled *dialled, struct failure *failure)
{
    dialled->tls_host[0] = '\0';
    if (address && !strncmp(address, "tls://", 6))
        return dial_host(address + 6, attempt, dialled, failure);
    if (!dial_local(address, &dialled->fd, failure))
        return false;
    setsockopt(dialled->fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    return true;
}
