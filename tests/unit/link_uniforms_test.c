/* The default block, samplers and uniform blocks, as the reply describes them. */
#include "tests/support/linking.h"

enum { V = NV50CC_STAGE_VERTEX, F = NV50CC_STAGE_FRAGMENT };

#define V140 "#version 140\n"
#define V150 "#version 150\n"
#define PACK420 "#extension GL_ARB_shading_language_420pack : require\n"
#define LOCATIONS "#version 330\n#extension GL_ARB_explicit_uniform_location : require\n"

TEST(each_stage_holds_only_what_it_reads)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX("uniform vec4 a, dead, unused; varying vec4 v;"
                            "void main() { gl_Position = a; v = dead * gl_Vertex; }"),
                     FRAGMENT("uniform vec4 b; void main() { gl_FragColor = b; }")));
    assert_int_equal(linked_uniform(result, "a")->stage_offsets[V], 0);
    assert_int_equal(linked_uniform(result, "a")->stage_offsets[F], NV50CC_NONE);
    assert_int_equal(linked_uniform(result, "b")->stage_offsets[F], 0);
    assert_int_equal(linked_uniform(result, "dead")->stage_offsets[V], NV50CC_NONE);
    assert_null(find_linked_uniform(result, "unused"));
    assert_int_equal(result->program.stages[V]->constant_counts[0], 1);
}

static const char small_uniforms[] =
    "uniform vec3 a; uniform float b; uniform vec2 c, d;"
    "void main() { gl_FragColor = gl_Color * vec4(a, b) + vec4(c, d); }";

TEST(small_uniforms_share_vectors)
{
    const struct link_result *result = LINK(SHADERS(FRAGMENT(small_uniforms)));
    assert_int_equal(result->program.stages[F]->constant_counts[0], 2);
    assert_int_equal(linked_uniform(result, "b")->stage_offsets[F], 12);
    assert_int_equal(linked_uniform(result, "d")->stage_offsets[F], 24);
}

TEST(without_packing_each_uniform_has_a_vector)
{
    const struct link_result *result =
        LINK(SHADERS(FRAGMENT(small_uniforms)), WITHOUT_PASS("pack_uniforms"));
    assert_int_equal(result->program.stages[F]->constant_counts[0], 4);
}

TEST(a_large_indexed_array_goes_after_busy_uniforms)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX("uniform vec4 bones[100]; uniform mat4 m; attribute float i;"
                            "void main() { gl_Position = m * bones[int(i)]; }")));
    assert_int_equal(linked_uniform(result, "m")->stage_offsets[V], 0);
    assert_int_equal(linked_uniform(result, "bones")->stage_offsets[V], 64);
    assert_int_equal(linked_uniform(result, "bones")->stage_lengths[V], 100);
}

TEST(a_stage_holds_an_array_only_as_far_as_it_reads)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX("uniform mat2 a[50]; void main() { gl_Position = a[2][0].xyxy; }")));
    const struct nv50cc_uniform *a = linked_uniform(result, "a");
    assert_int_equal(a->array_size, 50);
    assert_int_equal(a->stage_lengths[V], 3);
    assert_int_equal(a->array_stride, 32);
    assert_int_equal(result->program.stages[V]->constant_counts[0], 6);
}

TEST(an_unsized_array_has_one_size_in_all_stages)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX("uniform vec4 a[]; void main() { gl_Position = a[1]; }"),
                     FRAGMENT("uniform vec4 a[]; void main() { gl_FragColor = a[4]; }")));
    assert_int_equal(linked_uniform(result, "a")->array_size, 5);
}

TEST(structs_are_listed_by_their_leaves_with_consecutive_locations)
{
    const struct link_result *result = LINK(SHADERS(
        FRAGMENT("#version 120\nstruct S { float f[2]; vec2 v; };"
                 "uniform S s[2] = S[](S(float[](1, 2), vec2(3)), S(float[](4, 5), vec2(6, 7)));"
                 "void main() { gl_FragColor = s[1].v.xyxy; }")));
    assert_int_equal(result->reply.uniform_count, 4);
    assert_int_equal(linked_uniform(result, "s[1].f")->location, 3);
    const struct nv50cc_uniform *v = linked_uniform(result, "s[1].v");
    assert_int_equal(v->location, 5);
    assert_int_equal(v->initial_word_count, 2);
    assert_int_equal(v->initial_value[1], float_to_bits(7));
    assert_int_equal(v->stage_offsets[F], 0);
}

