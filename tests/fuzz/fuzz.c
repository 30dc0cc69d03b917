#include "tests/fuzz/fuzz.h"

#include "client/lib/bounds.h"
#include "daemon/worker/worker.h"
#include "proto/body.h"
#include "tests/support/daemon.h"

#include <stdio.h>
#include <stdlib.h>

enum { ARENA_BYTES = 64 << 20, SHADER_LIMIT = 6 };

static char folder[] = "/tmp/nv50cc-fuzz-XXXXXX";

struct arena *
fuzz_arena(void)
{
    static struct arena arena;
    if (!arena.start && !arena_create(&arena, ARENA_BYTES))
        abort();
    arena_reset(&arena);
    return &arena;
}

static void
remove_folder(void)
{
    remove_tree(folder);
}

const char *
fuzz_folder(void)
{
    static bool made;
    if (!made && (!mkdtemp(folder) || atexit(remove_folder) != 0))
        abort();
    made = true;
    return folder;
}

static size_t
split_sections(struct nv50cc_bytes text, struct nv50cc_shader whole, struct nv50cc_shader *shaders)
{
    static const char *const headings[] = {"[vertex shader", "[geometry shader",
                                           "[fragment shader"};
    const char *end = text.data + text.size;
    size_t count = 0;
    for (const char *line = text.data, *next; line < end; line = next) {
        next = memchr(line, '\n', end - line);
        next = next ? next + 1 : end;
        if (*line == '[' && count &&
            shaders[count - 1].source.data + shaders[count - 1].source.size == end)
            shaders[count - 1].source.size = line - shaders[count - 1].source.data;
        for (uint32_t stage = 0; stage < ARRAY_LENGTH(headings) && count < SHADER_LIMIT; stage++)
            if (strncmp(line, headings[stage],
                        MIN(strlen(headings[stage]), (size_t)(next - line))) == 0 &&
                next < end)
                shaders[count++] =
                    (struct nv50cc_shader){stage, whole.language, {next, end - next}};
    }
    if (count == 0)
        shaders[count++] = whole;
    return count;
}

static void
check_reply(struct answer answer)
{
    struct nv50cc_reply reply;
    if (answer.outcome != NV50CC__REPLY_ENVELOPE__OUTCOME__DONE)
        return;
    const char *fault = body_unpack_reply(test_arena(), answer.body, &reply)
                            ? reply_out_of_bounds(&reply)
                            : "the whole of it";
    if (!fault && !reply.compiled && strstr(reply.log, "error: internal"))
        fault = reply.log;
    if (fault) {
        fprintf(stderr, "a bad reply: %s\n", fault);
        abort();
    }
}

void
fuzz_compile(enum nv50cc_language language, const uint8_t *data, size_t size)
{
    static const uint32_t listings[11] = {NV50CC_LISTING_IR, NV50CC_LISTING_TGSI,
                                          NV50CC_LISTING_SSA};
    struct nv50cc_bytes text = {(const char *)data, size};
    uint32_t stage =
        language == NV50CC_LANGUAGE_GLSL ? size % NV50CC_STAGE_COUNT : NV50CC_STAGE_FROM_TEXT;
    struct nv50cc_shader shaders[SHADER_LIMIT];
    struct nv50cc_request request = {
        .chip = size % 4,
        .listing = listings[size % ARRAY_LENGTH(listings)],
        .shaders = shaders,
        .shader_count =
            split_sections(text, (struct nv50cc_shader){stage, language, text}, shaders),
        .separable = size % 5 == 0,
        .variant = {.clip_plane_count = size % 7 == 0 ? 2 : 0, .alpha_test = size % 13 == 0},
    };
    arena_reset(test_arena());
    check_reply(worker_answer(fuzz_arena(), body_pack_request(test_arena(), &request)));
}
