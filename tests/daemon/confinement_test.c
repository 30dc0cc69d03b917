#include "daemon/store/replay.h"
#include "daemon/worker/sandbox.h"
#include "proto/recording.h"
#include "tests/support/samples.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* How a confined process ends after making this call. */
static int
fate_after(long call, long first, long second)
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSYS, SIG_DFL);
        if (!sandbox_enter())
            _exit(1);
        syscall(call, first, second, 0, 0);
        syscall(SYS_exit_group, 0);
    }
    return program_wait(child);
}

static size_t
count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static bool
is_pipe(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* A stopped worker holds the request for as long as the test likes. */
static void
hold_in_worker(struct daemon *daemon, struct peer *peer, unsigned sample)
{
    peer_ask(peer, (struct ask){.policy = POLICY(BYPASS)}, sample_body(0));
    daemon_signal_workers(daemon, SIGSTOP);
    peer_send(peer, (struct ask){0}, sample_body(sample));
}

/* Kills the worker once it has read the request: a worker that dies sooner is merely replaced. The
 * request is slow enough that this seldom takes a second try. */
static struct response
crash_during(struct daemon *daemon, struct peer *peer, unsigned number)
{
    for (;;) {
        peer_ask(peer, (struct ask){.policy = POLICY(BYPASS)}, sample_body(0));
        struct processes workers = daemon_children(daemon, "nv50ccd-worker");
        assert_int_equal(workers.count, 1);
        peer_send(peer, (struct ask){.policy = POLICY(BYPASS)}, large_body(number, 20000, 0));
        usleep(3000);
        kill(workers.ids[0], SIGKILL);
        struct response response = peer_receive(peer);
        if (response.outcome != OUTCOME(DONE))
            return response;
    }
}

TEST(a_worker_that_reaches_outside_is_killed)
{
    assert_int_equal(fate_after(SYS_getpid, 0, 0), 0);
    assert_int_equal(fate_after(SYS_openat, AT_FDCWD, (long)"/dev/null"), -SIGSYS);
    assert_int_equal(fate_after(SYS_socket, AF_UNIX, SOCK_STREAM), -SIGSYS);
    assert_int_equal(fate_after(SYS_execve, (long)"/bin/true", 0), -SIGSYS);
    assert_int_equal(fate_after(SYS_ptrace, PTRACE_TRACEME, 0), -SIGSYS);
    assert_int_equal(fate_after(SYS_clone, SIGCHLD, 0), -SIGSYS);
    assert_int_equal(fate_after(SYS_kill, getpid(), 0), -SIGSYS);
    assert_int_equal(fate_after(SYS_read, STDERR_FILENO, 0), -SIGSYS);
    assert_int_equal(fate_after(SYS_writev, STDERR_FILENO, 0), -SIGSYS);
}

TEST(a_real_worker_is_confined_and_holds_only_its_channel)
{
    struct daemon *daemon = daemon_start(NULL);
    pid_t worker = daemon_children(daemon, "nv50ccd-worker").ids[0];
    const char *process = arena_printf(test_arena(), "/proc/%d", worker);
    assert_contains(read_whole_file(path_in(process, "status").text).data, "Seccomp:\t2");
    size_t standard_error = ARENA_GUARD_BYTES != 0; /* for a sanitizer's report */
    assert_int_equal(count_files(path_in(process, "fd/*").text), 2 + standard_error);
    assert_true(is_pipe(path_in(process, "fd/0").text) && is_pipe(path_in(process, "fd/1").text));

    struct nv50cc_bytes arguments = read_whole_file(path_in(process, "cmdline").text);
    assert_null(memmem(arguments.data, arguments.size, "--cache-dir", strlen("--cache-dir")));
    daemon_destroy(daemon);
}

static void
take_away_seccomp(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 1,
                     SCMP_A0(SCMP_CMP_EQ, PR_SET_SECCOMP));
    seccomp_load(filter);
}

TEST(without_seccomp_the_daemon_refuses_to_start)
{
    struct daemon *daemon = daemon_create(NULL);
    daemon->prepare = take_away_seccomp;
    daemon_spawn(daemon);
    assert_int_equal(program_wait(daemon->process), 3);
    daemon->process = 0;
    assert_true(daemon_logged(daemon, "cannot confine itself"));
    assert_int_not_equal(access(daemon->socket.text, F_OK), 0);
    daemon_destroy(daemon);
}

