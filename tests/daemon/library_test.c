#include "api/limits.h"
#include "tests/support/samples.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

enum { ASKERS = 8, ROUNDS = 40, SKIPPED = 77 };

static int
ask(struct nv50cc_client *client, unsigned sample)
{
    return check_result(nv50cc_compile(client, sample_request(sample), NULL),
                        sample_request(sample));
}

static void
assert_error(const struct nv50cc_result *result, enum nv50cc_status status, const char *cause)
{
    assert_int_equal(result->status, status);
    assert_contains(result->message, cause);
    nv50cc_result_free(result);
}

/* For threads and children, which cannot assert: the reply must name this call's own uniform. */
static bool
gets_own_reply(struct nv50cc_client *client, unsigned number)
{
    char text[128], name[16];
    snprintf(name, sizeof name, "u%u", number);
    size_t size = snprintf(text, sizeof text, "uniform vec4 %s; void main() { gl_Position = %s; }",
                           name, name);
    struct nv50cc_shader shader = {.source = {text, size}};

    const struct nv50cc_result *result = nv50cc_compile(
        client, &(struct nv50cc_request){.shaders = &shader, .shader_count = 1}, NULL);
    bool own = result->reply.uniform_count == 1 && !strcmp(result->reply.uniforms[0].name, name);
    nv50cc_result_free(result);
    return own;
}

struct asker {
    struct nv50cc_client *client;
    unsigned index;
    unsigned right_count;
};

static void *
ask_many(void *context)
{
    struct asker *asker = context;
    for (unsigned round = 0; round < ROUNDS; round++)
        asker->right_count += gets_own_reply(asker->client, 1 + asker->index * ROUNDS + round);
    return NULL;
}

TEST(threads_and_forked_children_share_a_client)
{
    struct daemon *daemon = daemon_start(NULL);
    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    assert_true(gets_own_reply(client, 9999));

    pid_t child = fork();
    if (child == 0) {
        struct asker asker = {client, ASKERS};
        ask_many(&asker);
        _exit(asker.right_count != ROUNDS);
    }
    struct asker askers[ASKERS];
    pthread_t threads[ASKERS];
    for (unsigned i = 0; i < ASKERS; i++) {
        askers[i] = (struct asker){client, i};
        assert_int_equal(pthread_create(&threads[i], NULL, ask_many, &askers[i]), 0);
    }
    for (unsigned i = 0; i < ASKERS; i++)
        pthread_join(threads[i], NULL);
    for (unsigned i = 0; i < ASKERS; i++)
        assert_int_equal(askers[i].right_count, ROUNDS);
    assert_int_equal(program_wait(child), 0);

    nv50cc_close(client);
    daemon_destroy(daemon);
}

TEST(a_request_in_flight_outlasts_its_daemon)
{
    struct daemon *daemon = daemon_start(NULL);
    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    struct nv50cc_queue *queue = nv50cc_queue_open(client);
    signal(SIGPIPE, SIG_DFL);
    ask(client, 1);

    kill(daemon->process, SIGSTOP);
    nv50cc_queue_submit(queue, sample_request(2), NULL);
    daemon_kill(daemon);
    assert_null(nv50cc_queue_take(queue));
    daemon_spawn(daemon);
    check_result(nv50cc_queue_wait(queue), sample_request(2));
    ask(client, 3); /* on the connection that the dead daemon left */

    nv50cc_queue_close(queue);
    nv50cc_close(client);
    daemon_destroy(daemon);
}

TEST(a_late_answer_is_not_taken_for_the_next_one)
{
    struct daemon *daemon = daemon_start(NULL);
    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);

    /* Too large for the socket, so that the deadline passes in mid-frame. */
    kill(daemon->process, SIGSTOP);
    assert_error(nv50cc_compile(client, large_request(1, 1, 4 << 20), &(struct nv50cc_call){20}),
                 NV50CC_ERROR_DEADLINE, "in time");
    kill(daemon->process, SIGCONT);
    ask(client, 2);

    nv50cc_close(client);
    daemon_destroy(daemon);
}

