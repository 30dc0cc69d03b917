/* The daemon among the programs that it is deployed with. A test is skipped if one is missing. */
#include "tests/support/network.h"
#include "tests/support/samples.h"
#include "util/text.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { SANDBOXED_PROCESSES = 8 };

/* Gives a daemon that has yet to run, if this command works here. */
static struct daemon *
daemon_needing(const char *const *command)
{
    struct daemon *daemon = daemon_create(NULL);
    if (daemon_run_beside(daemon, command) != 0) {
        daemon_destroy(daemon);
        skip();
    }
    unlink(daemon->log.text);
    return daemon;
}

static const char *
replaced(const char *text, const char *old, const char *new)
{
    const char *place = strstr(text, old);
    assert_non_null(place);
    return arena_printf(test_arena(), "%.*s%s%s", (int)(place - text), text, new,
                        place + strlen(old));
}

static const char *
write_text(const struct daemon *daemon, const char *name, const char *text)
{
    const char *path = daemon_file(daemon, name, "");
    write_whole_file(path, (struct nv50cc_bytes){text, strlen(text)});
    return path;
}

TEST(the_units_are_sound_and_the_system_one_is_locked_down)
{
    static const char *const folders[] = {"systemd/user", "systemd/system"};
    struct daemon *daemon = daemon_needing(WORDS("systemd-analyze", "--version"));
    char program[PATH_MAX];
    assert_non_null(realpath(daemon->program.text, program));
    const char *service = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(folders); i++) {
        const char *unit = read_whole_file(path_in(folders[i], "nv50ccd.service").text).data;
        service =
            write_text(daemon, "nv50ccd.service", replaced(unit, "/usr/bin/nv50ccd", program));
        const char *socket =
            write_text(daemon, "nv50ccd.socket",
                       read_whole_file(path_in(folders[i], "nv50ccd.socket").text).data);
        int status = daemon_run_beside(
            daemon, WORDS("systemd-analyze", "verify", "--man=no", service, socket));
        assert_lacks(read_whole_file(daemon->log.text).data, "nv50ccd");
        assert_int_equal(status, 0);
    }
    assert_false(daemon_run_beside(
        daemon, WORDS("systemd-analyze", "security", "--offline=true", "--threshold=15", service)));
    daemon_destroy(daemon);
}

TEST(systemd_socket_activate_serves_a_request)
{
    struct daemon *daemon = daemon_needing(WORDS("systemd-socket-activate", "--version"));
    daemon->process = program_start_logged(WORDS("systemd-socket-activate", "--listen",
                                                 daemon->socket.text, daemon->program.text,
                                                 "--cache-dir", daemon->cache.text, "--packs="),
                                           daemon->log.text, NULL);
    int socket;
    assert_eventually((socket = connect_to_path(daemon->socket.text)) >= 0);
    struct peer peer = peer_on(socket);
    assert_int_equal(peer_compile(&peer, 1), TIER(COMPILED));
    daemon_destroy(daemon);
}

TEST(promtool_accepts_the_metrics)
{
    struct daemon *daemon = daemon_needing(WORDS("promtool", "--version"));
    int port = free_port();
    daemon_add_options(daemon, WORDS(arena_printf(test_arena(), "--metrics=127.0.0.1:%d", port)));
    daemon_run(daemon);
    struct peer peer = peer_connect(daemon);
    peer_compile(&peer, 1);
    const char *page = write_text(daemon, "page", strstr(http_get(port, "/metrics"), "# HELP"));
    assert_false(daemon_run_beside(daemon, WORDS("sh", "-c", "promtool check metrics <$0", page)));
    daemon_destroy(daemon);
}

/* Keeps several connections busy, and fails the test if any request does. */
static void
run_load(struct nv50cc_client *client, unsigned *next, void (*meanwhile)(struct daemon *),
         struct daemon *victim)
{
    struct nv50cc_queue *queues[6];
    unsigned samples[ARRAY_LENGTH(queues)][40];
    for (size_t i = 0; i < ARRAY_LENGTH(queues); i++) {
        queues[i] = nv50cc_queue_open(client);
        nv50cc_queue_submit(queues[i], sample_request(0), NULL);
        check_result(nv50cc_queue_wait(queues[i]), sample_request(0));
    }
    daemon_signal_workers(victim, SIGSTOP);
    for (size_t i = 0; i < ARRAY_LENGTH(queues); i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(samples[i]); j++) {
            samples[i][j] = (*next)++;
            nv50cc_queue_submit(queues[i], sample_request(samples[i][j]),
                                &(struct nv50cc_call){.context = &samples[i][j]});
        }
    }
    struct peer observer = peer_connect(victim);
    assert_eventually(peer_counter(&observer, "busy_workers") > 0);
    peer_close(&observer);
    meanwhile(victim);
    for (size_t i = 0; i < ARRAY_LENGTH(queues); i++) {
        for (const struct nv50cc_result *result; (result = nv50cc_queue_wait(queues[i]));)
            check_result(result, sample_request(*(unsigned *)result->context));
        nv50cc_queue_close(queues[i]);
    }
}

