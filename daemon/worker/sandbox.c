#include "daemon/worker/sandbox.h"

#include "api/limits.h"
#include "util/arena.h"

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* A sanitizer needs vast mappings, and standard error for its report. */
enum { SANITIZED = ARENA_GUARD_BYTES != 0 };

/* The arenas, and what the C library may want beside them. */
#define DATA_LIMIT ((rlim_t)LIMIT_COMPILE_BYTES + LIMIT_REQUEST_BYTES + (64 << 20))

static const int harmless_calls[] = {
    SCMP_SYS(brk),
    SCMP_SYS(munmap),
    SCMP_SYS(mremap),
    SCMP_SYS(setitimer),
    SCMP_SYS(rt_sigreturn),
    SCMP_SYS(sigreturn),
    SCMP_SYS(clock_gettime),
    SCMP_SYS(clock_gettime64),
    SCMP_SYS(sysinfo), /* qsort() asks how much memory there is */
    SCMP_SYS(exit_group),
    /* For abort(). */
    SCMP_SYS(getpid),
    SCMP_SYS(gettid),
    SCMP_SYS(rt_sigprocmask),
};

static const int sanitizer_calls[] = {
    SCMP_SYS(write),        SCMP_SYS(mmap),        SCMP_SYS(mprotect),
    SCMP_SYS(madvise),      SCMP_SYS(sigaltstack), SCMP_SYS(futex),
    SCMP_SYS(rt_sigaction), SCMP_SYS(sched_yield), SCMP_SYS(ioctl),
};

bool
sandbox_close_others(void)
{
    return close_range(SANITIZED ? STDERR_FILENO + 1 : STDERR_FILENO, ~0U, 0) == 0;
}

static bool
lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, value);
    return setrlimit(resource, &limit) == 0;
}

static bool
lower_limits(void)
{
    return lower_limit(RLIMIT_NOFILE, 0) && lower_limit(RLIMIT_NPROC, 0) &&
           lower_limit(RLIMIT_CORE, 0) &&
           (SANITIZED || (lower_limit(RLIMIT_FSIZE, 0) && lower_limit(RLIMIT_DATA, DATA_LIMIT) &&
                          lower_limit(RLIMIT_STACK, 64 << 20)));
}

/* Gives 0 or a negative errno, as libseccomp does. */
static int
add_rules(scmp_filter_ctx filter)
{
    const struct scmp_arg_cmp private_memory =
        SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS | MAP_SHARED, MAP_ANONYMOUS);
    const struct {
        int call;
        unsigned condition_count;
        struct scmp_arg_cmp conditions[2];
    } rules[] = {
        {SCMP_SYS(read), 1, {SCMP_A0(SCMP_CMP_EQ, STDIN_FILENO)}},
        {SCMP_SYS(writev), 1, {SCMP_A0(SCMP_CMP_EQ, STDOUT_FILENO)}},
        {SCMP_SYS(madvise), 1, {SCMP_A2(SCMP_CMP_EQ, MADV_DONTNEED)}},
        {SCMP_SYS(mmap), 2, {SCMP_A2(SCMP_CMP_EQ, PROT_READ | PROT_WRITE), private_memory}},
        {SCMP_SYS(tgkill), 2, {SCMP_A0(SCMP_CMP_EQ, getpid()), SCMP_A2(SCMP_CMP_EQ, SIGABRT)}},
    };

    int result = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(rules) && !result; i++)
        result = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, rules[i].call,
                                        rules[i].condition_count, rules[i].conditions);
    for (size_t i = 0; i < ARRAY_LENGTH(harmless_calls) && !result; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, harmless_calls[i], 0);
    for (size_t i = 0; SANITIZED && i < ARRAY_LENGTH(sanitizer_calls) && !result; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, sanitizer_calls[i], 0);
    /* A failed assertion should end as one, though its message has nowhere to go. */
    if (!result && !SANITIZED)
        result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EBADF), SCMP_SYS(write), 0);
    return result;
}

bool
sandbox_enter(void)
{
    if (!sandbox_close_others() || !lower_limits())
        return false;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    if (!filter) {
        errno = ENOSYS;
        return false;
    }
    int result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    if (!result)
        result = add_rules(filter);
    if (!result)
        result = seccomp_load(filter);
    seccomp_release(filter);
    errno = -result;
    return result == 0;
}
