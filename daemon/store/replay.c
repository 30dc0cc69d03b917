#include "daemon/store/replay.h"

#include "proto/recording.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define REPLAY_FOLDER "replays"

struct census {
    unsigned count;
    uint64_t size;
    struct path oldest;
};

struct path
replay_path(const char *cache_folder, const struct digest *key)
{
    char hex[17];
    char name[64];
    write_hex(hex, key->bytes, sizeof hex / 2);
    snprintf(name, sizeof name, REPLAY_FOLDER "/%s.rec", hex);
    return path_in(cache_folder, name);
}

static struct census
take_census(const char *cache_folder)
{
    struct census census = {0};
    struct path folder = path_in(cache_folder, REPLAY_FOLDER);
    DIR *listing = opendir(folder.text);
    if (!listing)
        return census;

    double oldest_time = 0;
    for (struct dirent *file; (file = readdir(listing));) {
        struct stat status;
        if (fstatat(dirfd(listing), file->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode))
            continue;
        double time = status.st_mtim.tv_sec + status.st_mtim.tv_nsec * 1e-9;
        if (census.count++ == 0 || time < oldest_time) {
            oldest_time = time;
            census.oldest = path_in(folder.text, file->d_name);
        }
        census.size += status.st_blocks * S_BLKSIZE;
    }
    closedir(listing);
    return census;
}

uint64_t
replays_size(const char *cache_folder)
{
    return take_census(cache_folder).size;
}

bool
replay_save(const char *cache_folder, const struct digest *key, const struct blob *request,
            uint64_t size_limit)
{
    struct path path = replay_path(cache_folder, key);
    folder_create(path_in(cache_folder, REPLAY_FOLDER).text, 0700);
    unlink(path.text);

    struct census census;
    do
        census = take_census(cache_folder);
    while ((census.count >= REPLAY_COUNT_LIMIT || census.size + request->size > size_limit) &&
           unlink(census.oldest.text) == 0);

    int file = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    uint8_t head[RECORDING_HEAD_BYTES];
    recording_write_head(head, request->size);
    struct iovec parts[] = {{head, sizeof head}, {request->data, request->size}};
    bool saved = writev(file, parts, ARRAY_LENGTH(parts)) == (ssize_t)(sizeof head + request->size);
    close(file);
    if (!saved)
        unlink(path.text);
    return saved;
}
