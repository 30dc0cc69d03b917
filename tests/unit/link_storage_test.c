/* The layout of shader storage blocks, which go only as far as printed IR. */
#include "tests/support/linking.h"

static struct nv50cc_shader
storage_shader(const char *packing, const char *members)
{
    const char *text = arena_printf(test_arena(),
                                    "(shader 1 fragment (version 430)"
                                    "  (struct S (() float x) (() vec2 y))"
                                    "  (interface B %s %s)"
                                    "  (declare (shader_storage block=B) B b)"
                                    "  (function main (signature void (parameters) ())))",
                                    packing, members);
    return (struct nv50cc_shader){NV50CC_STAGE_FRAGMENT, NV50CC_LANGUAGE_IR, {text, strlen(text)}};
}

static const char *
laid_out(const char *packing, const char *members)
{
    return LINK(SHADERS(storage_shader(packing, members)), .listing = NV50CC_LISTING_IR)
        ->reply.listing;
}

static const char mixed[] = "(() (array float 3) a) (() S s) ((row_major) mat2x3 m) (() vec3 v)"
                            "(() float f) (() (array vec2 0) rest)";

TEST(std430_does_not_round_arrays_and_structs_to_vectors)
{
    const char *listing = laid_out("std430", mixed);
    assert_contains(listing, "offset=16) S");
    assert_contains(listing, "offset=32 row_major) mat2x3 m");
    assert_contains(listing, "offset=64) vec3 v");
    assert_contains(listing, "offset=76) float f");
    assert_contains(listing, "offset=80) (array vec2 0) rest");
}

TEST(std140_does)
{
    const char *listing = laid_out("std140", mixed);
    assert_contains(listing, "offset=48) S");
    assert_contains(listing, "offset=112) vec3 v");
    assert_contains(listing, "offset=128) (array vec2 0) rest");
}

TEST(explicit_offsets_and_alignments_move_what_follows)
{
    const char *listing =
        laid_out("std430", "((offset=20) float a) ((align=64) float b) (() float c)");
    assert_contains(listing, "offset=68) float c");
}

TEST(members_must_not_overlap)
{
    assert_link_error("from 16 on",
                      SHADERS(storage_shader("std430", "(() vec4 a) ((offset=8) float b)")),
                      .listing = NV50CC_LISTING_IR);
}

TEST(code_for_storage_blocks_is_refused_by_name)
{
    assert_link_error("shader storage blocks", SHADERS(storage_shader("std430", mixed)));
}