static void
drain(struct daemon *daemon)
{
    daemon_signal_workers(daemon, SIGCONT);
    daemon_stop(daemon);
}

TEST(behind_haproxy_a_killed_or_drained_daemon_fails_no_request)
{
    struct daemon *daemons[] = {daemon_needing(WORDS("haproxy", "-v")), daemon_create(NULL),
                                daemon_create(NULL)};
    int port = free_port();
    const char *configuration = replaced(read_whole_file("examples/haproxy.cfg").data, "bind :7050",
                                         arena_printf(test_arena(), "bind 127.0.0.1:%d", port));
    for (size_t i = 0; i < ARRAY_LENGTH(daemons); i++) {
        int tls_port = daemon_add_tls(daemons[i], daemons[0]);
        int health_port = free_port();
        daemon_add_options(
            daemons[i], WORDS(arena_printf(test_arena(), "--metrics=127.0.0.1:%d", health_port)));
        daemon_run(daemons[i]);
        configuration = replaced(
            configuration, arena_printf(test_arena(), "node%zu.example:7050 port 9050", i + 1),
            arena_printf(test_arena(), "127.0.0.1:%d port %d", tls_port, health_port));
    }
    pid_t haproxy = program_start_logged(
        WORDS("haproxy", "-db", "-f", write_text(daemons[0], "haproxy.cfg", configuration)),
        daemons[0]->log.text, NULL);
    int probe;
    assert_eventually((probe = connect_to_port(port)) >= 0);
    close(probe);

    struct nv50cc_client *client = open_tls_client(daemons[0], "client", port);
    unsigned next = 1;
    run_load(client, &next, daemon_kill, daemons[1]);
    run_load(client, &next, drain, daemons[2]);
    nv50cc_close(client);
    kill(haproxy, SIGKILL);
    program_wait(haproxy);
    for (size_t i = 0; i < ARRAY_LENGTH(daemons); i++)
        daemon_destroy(daemons[i]);
}

static _Noreturn void
compile_until_input_ends(unsigned first)
{
    setenv("CMOCKA_TEST_ABORT", "1", true);
    struct nv50cc_client *client = nv50cc_open(NULL);
    for (unsigned i = 0; poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 0; i++) {
        const struct nv50cc_request *request = large_request(first + i / 2, 50, 0);
        check_result(nv50cc_compile(client, request, NULL), request);
    }
    _exit(0);
}

static void
inside_the_sandbox(void **state)
{
    (void)state;
    pid_t processes[SANDBOXED_PROCESSES];
    for (unsigned i = 0; i < SANDBOXED_PROCESSES; i++)
        if ((processes[i] = fork()) == 0)
            compile_until_input_ends(i * 100000);
    usleep(100 * MILLISECOND);
    kill(processes[0], SIGKILL);
    puts("one is killed");
    fflush(stdout);
    for (unsigned i = 0; i < SANDBOXED_PROCESSES; i++)
        assert_int_equal(program_wait(processes[i]), i ? 0 : -SIGKILL);
}

__attribute__((constructor)) static void
register_the_sandboxed_part(void)
{
    if (getenv("NV50CC_TEST_SANDBOXED"))
        test_register("inside_the_sandbox", inside_the_sandbox);
}

static int sandbox_input[2];
static const char *sandbox_server;

static void
prepare_sandbox(void)
{
    dup2(sandbox_input[0], STDIN_FILENO);
    setenv("NV50CC_SERVER", sandbox_server, true);
    setenv("NV50CC_TEST_SANDBOXED", "1", true);
}

static void
await_requests(const struct daemon *daemon, uint64_t count)
{
    struct peer observer = peer_connect_app(daemon, "game");
    assert_eventually(peer_counter(&observer, "requests") >= count);
    peer_close(&observer);
}

TEST(eight_sandboxed_processes_share_one_descriptor_across_a_restart)
{
    struct daemon *daemon =
        daemon_needing(WORDS("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"));
    daemon_run(daemon);
    char self[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", self));
    assert_int_equal(pipe2(sandbox_input, O_CLOEXEC), 0);
    sandbox_server = daemon->socket.text;
    pid_t sandbox = program_start_logged(
        WORDS(built_program("nv50cc").text, "connect", "--app", "game", "--", "bwrap",
              "--unshare-all", "--die-with-parent", "--ro-bind", "/usr", "/usr", "--symlink",
              "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64", "--proc", "/proc", "--ro-bind",
              self, "/test", "/test", "inside_the_sandbox"),
        daemon->log.text, prepare_sandbox);

    assert_eventually(daemon_logged(daemon, "one is killed"));
    await_requests(daemon, 200);
    daemon_kill(daemon);
    daemon_run(daemon);
    await_requests(daemon, 200);
    daemon_restart(daemon);
    await_requests(daemon, 200);
    close(sandbox_input[1]);
    if (program_wait(sandbox) != 0)
        fail_msg("%s", read_whole_file(daemon->log.text).data);
    daemon_destroy(daemon);
}
