#include "client/inputs/service.h"

#include "client/lib/client.h"

#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The daemon is installed beside the tools, under any prefix. */
static void
find_daemon(char path[PATH_MAX])
{
    static const char name[] = "nv50ccd";
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof name);
    const char *slash = length > 0 ? memrchr(path, '/', length) : NULL;
    size_t folder = slash ? slash + 1 - path : 0;

    memcpy(path + folder, name, sizeof name);
    if (access(path, X_OK) != 0)
        memcpy(path, name, sizeof name);
}

/* Gives 0, or an errno. */
static int
spawn_daemon(struct service *service, int far_end, struct service_options options)
{
    char path[PATH_MAX], descriptor[32], workers[32];
    find_daemon(path);
    snprintf(descriptor, sizeof descriptor, "--private-fd=%d", far_end);
    snprintf(workers, sizeof workers, "--workers=%u", options.workers);

    char *arguments[6] = {path, descriptor}, **next = arguments + 2;
    if (options.workers)
        *next++ = workers;
    if (options.uncached) {
        *next++ = "--cache-size=0";
        *next++ = "--packs=";
    }

    /* In a group of its own it outlives a Ctrl-C, and so writes out what it has compiled. A session
     * of its own would also be scheduled apart, which is slower and escapes the caller's `nice`. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    fcntl(far_end, F_SETFD, 0);
    int failure =
        posix_spawnp(&service->private_daemon, path, NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static bool
start_private_daemon(struct service *service, struct service_options options)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, pair) != 0) {
        error(0, errno, "cannot make a socket pair");
        return false;
    }
    int failure = spawn_daemon(service, pair[1], options);
    close(pair[1]);
    if (failure) {
        close(pair[0]);
        error(0, failure, "cannot start nv50ccd");
        return false;
    }

    char address[32];
    snprintf(address, sizeof address, "fd:%d", pair[0]);
    service->door = pair[0];
    service->client = nv50cc_open(address);
    return true;
}

bool
service_start(struct service *service, struct service_options options)
{
    const char *address = getenv("NV50CC_SERVER") ?: "";
    *service = (struct service){.door = -1};

    if (!options.uncached && strcmp(address, "private") != 0) {
        service->client = nv50cc_open(NULL);
        if (service->client && (*address || client_connect(service->client)))
            return true;
        nv50cc_close(service->client);
        service->client = NULL;
    }
    if (!start_private_daemon(service, options))
        return false;
    if (!service->client)
        error(0, ENOMEM, "cannot open a client");
    return service->client;
}

void
service_stop(struct service *service)
{
    nv50cc_close(service->client);
    if (service->private_daemon) {
        close(service->door);
        TEMP_FAILURE_RETRY(waitpid(service->private_daemon, NULL, 0));
    }
    *service = (struct service){.door = -1};
}
