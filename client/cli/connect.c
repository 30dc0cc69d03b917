/* The broker between a sandboxed app and the daemon. It stands outside the sandbox, takes each
 * socket that the app offers, and has the daemon adopt it under the app's id. The app never holds
 * a connection of the user's own, and the broker holds none for long, so a restart costs nothing:
 * a socket that could not be adopted is closed, and the library offers another. */
#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "client/inputs/service.h"
#include "client/lib/client.h"
#include "client/lib/dial.h"
#include "client/lib/uplink.h"
#include "proto/descriptor.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ADOPTION_TIMEOUT_MS = 2000, PAUSE_US = 100000, EXIT_CANNOT_RUN = 127 };
enum { FLAG_APP = 0x200, FLAG_SOCKET };

struct broker {
    const char *app;
    const char *socket_path;
    struct service service;
};

static error_t
parse_flag(int key, char *argument, struct argp_state *state)
{
    struct broker *broker = state->input;
    if (key == FLAG_APP)
        broker->app = flag_app_id(state, argument);
    else if (key == FLAG_SOCKET)
        broker->socket_path = argument;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option options[] = {
    {"app", FLAG_APP, "ID", 0, "the app's id, such as org.example.Game"},
    {"socket", FLAG_SOCKET, "PATH", 0,
     "serve a socket for a launcher to bind-mount, until stopped"},
    {0},
};

static const struct argp parser = {
    options,
    parse_flag,
    "--app ID -- COMMAND [ARGUMENT...]\n--app ID --socket PATH",
    "Runs a command with NV50CC_SERVER=fd:N, which needs no files and no network. All that comes "
    "through it belongs to that app, which sees no one else's cache entries or counters.",
};

static bool
await_adoption(struct uplink *uplink)
{
    struct frame frame;
    enum frame_state state = FRAME_INCOMPLETE;
    while (state == FRAME_INCOMPLETE) {
        if (poll(&(struct pollfd){uplink->fd, POLLIN}, 1, ADOPTION_TIMEOUT_MS) == 0)
            return fail_for_now(&uplink->failure, "the daemon did not answer in time");
        if (!uplink_receive(uplink))
            return false;
        state = frame_parse(uplink->input.memory, uplink->input.end, 0, &frame);
    }

    struct envelope_storage storage;
    const Nv50cc__ReplyEnvelope *answer =
        state == FRAME_COMPLETE ? frame_reply_envelope(&frame, &storage) : NULL;
    if (answer && answer->outcome == NV50CC__REPLY_ENVELOPE__OUTCOME__DONE)
        return true;
    return fail_for_good(&uplink->failure, "%s",
                         answer && answer->message ? answer->message
                                                   : "the daemon refused the app");
}

/* Closes `fd`. Gives false, with the cause. */
static bool
hand_over(const struct broker *broker, int fd, struct failure *failure)
{
    struct uplink uplink = {.fd = -1};
    bool adopted = uplink_open(&uplink, broker->service.client->address, 0) &&
                   (!uplink.tls || fail_for_good(&uplink.failure, "an app needs a local daemon")) &&
                   (send_adoption(uplink.fd, fd, broker->app) ||
                    fail_for_now(&uplink.failure, "cannot pass a socket to the daemon: %m")) &&
                   await_adoption(&uplink);
    *failure = uplink.failure;
    uplink_close(&uplink);
    close(fd);
    return adopted;
}

/* Finds or starts the daemon, and makes sure that it will take the app. */
static bool
start_broker(struct broker *broker)
{
    int pair[2];
    if (!service_start(&broker->service, (struct service_options){0}) ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return false;

    struct failure failure;
    bool adopted = hand_over(broker, pair[1], &failure);
    close(pair[0]);
    if (!adopted) {
        complain("%s", failure.cause);
        service_stop(&broker->service);
    }
    return adopted;
}

/* Returns when the last process of the app has closed the door. */
static void
serve_door(const struct broker *broker, int door)
{
    for (;;) {
        struct pollfd event = {door, POLLIN | POLLRDHUP};
        poll(&event, 1, -1);

        char ignored[FRAME_HEAD_LIMIT];
        int fd;
        ssize_t size = descriptors_receive(door, ignored, sizeof ignored, &fd, 1);
        if (fd >= 0)
            hand_over(broker, fd, &(struct failure){0});
        else if (size <= 0 && event.revents & ~POLLIN)
            return;
    }
}

/* The broker leaves the command's family and terminal, so that signals and exit statuses are as if
 * the command had been run directly. The process in between reports whether it could start. */
static _Noreturn void
become_broker(struct broker *broker, int door)
{
    if (!start_broker(broker))
        _exit(EXIT_SERVICE);
    pid_t child = fork();
    if (child != 0)
        _exit(child > 0 ? EXIT_SUCCESS : EXIT_SERVICE);

    setsid();
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; nothing >= 0 && fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    serve_door(broker, door);
    service_stop(&broker->service);
    _exit(EXIT_SUCCESS);
}

static int
run_command(struct arena *arena, struct broker *broker, char **command)
{
    int door[2], status;
    pid_t child = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, door) == 0
                      ? fork()
                      : -1;
    if (child == 0) {
        close(door[1]);
        become_broker(broker, door[0]);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        complain("cannot start the broker: %s", strerror(errno));
        return EXIT_SERVICE;
    }
    if (status != 0)
        return EXIT_SERVICE;

    /* Shell scripts take the numbers below 10 for themselves. */
    setenv("NV50CC_SERVER", arena_printf(arena, "fd:%d", fcntl(door[1], F_DUPFD, 20)), true);
    execvp(command[0], command);
    complain("cannot run %s: %s", command[0], strerror(errno));
    return EXIT_CANNOT_RUN;
}

/* A socket that a killed broker has left. */
static bool
is_stale(const char *path)
{
    struct stat status;
    struct dialled dialled;
    if (lstat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return false;
    if (!dial(path, 0, &dialled, &(struct failure){0}))
        return errno == ECONNREFUSED;
    close(dialled.fd);
    return false;
}

/* Gives -1, with errno, on failure. */
static int
listen_at(const char *path)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof name.sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(name.sun_path, path, strlen(path));
    if (is_stale(path))
        unlink(path);

    umask(S_IRWXG | S_IRWXO);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || (bind(listener, (struct sockaddr *)&name, sizeof name) == 0 &&
                         listen(listener, SOMAXCONN) == 0))
        return listener;
    close(listener);
    return -1;
}

