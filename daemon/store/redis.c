/* An entry is named nv50cc:USER:TENANT:KEY, each part a keyed hash. */
#include "daemon/store/redis.h"

#include "daemon/store/seal.h"
#include "daemon/support/clock.h"
#include "daemon/support/log.h"

#include <event2/dns.h>
#include <event2/event_struct.h>
#include <event2/http.h>
#include <hiredis/async.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <systemd/sd-id128.h>

#include <hiredis/adapters/libevent.h>

#define ANSWER_DEADLINE (500 * MILLISECOND)
#define RETRY_DELAY SECOND

enum {
    DEFAULT_PORT = 6379,
    VALUE_LIMIT = 4 << 20,
    BACKLOG_COMMANDS = 1024,
    BACKLOG_BYTES = 16 << 20,
    EXPIRY_SECONDS = 30 * 24 * 3600,
    NAME_SIZE = 8 + 3 * SEAL_TAG_SIZE,
};

struct redis {
    struct redis_options options;
    struct event_base *base;
    struct evdns_base *resolver;
    struct evhttp_uri *url;
    struct seal seal;
    char machine[SD_ID128_STRING_MAX];

    redisAsyncContext *link;
    unsigned attempts;
    bool up; /* connected and logged in */
    bool complained;
    bool stopping;
    struct event deadline; /* for the next answer, while any is awaited */
    struct event retry;
    unsigned backlog_commands;
    size_t backlog_bytes;
};

/* One command on its way. `answer` gets NULL if the connection was lost. */
struct command {
    struct redis *redis;
    void (*answer)(const struct command *command, const redisReply *reply);
    size_t bytes;
    struct digest key;
    char name[NAME_SIZE]; /* or a pattern of names */
    void (*cleared)(void *context, bool cleared);
    void *context;
};

static void
complain(struct redis *redis, const char *cause)
{
    if (!redis->complained && !redis->stopping)
        log_line(LOG_WARNING, "Redis at %s: %s", evhttp_uri_get_host(redis->url), cause);
    redis->complained = true;
}

static void
go_down(struct redis *redis, const char *cause)
{
    redisAsyncContext *link = redis->link;
    complain(redis, cause);
    redis->link = NULL;
    redis->up = false;
    if (link)
        redisAsyncFree(link);
    evtimer_del(&redis->deadline);
    evtimer_add(&redis->retry, INTERVAL(RETRY_DELAY));
}

static void
on_answer(redisAsyncContext *link, void *reply, void *context)
{
    (void)link;
    struct command *command = context;
    struct redis *redis = command->redis;
    redis->backlog_bytes -= command->bytes;
    if (--redis->backlog_commands > 0)
        evtimer_add(&redis->deadline, INTERVAL(ANSWER_DEADLINE));
    else
        evtimer_del(&redis->deadline);
    command->answer(command, reply);
    free(command);
}

static bool
send_command(const struct command *details, const char *format, ...)
{
    struct redis *redis = details->redis;
    struct command *command = redis->link ? malloc(sizeof *command) : NULL;
    if (!command)
        return false;
    *command = *details;
    va_list arguments;
    va_start(arguments, format);
    int result = redisvAsyncCommand(redis->link, on_answer, command, format, arguments);
    va_end(arguments);
    if (result != REDIS_OK) {
        free(command);
        return false;
    }
    redis->backlog_bytes += details->bytes;
    if (redis->backlog_commands++ == 0)
        evtimer_add(&redis->deadline, INTERVAL(ANSWER_DEADLINE));
    return true;
}

static void
report_error(const struct command *command, const redisReply *reply)
{
    if (reply && reply->type == REDIS_REPLY_ERROR)
        complain(command->redis, reply->str);
}

static void
require_success(const struct command *command, const redisReply *reply)
{
    if (reply && reply->type == REDIS_REPLY_ERROR)
        go_down(command->redis, reply->str);
}

static void
come_up(const struct command *command, const redisReply *reply)
{
    struct redis *redis = command->redis;
    require_success(command, reply);
    if (!reply || !redis->link)
        return;
    redis->up = true;
    redis->complained = false;
    log_line(LOG_INFO, "connected to Redis at %s", evhttp_uri_get_host(redis->url));
}

static void
send_password(struct redis *redis, const char *userinfo)
{
    const struct command command = {redis, require_success};
    char *user = evhttp_uridecode(userinfo, false, NULL);
    char *colon = user ? strchr(user, ':') : NULL;
    if (colon)
        *colon = '\0';
    if (colon && *user)
        send_command(&command, "AUTH %s %s", user, colon + 1);
    else if (user)
        send_command(&command, "AUTH %s", colon ? colon + 1 : user);
    free(user);
}

