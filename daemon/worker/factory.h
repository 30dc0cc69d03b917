/* Workers are forked from a small process that is itself forked before the daemon holds any shader
 * or key. So they inherit none, start in a fraction of an exec's time, and are the daemon's own
 * build even after its file has been replaced. They are the daemon's children. */
#ifndef DAEMON_WORKER_FACTORY_H
#define DAEMON_WORKER_FACTORY_H

#include <stdbool.h>
#include <sys/types.h>

/* The only argument of a daemon that is run to replace a lost factory, on standard input. */
#define FACTORY_ARGUMENT "--worker-factory"

struct factory {
    int socket;
    pid_t process; /* 0 once it has been reaped */
};

/* Must be called while the process has one thread. The child wipes `arguments` and the
 * environment, which may hold a password. */
bool factory_start(struct factory *factory, char **arguments);
void factory_stop(struct factory *factory);

/* One side's ends of a worker's channel. A round trip by pipes takes a fifth less time than by a
 * socket. */
struct worker_pipes {
    int requests;
    int answers;
};

/* Gives the daemon's ends without waiting for the worker. They are the caller's to close, even if
 * it fails, with errno. */
bool factory_order_worker(struct factory *factory, struct worker_pipes *pipes);
void worker_pipes_close(struct worker_pipes pipes);

/* Takes orders on standard input. */
_Noreturn void factory_main(void);

#endif
