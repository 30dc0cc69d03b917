/* Damage to a store and to a pack. The input is a list of edits, each an offset and a byte, to
 * files that hold known entries. No look-up may give other bytes than were stored. */
#include "daemon/store/disk.h"
#include "daemon/store/pack.h"
#include "daemon/support/log.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/daemon.h"

#include <stdlib.h>

enum { ENTRY_COUNT = 24, EDIT_BYTES = 3 };

#define TENANT "uid:0/"

static struct event_base *base;
static struct pack_entry entries[ENTRY_COUNT];
static struct nv50cc_bytes sound_store;
static struct nv50cc_bytes sound_pack;

static struct disk *
open_disk(void)
{
    return disk_create(base, &(struct disk_options){fuzz_folder(), STORE_MINIMUM_BYTES});
}

int
LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count;
    (void)arguments;
    log_set_level(LOG_ERR);
    base = event_base_new();
    struct disk *disk = open_disk();
    struct pack_draft draft = {0};
    for (int i = 0; i < ENTRY_COUNT; i++) {
        struct blob *bytes = blob_create(i % 8 ? 20 * i : 5000);
        memset(bytes->data, i, bytes->size);
        entries[i] =
            (struct pack_entry){key_content(bytes->data, bytes->size, build_id()), bytes, bytes};
        disk_record(disk, TENANT, &entries[i].key, bytes, true);
        if (i < ENTRY_COUNT / 2)
            pack_draft_add(&draft, &entries[i]);
    }
    disk_destroy(disk);
    pack_write(&draft, path_in(fuzz_folder(), "fuzz.pack").text);
    pack_draft_clear(&draft);
    sound_store = read_whole_file(path_in(fuzz_folder(), "store.sqlite").text);
    sound_pack = read_whole_file(path_in(fuzz_folder(), "fuzz.pack").text);
    return 0;
}

static struct path
write_damaged(const char *name, struct nv50cc_bytes sound, const uint8_t *edits, size_t size)
{
    char *bytes = arena_copy(fuzz_arena(), sound.data, sound.size);
    for (; size >= EDIT_BYTES; edits += EDIT_BYTES, size -= EDIT_BYTES)
        bytes[(edits[0] << 8 | edits[1]) % sound.size] = edits[2];
    /* A byte left over says where to cut the file. */
    struct path path = path_in(fuzz_folder(), name);
    write_whole_file(path.text, (struct nv50cc_bytes){bytes, size == 1 ? sound.size * edits[0] / 256
                                                                       : sound.size});
    return path;
}

static void
check_found(struct blob *found, const struct blob *stored)
{
    if (found &&
        (found->size != stored->size || memcmp(found->data, stored->data, found->size) != 0))
        abort();
    blob_release(found);
}

static void
ignore_tally(void *context, struct tally tally)
{
    (void)context;
    (void)tally;
}

static void
use_store(void)
{
    struct disk *disk = open_disk();
    struct scope scope = scope_of(TENANT, true);
    for (int i = 0; i < ENTRY_COUNT; i++) {
        struct blob *found = disk_find(disk, &entries[i].key);
        disk_record(disk, TENANT, &entries[i].key, entries[i].reply, !found);
        check_found(found, entries[i].reply);
    }
    disk_usage(disk, &scope);
    disk_verify(disk, &scope, ignore_tally, NULL);
    disk_clear(disk, &scope, ignore_tally, NULL);
    disk_destroy(disk);
}

static void
use_pack(const char *path)
{
    struct pack pack;
    if (!pack_open(&pack, path)) {
        for (int i = 0; i < ENTRY_COUNT; i++)
            check_found(pack_find_reply(&pack, &entries[i].key), entries[i].reply);
        pack_check(&pack);
    }
    pack_close(&pack);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unlink(path_in(fuzz_folder(), "store.sqlite-wal").text);
    unlink(path_in(fuzz_folder(), "store.sqlite-shm").text);
    write_damaged("store.sqlite", sound_store, data, size);
    use_store();
    use_pack(write_damaged("fuzz.pack", sound_pack, data, size).text);
    return 0;
}
