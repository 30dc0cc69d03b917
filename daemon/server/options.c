#include "daemon/server/options.h"

#include "api/limits.h"
#include "daemon/store/key.h"
#include "daemon/support/clock.h"

#include <argp.h>
#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum option_key {
    OPTION_LISTEN = 256,
    OPTION_CACHE_DIR,
    OPTION_CACHE_SIZE,
    OPTION_PACKS,
    OPTION_ROOT_PACKS_ONLY,
    OPTION_WORKERS,
    OPTION_TIME_LIMIT,
    OPTION_EXIT_WHEN_IDLE,
    OPTION_PRIVATE_FD,
    OPTION_TLS_CERT,
    OPTION_TLS_KEY,
    OPTION_TLS_CA,
    OPTION_REDIS,
    OPTION_REDIS_SECRET,
    OPTION_METRICS,
    OPTION_BUILD_ID,
};

static const struct argp_option descriptions[] = {
    {"listen", OPTION_LISTEN, "ADDRESS", 0, "A socket's path, or tls://HOST:PORT; may be repeated"},
    {"cache-dir", OPTION_CACHE_DIR, "DIR", 0, "Default: $NV50CC_CACHE_DIR, or ~/.cache/nv50cc"},
    {"cache-size", OPTION_CACHE_SIZE, "BYTES", 0, "May end in K, M or G; 0 for none (default 1G)"},
    {"packs", OPTION_PACKS, "DIR", 0, "Serve DIR/*.pack (default /var/cache/nv50cc-packs)"},
    {"root-packs-only", OPTION_ROOT_PACKS_ONLY, NULL, 0, "Do not trust this user's own packs"},
    {"workers", OPTION_WORKERS, "N", 0, "Compiles at once (default: one for each processor)"},
    {"time-limit", OPTION_TIME_LIMIT, "SECONDS", 0, "For one compile (default 10)"},
    {"exit-when-idle", OPTION_EXIT_WHEN_IDLE, "SECONDS", 0, "Exit after so long with no request"},
    {"private-fd", OPTION_PRIVATE_FD, "N", 0, "Serve only this connected socket, then exit"},
    {"tls-cert", OPTION_TLS_CERT, "FILE", 0, "This daemon's certificate chain"},
    {"tls-key", OPTION_TLS_KEY, "FILE", 0, "Its private key"},
    {"tls-ca", OPTION_TLS_CA, "FILE", 0, "The authority that signs clients' certificates"},
    {"redis", OPTION_REDIS, "URL", 0, "Share results through redis://[:PASSWORD@]HOST[:PORT]"},
    {"redis-secret", OPTION_REDIS_SECRET, "FILE", 0, "32 or more bytes that seal what is shared"},
    {"metrics", OPTION_METRICS, "HOST:PORT", 0, "Serve /metrics and /health over HTTP"},
    {"build-id", OPTION_BUILD_ID, NULL, 0, "Print the hash that names this build, and exit"},
    {0},
};

static uint64_t
parse_number(struct argp_state *state, const char *text, uint64_t least, uint64_t most,
             const char *units)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper(*end)) : NULL;
    int shift = unit ? 10 * (unit - units + 1) : 0;
    if (!isdigit(*text) || errno || end[unit != NULL] || number > most >> shift ||
        number << shift < least)
        argp_error(state, "'%s' is not a number from %ju to %ju", text, (uintmax_t)least,
                   (uintmax_t)most);
    return number << shift;
}

static uint64_t
parse_seconds(struct argp_state *state, const char *text)
{
    char *end;
    double seconds = strtod(text, &end);
    if (!*end && seconds >= 0.001 && seconds <= 1e9)
        return seconds * SECOND;
    argp_error(state, "'%s' is not a positive number of seconds", text);
    return 0;
}

