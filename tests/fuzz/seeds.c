/* seeds FOLDER FILE...: turns shader files into first inputs for each target, in FOLDER/TARGET. */
#include "client/inputs/program.h"
#include "daemon/support/digest.h"
#include "daemon/worker/worker.h"
#include "proto/body.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/peer.h"
#include "util/text.h"

enum { SEED_LIMIT = 8 << 10 };

static void
write_seed(const char *folder, const char *target, struct nv50cc_bytes bytes)
{
    char name[17];
    write_hex(name, digest_of(bytes.data, bytes.size, "", 0).bytes, sizeof name / 2);
    struct path corpus = path_in(folder, target);
    folder_create(corpus.text, 0755);
    if (bytes.size <= SEED_LIMIT)
        write_whole_file(path_in(corpus.text, name).text, bytes);
}

static struct nv50cc_bytes
stream_with(struct nv50cc_bytes body, int operation)
{
    const struct ask asks[] = {
        {.explain = true},
        {.deadline_ms = 1, .warming = true, .id = 7},
        {operation, .id = 7, .app = "app"},
    };
    struct text stream = {.arena = test_arena()};
    for (size_t i = 0; i < ARRAY_LENGTH(asks); i++) {
        uint8_t head[FRAME_HEAD_LIMIT];
        size_t body_size = asks[i].operation == OPERATION(COMPILE) ? body.size : 0;
        text_append(&stream, (char *)head,
                    peer_write_head(&(struct peer){0}, head, asks[i], body_size));
        text_append(&stream, body.data, body_size);
    }
    return (struct nv50cc_bytes){stream.bytes.items, stream.bytes.count};
}

static void
write_seeds(const char *folder, const struct nv50cc_request *request, int number)
{
    static const char *const targets[] = {"glsl", "ir", "tgsi"};
    static const char *const stages[] = {"vertex", "geometry", "fragment"};
    struct text text = {.arena = test_arena()};
    for (size_t i = 0; i < request->shader_count; i++) {
        const struct nv50cc_shader *shader = &request->shaders[i];
        if (shader->stage < NV50CC_STAGE_COUNT)
            text_printf(&text, "[%s shader]\n", stages[shader->stage]);
        text_append(&text, shader->source.data, shader->source.size);
    }
    write_seed(folder, targets[request->shaders[0].language],
               (struct nv50cc_bytes){text_string(&text), text.bytes.count});

    struct nv50cc_bytes body = body_pack_request(test_arena(), request);
    write_seed(folder, "requests", body);
    write_seed(folder, "frames", stream_with(body, number % (OPERATION(PACK_READ) + 1)));
    write_seed(folder, "replies", worker_answer(fuzz_arena(), body).body);
}

int
main(int argument_count, char **arguments)
{
    for (int i = 2; i < argument_count; i++) {
        arena_reset(test_arena());
        struct program program =
            program_start(test_arena(), &(struct nv50cc_request){.profile = PROFILE_FROM_FILES});
        struct input_file file;
        if (!input_file_read(test_arena(), arguments[i], &file) &&
            !program_add_file(&program, &file, NV50CC_NONE) && program.request.shader_count)
            write_seeds(arguments[1], &program.request, i);
    }
    return 0;
}