static int
serve_socket(struct broker *broker)
{
    if (!start_broker(broker))
        return EXIT_SERVICE;

    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGHUP);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    struct pollfd events[] = {{signalfd(-1, &stops, SFD_CLOEXEC), POLLIN}, {-1, POLLIN}};
    events[1].fd = listen_at(broker->socket_path);
    if (events[1].fd < 0) {
        complain("cannot listen on %s: %s", broker->socket_path, strerror(errno));
        service_stop(&broker->service);
        return EXIT_SERVICE;
    }

    while (poll(events, ARRAY_LENGTH(events), -1) < 0 || !events[0].revents) {
        int fd = accept4(events[1].fd, NULL, NULL, SOCK_CLOEXEC);
        if (fd >= 0)
            hand_over(broker, fd, &(struct failure){0});
        else
            usleep(PAUSE_US); /* perhaps out of descriptors */
    }
    unlink(broker->socket_path);
    /* A private daemon lasts as long as the app's connections, so it is not waited for. */
    nv50cc_close(broker->service.client);
    return EXIT_SUCCESS;
}

int
command_connect(struct arena *arena, int argc, char **argv)
{
    struct broker broker = {0};
    struct operands command = parse_command_line(&parser, argc, argv, &broker, 0, SIZE_MAX);
    if (!broker.app || !broker.socket_path == !command.count) {
        complain("connect needs --app ID, and either a command or --socket PATH");
        return EXIT_USAGE;
    }
    return broker.socket_path ? serve_socket(&broker) : run_command(arena, &broker, command.items);
}
