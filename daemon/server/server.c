#include "daemon/server/server.h"

#include "daemon/server/listener.h"
#include "daemon/server/metrics.h"
#include "daemon/server/tls.h"
#include "daemon/support/clock.h"
#include "daemon/support/log.h"
#include "daemon/support/turns.h"

#include <errno.h>
#include <event2/http.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { EXIT_SERVICE_FAILED = 3, JOB_BUCKET_BITS = 10 };

static void
start_draining(struct server *server)
{
    if (server->draining)
        return;
    server->draining = true;
    server->drain_deadline = clock_now() + server->options->time_limit + 2 * SECOND;
    if (!server->is_private)
        sd_notify(false, "STOPPING=1");
    listeners_close(server);
    connections_drain(server);
}

static void
on_signal(evutil_socket_t number, short events, void *context)
{
    (void)events;
    struct server *server = context;
    if (number == SIGHUP && !server->is_private) {
        if (server->tls)
            tls_reload(server->tls);
    } else if (server->draining) {
        server->drain_deadline = 0;
    } else {
        log_line(LOG_INFO, "finishing the requests in hand, then stopping");
        start_draining(server);
    }
}

static void
keep_house(evutil_socket_t unused, short events, void *context)
{
    (void)unused;
    (void)events;
    struct server *server = context;
    uint64_t now = clock_now();
    connections_check_peers(server);
    pool_retire_idle_workers(&server->pool, now);
    if (server->has_watchdog)
        sd_notify(false, "WATCHDOG=1");
    if (server->tenants.load.requests > 0)
        server->active_at = now;
    if (server->options->idle_exit && now >= server->active_at + server->options->idle_exit)
        start_draining(server);
}

static bool
watch_signals_and_clock(struct server *server)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP};
    struct event **event = server->events;
    for (size_t i = 0; i < ARRAY_LENGTH(signals); i++, event++) {
        *event = evsignal_new(server->base, signals[i], on_signal, server);
        if (!*event || evsignal_add(*event, NULL) != 0)
            return false;
    }
    uint64_t period = SECOND;
    uint64_t watchdog;
    server->has_watchdog = sd_watchdog_enabled(false, &watchdog) > 0;
    if (server->has_watchdog)
        period = MIN(period, watchdog / 2);
    *event = event_new(server->base, -1, EV_PERSIST, keep_house, server);
    return *event && event_add(*event, INTERVAL(period)) == 0;
}

/* Gives how many connections to allow. Each can hold a passed descriptor as well as its own, and
 * workers, packs and the store need some too. */
static int
raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        limit.rlim_cur = limit.rlim_max;
    return MIN(limit.rlim_cur, 1 << 20) / 2;
}

static struct event_base *
create_event_loop(const struct options *options)
{
    struct event_config *config = event_config_new();
    if (!config)
        return NULL;
    /* Only the race with Redis needs timers finer than a few milliseconds, which cost a call. */
    if (options->redis_url)
        event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER);
    struct event_base *base = event_base_new_with_config(config);
    event_config_free(config);
    return base;
}

static bool
create_parts(struct server *server, struct factory *factory)
{
    const struct options *options = server->options;
    server->base = create_event_loop(options);
    if (!server->base)
        return false;
    TAILQ_INIT(&server->stalled_tenants);
    queue_init(&server->queue, options->workers);
    server->pool = (struct pool){
        .base = server->base,
        .factory = factory,
        .time_limit = options->time_limit,
        .idle_limit = 2 * options->workers + 16,
        .job_ended = job_ended,
        .worker_freed = jobs_dispatch,
        .context = server,
    };
    server->cache.shelf = (struct shelf){
        .folder = options->pack_folder,
        .trusted_owner = options->root_packs_only ? 0 : geteuid(),
    };
    /* Syncing spares a repair after a power cut. That is not worth delaying a private daemon's
     * exit, which its client awaits, nor a small store, whose checkpoints come every few entries.
     */
    struct disk_options disk = {
        .folder = options->cache_folder.text[0] ? options->cache_folder.text : NULL,
        .limit = options->cache_size,
        .durable = !server->is_private && options->cache_size >= 64 << 20,
    };
    return pool_start(&server->pool) && tenants_create(&server->tenants) &&
           table_create(&server->jobs.shared, JOB_BUCKET_BITS) &&
           memory_create(&server->cache.memory) &&
           (server->cache.disk = disk_create(server->base, &disk));
}

static bool
start_redis(struct server *server)
{
    const struct options *options = server->options;
    struct redis_options redis = {options->redis_url, options->redis_secret, job_found_in_redis,
                                  server};
    server->redis = redis_create(server->base, &redis);
    /* The arguments are there for any user to read, and this one may hold a password. */
    explicit_bzero(options->redis_url, strlen(options->redis_url));
    return server->redis != NULL;
}