TEST(only_the_state_that_is_read_is_listed)
{
    const struct link_result *result = LINK(SHADERS(
        VERTEX("void main() { gl_Position = gl_TextureMatrix[7] * gl_LightSource[3].position; }")));
    assert_int_equal(result->reply.uniform_count, 0);
    assert_int_equal(result->reply.state_reference_count, 2);
    assert_int_equal(linked_uniform(result, "gl_TextureMatrix[7]")->location, NV50CC_NONE);
    assert_int_equal(linked_uniform(result, "gl_LightSource[3].position")->stage_lengths[V], 1);
}

TEST(samplers_that_are_read_get_dense_slots_and_their_bindings)
{
    const struct link_result *result = LINK(SHADERS(
        FRAGMENT(V140 PACK420 "uniform sampler2D dead; layout(binding = 5) uniform isampler2D s[3];"
                              "void main() { texture(dead, vec2(0));"
                              "gl_FragColor = vec4(texture(s[1], vec2(0))); }")));
    const struct nv50cc_uniform *s = linked_uniform(result, "s");
    assert_int_equal(s->stage_offsets[F], 0);
    assert_int_equal(s->stage_lengths[F], 2);
    assert_int_equal(s->initial_value[2], 7);
    assert_int_equal(result->program.stages[F]->sampler_views[1].result_type, TGSI_TYPE_INT);
}

TEST(the_chips_limits_are_link_errors)
{
    assert_link_error("more than 16 samplers",
                      SHADERS(FRAGMENT("uniform sampler2D a[16], b; void main() { gl_FragColor ="
                                       "texture2D(a[15], vec2(0)) + texture2D(b, vec2(0)); }")));
    LINK(SHADERS(VERTEX("uniform vec4 a[4096]; void main() { gl_Position = a[4095]; }")));
    assert_link_error("4097 vectors", SHADERS(VERTEX("uniform vec4 a[4097];"
                                                     "void main() { gl_Position = a[4096]; }")));
    assert_link_error("the limit is 65536",
                      SHADERS(VERTEX(V140 "uniform B { vec4 a[4097]; }; void main() {}")));
    assert_link_error("more than 39 uniform blocks",
                      SHADERS(VERTEX(V150 "uniform B { vec4 a; } b[40]; void main() {}")));
}

TEST(implicit_locations_go_around_explicit_ones)
{
    const struct link_result *result = LINK(
        SHADERS(VERTEX(LOCATIONS "layout(location = 1) uniform vec4 inactive; uniform vec4 a[2];"
                                 "void main() { gl_Position = a[1]; }")));
    assert_int_equal(linked_uniform(result, "a")->location, 2);
    assert_link_error("overlaps", SHADERS(VERTEX(LOCATIONS "layout(location = 1) uniform vec4 a[2];"
                                                           "void main() {}"),
                                          FRAGMENT(LOCATIONS "layout(location = 2) uniform vec4 b;"
                                                             "void main() {}")));
}

TEST(stages_must_agree_on_a_uniform)
{
    assert_link_error("both as vec4 and as vec3",
                      SHADERS(VERTEX(V140 "uniform vec4 a; void main() {}"),
                              FRAGMENT(V140 "uniform vec3 a; void main() {}")));
    assert_link_error("initial values",
                      SHADERS(VERTEX(V140 "uniform int a = 1; void main() {}"),
                              FRAGMENT(V140 "uniform int a = 2; void main() {}")));
    assert_link_error("inside and outside a block",
                      SHADERS(VERTEX(V140 "uniform B { int a; }; void main() {}"),
                              FRAGMENT(V140 "uniform int a; void main() {}")));
    assert_link_error(
        "matrix layout",
        SHADERS(VERTEX(V140 "layout(row_major) uniform B { mat2 a; }; void main() {}"),
                FRAGMENT(V140 "uniform B { mat2 a; }; void main() {}")));
}

