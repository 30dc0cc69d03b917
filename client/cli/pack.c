/* A private daemon reads and writes the packs, so that their format is known in one place. */
#include "api/chips.h"
#include "client/cli/commands.h"
#include "client/cli/operations.h"
#include "client/cli/print.h"
#include "client/cli/warmer.h"
#include "client/inputs/program.h"
#include "proto/body.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>

static const char installed_packs[] = "/var/cache/nv50cc-packs/*.pack";

enum { FLAG_ENTRIES = 0x200 };

struct pack {
    struct nv50cc_client *client;
    const char *path;
    Nv50cc__PackSummary *summary;
};

static error_t
parse_flag(int key, __attribute__((unused)) char *argument, struct argp_state *state)
{
    if (key != FLAG_ENTRIES)
        return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = true;
    return 0;
}

static const struct argp_option options[] = {
    {"entries", FLAG_ENTRIES, 0, 0, "with `list`, also print a line for each entry"},
    {0},
};

static const struct argp parser = {
    options,
    parse_flag,
    "list [FILE...]\nverify [FILE...]\nrefresh [FILE...]",
    "`list` describes packs. `verify` exits with 1 if one is damaged, or was made by another build "
    "of the compiler and so is not served. `refresh` compiles such a pack's inputs again.\v"
    "With no FILE, the packs in /var/cache/nv50cc-packs are taken.",
};

static bool
open_pack(struct pack *pack, struct arena scratch)
{
    Nv50cc__PackQuery query = NV50CC__PACK_QUERY__INIT;
    query.path = (char *)pack->path;
    struct question question = {OPERATION(PACK_CHECK), pack->path, .query = &query.base};
    pack->summary =
        ask_for_message(scratch, pack->client, question, &nv50cc__pack_summary__descriptor);
    return pack->summary;
}

static bool
read_entry(const struct pack *pack, struct arena *arena, uint32_t entry,
           struct nv50cc_request *request)
{
    Nv50cc__PackQuery query = NV50CC__PACK_QUERY__INIT;
    query.path = (char *)pack->path;
    query.has_entry = true;
    query.entry = entry;
    struct question question = {OPERATION(PACK_READ), pack->path, .query = &query.base};
    struct nv50cc_bytes body = ask_for_bytes(arena, pack->client, question);
    if (!body.data)
        return false;
    if (body_unpack_request(arena, body, request))
        return true;
    complain("%s: entry %u is not a request that this release can read", pack->path, entry);
    return false;
}

static bool
is_sound(const struct pack *pack)
{
    return pack->summary->current && !pack->summary->damaged_count;
}

static void
describe(const struct pack *pack)
{
    const Nv50cc__PackSummary *summary = pack->summary;
    print_name(stdout, pack->path);
    printf(
        ": %u entries, %u damaged, %" PRIu64 " bytes of requests, %" PRIu64 " of replies, build ",
        summary->entry_count, summary->damaged_count, summary->request_bytes, summary->reply_bytes);
    print_name(stdout, summary->build_id);
    puts(summary->current ? " (current)" : " (stale: run `nv50cc pack refresh`)");
}

static void
list_entries(const struct pack *pack, struct arena empty)
{
    static const char *const languages[] = {"GLSL", "IR", "TGSI"};
    for (uint32_t entry = 0; entry < pack->summary->entry_count; entry++) {
        struct arena scratch = empty;
        struct nv50cc_request request;
        if (!read_entry(pack, &scratch, entry, &request))
            continue;
        printf("%6u %-6s", entry, chips[request.chip].name);
        for (size_t i = 0; i < request.shader_count; i++)
            printf("%s %s %s, %zu bytes", i ? ";" : "", stage_name(request.shaders[i].stage),
                   languages[request.shaders[i].language], request.shaders[i].source.size);
        putchar('\n');
    }
}

static int
inspect(struct arena *arena, struct operands paths, bool verify, bool entries)
{
    struct service service;
    if (!service_start(&service, (struct service_options){.workers = 1, .uncached = true}))
        return EXIT_SERVICE;

    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < paths.count; i++) {
        struct pack pack = {service.client, paths.items[i]};
        if (!open_pack(&pack, *arena)) {
            status = EXIT_REFUSED;
            continue;
        }
        describe(&pack);
        if (entries)
            list_entries(&pack, *arena);
        if (verify && !is_sound(&pack))
            status = EXIT_REFUSED;
        nv50cc__pack_summary__free_unpacked(pack.summary, NULL);
    }
    service_stop(&service);
    return status;
}

/* An input that cannot be read would be lost for good, so then the pack stays as it is. */
static bool
compile_entries(struct warmer *warmer, const struct pack *pack, struct arena empty)
{
    uint32_t count = pack->summary->entry_count;
    for (uint32_t entry = 0; entry < count && warmer_may_go_on(warmer); entry++) {
        struct arena scratch = empty;
        struct nv50cc_request request;
        if (!read_entry(pack, &scratch, entry, &request)) {
            complain("%s is left as it was; make it again with `nv50cc warm --pack`", pack->path);
            return false;
        }
        warmer_submit(warmer, &request, arena_printf(&scratch, "%s, entry %u", pack->path, entry));
        warmer_show_progress(warmer, entry + 1, count);
    }
    return true;
}

static int
refresh(struct arena scratch, const char *path)
{
    struct warmer warmer;
    if (!warmer_start(&warmer, 0, true))
        return EXIT_SERVICE;
    struct pack pack = {warmer.service.client, path};
    bool opened = open_pack(&pack, scratch);
    if (opened && is_sound(&pack))
        describe(&pack);

    int status;
    if (opened && !is_sound(&pack)) {
        bool whole = compile_entries(&warmer, &pack, scratch);
        status = warmer_finish(&warmer, scratch, whole ? path : NULL)
                     ?: whole ? EXIT_SUCCESS
                              : EXIT_REFUSED;
    } else {
        warmer_stop(&warmer);
        status = opened ? EXIT_SUCCESS : EXIT_REFUSED;
    }
    nv50cc__pack_summary__free_unpacked(pack.summary, NULL);
    return status;
}

int
command_pack(struct arena *arena, int argc, char **argv)
{
    bool entries = false;
    struct operands operands = parse_command_line(&parser, argc, argv, &entries, 1, SIZE_MAX);
    const char *action = operands.items[0];
    struct operands paths = {operands.items + 1, operands.count - 1};
    glob_t installed = {0};
    if (!paths.count && glob(installed_packs, 0, NULL, &installed) == 0)
        paths = (struct operands){installed.gl_pathv, installed.gl_pathc};

    int status = EXIT_SUCCESS;
    if (!strcmp(action, "list") || !strcmp(action, "verify")) {
        status = inspect(arena, paths, !strcmp(action, "verify"), entries);
    } else if (!strcmp(action, "refresh")) {
        for (size_t i = 0; i < paths.count; i++) {
            int outcome = refresh(*arena, paths.items[i]);
            status = MAX(status, outcome);
        }
    } else {
        complain("choose `pack list`, `pack verify` or `pack refresh`");
        status = EXIT_USAGE;
    }
    globfree(&installed);
    return status;
}