static bool
open_doors(struct server *server)
{
    const struct options *options = server->options;
    if (options->redis_url && !start_redis(server))
        return false;
    if (server->is_private)
        return evutil_make_socket_nonblocking(options->private_descriptor) == 0 &&
               serve_local_socket(server, options->private_descriptor);
    if (options->tls_certificate && options->tls_key && options->tls_authority &&
        !(server->tls = tls_create(server)))
        return false;
    if (options->metrics_address &&
        !(server->metrics = metrics_serve(server, options->metrics_address)))
        return false;
    if (!listeners_open(server))
        return false;

    if (!options->cache_folder.text[0] ||
        (options->cache_size && options->cache_size < STORE_MINIMUM_BYTES))
        log_line(LOG_WARNING, "caching in memory only: the disk needs a --cache-dir, and %d KiB",
                 STORE_MINIMUM_BYTES >> 10);
    log_line(LOG_INFO, "build %s is ready", build_id());
    sd_notify(false, "READY=1");
    return true;
}

bool
server_start(struct server *server, const struct options *options, struct factory *factory)
{
    *server = (struct server){
        .options = options,
        .is_private = options->private_descriptor >= 0,
        .connection_limit = raise_descriptor_limit(),
        .active_at = clock_now(),
    };
    if (!build_id()[0]) {
        log_line(LOG_ERR, "this program was linked without the --build-id that cache keys need");
        return false;
    }
    if (!create_parts(server, factory) || !watch_signals_and_clock(server)) {
        log_line(LOG_ERR, "cannot start: %s", strerror(errno));
        return false;
    }
    return pool_prove_confinement(&server->pool) && (server->draining || open_doors(server));
}

static bool
is_finished(const struct server *server)
{
    if (server->draining && clock_now() >= server->drain_deadline)
        return true;
    return (server->draining || server->is_private) && LIST_EMPTY(&server->connections);
}

void
server_run_round(struct server *server)
{
    server->round++;
    connections_resume(server);
    event_base_loop(server->base, EVLOOP_ONCE);
}

/* Copes with whatever server_start left undone. */
static void
stop(struct server *server)
{
    listeners_close(server);
    connections_close(server);
    jobs_drop(server);
    if (server->metrics)
        evhttp_free(server->metrics);
    if (server->tls)
        tls_destroy(server->tls);
    if (server->redis)
        redis_destroy(server->redis);
    if (server->cache.disk)
        disk_destroy(server->cache.disk);
    pool_stop(&server->pool);
    shelf_close(&server->cache.shelf);
    memory_destroy(&server->cache.memory);
    pack_draft_clear(&server->pack_draft);
    table_destroy(&server->jobs.shared);
    tenants_destroy(&server->tenants);
    for (size_t i = 0; i < ARRAY_LENGTH(server->events); i++)
        if (server->events[i])
            event_free(server->events[i]);
    if (server->base)
        event_base_free(server->base);
}

static void
log_for_libevent(int severity, const char *message)
{
    log_line(severity >= EVENT_LOG_WARN ? LOG_WARNING : LOG_DEBUG, "%s", message);
}

/* A private daemon's parent can be any program. With standard error closed, the log would go into
 * whichever socket took its number; with SIGCHLD blocked, a crash would go unnoticed. */
static void
undo_inheritance(void)
{
    int placeholder;
    do
        placeholder = open("/dev/null", O_RDWR);
    while (placeholder >= 0 && placeholder <= STDERR_FILENO);
    if (placeholder >= 0)
        close(placeholder);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void
prepare_process(const struct options *options)
{
    log_set_level(options->private_descriptor >= 0 ? LOG_WARNING : LOG_INFO);
    event_set_log_callback(log_for_libevent);
    ask_for_turns_of(300);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTOU, SIG_IGN); /* a private daemon logs from the background */
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is just another full disk */
    /* Requests' buffers are reused, not mapped and faulted in anew each time. */
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

int
server_main(int argument_count, char **arguments)
{
    if (argument_count == 2 && strcmp(arguments[1], FACTORY_ARGUMENT) == 0)
        factory_main();
    struct options options;
    options_parse(&options, argument_count, arguments);
    undo_inheritance();
    struct factory factory;
    if (!factory_start(&factory, arguments)) {
        log_line(LOG_ERR, "cannot start workers: %s", strerror(errno));
        return EXIT_SERVICE_FAILED;
    }

    prepare_process(&options);
    struct server server;
    bool started = server_start(&server, &options, &factory);
    while (started && !is_finished(&server))
        server_run_round(&server);
    stop(&server);
    factory_stop(&factory);
    return started ? 0 : EXIT_SERVICE_FAILED;
}
