#include "daemon/support/folder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct path
path_in(const char *folder, const char *name)
{
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

bool
folder_create(const char *folder, mode_t mode)
{
    struct path path = path_in(folder, "");
    bool exists = false;
    for (char *slash = strchr(path.text, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        exists = mkdir(path.text, mode) == 0 || errno == EEXIST;
        *slash = '/';
    }
    return exists;
}
