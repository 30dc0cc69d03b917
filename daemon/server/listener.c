#include "daemon/server/listener.h"

#include "daemon/server/server.h"
#include "daemon/server/tls.h"
#include "daemon/support/clock.h"
#include "daemon/support/log.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { ACCEPTS_PER_TURN = 32, SOCKET_FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK };

struct listener {
    LIST_ENTRY(listener) link;
    struct server *server;
    int socket;
    bool is_tls;
    struct sockaddr_un own_path; /* empty unless the daemon made the socket's file */
    struct event readable;
    struct event back_off;
};

bool
serve_local_socket(struct server *server, int socket)
{
    struct ucred peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0) {
        close(socket);
        return false;
    }
    char user[32];
    snprintf(user, sizeof user, "uid:%u", peer.uid);
    const char *refusal = connection_open(server, socket, NULL, user, "");
    if (refusal)
        log_line(LOG_WARNING, "turning away %s: %s", user, refusal);
    return !refusal;
}

static void
accept_clients(evutil_socket_t socket, short events, void *context)
{
    (void)events;
    struct listener *listener = context;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int client = accept4(socket, NULL, NULL, SOCKET_FLAGS);
        if (client < 0 && errno != EAGAIN && errno != ECONNABORTED) {
            log_line(LOG_WARNING, "cannot accept a connection: %s", strerror(errno));
            event_del(&listener->readable);
            evtimer_add(&listener->back_off, INTERVAL(ACCEPT_BACK_OFF));
        }
        if (client < 0)
            return;
        if (listener->is_tls)
            tls_accept(listener->server->tls, client);
        else
            serve_local_socket(listener->server, client);
    }
}

static void
end_back_off(evutil_socket_t unused, short events, void *context)
{
    (void)unused;
    (void)events;
    struct listener *listener = context;
    event_add(&listener->readable, NULL);
}

static struct listener *
add_listener(struct server *server, int socket, bool is_tls)
{
    struct listener *listener = socket >= 0 ? malloc(sizeof *listener) : NULL;
    if (!listener)
        return NULL;
    *listener = (struct listener){.server = server, .socket = socket, .is_tls = is_tls};
    event_assign(&listener->readable, server->base, socket, EV_READ | EV_PERSIST, accept_clients,
                 listener);
    evtimer_assign(&listener->back_off, server->base, end_back_off, listener);
    LIST_INSERT_HEAD(&server->listeners, listener, link);
    return event_add(&listener->readable, NULL) == 0 ? listener : NULL;
}

static int
bind_and_listen(const struct sockaddr *address, socklen_t size)
{
    int listening = socket(address->sa_family, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (listening < 0)
        return -1;
    evutil_make_listen_socket_reuseable(listening);
    /* Anyone who can reach a Unix socket may connect, as a tenant of their own. */
    mode_t mask = umask(0111);
    bool ready = bind(listening, address, size) == 0 && listen(listening, SOMAXCONN) == 0;
    umask(mask);
    if (!ready)
        close(listening);
    return ready ? listening : -1;
}

int
listen_on_network(const char *host_and_port)
{
    const char *colon = strrchr(host_and_port, ':');
    bool bracketed = host_and_port[0] == '[';
    if (!colon || colon - host_and_port <= 2 * bracketed || !colon[1]) {
        log_line(LOG_ERR, "'%s' is not HOST:PORT", host_and_port);
        return -1;
    }
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - host_and_port) - 2 * bracketed,
             host_and_port + bracketed);

    struct addrinfo *address;
    int error =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &address);
    int socket = error ? -1 : bind_and_listen(address->ai_addr, address->ai_addrlen);
    if (socket < 0)
        log_line(LOG_ERR, "cannot listen on %s: %s", host_and_port,
                 error ? gai_strerror(error) : strerror(errno));
    if (!error)
        freeaddrinfo(address);
    return socket;
}

/* A daemon that was killed leaves its socket's file behind. */
static void
remove_if_stale(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
        errno == ECONNREFUSED)
        unlink(address->sun_path);
    close(probe);
}

static bool
listen_on_path(struct server *server, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address.sun_path) {
        log_line(LOG_ERR, "cannot listen on '%s': a socket's path has 1 to %zu bytes", path,
                 sizeof address.sun_path - 1);
        return false;
    }
    memcpy(address.sun_path, path, strlen(path));
    remove_if_stale(&address);
    struct listener *listener =
        add_listener(server, bind_and_listen((struct sockaddr *)&address, sizeof address), false);
    if (listener)
        listener->own_path = address;
    else
        log_line(LOG_ERR, "cannot listen on %s: %s", path, strerror(errno));
    return listener != NULL;
}

static bool
listen_on(struct server *server, const char *address)
{
    bool is_tls = strncmp(address, TLS_SCHEME, strlen(TLS_SCHEME)) == 0;
    if (is_tls ? !add_listener(server, listen_on_network(address + strlen(TLS_SCHEME)), true)
               : !listen_on_path(server, address))
        return false;
    log_line(LOG_INFO, "listening on %s", address);
    return true;
}

static bool
listen_by_default(struct server *server)
{
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    struct path folder = path_in(runtime && *runtime ? runtime : "/run", "nv50cc");
    folder_create(folder.text, 0755);
    return listen_on(server, path_in(folder.text, "socket").text);
}

static bool
listen_on_passed_socket(struct server *server, int socket)
{
    bool is_tls = sd_is_socket_inet(socket, AF_UNSPEC, SOCK_STREAM, 1, 0) > 0;
    if (is_tls ? !server->tls : sd_is_socket(socket, AF_UNIX, SOCK_STREAM, 1) <= 0) {
        log_line(LOG_ERR, "a passed socket must be a listening Unix stream socket, or a TCP one"
                          " with --tls-cert, --tls-key and --tls-ca");
        return false;
    }
    return evutil_make_socket_nonblocking(socket) == 0 && add_listener(server, socket, is_tls);
}

bool
listeners_open(struct server *server)
{
    const struct options *options = server->options;
    int passed_count = sd_listen_fds(true);
    for (int i = 0; i < passed_count; i++)
        if (!listen_on_passed_socket(server, SD_LISTEN_FDS_START + i))
            return false;
    for (size_t i = 0; i < options->address_count; i++)
        if (!listen_on(server, options->addresses[i]))
            return false;
    return !LIST_EMPTY(&server->listeners) || listen_by_default(server);
}

void
listeners_close(struct server *server)
{
    for (struct listener *listener = LIST_FIRST(&server->listeners), *next; listener;
         listener = next) {
        next = LIST_NEXT(listener, link);
        event_del(&listener->readable);
        event_del(&listener->back_off);
        if (listener->own_path.sun_path[0])
            unlink(listener->own_path.sun_path);
        close(listener->socket);
        free(listener);
    }
    LIST_INIT(&server->listeners);
}
