/* Fails the Nth allocation, for every N: in the compiler's arena, and on the daemon's heap. */
#include "daemon/server/server.h"
#include "daemon/worker/worker.h"
#include "proto/body.h"
#include "tests/support/samples.h"
#include "util/text.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>

static const char vertex_source[] =
    "#version 130\n#define TWICE(x) (x + x)\nuniform mat4 m[2]; uniform int n; out vec4 color;\n"
    "vec4 bend(vec4 v) { for (int i = 0; i < n; i++) v = m[i] * v; return v; }\n"
    "void main() { gl_Position = bend(gl_Vertex); color = TWICE(gl_Color); }\n";
static const char fragment_source[] =
    "#version 130\nuniform sampler2D image; in vec4 color;\n"
    "void main() { if (color.a < 0.5) discard; gl_FragColor = texture(image, color.xy); }\n";

/* Gives the listing. Each smaller arena than the request needs fails one allocation earlier. */
static const char *
compile_in_every_arena(const struct nv50cc_request *request)
{
    enum { ROOM = 8 << 20 };
    struct nv50cc_bytes body = body_pack_request(test_arena(), request);
    char *memory = ARENA_JUNK_ARRAY(test_arena(), char, ROOM);
    for (size_t size = 0; size < ROOM; size += ARENA_ALIGNMENT + ARENA_GUARD_BYTES) {
        struct arena arena = {.start = memory, .end = memory + size};
        struct answer answer = worker_answer(&arena, body);
        if (answer.outcome != OUTCOME(DONE)) {
            assert_contains(answer.message, "memory limit");
            continue;
        }
        struct arena scratch = *test_arena();
        struct nv50cc_reply reply;
        assert_true(body_unpack_reply(&scratch, answer.body, &reply));
        if (reply.compiled) {
            assert_right_reply(&(struct response){.body = answer.body}, body);
            assert_true(body_unpack_reply(test_arena(), answer.body, &reply));
            return reply.listing;
        }
        assert_contains(reply.log, "memory");
    }
    fail_msg("no arena was large enough");
    return "";
}

static void
compile_listing_in_every_arena(enum nv50cc_language language, const char *listing)
{
    struct nv50cc_shader shader = {NV50CC_STAGE_FROM_TEXT, language, {listing, strlen(listing)}};
    compile_in_every_arena(&(struct nv50cc_request){.shaders = &shader, .shader_count = 1});
}

TEST(the_compiler_survives_exhaustion_at_every_allocation)
{
    const struct nv50cc_shader shaders[] = {
        {NV50CC_STAGE_VERTEX, .source = {vertex_source, sizeof vertex_source - 1}},
        {NV50CC_STAGE_FRAGMENT, .source = {fragment_source, sizeof fragment_source - 1}},
    };
    struct nv50cc_request request = {.shaders = shaders, .shader_count = ARRAY_LENGTH(shaders)};
    compile_in_every_arena(&request);
    if (!test_length(false, true))
        return;
    request.listing = NV50CC_LISTING_IR;
    compile_listing_in_every_arena(NV50CC_LANGUAGE_IR, compile_in_every_arena(&request));
    request.listing = NV50CC_LISTING_TGSI;
    compile_listing_in_every_arena(NV50CC_LANGUAGE_TGSI, compile_in_every_arena(&request));
}

/* Shared with the daemon's process. The allocation that takes it from 1 to 0 fails. */
static atomic_long *countdown;
static pid_t daemon_process;
static sqlite3_mem_methods sqlite_heap;

static bool
must_fail(void)
{
    return daemon_process && getpid() == daemon_process && atomic_fetch_sub(countdown, 1) == 1;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

void *
__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : __real_malloc(size);
}

void *
__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __real_calloc(count, size);
}

void *
__wrap_realloc(void *memory, size_t size)
{
    return must_fail() ? NULL : __real_realloc(memory, size);
}

static void *
allocate_for_sqlite(int size)
{
    return must_fail() ? NULL : sqlite_heap.xMalloc(size);
}

static _Noreturn void
become_daemon(struct daemon *daemon, int socket, bool failing_sqlite)
{
    if (failing_sqlite) {
        sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_heap);
        sqlite3_mem_methods heap = sqlite_heap;
        heap.xMalloc = allocate_for_sqlite;
        sqlite3_config(SQLITE_CONFIG_MALLOC, &heap);
    }
    dup2(open(daemon->log.text, O_WRONLY | O_CREAT | O_APPEND, 0644), STDERR_FILENO);
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "--private-fd=%d", socket);
    char cache_option[] = "--cache-dir";
    char pack_option[] = "--packs=";
    char *words[] = {"nv50ccd", descriptor, cache_option, daemon->cache.text, pack_option, NULL};
    daemon_process = getpid();
    exit(server_main(ARRAY_LENGTH(words) - 1, words));
}

/* The daemon may say that it cannot, or hang up, but never give a wrong reply. */
static void
converse(struct peer *peer, unsigned new_sample)
{
    const struct {
        int operation;
        unsigned sample;
    } steps[] = {
        {OPERATION(COMPILE), 0}, {OPERATION(COMPILE), new_sample}, {OPERATION(COMPILE), new_sample},
        {OPERATION(STATUS)},     {OPERATION(CACHE_VERIFY)},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(steps); i++) {
        peer_send(peer, (struct ask){steps[i].operation}, sample_body(steps[i].sample));
        struct response response = peer_receive(peer);
        if (response.hung_up)
            return;
        if (response.outcome == OUTCOME(DONE) && steps[i].operation == OPERATION(COMPILE))
            assert_right_reply(&response, sample_body(steps[i].sample));
    }
}

/* Gives the number of rounds that it took to get past the last allocation. */
static unsigned
fail_each_allocation(bool failing_sqlite, long stride)
{
    struct daemon *daemon = daemon_create(NULL);
    countdown =
        mmap(NULL, sizeof *countdown, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned round = 0;
    do {
        int ends[2];
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        *countdown = 1 + round++ * stride;
        fflush(NULL);
        pid_t process = fork();
        if (process == 0) {
            close(ends[0]);
            become_daemon(daemon, ends[1], failing_sqlite);
        }
        close(ends[1]);
        struct peer peer = peer_on(ends[0]);
        converse(&peer, round);
        peer_close(&peer);
        int status = program_wait(process);
        if (status != 0 && status != 3)
            fail_msg("round %u ended with %d:\n%s", round, status,
                     read_whole_file(daemon->log.text).data);
    } while (*countdown <= 0);
    daemon_destroy(daemon);
    return round;
}

TEST(the_daemon_survives_the_failure_of_each_allocation)
{
    assert_true(fail_each_allocation(false, 1) > 20);
}

TEST(the_daemon_survives_sqlite_running_out_of_memory)
{
    assert_true(fail_each_allocation(true, test_length(97, 1)) > 5);
}
