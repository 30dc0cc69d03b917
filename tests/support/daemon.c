#include "tests/support/daemon.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tests/support/peer.h"
#include "util/text.h"

unsigned
test_length(unsigned brief, unsigned full)
{
    return getenv("NV50CC_TEST_FULL") ? full : brief;
}

struct path
built_program(const char *name)
{
    const char *build = getenv("NV50CC_TEST_BUILD");
    return path_in(path_in(build ? build : "build", "bin").text, name);
}

pid_t
program_start_logged(const char *const *words, const char *log, void (*prepare)(void))
{
    pid_t process = fork();
    assert_true(process >= 0);
    if (process > 0)
        return process;
    int output = open(log, O_WRONLY | O_CREAT | O_APPEND, 0644);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close(output);
    if (prepare)
        prepare();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvp(words[0], (char *const *)words);
    perror(words[0]);
    _exit(127);
}

int
program_wait(pid_t process)
{
    int status;
    assert_int_equal(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static struct nv50cc_bytes
read_into(struct arena *arena, const char *path)
{
    struct text text = {.arena = arena};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        char piece[1 << 16];
        for (ssize_t count; (count = read(file, piece, sizeof piece)) > 0;)
            text_append(&text, piece, count);
        close(file);
    }
    return (struct nv50cc_bytes){text_string(&text), text.bytes.count};
}

struct nv50cc_bytes
read_whole_file(const char *path)
{
    return read_into(test_arena(), path);
}

void
write_whole_file(const char *path, struct nv50cc_bytes bytes)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    assert_int_equal(write(file, bytes.data, bytes.size), bytes.size);
    close(file);
}

int
free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(probe, (struct sockaddr *)&address, sizeof address), 0);
    getsockname(probe, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    close(probe);
    return ntohs(address.sin_port);
}

struct daemon *
daemon_create(const char *const *options)
{
    struct daemon *daemon = ARENA_NEW(test_arena(), struct daemon);
    daemon->folder = path_in("/tmp", "nv50ccd-test-XXXXXX");
    assert_non_null(mkdtemp(daemon->folder.text));
    chmod(daemon->folder.text, 0755);
    daemon->program = built_program("nv50ccd");
    daemon->socket = path_in(daemon->folder.text, "socket");
    daemon->cache = path_in(daemon->folder.text, "cache");
    daemon->packs = path_in(daemon->folder.text, "packs");
    daemon->log = path_in(daemon->folder.text, "log");
    for (size_t i = 0; options && options[i]; i++)
        daemon->options[i] = options[i];
    return daemon;
}

struct daemon *
daemon_start(const char *const *options)
{
    struct daemon *daemon = daemon_create(options);
    daemon_run(daemon);
    return daemon;
}

void
daemon_spawn(struct daemon *daemon)
{
    enum { FIXED_WORDS = 7 };
    const char *words[FIXED_WORDS + ARRAY_LENGTH(daemon->options)] = {
        daemon->program.text, "--listen", daemon->socket.text, "--cache-dir",
        daemon->cache.text,   "--packs",  daemon->packs.text,
    };
    memcpy(words + FIXED_WORDS, daemon->options, sizeof daemon->options);
    daemon->process = program_start_logged(words, daemon->log.text, daemon->prepare);
}

void
daemon_run(struct daemon *daemon)
{
    daemon_spawn(daemon);
    int probe;
    assert_eventually((probe = connect_to_path(daemon->socket.text)) >= 0);
    /* An answer shows that it has finished starting. */
    struct peer peer = peer_on(probe);
    peer_counter(&peer, "workers");
    peer_close(&peer);
}

void
daemon_stop(struct daemon *daemon)
{
    kill(daemon->process, SIGTERM);
    int status = program_wait(daemon->process);
    daemon->process = 0;
    if (status != 0 || daemon_logged(daemon, "Sanitizer"))
        fail_msg("the daemon ended with %d:\n%s", status, read_whole_file(daemon->log.text).data);
}

void
daemon_kill(struct daemon *daemon)
{
    kill(daemon->process, SIGKILL);
    assert_int_equal(program_wait(daemon->process), -SIGKILL);
    daemon->process = 0;
}

void
daemon_restart(struct daemon *daemon)
{
    daemon_stop(daemon);
    daemon_run(daemon);
}

static int
remove_file(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

void
remove_tree(const char *folder)
{
    nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

void
daemon_destroy(struct daemon *daemon)
{
    if (daemon->process)
        daemon_stop(daemon);
    remove_tree(daemon->folder.text);
}

void
daemon_rebuild(struct daemon *daemon)
{
    static const char note_header[] = "\3\0\0\0GNU"; /* NT_GNU_BUILD_ID and its owner */
    struct nv50cc_bytes program = read_whole_file(daemon->program.text);
    char *note = memmem(program.data, program.size, note_header, sizeof note_header);
    assert_non_null(note);
    note[sizeof note_header]++;

    struct path draft = path_in(daemon->folder.text, "draft");
    write_whole_file(draft.text, program);
    chmod(draft.text, 0755);
    daemon->program = path_in(daemon->folder.text, "nv50ccd");
    assert_int_equal(rename(draft.text, daemon->program.text), 0);
}

int
daemon_run_beside(const struct daemon *daemon, const char *const *words)
{
    return program_wait(program_start_logged(words, daemon->log.text, NULL));
}

bool
daemon_logged(const struct daemon *daemon, const char *part)
{
    struct arena scratch = *test_arena();
    return strstr(read_into(&scratch, daemon->log.text).data, part) != NULL;
}

struct processes
daemon_children(const struct daemon *daemon, const char *name)
{
    struct processes children = {0};
    DIR *listing = opendir("/proc");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        struct arena scratch = *test_arena();
        if (!isdigit(entry->d_name[0]) || children.count == ARRAY_LENGTH(children.ids))
            continue;
        /* It reads "ID (NAME) STATE PARENT ...". */
        const char *status =
            read_into(&scratch, arena_printf(&scratch, "/proc/%s/stat", entry->d_name)).data;
        const char *after_name = strrchr(status, ')');
        if (after_name && strstr(status, name) && after_name[2] != 'Z' &&
            atoi(after_name + 3) == daemon->process)
            children.ids[children.count++] = atoi(status);
    }
    if (listing)
        closedir(listing);
    return children;
}

void
daemon_signal_workers(const struct daemon *daemon, int number)
{
    struct processes workers = daemon_children(daemon, "nv50ccd-worker");
    for (size_t i = 0; i < workers.count; i++)
        kill(workers.ids[i], number);
}

static uint64_t
process_memory(pid_t process)
{
    struct arena scratch = *test_arena();
    const char *path = arena_printf(&scratch, "/proc/%d/smaps_rollup", process);
    const char *line = strstr(read_into(&scratch, path).data, "\nPss:");
    return line ? atoll(line + strlen("\nPss:")) : 0;
}

uint64_t
daemon_memory(const struct daemon *daemon)
{
    struct processes children = daemon_children(daemon, "nv50ccd");
    uint64_t total = process_memory(daemon->process);
    for (size_t i = 0; i < children.count; i++)
        total += process_memory(children.ids[i]);
    return total;
}

uint64_t
daemon_processor_time(const struct daemon *daemon)
{
    clockid_t clock;
    assert_int_equal(clock_getcpuclockid(daemon->process, &clock), 0);
    return clock_read(clock);
}