static void
check_together(struct argp_state *state, const struct options *options)
{
    bool has_tls = options->tls_certificate && options->tls_key && options->tls_authority;
    for (size_t i = 0; i < options->address_count; i++) {
        const char *address = options->addresses[i];
        bool is_tls = strncmp(address, TLS_SCHEME, strlen(TLS_SCHEME)) == 0;
        if (is_tls && !has_tls)
            argp_error(state, "%s needs --tls-cert, --tls-key and --tls-ca", address);
        if (!is_tls && strstr(address, "://"))
            argp_error(state, "'%s' is neither a socket's path nor tls://HOST:PORT", address);
    }
    if (options->redis_url && !options->redis_secret)
        argp_error(state, "--redis needs --redis-secret");
    if (options->private_descriptor >= 0 && options->address_count)
        argp_error(state, "a private daemon does not --listen");
}

static error_t
parse_option(int key, char *value, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case OPTION_LISTEN:
        if (options->address_count == LISTEN_LIMIT)
            argp_error(state, "at most %d addresses can be given", LISTEN_LIMIT);
        options->addresses[options->address_count++] = value;
        return 0;
    case OPTION_CACHE_DIR:
        snprintf(options->cache_folder.text, sizeof options->cache_folder.text, "%s", value);
        return 0;
    case OPTION_CACHE_SIZE:
        options->cache_size = parse_number(state, value, 0, UINT64_C(1) << 44, "KMGT");
        return 0;
    case OPTION_PACKS:
        options->pack_folder = *value ? value : NULL;
        return 0;
    case OPTION_ROOT_PACKS_ONLY:
        options->root_packs_only = true;
        return 0;
    case OPTION_WORKERS:
        options->workers = parse_number(state, value, 1, 1024, "");
        return 0;
    case OPTION_TIME_LIMIT:
        options->time_limit = parse_seconds(state, value);
        return 0;
    case OPTION_EXIT_WHEN_IDLE:
        options->idle_exit = parse_seconds(state, value);
        return 0;
    case OPTION_PRIVATE_FD:
        options->private_descriptor = parse_number(state, value, 0, INT_MAX, "");
        return 0;
    case OPTION_TLS_CERT:
        options->tls_certificate = value;
        return 0;
    case OPTION_TLS_KEY:
        options->tls_key = value;
        return 0;
    case OPTION_TLS_CA:
        options->tls_authority = value;
        return 0;
    case OPTION_REDIS:
        options->redis_url = value;
        return 0;
    case OPTION_REDIS_SECRET:
        options->redis_secret = value;
        return 0;
    case OPTION_METRICS:
        options->metrics_address = value;
        return 0;
    case OPTION_BUILD_ID:
        exit(puts(build_id()) < 0);
    case ARGP_KEY_END:
        check_together(state, options);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static struct path
default_cache_folder(void)
{
    static const char *const choices[][2] = {
        {"NV50CC_CACHE_DIR", ""},
        {"XDG_CACHE_HOME", "nv50cc"},
        {"HOME", ".cache/nv50cc"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(choices); i++) {
        const char *base = getenv(choices[i][0]);
        if (base && *base)
            return path_in(base, choices[i][1]);
    }
    return (struct path){""};
}

static unsigned
count_processors(void)
{
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
}

void
options_parse(struct options *options, int argument_count, char **arguments)
{
    *options = (struct options){
        .private_descriptor = -1,
        .cache_folder = default_cache_folder(),
        .cache_size = 1 << 30,
        .pack_folder = "/var/cache/nv50cc-packs",
        .workers = count_processors(),
        .time_limit = LIMIT_COMPILE_SECONDS * SECOND,
    };
    static const struct argp parser = {
        .options = descriptions,
        .parser = parse_option,
        .doc = "Compiles shaders for NVIDIA Tesla GPUs on request, and caches the results.",
    };
    argp_err_exit_status = 2;
    argp_parse(&parser, argument_count, arguments, 0, NULL, options);

    char *folder = options->cache_folder.text;
    for (size_t length = strlen(folder); length > 1 && folder[length - 1] == '/'; length--)
        folder[length - 1] = '\0';
}
