#ifndef DAEMON_SUPPORT_FOLDER_H
#define DAEMON_SUPPORT_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

struct path {
    char text[PATH_MAX];
};

/* A path that would be too long comes back empty, and so names nothing. */
struct path path_in(const char *folder, const char *name);

/* With its parents. True if it exists afterwards. */
bool folder_create(const char *folder, mode_t mode);

#endif
