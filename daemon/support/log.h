/* The daemon's log, on standard error. Any thread may write to it. */
#ifndef DAEMON_SUPPORT_LOG_H
#define DAEMON_SUPPORT_LOG_H

#include "util/macros.h"

#include <syslog.h> /* LOG_ERR, LOG_WARNING, LOG_INFO */

/* Drops whatever is less severe than `level`. */
void log_set_level(int level);

/* Always one line, whatever a client put in the arguments. A flood of lines is thinned out. */
void log_line(int level, const char *format, ...) PRINTF_LIKE(2, 3);

/* Replaces all but printable ASCII with '?'. */
void make_printable(char *text);

#endif
