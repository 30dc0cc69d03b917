/* `status` and `cache`, which the daemon answers with counters. */
#include "client/cli/commands.h"
#include "client/cli/json.h"
#include "client/cli/operations.h"
#include "client/cli/print.h"
#include "client/inputs/service.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct status_flags {
    bool json;
    const char *app;
};

enum { FLAG_JSON = 0x200, FLAG_APP };

static error_t
parse_flag(int key, char *argument, struct argp_state *state)
{
    struct status_flags *flags = state->input;
    if (key == FLAG_JSON)
        flags->json = true;
    else if (key == FLAG_APP)
        flags->app = flag_app_id(state, argument);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void
print_as_json(const Nv50cc__Status *status, const char *daemon)
{
    json_t *object = json_object();
    json_object_set_new(object, "daemon", json_of_text(daemon));
    json_object_set_new(object, "build_id", json_of_text(status->build_id));
    for (size_t i = 0; i < status->n_counters; i++)
        json_object_set_new(object, status->counters[i]->name,
                            json_integer(status->counters[i]->value));
    print_json(stdout, object);
}

static void
print_line(const char *name, const char *value)
{
    enum { NAME_WIDTH = 20 };
    print_name(stdout, name);
    printf("%*s ", (int)(NAME_WIDTH - MIN(strlen(name), NAME_WIDTH)), "");
    print_name(stdout, value);
    putchar('\n');
}

static int
show_counters(struct arena *arena, struct question question, bool json)
{
    struct service service;
    if (!service_start(&service, (struct service_options){.workers = 1}))
        return EXIT_SERVICE;
    Nv50cc__Status *status =
        ask_for_message(*arena, service.client, question, &nv50cc__status__descriptor);
    const char *daemon = service.private_daemon ? "private" : getenv("NV50CC_SERVER") ?: "default";
    service_stop(&service);
    if (!status)
        return EXIT_SERVICE;

    if (json) {
        print_as_json(status, daemon);
    } else if (question.operation == OPERATION(STATUS)) {
        print_line("daemon", daemon);
        print_line("build_id", status->build_id);
    }

    bool damaged = false;
    for (size_t i = 0; i < status->n_counters; i++) {
        const Nv50cc__Status__Counter *counter = status->counters[i];
        damaged |= !strcmp(counter->name, "damaged") && counter->value;
        if (!json)
            print_line(counter->name, arena_printf(arena, "%" PRIu64, counter->value));
    }
    nv50cc__status__free_unpacked(status, NULL);
    return damaged && question.operation == OPERATION(CACHE_VERIFY) ? EXIT_REFUSED : EXIT_SUCCESS;
}

int
command_status(struct arena *arena, int argc, char **argv)
{
    static const struct argp_option options[] = {{"json", FLAG_JSON, 0, 0, "print JSON"}, {0}};
    static const struct argp parser = {
        options,
        parse_flag,
        .doc = "Prints the daemon's build id and its counters for this user or app.",
    };
    struct status_flags flags = {0};
    parse_command_line(&parser, argc, argv, &flags, 0, 0);
    return show_counters(arena, (struct question){OPERATION(STATUS), "status"}, flags.json);
}

int
command_cache(struct arena *arena, int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"app", FLAG_APP, "ID", 0, "clear only this app's entries"},
        {"json", FLAG_JSON, 0, 0, "print JSON"},
        {0},
    };
    static const struct argp parser = {
        options,
        parse_flag,
        "verify\nclear",
        "`verify` checks this user's entries, removes the damaged ones, and exits with 1 if there "
        "were any. `clear` removes this user's entries, and those of the user's apps.",
    };
    struct status_flags flags = {0};
    const char *action = parse_command_line(&parser, argc, argv, &flags, 1, 1).items[0];

    if (!strcmp(action, "clear"))
        return show_counters(arena, (struct question){OPERATION(CACHE_CLEAR), "cache", flags.app},
                             flags.json);
    if (!strcmp(action, "verify") && !flags.app)
        return show_counters(arena, (struct question){OPERATION(CACHE_VERIFY), "cache"},
                             flags.json);
    complain("choose `cache verify` or `cache clear [--app ID]`");
    return EXIT_USAGE;
}
