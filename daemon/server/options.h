/* The daemon's command line. */
#ifndef DAEMON_SERVER_OPTIONS_H
#define DAEMON_SERVER_OPTIONS_H

#include "daemon/support/folder.h"

#include <stddef.h>
#include <stdint.h>

#define TLS_SCHEME "tls://"

enum { LISTEN_LIMIT = 16 };

/* Strings point into the arguments, and are NULL when not given. Times are in microseconds. */
struct options {
    const char *addresses[LISTEN_LIMIT];
    size_t address_count;
    int private_descriptor;   /* -1 unless the daemon is private */
    struct path cache_folder; /* empty if there is none */
    uint64_t cache_size;
    const char *pack_folder;
    bool root_packs_only;
    unsigned workers;
    uint64_t time_limit;
    uint64_t idle_exit; /* 0 for never */
    const char *tls_certificate;
    const char *tls_key;
    const char *tls_authority;
    char *redis_url;
    const char *redis_secret;
    const char *metrics_address;
};

/* Exits with status 2 on wrong usage. */
void options_parse(struct options *options, int argument_count, char **arguments);

#endif
