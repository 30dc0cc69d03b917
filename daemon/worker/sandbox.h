#ifndef DAEMON_WORKER_SANDBOX_H
#define DAEMON_WORKER_SANDBOX_H

#include <stdbool.h>

/* Closes every other descriptor of this process. */
bool sandbox_keep_only(int channel);

/* For the rest of its life, this process can only compute, take a bounded amount of memory and talk
 * on `channel`. Any other system call kills it with SIGSYS. False, with errno, if that could not be
 * arranged. */
bool sandbox_enter(int channel);

#endif
