#include "daemon/worker/factory.h"

#include "daemon/support/turns.h"
#include "daemon/worker/sandbox.h"
#include "daemon/worker/worker.h"
#include "proto/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void
become_child(const char *name)
{
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void
worker_pipes_close(struct worker_pipes pipes)
{
    close(pipes.requests);
    close(pipes.answers);
}

static void
fork_worker(struct worker_pipes pipes)
{
    if (syscall(SYS_clone, CLONE_PARENT | SIGCHLD, NULL, NULL, NULL, 0) != 0)
        return;
    become_child("nv50ccd-worker");
    if (dup2(pipes.requests, STDIN_FILENO) < 0 || dup2(pipes.answers, STDOUT_FILENO) < 0)
        _exit(1);
    worker_main();
}

void
factory_main(void)
{
    become_child("nv50ccd-factory");
    /* A terminal signals the whole group, but the daemon still needs its workers to drain. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    /* A batch process does not preempt the daemon on waking, which saves a switch each way. */
    sched_setscheduler(0, sched_getscheduler(0) == SCHED_IDLE ? SCHED_IDLE : SCHED_BATCH,
                       &(struct sched_param){0});
    ask_for_turns_of(5000); /* so that clients and Redis need not wait for a compile */
    close(STDOUT_FILENO);
    sandbox_close_others();

    int ends[2];
    while (descriptors_receive(STDIN_FILENO, &(char){0}, 1, ends, 2) > 0) {
        struct worker_pipes pipes = {ends[0], ends[1]};
        if (pipes.answers >= 0)
            fork_worker(pipes);
        worker_pipes_close(pipes);
    }
    _exit(0);
}

static void
wipe_strings(char **strings)
{
    for (; *strings; strings++)
        explicit_bzero(*strings, strlen(*strings));
}

static pid_t
fork_factory(int socket, char **arguments)
{
    pid_t process = fork();
    if (process == 0) {
        wipe_strings(arguments + 1);
        wipe_strings(environ);
        dup2(socket, STDIN_FILENO);
        factory_main();
    }
    return process;
}

/* By now the daemon holds shaders, so only an exec gives a clean process. /proc/self/exe is this
 * build whatever has happened to its path. */
static pid_t
spawn_factory(int socket)
{
    pid_t process = -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    errno = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (!errno)
        errno = posix_spawn(&process, "/proc/self/exe", &actions, NULL,
                            (char *[]){"nv50ccd", FACTORY_ARGUMENT, NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    return process;
}

/* With no `arguments`, by exec. */
bool
factory_start(struct factory *factory, char **arguments)
{
    int ends[2];
    *factory = (struct factory){.socket = -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t process = arguments ? fork_factory(ends[1], arguments) : spawn_factory(ends[1]);
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *factory = (struct factory){ends[0], process};
    return true;
}

void
factory_stop(struct factory *factory)
{
    if (factory->socket >= 0)
        close(factory->socket);
    if (factory->process) {
        kill(factory->process, SIGKILL);
        waitpid(factory->process, NULL, 0);
    }
    *factory = (struct factory){.socket = -1};
}

static bool
send_order(struct factory *factory, struct worker_pipes pipes)
{
    int ends[] = {pipes.requests, pipes.answers};
    if (descriptors_send(factory->socket, "", 1, ends, 2) == 1)
        return true;
    if (errno != EPIPE && errno != ECONNRESET && errno != EBADF)
        return false;
    factory_stop(factory);
    return factory_start(factory, NULL) && descriptors_send(factory->socket, "", 1, ends, 2) == 1;
}

bool
factory_order_worker(struct factory *factory, struct worker_pipes *pipes)
{
    *pipes = (struct worker_pipes){-1, -1};
    int requests[2], answers[2];
    if (pipe2(requests, O_CLOEXEC) != 0)
        return false;
    pipes->requests = requests[1];
    if (pipe2(answers, O_CLOEXEC) != 0) {
        close(requests[0]);
        return false;
    }
    pipes->answers = answers[0];

    struct worker_pipes theirs = {requests[0], answers[1]};
    bool ordered = send_order(factory, theirs);
    worker_pipes_close(theirs);
    return ordered;
}
