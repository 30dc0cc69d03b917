/* Packs, as the daemon writes and serves them. */
#include "tests/support/samples.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum { ENTRIES = 20 };

struct builder {
    pid_t process;
    struct peer peer;
};

static struct builder
start_builder(const struct daemon *daemon)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    fcntl(ends[1], F_SETFD, 0);
    const char *descriptor = arena_printf(test_arena(), "--private-fd=%d", ends[1]);
    pid_t process = program_start_logged(WORDS(daemon->program.text, descriptor, "--cache-size=0",
                                               "--cache-dir", daemon->cache.text, "--packs="),
                                         daemon->log.text, NULL);
    close(ends[1]);
    return (struct builder){process, peer_on(ends[0])};
}

static void
stop_builder(struct builder *builder)
{
    peer_close(&builder->peer);
    assert_int_equal(program_wait(builder->process), 0);
}

static struct response
ask_about_pack(struct builder *builder, int operation, const char *path, unsigned entry)
{
    Nv50cc__PackQuery query = NV50CC__PACK_QUERY__INIT;
    query.path = (char *)path;
    query.has_entry = true;
    query.entry = entry;
    uint8_t body[PATH_MAX];
    size_t size = nv50cc__pack_query__pack(&query, body);
    return peer_ask(&builder->peer, (struct ask){operation},
                    (struct nv50cc_bytes){(char *)body, size});
}

/* The samples go in as multiples of `stride`, each twice. */
static const char *
build_pack(const struct daemon *daemon, const char *name, unsigned stride)
{
    const char *path = arena_printf(test_arena(), "%s/%s", daemon->packs.text, name);
    mkdir(daemon->packs.text, 0755);
    struct builder builder = start_builder(daemon);
    for (unsigned i = 0; i < 2 * ENTRIES; i++)
        peer_ask(&builder.peer, (struct ask){.policy = POLICY(COLLECT)},
                 sample_body(i * stride % ENTRIES));
    assert_string_equal(ask_about_pack(&builder, OPERATION(PACK_WRITE), path, 0).message, "");
    stop_builder(&builder);
    return path;
}

/* As a new tenant, so that only a pack can have the answers. */
static unsigned
count_pack_hits(const struct daemon *daemon)
{
    static unsigned tenants;
    struct peer peer = peer_connect_app(daemon, arena_printf(test_arena(), "app%u", tenants++));
    unsigned hits = 0;
    for (unsigned i = 0; i < ENTRIES; i++)
        hits += peer_compile(&peer, i) == TIER(PACK);
    peer_close(&peer);
    return hits;
}

TEST(a_pack_does_not_depend_on_the_order_of_its_requests)
{
    struct daemon *daemon = daemon_create(NULL);
    struct nv50cc_bytes first = read_whole_file(build_pack(daemon, "a.pack", 1));
    struct nv50cc_bytes second = read_whole_file(build_pack(daemon, "b.pack", 7));
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.data, second.data, first.size);
    assert_int_not_equal(access(daemon->cache.text, F_OK), 0);
    daemon_destroy(daemon);
}

TEST(packs_come_and_go_without_a_restart_and_serve_every_tenant)
{
    struct daemon *daemon = daemon_start(NULL);
    assert_int_equal(count_pack_hits(daemon), 0);
    const char *path = build_pack(daemon, "odd ?name%41#.pack", 1);
    assert_int_equal(count_pack_hits(daemon), ENTRIES);
    assert_int_equal(count_pack_hits(daemon), ENTRIES);
    unlink(path);
    assert_int_equal(count_pack_hits(daemon), 0);
    daemon_destroy(daemon);
}

TEST(a_pack_that_others_could_have_written_is_not_trusted)
{
    struct daemon *daemon = daemon_create(NULL);
    const char *path = build_pack(daemon, "game.pack", 1);
    chmod(path, 0666);
    daemon_run(daemon);
    assert_int_equal(count_pack_hits(daemon), 0);
    assert_true(daemon_logged(daemon, "others than its owner can write to it"));

    /* Root gives the pack away; anyone else owns it already. */
    chmod(path, 0644);
    if (chown(path, 1000, 1000) != 0 || geteuid() != 0)
        daemon->options[0] = "--root-packs-only";
    daemon_restart(daemon);
    assert_int_equal(count_pack_hits(daemon), 0);
    assert_true(daemon_logged(daemon, "root does not own it"));
    daemon_destroy(daemon);
}

TEST(damage_is_skipped_with_a_message_that_a_name_cannot_forge)
{
    struct daemon *daemon = daemon_create(NULL);
    const char *path = build_pack(daemon, "game.pack", 1);
    struct nv50cc_bytes pack = read_whole_file(path);
    write_whole_file(path_in(daemon->packs.text, "cut\nforged.pack").text,
                     (struct nv50cc_bytes){pack.data, pack.size / 2});
    /* An entry's reply, which names its uniform, comes before its request. */
    char *name = memmem(pack.data, pack.size, "tint_7", 6);
    assert_non_null(name);
    name[0] = 'm';
    write_whole_file(path, pack);

    daemon_run(daemon);
    assert_int_equal(count_pack_hits(daemon), ENTRIES - 1);
    assert_true(daemon_logged(daemon, "cut?forged.pack: it is damaged or cut short"));
    assert_true(daemon_logged(daemon, "skipping damaged entries"));
    daemon_destroy(daemon);
}

TEST(another_builds_pack_is_never_served_but_can_be_refreshed)
{
    struct daemon *daemon = daemon_create(NULL);
    const char *path = build_pack(daemon, "game.pack", 1);
    daemon_rebuild(daemon);
    daemon_run(daemon);
    assert_int_equal(count_pack_hits(daemon), 0);
    struct peer peer = peer_connect(daemon);
    assert_int_equal(peer_counter(&peer, "stale_packs"), 1);

    struct builder builder = start_builder(daemon);
    for (unsigned i = 0; i < ENTRIES; i++)
        peer_ask(&builder.peer, (struct ask){.policy = POLICY(COLLECT)},
                 ask_about_pack(&builder, OPERATION(PACK_READ), path, i).body);
    assert_int_equal(ask_about_pack(&builder, OPERATION(PACK_READ), path, ENTRIES).outcome,
                     OUTCOME(FAILED));
    ask_about_pack(&builder, OPERATION(PACK_WRITE), path, 0);
    stop_builder(&builder);
    assert_int_equal(count_pack_hits(daemon), ENTRIES);
    daemon_destroy(daemon);
}
