#ifndef DAEMON_SUPPORT_TURNS_H
#define DAEMON_SUPPORT_TURNS_H

#include <stdint.h>

/* Sets how long this thread, and those that it starts, run at a stretch. From Linux 6.12, one that
 * wakes with shorter turns takes the processor from one with longer; their shares stay the same. */
void ask_for_turns_of(uint64_t microseconds);

#endif
