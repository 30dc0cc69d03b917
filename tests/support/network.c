#include "tests/support/network.h"

#include "tests/support/peer.h"
#include "util/text.h"

#include <signal.h>
#include <stdlib.h>

#define REDIS_PASSWORD "open-sesame"

const char *
daemon_file(const struct daemon *daemon, const char *name, const char *suffix)
{
    return arena_printf(test_arena(), "%s/%s%s", daemon->folder.text, name, suffix);
}

static const char *
decimal(int number)
{
    return arena_printf(test_arena(), "%d", number);
}

void
make_certificate(const struct daemon *daemon, const char *name, const char *authority,
                 const char *host, int days)
{
    const char *key = daemon_file(daemon, name, ".key");
    const char *request = daemon_file(daemon, name, ".csr");
    const char *certificate = daemon_file(daemon, name, ".pem");
    const char *subject = arena_printf(test_arena(), "/CN=%s", name);
    const char *names = arena_printf(test_arena(), "subjectAltName=%s", host ? host : "DNS:none");
    assert_false(daemon_run_beside(daemon, WORDS("openssl", "req", authority ? "-new" : "-x509",
                                                 "-newkey", "ed25519", "-nodes", "-keyout", key,
                                                 "-subj", subject, "-addext", names, "-out",
                                                 authority ? request : certificate)));
    if (authority)
        assert_false(daemon_run_beside(
            daemon, WORDS("openssl", "x509", "-req", "-in", request, "-copy_extensions", "copy",
                          "-CA", daemon_file(daemon, authority, ".pem"), "-CAkey",
                          daemon_file(daemon, authority, ".key"), "-days", decimal(days), "-out",
                          certificate)));
}

void
daemon_add_options(struct daemon *daemon, const char *const *options)
{
    size_t count = 0;
    while (daemon->options[count])
        count++;
    for (; *options; options++) {
        assert_true(count + 1 < ARRAY_LENGTH(daemon->options));
        daemon->options[count++] = *options;
    }
}

int
daemon_add_tls(struct daemon *daemon, const struct daemon *keys)
{
    if (daemon == keys) {
        make_certificate(daemon, "ca", NULL, NULL, 1);
        make_certificate(daemon, "server", "ca", "IP:127.0.0.1", 1);
        make_certificate(daemon, "client", "ca", NULL, 1);
    }
    int port = free_port();
    daemon_add_options(daemon,
                       WORDS("--listen", arena_printf(test_arena(), "tls://127.0.0.1:%d", port),
                             "--tls-cert", daemon_file(keys, "server", ".pem"), "--tls-key",
                             daemon_file(keys, "server", ".key"), "--tls-ca",
                             daemon_file(keys, "ca", ".pem")));
    return port;
}

struct nv50cc_client *
open_tls_client(const struct daemon *keys, const char *name, int port)
{
    setenv("NV50CC_TLS_CERT", daemon_file(keys, name, ".pem"), true);
    setenv("NV50CC_TLS_KEY", daemon_file(keys, name, ".key"), true);
    setenv("NV50CC_TLS_CA", daemon_file(keys, "ca", ".pem"), true);
    return nv50cc_open(arena_printf(test_arena(), "tls://127.0.0.1:%d", port));
}

const char *
http_get(int port, const char *path)
{
    struct peer peer = peer_on(connect_to_port(port));
    const char *request = arena_printf(test_arena(), "GET %s HTTP/1.0\r\n\r\n", path);
    assert_int_equal(write(peer.socket, request, strlen(request)), strlen(request));
    struct text response = {.arena = test_arena()};
    char piece[4096];
    for (ssize_t count; (count = read(peer.socket, piece, sizeof piece)) > 0;)
        text_append(&response, piece, count);
    peer_close(&peer);
    return text_string(&response);
}

struct redis_server
redis_server_create(const struct daemon *home)
{
    const char *secret = "0123456789abcdef0123456789abcdef\n";
    write_whole_file(daemon_file(home, "secret", ""),
                     (struct nv50cc_bytes){secret, strlen(secret)});
    return (struct redis_server){.port = free_port(), .home = home};
}

void
redis_server_run(struct redis_server *server)
{
    server->process = program_start_logged(
        WORDS("redis-server", "--bind", "127.0.0.1", "--port", decimal(server->port), "--save", "",
              "--dir", server->home->folder.text, "--requirepass", REDIS_PASSWORD),
        daemon_file(server->home, "redis", ".log"), NULL);
    int probe;
    assert_eventually((probe = connect_to_port(server->port)) >= 0);
    close(probe);
}

void
redis_server_kill(struct redis_server *server)
{
    kill(server->process, SIGKILL);
    program_wait(server->process);
}

const char *
redis_server_ask(const struct redis_server *server, const char *const *words)
{
    const char *command[16] = {"redis-cli", "--no-auth-warning",   "-h", "127.0.0.1",
                               "-p",        decimal(server->port), "-a", REDIS_PASSWORD};
    for (size_t i = 0; words[i]; i++)
        command[8 + i] = words[i];
    const char *output = daemon_file(server->home, "redis-cli", ".log");
    unlink(output);
    assert_int_equal(program_wait(program_start_logged(command, output, NULL)), 0);
    return read_whole_file(output).data;
}

void
daemon_add_redis(struct daemon *daemon, const struct redis_server *server)
{
    const char *url =
        arena_printf(test_arena(), "redis://:" REDIS_PASSWORD "@127.0.0.1:%d", server->port);
    daemon_add_options(
        daemon, WORDS("--redis", url, "--redis-secret", daemon_file(server->home, "secret", "")));
}

struct daemon *
daemon_start_sharing(const struct redis_server *server)
{
    struct daemon *daemon = daemon_create(NULL);
    daemon_add_redis(daemon, server);
    daemon_run(daemon);
    assert_eventually(daemon_logged(daemon, "connected to Redis"));
    return daemon;
}
