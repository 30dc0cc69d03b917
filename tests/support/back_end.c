#include "tests/support/back_end.h"

#include "nv50/isa/isa.h"

const char *
vertex_tgsi(const char *body)
{
    char *lines = arena_copy_string(test_arena(), body, strlen(body));
    for (char *end = lines; (end = strchr(end, ';'));)
        *end = '\n';
    return arena_printf(test_arena(),
                        "VERT\nDCL IN[0..3]\nDCL OUT[0], POSITION\nDCL OUT[1], GENERIC[0]\n"
                        "DCL OUT[2], GENERIC[1]\nDCL OUT[3], GENERIC[2]\nDCL CONST[0..255]\n"
                        "DCL TEMP[0..199]\nDCL TEMP[200..215], ARRAY(1)\nDCL TEMP[216..255]\n"
                        "DCL ADDR[0..7]\nIMM[0] FLT32 {0.0, 1.0, 2.0, 0.5}\n"
                        "IMM[1] UINT32 {0, 1, 2, 3}\n%s\nEND\n",
                        lines);
}

const char *
ssa_after(const char *passes, const char *body)
{
    struct recipe recipe = {.vertex = vertex_tgsi(body), .listing = NV50CC_LISTING_SSA};
    assert_passes_keep_results(&recipe, passes);
    return assert_builds(&recipe)->reply.listing;
}

const union word *
run_vertex(struct program *program, const union word a[4], const union word b[4])
{
    struct invocation *lane = ARENA_NEW(test_arena(), struct invocation);
    memcpy(lane->inputs[0], a, sizeof lane->inputs[0]);
    memcpy(lane->inputs[1], b, sizeof lane->inputs[1]);
    assert_runs(program, NV50CC_STAGE_VERTEX, lane, 1);
    return lane->outputs[0];
}

const struct nv50cc_binary *
vertex_binary(const char *body)
{
    return BUILD(.vertex = vertex_tgsi(body))->stages[NV50CC_STAGE_VERTEX].binary;
}

const char *
assembly_of(const struct nv50cc_binary *binary)
{
    struct text text = {.arena = test_arena()};
    isa_disassemble(&text, binary->code, binary->code_word_count);
    return text_string(&text);
}

unsigned
count_occurrences(const char *text, const char *part)
{
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
