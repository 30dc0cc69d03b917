#include "daemon/store/shelf.h"

#include "daemon/store/key.h"
#include "daemon/support/clock.h"
#include "daemon/support/folder.h"
#include "daemon/support/log.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

/* A file that is not served is remembered too, so that it is reported only once. */
struct shelved_pack {
    LIST_ENTRY(shelved_pack) link;
    struct stat status;
    bool seen; /* by the latest scan */
    bool served;
    bool stale;
    struct pack pack;
    char name[NAME_MAX + 1];
};

/* Any write, rename or change of owner moves a file's ctime. */
static bool
is_unchanged(const struct stat *before, const struct stat *after)
{
    return before->st_ino == after->st_ino && before->st_size == after->st_size &&
           before->st_ctim.tv_sec == after->st_ctim.tv_sec &&
           before->st_ctim.tv_nsec == after->st_ctim.tv_nsec;
}

static const char *
open_if_trusted(const struct shelf *shelf, struct shelved_pack *shelved, const char *path)
{
    const struct stat *status = &shelved->status;
    if (!S_ISREG(status->st_mode))
        return "it is not a plain file";
    if (status->st_uid != 0 && status->st_uid != shelf->trusted_owner)
        return shelf->trusted_owner ? "neither root nor this user owns it" : "root does not own it";
    if (status->st_mode & (S_IWGRP | S_IWOTH))
        return "others than its owner can write to it";

    const char *problem = pack_open(&shelved->pack, path);
    struct stat after;
    if (!problem && (lstat(path, &after) != 0 || !is_unchanged(status, &after)))
        return "it changed while it was being opened";
    return problem;
}

static void
shelve_pack(struct shelf *shelf, const char *name, const char *path, const struct stat *status)
{
    struct shelved_pack *shelved = malloc(sizeof *shelved);
    if (!shelved)
        return;
    *shelved = (struct shelved_pack){.status = *status, .seen = true};
    memcpy(shelved->name, name, strlen(name) + 1);
    LIST_INSERT_HEAD(&shelf->packs, shelved, link);

    const char *problem = open_if_trusted(shelf, shelved, path);
    shelved->stale = !problem && strcmp(shelved->pack.build_id, build_id()) != 0;
    shelved->served = !problem && !shelved->stale;
    if (problem)
        log_line(LOG_WARNING, "skipping the pack %s: %s", path, problem);
    if (shelved->stale)
        log_line(LOG_INFO, "skipping the pack %s: it is another build's; refresh it", path);
    if (!shelved->served)
        pack_close(&shelved->pack);
}

static void
notice_file(struct shelf *shelf, const char *name)
{
    struct path path = path_in(shelf->folder, name);
    struct stat status;
    if (lstat(path.text, &status) != 0)
        return;
    struct shelved_pack *shelved;
    LIST_FOREACH (shelved, &shelf->packs, link) {
        if (is_unchanged(&shelved->status, &status)) {
            shelved->seen = true;
            return;
        }
    }
    shelve_pack(shelf, name, path.text, &status);
}

static void
drop_unseen_packs(struct shelf *shelf)
{
    for (struct shelved_pack *shelved = LIST_FIRST(&shelf->packs), *next; shelved; shelved = next) {
        next = LIST_NEXT(shelved, link);
        if (shelved->seen) {
            shelved->seen = false;
        } else {
            LIST_REMOVE(shelved, link);
            pack_close(&shelved->pack);
            free(shelved);
        }
    }
}

/* A new or removed pack shows in the folder's own status at once. One that is rewritten in place
 * does not, so every file is also looked at once a second. */
static void
follow_folder(struct shelf *shelf, uint64_t now)
{
    struct stat status;
    if (!shelf->folder || stat(shelf->folder, &status) != 0)
        status = (struct stat){0};
    if (is_unchanged(&shelf->folder_status, &status) && now < shelf->scanned_at + SECOND)
        return;
    shelf->folder_status = status;
    shelf->scanned_at = now;

    DIR *listing = S_ISDIR(status.st_mode) ? opendir(shelf->folder) : NULL;
    if (listing) {
        for (struct dirent *file; (file = readdir(listing));)
            if (fnmatch("*.pack", file->d_name, 0) == 0)
                notice_file(shelf, file->d_name);
        closedir(listing);
    }
    drop_unseen_packs(shelf);
}

struct blob *
shelf_find(struct shelf *shelf, const struct digest *key, uint64_t now)
{
    follow_folder(shelf, now);
    struct shelved_pack *shelved;
    LIST_FOREACH (shelved, &shelf->packs, link) {
        bool was_damaged = shelved->pack.met_damage;
        struct blob *reply = shelved->served ? pack_find_reply(&shelved->pack, key) : NULL;
        if (reply)
            return reply;
        if (shelved->pack.met_damage && !was_damaged)
            log_line(LOG_WARNING, "skipping damaged entries of the pack %s/%s", shelf->folder,
                     shelved->name);
    }
    return NULL;
}

struct shelf_census
shelf_count(struct shelf *shelf, uint64_t now)
{
    follow_folder(shelf, now);
    struct shelf_census census = {0};
    struct shelved_pack *shelved;
    LIST_FOREACH (shelved, &shelf->packs, link) {
        census.served += shelved->served;
        census.stale += shelved->stale;
    }
    return census;
}

void
shelf_close(struct shelf *shelf)
{
    drop_unseen_packs(shelf);
}