static void
log_in(struct redis *redis)
{
    const char *userinfo = evhttp_uri_get_userinfo(redis->url);
    const char *password = getenv("NV50CC_REDIS_PASSWORD");
    const char *path = evhttp_uri_get_path(redis->url);
    if (userinfo)
        send_password(redis, userinfo);
    else if (password)
        send_command(&(struct command){redis, require_success}, "AUTH %s", password);
    if (path && strlen(path) > 1)
        send_command(&(struct command){redis, require_success}, "SELECT %s", path + 1);
    if (!send_command(&(struct command){redis, come_up}, "PING"))
        go_down(redis, "out of memory");
}

/* hiredis frees the link itself after either callback reports a failure. */
static void
on_link_change(const redisAsyncContext *link, int status)
{
    struct redis *redis = link->data;
    if (status != REDIS_OK && redis->link == link) {
        redis->link = NULL;
        go_down(redis, link->errstr);
    }
}

static void
connect_to(struct redis *redis, const struct evutil_addrinfo *address)
{
    char host[NI_MAXHOST] = "";
    int port = evhttp_uri_get_port(redis->url);
    getnameinfo(address->ai_addr, address->ai_addrlen, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    redis->link = redisAsyncConnect(host, port < 0 ? DEFAULT_PORT : port);
    if (!redis->link || redis->link->err) {
        go_down(redis, redis->link ? redis->link->errstr : "out of memory");
        return;
    }
    redis->link->data = redis;
    redisLibeventAttach(redis->link, redis->base);
    redisAsyncSetConnectCallback(redis->link, on_link_change);
    redisAsyncSetDisconnectCallback(redis->link, on_link_change);
    log_in(redis);
}

static void
on_resolved(int error, struct evutil_addrinfo *addresses, void *context)
{
    struct redis *redis = context;
    if (error) {
        go_down(redis, evutil_gai_strerror(error));
        return;
    }
    /* Each attempt takes the next of the host's addresses. */
    const struct evutil_addrinfo *address = addresses;
    for (unsigned skip = redis->attempts++ % 4; skip > 0; skip--)
        address = address->ai_next ? address->ai_next : addresses;
    connect_to(redis, address);
    evutil_freeaddrinfo(addresses);
}

/* hiredis would resolve a name itself, but waits for the answer. */
static void
resolve_host(evutil_socket_t unused, short events, void *context)
{
    (void)unused;
    (void)events;
    struct redis *redis = context;
    const char *written = evhttp_uri_get_host(redis->url);
    const char *start = written + (written[0] == '['); /* an IPv6 address is in brackets */
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)strcspn(start, "]"), start);
    evdns_getaddrinfo(redis->resolver, host, NULL,
                      &(struct evutil_addrinfo){.ai_socktype = SOCK_STREAM}, on_resolved, redis);
}

static void
on_deadline(evutil_socket_t unused, short events, void *redis)
{
    (void)unused;
    (void)events;
    go_down(redis, "no answer in time");
}

/* Without `key` the name is a pattern for all the tenant's entries, or `with_apps` the user's. */
static void
write_name(struct command *command, const char *tenant, const struct digest *key, bool with_apps)
{
    const struct redis *redis = command->redis;
    /* The same uid is another person on another machine. */
    char qualified[SD_ID128_STRING_MAX + TENANT_NAME_SIZE];
    snprintf(qualified, sizeof qualified, "%s%s",
             strncmp(tenant, "uid:", 4) == 0 ? redis->machine : "", tenant);

    char tags[3][SEAL_TAG_SIZE] = {"", "*", "*"};
    seal_tag(&redis->seal, qualified, strcspn(qualified, "/"), tags[0]);
    if (!with_apps)
        seal_tag(&redis->seal, qualified, strlen(qualified), tags[1]);
    if (key)
        seal_tag(&redis->seal, key, sizeof *key, tags[2]);
    snprintf(command->name, sizeof command->name, "nv50cc:%s:%s:%s", tags[0], tags[1], tags[2]);
}

bool
redis_is_up(const struct redis *redis)
{
    return redis && redis->up;
}

static bool
has_room(const struct redis *redis)
{
    return redis_is_up(redis) && redis->backlog_commands < BACKLOG_COMMANDS &&
           redis->backlog_bytes < BACKLOG_BYTES;
}