/* The example in ARB_uniform_buffer_object, with the offsets that it gives. */
TEST(std140_offsets_are_the_specifications)
{
    const struct link_result *result = LINK(SHADERS(VERTEX(
        V140 "struct F { int d; bvec2 e; };"
             "struct O { uvec3 j; vec2 k; float l[2]; vec2 m; mat3 n[2]; };"
             "layout(std140) uniform Example { float a; vec2 b; vec3 c; F f; float g; float h[2];"
             "mat2x3 i; O o[2]; }; void main() {}")));
    static const struct {
        const char *name;
        int32_t offset;
    } members[] = {{"a", 0},        {"b", 8},        {"c", 16},       {"f.d", 32},
                   {"f.e", 40},     {"g", 48},       {"h", 64},       {"i", 96},
                   {"o[0].j", 128}, {"o[0].k", 144}, {"o[0].l", 160}, {"o[0].m", 192},
                   {"o[0].n", 208}, {"o[1].j", 304}, {"o[1].n", 384}};
    for (size_t i = 0; i < ARRAY_LENGTH(members); i++)
        assert_int_equal(linked_uniform(result, members[i].name)->offset, members[i].offset);
    assert_int_equal(linked_uniform(result, "o[1].n")->array_stride, 48);
    assert_int_equal(result->reply.blocks[0].size, 480);
}

TEST(a_row_major_matrix_takes_a_vector_for_each_row)
{
    const struct link_result *result = LINK(SHADERS(
        VERTEX(V150 "uniform B { layout(row_major) mat2x4 m; float after; } b; void main() {}")));
    assert_true(linked_uniform(result, "B.m")->row_major);
    assert_int_equal(linked_uniform(result, "B.after")->offset, 64);
}

TEST(blocks_are_numbered_as_declared_and_only_packed_arrays_shrink)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX(V150 PACK420 "layout(packed) uniform Unused { vec4 u; };"
                                         "layout(shared) uniform Z { vec4 v; } z[2];"
                                         "layout(packed, binding = 4) uniform A { vec4 v; } a[3];"
                                         "void main() { gl_Position = a[2].v + z[1].v; }")));
    const struct nv50cc_block *blocks = result->reply.blocks;
    assert_int_equal(result->reply.block_count, 3);
    assert_string_equal(blocks[0].name, "Z[0]");
    assert_int_equal(blocks[0].stage_buffers[V], NV50CC_NONE);
    assert_int_equal(blocks[1].stage_buffers[V], 1);
    assert_string_equal(blocks[2].name, "A[2]");
    assert_int_equal(blocks[2].binding, 6);
    assert_int_equal(blocks[2].stage_buffers[V], 2);
    assert_int_equal(linked_uniform(result, "A.v")->block, 2);
}

TEST(subroutines_are_listed_with_the_uniforms_that_can_select_them)
{
    const struct link_result *result =
        LINK(SHADERS(FRAGMENT(V150 "#extension GL_ARB_shader_subroutine : require\n"
                                   "subroutine float A(); subroutine float B();"
                                   "subroutine uniform A a; subroutine uniform B b;"
                                   "subroutine(A) float f() { return 1.0; }"
                                   "subroutine(A, B) float g() { return 2.0; }"
                                   "out float color; void main() { color = a() + b(); }")));
    assert_int_equal(linked_uniform(result, "subroutine.fragment.b")->location, 1);
    assert_int_equal(linked_uniform(result, "subroutine.fragment.b")->initial_value[0], 1);
    assert_int_equal(linked_uniform(result, "subroutine_function.fragment.f")->initial_word_count,
                     2);
    assert_int_equal(linked_uniform(result, "subroutine_function.fragment.g")->initial_word_count,
                     3);
}

#define STRUCT_UNIFORM "#version 100\nstruct S { int i; }; uniform S s; void main() {"

/* An int is highp by default in a vertex shader, and mediump in a fragment shader. */
TEST(in_glsl_es_the_precisions_of_fields_must_agree_where_both_are_used)
{
    const char *vertex = STRUCT_UNIFORM "gl_Position = vec4(s.i); }";
    assert_link_error("precision", SHADERS(VERTEX(vertex),
                                           FRAGMENT(STRUCT_UNIFORM "gl_FragColor = vec4(s.i); }")));
    LINK(SHADERS(VERTEX(vertex), FRAGMENT(STRUCT_UNIFORM "}")));
}

TEST(an_initialised_uniform_is_active_even_if_unused)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX(V140 "uniform int a = 3; void main() {}")));
    assert_int_equal(linked_uniform(result, "a")->initial_value[0], 3);
}
