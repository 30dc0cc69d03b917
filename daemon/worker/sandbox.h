#ifndef DAEMON_WORKER_SANDBOX_H
#define DAEMON_WORKER_SANDBOX_H

#include <stdbool.h>

/* Closes every descriptor of this process but standard input and output. */
bool sandbox_close_others(void);

/* For the rest of its life, this process can only compute, take a bounded amount of memory, read
 * standard input and write standard output. Any other system call kills it with SIGSYS. False, with
 * errno, if that could not be arranged. */
bool sandbox_enter(void);

#endif