static void
open_entry(const struct command *command, const redisReply *reply)
{
    struct redis *redis = command->redis;
    report_error(command, reply);
    if (!reply || reply->type != REDIS_REPLY_STRING || reply->len == 0)
        return;
    struct blob *value = seal_open(&redis->seal, command->name, (uint8_t *)reply->str, reply->len);
    if (value)
        redis->options.found(redis->options.context, &command->key, value);
    else
        log_line(LOG_WARNING, "ignoring an entry in Redis that has been altered");
    blob_release(value);
}

void
redis_look_up(struct redis *redis, const char *tenant, const struct digest *key)
{
    if (!has_room(redis))
        return;
    struct command command = {redis, open_entry, .key = *key};
    write_name(&command, tenant, key, false);
    /* Unlike GET, this bounds what a planted value can make us read. */
    send_command(&command, "GETRANGE %s 0 %d", command.name, 2 * VALUE_LIMIT);
}

void
redis_store(struct redis *redis, const char *tenant, const struct digest *key,
            const struct blob *reply)
{
    if (!has_room(redis) || reply->size > VALUE_LIMIT)
        return;
    struct command command = {redis, report_error, .bytes = reply->size};
    write_name(&command, tenant, key, false);
    struct blob *sealed = seal_close(&redis->seal, command.name, reply);
    if (sealed)
        send_command(&command, "SET %s %b EX %d", command.name, sealed->data, sealed->size,
                     EXPIRY_SECONDS);
    blob_release(sealed);
}

static bool
scan_from(const struct command *command, const char *cursor)
{
    return send_command(command, "SCAN %s MATCH %s COUNT 1000", cursor, command->name);
}

static void
unlink_scanned(const struct command *command, const redisReply *reply)
{
    if (!reply || reply->type != REDIS_REPLY_ARRAY || reply->elements != 2 ||
        reply->element[0]->type != REDIS_REPLY_STRING) {
        command->cleared(command->context, false);
        return;
    }
    const char *cursor = reply->element[0]->str;
    const redisReply *names = reply->element[1];
    bool sent = true;
    for (size_t i = 0; i < names->elements; i++)
        sent &= send_command(&(struct command){command->redis, report_error}, "UNLINK %b",
                             names->element[i]->str, names->element[i]->len);

    bool finished = strcmp(cursor, "0") == 0;
    if (finished || !sent || !scan_from(command, cursor))
        command->cleared(command->context, finished && sent);
}

bool
redis_clear(struct redis *redis, const char *tenant, bool with_apps,
            void (*done)(void *context, bool cleared), void *context)
{
    if (!redis_is_up(redis))
        return false;
    struct command command = {redis, unlink_scanned, .cleared = done, .context = context};
    write_name(&command, tenant, NULL, with_apps);
    return scan_from(&command, "0");
}

static bool
configure(struct redis *redis)
{
    redis->url = evhttp_uri_parse(redis->options.url);
    const char *scheme = redis->url ? evhttp_uri_get_scheme(redis->url) : NULL;
    if (!scheme || strcmp(scheme, "redis") != 0 || !evhttp_uri_get_host(redis->url)) {
        log_line(LOG_ERR, "--redis takes redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
        return false;
    }
    const char *problem = seal_create(&redis->seal, redis->options.secret_path);
    if (problem) {
        log_line(LOG_ERR, "cannot use the secret %s: %s", redis->options.secret_path, problem);
        return false;
    }
    sd_id128_t machine;
    if (sd_id128_get_machine(&machine) < 0 && sd_id128_get_boot(&machine) < 0)
        arc4random_buf(&machine, sizeof machine);
    sd_id128_to_string(machine, redis->machine);

    redis->resolver = evdns_base_new(redis->base, 0);
    if (redis->resolver)
        evdns_base_resolv_conf_parse(redis->resolver, DNS_OPTIONS_ALL, "/etc/resolv.conf");
    return redis->resolver != NULL;
}

struct redis *
redis_create(struct event_base *base, const struct redis_options *options)
{
    struct redis *redis = malloc(sizeof *redis);
    if (!redis)
        return NULL;
    *redis = (struct redis){.options = *options, .base = base};
    evtimer_assign(&redis->deadline, base, on_deadline, redis);
    evtimer_assign(&redis->retry, base, resolve_host, redis);
    if (!configure(redis)) {
        redis_destroy(redis);
        return NULL;
    }
    event_active(&redis->retry, EV_TIMEOUT, 0);
    return redis;
}

void
redis_destroy(struct redis *redis)
{
    redis->stopping = true;
    go_down(redis, "");
    evtimer_del(&redis->retry);
    if (redis->resolver)
        evdns_base_free(redis->resolver, 0);
    if (redis->url)
        evhttp_uri_free(redis->url);
    seal_destroy(&redis->seal);
    free(redis);
}