TEST(a_crash_costs_one_request_and_leaves_a_private_replay)
{
    struct daemon *daemon = daemon_start(NULL);
    struct peer peer = peer_connect(daemon);
    struct response response = crash_during(daemon, &peer, 7);
    assert_int_equal(response.outcome, OUTCOME(CRASHED));
    assert_contains(response.message, "the compiler crashed (Killed)");

    const char *path = strchr(response.message, '/');
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    struct nv50cc_bytes replay = read_whole_file(path);
    struct nv50cc_bytes body = large_body(7, 20000, 0);
    assert_true(is_recording(replay));
    assert_int_equal(replay.size, RECORDING_HEAD_BYTES + body.size);
    assert_memory_equal(replay.data + RECORDING_HEAD_BYTES, body.data, body.size);

    assert_int_equal(peer_compile(&peer, 1), TIER(COMPILED));
    assert_int_equal(peer_counter(&peer, "crashes"), 1);
    daemon_destroy(daemon);
}

static void
be_a_careless_parent(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    close_range(STDIN_FILENO, STDERR_FILENO, 0);
}

TEST(a_worker_that_dies_before_reading_costs_nothing_whatever_the_daemon_inherited)
{
    struct daemon *daemon = daemon_create(NULL);
    daemon->prepare = be_a_careless_parent;
    daemon_run(daemon);
    struct peer peer = peer_connect(daemon);
    hold_in_worker(daemon, &peer, 1);
    assert_int_equal(peer_counter(&peer, "busy_workers"), 1);
    daemon_signal_workers(daemon, SIGKILL);
    struct response response = peer_receive(&peer);
    assert_right_reply(&response, sample_body(1));
    daemon_destroy(daemon);
}

TEST(a_repeat_offender_is_refused_at_once_but_never_stored)
{
    struct daemon *daemon = daemon_start(WORDS("--time-limit", "0.5"));
    struct peer peer = peer_connect(daemon);
    for (int strike = 0; strike < 2; strike++) {
        hold_in_worker(daemon, &peer, 1);
        struct response response = peer_receive(&peer);
        assert_int_equal(response.outcome, OUTCOME(TIMED_OUT));
        assert_contains(response.message, "time limit of 0.5 s; the request is saved as /");
    }
    struct response response = peer_ask(&peer, (struct ask){0}, sample_body(1));
    assert_int_equal(response.outcome, OUTCOME(TIMED_OUT));
    assert_contains(response.message, "repeatedly");
    assert_int_equal(peer_counter(&peer, "timeouts"), 2);

    struct peer other = peer_connect_app(daemon, "other");
    assert_int_equal(peer_compile(&other, 1), TIER(COMPILED));
    daemon_restart(daemon);
    peer = peer_connect(daemon);
    assert_int_equal(peer_compile(&peer, 1), TIER(COMPILED));
    daemon_destroy(daemon);
}

TEST(replays_are_bounded_in_number_and_size)
{
    struct daemon *daemon = daemon_create(NULL);
    struct blob *request = blob_copy("request", 7);
    const char *pattern = arena_printf(test_arena(), "%s/replays/*", daemon->cache.text);
    for (int i = 0; i < 2 * REPLAY_COUNT_LIMIT; i++)
        assert_true(replay_save(daemon->cache.text, &(struct digest){{i}}, request, 1 << 20));
    assert_int_equal(count_files(pattern), REPLAY_COUNT_LIMIT);
    assert_true(replay_save(daemon->cache.text, &(struct digest){{99}}, request, 1));
    assert_int_equal(count_files(pattern), 1);
    blob_release(request);
    daemon_destroy(daemon);
}

TEST(a_lost_factory_is_replaced_by_the_same_build)
{
    struct daemon *daemon = daemon_create(NULL);
    daemon_rebuild(daemon);
    daemon_run(daemon);
    unlink(daemon->program.text);
    kill(daemon_children(daemon, "nv50ccd-factory").ids[0], SIGKILL);
    daemon_signal_workers(daemon, SIGKILL);
    assert_eventually(daemon_children(daemon, "nv50ccd").count == 0);

    struct peer peer = peer_connect(daemon);
    assert_int_equal(peer_compile(&peer, 1), TIER(COMPILED));
    daemon_destroy(daemon);
}