TEST(a_polled_queue_answers_all_but_the_cancelled)
{
    enum { COUNT = 200, PADDING = 20000 };
    struct daemon *daemon = daemon_start(NULL);
    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    struct nv50cc_queue *queue = nv50cc_queue_open(client);

    static unsigned answers[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        uint64_t ticket = nv50cc_queue_submit(queue, large_request(i, 1, PADDING),
                                              &(struct nv50cc_call){.context = &answers[i]});
        if (i % 4 == 0)
            nv50cc_queue_cancel(queue, ticket);
    }
    for (struct nv50cc_poll wanted; (wanted = nv50cc_queue_poll(queue)).timeout_ms >= 0;) {
        poll(&(struct pollfd){wanted.fd, wanted.events}, 1, wanted.timeout_ms);
        for (const struct nv50cc_result *result; (result = nv50cc_queue_take(queue));) {
            unsigned *answer = result->context;
            ++*answer;
            check_result(result, large_request(answer - answers, 1, PADDING));
        }
    }
    for (unsigned i = 0; i < COUNT; i++)
        assert_int_equal(answers[i], i % 4 != 0);

    nv50cc_queue_close(queue);
    nv50cc_close(client);
    daemon_destroy(daemon);
}

TEST(errors_name_their_cause)
{
    struct daemon *daemon = daemon_create(NULL);
    const char *const cases[][2] = {
        {daemon->socket.text, "No such file"},
        {"fd:x", "descriptor"},
        {"fd:999", "Bad file"},
        {"private", "command-line"},
        {"tls://nowhere", "HOST:PORT"},
        {"ftp://x", "none of"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct nv50cc_client *client = nv50cc_open(cases[i][0]);
        assert_error(nv50cc_compile(client, sample_request(1), NULL), NV50CC_ERROR_UNREACHABLE,
                     cases[i][1]);
        nv50cc_close(client);
    }

    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    struct nv50cc_shader huge = {.source = {"", LIMIT_REQUEST_BYTES + 1}};
    assert_error(
        nv50cc_compile(client, &(struct nv50cc_request){.shaders = &huge, .shader_count = 1}, NULL),
        NV50CC_ERROR_REQUEST, "16 MiB");
    nv50cc_close(client);
    daemon_destroy(daemon);
}

static int
listen_as(uid_t user, const char *path)
{
    struct sockaddr_un name = {AF_UNIX};
    memcpy(name.sun_path, path, strlen(path));
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    uid_t self = geteuid();
    if (bind(listener, (struct sockaddr *)&name, sizeof name) || seteuid(user) ||
        listen(listener, 8) || seteuid(self))
        abort();
    return listener;
}

TEST(a_peer_that_talks_nonsense_is_a_protocol_error)
{
    struct daemon *daemon = daemon_create(NULL);
    int listener = listen_as(geteuid(), daemon->socket.text);
    struct nv50cc_client *client = nv50cc_open(daemon->socket.text);
    struct nv50cc_queue *queue = nv50cc_queue_open(client);

    nv50cc_queue_submit(queue, sample_request(1), NULL);
    int peer = accept(listener, NULL, NULL);
    assert_int_equal(write(peer, "HTTP/1.1 400", 12), 12);
    assert_error(nv50cc_queue_wait(queue), NV50CC_ERROR_PROTOCOL, "protocol");

    close(peer);
    close(listener);
    nv50cc_queue_close(queue);
    nv50cc_close(client);
    daemon_destroy(daemon);
}

/* In a /run of its own, so that the machine's daemon is never met. */
static int
meet_stranger_at_default_path(void)
{
    if (unshare(CLONE_NEWNS) || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
        mount("none", "/run", "tmpfs", 0, NULL))
        return SKIPPED;
    mkdir("/run/nv50cc", 0755);
    listen_as(4242, "/run/nv50cc/socket");
    unsetenv("NV50CC_SERVER");
    unsetenv("XDG_RUNTIME_DIR");

    const struct nv50cc_result *result =
        nv50cc_compile(nv50cc_open(NULL), &(struct nv50cc_request){0}, &(struct nv50cc_call){500});
    return !strstr(result->message, "neither root nor this user");
}

TEST(another_users_socket_at_a_default_path_is_not_trusted)
{
    pid_t child = fork();
    if (child == 0)
        _exit(meet_stranger_at_default_path());
    int status = program_wait(child);
    if (status == SKIPPED)
        skip();
    assert_int_equal(status, 0);
}
