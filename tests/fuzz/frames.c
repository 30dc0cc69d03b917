/* One client's whole stream, served by a real server inside this process. */
#include "daemon/server/listener.h"
#include "daemon/server/server.h"
#include "daemon/support/log.h"
#include "tests/fuzz/fuzz.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static struct options options;
static struct factory factory;
static struct server server;

int
LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count;
    struct path socket = path_in(fuzz_folder(), "socket");
    char *words[] = {"nv50ccd",     "--cache-size=0", "--cache-dir=", "--packs=",
                     "--workers=1", "--time-limit=1", "--listen",     socket.text};
    options_parse(&options, ARRAY_LENGTH(words), words);
    log_set_level(LOG_ERR);
    signal(SIGPIPE, SIG_IGN);
    if (!factory_start(&factory, *arguments) || !server_start(&server, &options, &factory))
        abort();
    return 0;
}

static void
discard_replies(evutil_socket_t socket, short events, void *context)
{
    (void)events;
    (void)context;
    char bytes[1 << 16];
    recv(socket, bytes, sizeof bytes, 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0 ||
        !serve_local_socket(&server, ends[1]))
        abort();
    struct event replies;
    event_assign(&replies, server.base, ends[0], EV_READ | EV_PERSIST, discard_replies, NULL);
    event_add(&replies, NULL);

    /* The stream comes in two pieces, and the client may leave without listening. */
    size_t first = size ? data[size - 1] * size / 256 : 0;
    send(ends[0], data, first, 0);
    if (first)
        server_run_round(&server);
    send(ends[0], data + first, size - first, 0);
    shutdown(ends[0], size % 4 ? SHUT_WR : SHUT_RDWR);
    while (!LIST_EMPTY(&server.connections))
        server_run_round(&server);
    event_del(&replies);
    close(ends[0]);

    bool all_given_back = server.tenants.load.requests == 0 && server.tenants.load.bytes == 0;
    if (LIST_EMPTY(&server.jobs.all) && !all_given_back)
        abort();
    return 0;
}
