/* A real daemon in a folder of its own. It dies with the test program. */
#ifndef TESTS_SUPPORT_DAEMON_H
#define TESTS_SUPPORT_DAEMON_H

#include "api/nv50cc.h"
#include "daemon/support/clock.h"
#include "daemon/support/folder.h"
#include "tests/support/test.h"

#include <unistd.h>

struct daemon {
    pid_t process;
    struct path folder;
    struct path program;
    struct path socket;
    struct path cache;
    struct path packs;
    struct path log;
    const char *options[16];
    void (*prepare)(void); /* if set, runs in the child before the exec */
};

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

/* Fails the test if `condition` does not come to hold within 20 seconds. */
#define assert_eventually(condition)                                                               \
    for (uint64_t give_up_at = clock_now() + 20 * SECOND; !(condition); usleep(2000))              \
    assert_true(clock_now() < give_up_at)

/* `full` when NV50CC_TEST_FULL is set, as by `make check-service`. */
unsigned test_length(unsigned brief, unsigned full);

struct path built_program(const char *name);

/* Starts a program that dies with this one. Its output is appended to `log`. */
pid_t program_start_logged(const char *const *words, const char *log, void (*prepare)(void));

/* Its exit status, or minus the signal that ended it. */
int program_wait(pid_t process);

/* In the test arena, and terminated. Empty if the file cannot be read. */
struct nv50cc_bytes read_whole_file(const char *path);
void write_whole_file(const char *path, struct nv50cc_bytes bytes);
void remove_tree(const char *folder);

/* A port on 127.0.0.1 that is free just now. */
int free_port(void);

/* `options` may be NULL. Both give a daemon that lies in the test arena. */
struct daemon *daemon_create(const char *const *options);
struct daemon *daemon_start(const char *const *options);

void daemon_spawn(struct daemon *daemon);
void daemon_run(struct daemon *daemon);  /* spawns it, and waits until it listens */
void daemon_stop(struct daemon *daemon); /* by SIGTERM; it must exit cleanly */
void daemon_kill(struct daemon *daemon);
void daemon_restart(struct daemon *daemon);
void daemon_destroy(struct daemon *daemon);

/* From its next start, it runs a copy of the program that has another build id. */
void daemon_rebuild(struct daemon *daemon);

/* Runs another program to its end, with its output in the daemon's log. */
int daemon_run_beside(const struct daemon *daemon, const char *const *words);
bool daemon_logged(const struct daemon *daemon, const char *part);

struct processes {
    pid_t ids[128];
    size_t count;
};

/* Its living children of that name: "nv50ccd-worker" or "nv50ccd-factory". */
struct processes daemon_children(const struct daemon *daemon, const char *name);
void daemon_signal_workers(const struct daemon *daemon, int number);

/* The proportional set size of the daemon and its children, in KiB. */
uint64_t daemon_memory(const struct daemon *daemon);

/* In microseconds, without its children. */
uint64_t daemon_processor_time(const struct daemon *daemon);

#endif
