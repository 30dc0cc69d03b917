/* Asks the daemon, and falls back on Mesa's own compiler whenever that does not give a program. */
#include "client/mesa/adapter.h"

#include "util/os_time.h"
#include "util/u_debug.h"

#include <pthread.h>
#include <stdatomic.h>

/* Far above what the daemon needs, and about what Mesa would take for a large shader. */
enum { DEADLINE_MS = 200, TEXT_BYTES_PER_EXTRA_MS = 1000 };

enum fallback { FALLBACK_WHEN_NEEDED, FALLBACK_NEVER, FALLBACK_ALWAYS };

typedef bool translate_function(struct nv50_program *program, uint16_t chipset,
                                struct util_debug_callback *debug);
translate_function __real_nv50_program_translate, __wrap_nv50_program_translate;

static struct nv50cc_client *client;
static enum fallback fallback;
static bool skips_cache;

static struct {
    atomic_uint hits;
    atomic_uint misses;
    atomic_uint fallbacks;
    atomic_uint failures;
    atomic_llong nanoseconds;
} counts;

static void
start(void)
{
    const char *setting = getenv("NV50CC_FALLBACK") ?: "";
    fallback = !strcmp(setting, "0")        ? FALLBACK_NEVER
               : !strcmp(setting, "always") ? FALLBACK_ALWAYS
                                            : FALLBACK_WHEN_NEEDED;
    skips_cache = debug_get_bool_option("NV50CC_NO_CACHE", false);
    client = nv50cc_open(NULL);
}

__attribute__((destructor)) static void
finish(void)
{
    if (client && debug_get_bool_option("NV50CC_STATS", false))
        fprintf(stderr, "nv50cc: hits %u misses %u fallbacks %u failures %u translate_ms %.1f\n",
                counts.hits, counts.misses, counts.fallbacks, counts.failures,
                counts.nanoseconds / 1e6);
    nv50cc_close(client);
    client = NULL;
}

/* Only the first cause goes to standard error; GL's debug output gets each. */
static void
report_cause(struct util_debug_callback *debug, const char *cause)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    const char *outcome = fallback == FALLBACK_NEVER ? "a shader failed" : "using Mesa's compiler";
    int length = 0;
    while (cause[length] >= ' ' && cause[length] <= '~')
        length++;

    if (!atomic_flag_test_and_set(&said))
        fprintf(stderr, "nv50cc: %s: %.*s\n", outcome, length, cause);
    util_debug_message(debug, FALLBACK, "nv50cc: %s: %.*s", outcome, length, cause);
}

static bool
use_result(struct nv50_program *program, const struct nv50cc_result *result,
           struct util_debug_callback *debug)
{
    /* A refusal or a crashed compile says nothing of the next shader. */
    if (result->status == NV50CC_ERROR_UNREACHABLE || result->status == NV50CC_ERROR_DEADLINE ||
        result->status == NV50CC_ERROR_PROTOCOL)
        daemon_has_failed();

    const char *cause =
        result->status ? result->message : program_from_reply(program, &result->reply);
    if (cause) {
        report_cause(debug, cause);
        return false;
    }

    ++*(result->tier == NV50CC_TIER_COMPILER ? &counts.misses : &counts.hits);
    const struct nv50cc_binary *binary = result->reply.stages;
    util_debug_message(debug, SHADER_INFO,
                       "type: %d, local: %u, shared: 0, gpr: %u, inst: %u, loops: %u, bytes: %u",
                       program->type, binary->local_bytes, binary->register_count,
                       binary->instruction_count, binary->loop_count, program->code_size);
    return true;
}

static bool
translate_by_daemon(struct nv50_program *program, uint16_t chipset,
                    struct util_debug_callback *debug)
{
    if (!client || (fallback != FALLBACK_NEVER && !daemon_is_healthy(client)))
        return false;

    struct stage_request stage;
    const char *cause = request_from_program(&stage, program, chipset);
    if (cause) {
        report_cause(debug, cause);
        return false;
    }

    struct nv50cc_call call = {.no_cache = skips_cache};
    if (fallback != FALLBACK_NEVER)
        call.deadline_ms = DEADLINE_MS + stage.shader.source.size / TEXT_BYTES_PER_EXTRA_MS;
    const struct nv50cc_result *result = nv50cc_compile(client, &stage.request, &call);
    bool translated = use_result(program, result, debug);
    nv50cc_result_free(result);
    free((void *)stage.shader.source.data);
    return translated;
}

bool
__wrap_nv50_program_translate(struct nv50_program *program, uint16_t chipset,
                              struct util_debug_callback *debug)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    int64_t began = os_time_get_nano();

    bool translated = fallback != FALLBACK_ALWAYS && translate_by_daemon(program, chipset, debug);
    if (!translated && fallback != FALLBACK_NEVER) {
        counts.fallbacks++;
        translated = __real_nv50_program_translate(program, chipset, debug);
    }
    counts.failures += !translated;
    counts.nanoseconds += os_time_get_nano() - began;
    return translated;
}
