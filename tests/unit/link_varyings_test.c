/* Varyings, attributes, fragment outputs and transform feedback. */
#include "tests/support/linking.h"

enum { FIRST_OWN = 9 }; /* the GENERIC index of the first varying that is not built in */

#define V NV50CC_STAGE_VERTEX
#define G NV50CC_STAGE_GEOMETRY
#define F NV50CC_STAGE_FRAGMENT
#define GENERIC NV50CC_SEMANTIC_GENERIC
#define V130 "#version 130\n"
#define V150 "#version 150\n"
#define LAYOUTS                                                                                    \
    "#version 330\n#extension GL_ARB_separate_shader_objects : require\n"                          \
    "#extension GL_ARB_enhanced_layouts : require\n"
#define FEEDBACK(...)                                                                              \
    .feedback_names = (const char *[]){__VA_ARGS__},                                               \
    .feedback_name_count = ARRAY_LENGTH(((const char *[]){__VA_ARGS__}))

#define PARTLY_READ                                                                                \
    SHADERS(VERTEX("attribute vec4 a; varying vec4 v;"                                             \
                   "void main() { gl_Position = gl_Vertex; v = a * 2.0; }"),                       \
            FRAGMENT("varying vec4 v; void main() { gl_FragColor = v.yyww; }"))

TEST(unread_channels_are_removed_back_to_the_attribute)
{
    const struct link_result *result = LINK(PARTLY_READ);
    assert_int_equal(linked_output_mask(result, V, GENERIC, FIRST_OWN), TGSI_Y | TGSI_W);
    assert_int_equal(
        linked_input_mask(result, V, GENERIC, linked_port(result, "a")->register_index),
        TGSI_Y | TGSI_W);

    result = LINK(PARTLY_READ, WITHOUT_PASS("remove_unused_varyings"));
    assert_int_equal(linked_output_mask(result, V, GENERIC, FIRST_OWN), TGSI_XYZW);
}

TEST(removal_passes_through_a_geometry_shader)
{
    const struct link_result *result = LINK(SHADERS(
        VERTEX(V150 "in vec4 a; out vec4 v; void main() { v = a; gl_Position = a; }"),
        GEOMETRY(V150 "layout(points) in; layout(points, max_vertices = 1) out;"
                      "in vec4 v[]; out vec4 g; void main() { g = v[0].wzyx; EmitVertex(); }"),
        FRAGMENT(V150 "in vec4 g; out float color; void main() { color = g.x; }")));
    assert_int_equal(linked_output_mask(result, V, GENERIC, FIRST_OWN), TGSI_W);
    assert_int_equal(linked_output_mask(result, V, NV50CC_SEMANTIC_POSITION, 0), 0);
    assert_int_equal(result->reply.geometry_max_vertices, 1);
}

TEST(a_back_colour_lives_as_the_front_one_does)
{
    const struct link_result *result = LINK(SHADERS(
        VERTEX("void main() { gl_Position = gl_BackColor = gl_BackSecondaryColor = gl_Vertex; }"),
        FRAGMENT("void main() { gl_FragColor = gl_Color.xxxx; }")));
    assert_int_equal(linked_output_mask(result, V, NV50CC_SEMANTIC_BACK_COLOR, 0), TGSI_X);
    assert_int_equal(linked_output_mask(result, V, NV50CC_SEMANTIC_BACK_COLOR, 1), 0);
}

#define KNOWN_CHANNELS                                                                             \
    SHADERS(VERTEX("uniform float u; varying vec4 v; void main() { gl_Position = gl_Vertex;"       \
                   "v = vec4(gl_Normal.x, 0.5, u, gl_Normal.x); }"),                               \
            FRAGMENT("varying vec4 v; void main() { gl_FragColor = v; }"))

TEST(constants_uniforms_and_repeats_take_no_lane)
{
    const struct link_result *result = LINK(KNOWN_CHANNELS);
    assert_int_equal(linked_input_mask(result, F, GENERIC, FIRST_OWN), TGSI_X);
    assert_int_equal(linked_uniform(result, "u")->stage_offsets[V], NV50CC_NONE);
    assert_int_equal(linked_uniform(result, "u")->stage_offsets[F], 0);

    result = LINK(KNOWN_CHANNELS, WITHOUT_PASS("propagate_outputs"));
    assert_int_equal(linked_input_mask(result, F, GENERIC, FIRST_OWN), TGSI_XYZW);
}

TEST(a_repeat_that_is_interpolated_otherwise_keeps_its_lane)
{
    const struct link_result *result = LINK(SHADERS(
        VERTEX(V130 "out float a; flat out float b;"
                    "void main() { gl_Position = gl_Vertex; a = b = gl_Vertex.x; }"),
        FRAGMENT(V130 "in float a; flat in float b; void main() { gl_FragColor = vec4(a - b); }")));
    assert_int_equal(result->program.stages[F]->inputs.count, 2);
}

TEST(what_gl_may_replace_is_not_propagated)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX("void main() { gl_Position = gl_Vertex; gl_FrontColor = vec4(2);"
                            "gl_TexCoord[1] = vec4(0.5, 0.5, 0, 2); }"),
                     FRAGMENT("void main() { gl_FragColor = gl_Color * gl_TexCoord[1]; }")));
    assert_int_equal(linked_input_mask(result, F, NV50CC_SEMANTIC_COLOR, 0), TGSI_XYZW);
    assert_int_equal(linked_input_mask(result, F, GENERIC, 1), TGSI_X | TGSI_Y | TGSI_W);
}

static const struct link_result *
link_floats(unsigned count, unsigned clip_planes)
{
    const char *vertex =
        arena_printf(test_arena(),
                     "#version 120\nvarying float v[%u]; void main() { gl_Position = gl_Vertex;"
                     "for (int i = 0; i < v.length(); i++) v[i] = gl_Vertex.x + float(i + 1); }",
                     count);
    const char *fragment = arena_printf(
        test_arena(),
        "varying float v[%u]; uniform int i; void main() { gl_FragColor = vec4(v[i]); }", count);
    return TRY_LINK(SHADERS(VERTEX(vertex), FRAGMENT(fragment)),
                    .variant.clip_plane_count = clip_planes);
}

TEST(varyings_are_packed_only_when_they_must_be)
{
    assert_int_equal(linked_input_mask(link_floats(15, 0), F, GENERIC, FIRST_OWN + 14), TGSI_X);
    assert_int_equal(link_floats(16, 0)->program.stages[F]->inputs.count, 4);
    assert_int_equal(linked_input_mask(link_floats(60, 0), F, GENERIC, FIRST_OWN + 14), TGSI_XYZW);
    assert_contains(link_errors(link_floats(61, 0)), "17 vectors, and the limit is 16");
}

TEST(user_clip_planes_take_room_from_varyings)
{
    assert_int_equal(link_floats(15, 1)->program.stages[F]->inputs.count, 4);
    assert_true(link_floats(56, 4)->reply.compiled);
    assert_contains(link_errors(link_floats(57, 4)), "65 components");
}

TEST(cull_distances_follow_clip_distances_without_gaps)
{
    const struct link_result *result = LINK(
        SHADERS(VERTEX(V150 "#extension GL_ARB_cull_distance : require\n"
                            "void main() { gl_ClipDistance[2] = gl_CullDistance[2] = 1.0; }")));
    assert_int_equal(linked_output_mask(result, V, NV50CC_SEMANTIC_CLIP_DISTANCE, 0), TGSI_XYZW);
    assert_int_equal(linked_output_mask(result, V, NV50CC_SEMANTIC_CLIP_DISTANCE, 1),
                     TGSI_X | TGSI_Y);
}

TEST(separable_programs_agree_whatever_the_order_and_use)
{
    const struct link_result *vertex =
        LINK(SHADERS(VERTEX(LAYOUTS "out vec4 a, b; layout(location = 0, component = 2) out vec2 c;"
                                    "void main() { a = b = vec4(1); c = vec2(2); }")),
             .separable = true);
    const struct link_result *fragment =
        LINK(SHADERS(FRAGMENT(LAYOUTS "in vec4 b, a; layout(location = 0, component = 2) in vec2 d;"
                                      "out vec4 color; void main() { color = b + d.x; }")),
             .separable = true);
    assert_int_equal(linked_output_mask(vertex, V, GENERIC, FIRST_OWN), TGSI_Z | TGSI_W);
    assert_int_equal(linked_input_mask(fragment, F, GENERIC, FIRST_OWN), TGSI_Z);
    assert_int_equal(linked_output_mask(vertex, V, GENERIC, FIRST_OWN + 2), TGSI_XYZW);
    assert_int_equal(linked_input_mask(fragment, F, GENERIC, FIRST_OWN + 2), TGSI_XYZW);
    assert_int_equal(linked_input_mask(fragment, F, GENERIC, FIRST_OWN + 1), 0);
}

#define FLAT_AND_SMOOTH                                                                            \
    SHADERS(VERTEX(V150 "flat out float v; void main() { v = 1.0; }"),                             \
            FRAGMENT(V150 "in float v; void main() {}"))

TEST(a_varying_must_be_declared_alike_on_both_sides)
{
    assert_link_error("vec2 and vec3", SHADERS(VERTEX(V150 "out vec2 v; void main() {}"),
                                               FRAGMENT(V150 "in vec3 v; void main() {}")));
    assert_link_error("allow_glsl_cross_stage_interpolation_mismatch", FLAT_AND_SMOOTH);
    LINK(FLAT_AND_SMOOTH, .option_count = 1,
         .options = &(struct nv50cc_option){"allow_glsl_cross_stage_interpolation_mismatch"});
    assert_link_error("overlap at location 1",
                      SHADERS(VERTEX(LAYOUTS "layout(location = 0) out mat2 a;"
                                             "layout(location = 1) out float b; void main() {}")));
    assert_link_error("reads 'v', which the vertex shader never writes",
                      SHADERS(VERTEX("void main() { gl_Position = gl_Vertex; }"),
                              FRAGMENT("varying vec4 v; void main() { gl_FragColor = v; }")));
}

TEST(a_geometry_shader_may_emit_only_so_much)
{
    assert_link_error(
        "1028 components",
        SHADERS(VERTEX(V150 "void main() {}"),
                GEOMETRY(V150 "layout(points) in;"
                              "layout(points, max_vertices = 257) out;"
                              "void main() { gl_Position = vec4(1); EmitVertex(); }")));
}

TEST(a_layout_qualifier_beats_a_binding_which_beats_the_first_free_location)
{
    const struct nv50cc_binding bindings[] = {{"a", 9}, {"b", 2}, {"absent", 0}};
    const struct link_result *result =
        LINK(SHADERS(VERTEX(LAYOUTS "layout(location = 7) in vec4 a; in vec4 b, c; in mat4 m;"
                                    "void main() { gl_Position = m * (a + b + c); }")),
             .attribute_bindings = bindings, .attribute_binding_count = ARRAY_LENGTH(bindings));
    assert_int_equal(linked_port(result, "a")->location, 7);
    assert_int_equal(linked_port(result, "b")->location, 2);
    assert_int_equal(linked_port(result, "c")->location, 0);
    assert_int_equal(linked_port(result, "m")->location, 3);
    assert_int_equal(linked_port(result, "m")->register_index, 2);
    assert_int_equal(linked_port(result, "a")->register_index, 6);
}

TEST(only_live_attributes_need_room)
{
    const struct link_result *result = LINK(SHADERS(VERTEX(
        V150 "in vec4 dead[16]; in vec4 a; void main() { vec4 x = dead[1]; gl_Position = a; }")));
    assert_int_equal(linked_port(result, "a")->location, 0);
    assert_link_error("no room for 'a'",
                      SHADERS(VERTEX(V150 "in vec4 many[16]; in vec4 a;"
                                          "void main() { gl_Position = a + many[0]; }")));
}

TEST(gl_vertex_reserves_location_zero)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX("attribute vec4 a; void main() { gl_Position = a + gl_Vertex; }")));
    assert_int_equal(linked_port(result, "a")->location, 1);
    assert_int_equal(linked_port(result, "gl_Vertex")->location, NV50CC_NONE);
}

#define TWO_OUTPUTS SHADERS(FRAGMENT(V130 "out vec4 a, b[1]; void main() { a = b[0] = vec4(1); }"))
#define BIND_OUTPUTS(...)                                                                          \
    .output_bindings = (struct nv50cc_binding[]){__VA_ARGS__}, .output_binding_count = 2

TEST(outputs_follow_their_bindings)
{
    const struct link_result *result = LINK(TWO_OUTPUTS, BIND_OUTPUTS({"a", 5}, {"b[0]", 3}));
    assert_int_equal(linked_port(result, "b")->location, 3);
    assert_int_equal(linked_output_mask(result, F, NV50CC_SEMANTIC_COLOR, 5), TGSI_XYZW);

    result = LINK(TWO_OUTPUTS, BIND_OUTPUTS({"a", 0, 1}, {"b", 0, 0}));
    assert_int_equal(linked_port(result, "a")->register_index, 1);

    assert_link_error("overlap", TWO_OUTPUTS, BIND_OUTPUTS({"a", 2}, {"b", 2}));
    assert_link_error("past the last location", TWO_OUTPUTS, BIND_OUTPUTS({"a", 8}, {"b", 2}));
    assert_link_error("index 1", TWO_OUTPUTS, BIND_OUTPUTS({"a", 0, 1}, {"b", 1}));
}

#define CAPTURED                                                                                   \
    SHADERS(VERTEX(V150 "in vec4 a; out vec3 v[2]; out B { mat2 m; } b; out mat3 unwritten;"       \
                        "void main() { gl_Position = a; v[1] = a.xyz; b.m = mat2(a); }"),          \
            FRAGMENT(V150 "void main() {}"))

TEST(feedback_keeps_outputs_alive_and_lays_them_out)
{
    const struct link_result *result =
        LINK(CAPTURED, FEEDBACK("v[1]", "gl_SkipComponents2", "unwritten", "B.m"));
    assert_int_equal(result->reply.feedback_varying_count, 4);
    assert_int_equal(result->reply.feedback_varyings[3].offset, 4 * (3 + 2 + 9));
    assert_int_equal(result->reply.feedback_strides[0], 4 * 18);

    const struct nv50cc_variant *variant = &result->program.variant;
    const struct nv50cc_stream_output expected[] = {
        {1, 0, 3, 0, 0}, {2, 0, 2, 0, 14}, {3, 0, 2, 0, 16}};
    assert_int_equal(variant->stream_output_count, ARRAY_LENGTH(expected));
    assert_memory_equal(variant->stream_outputs, expected, sizeof expected);
}

TEST(separate_feedback_takes_a_buffer_for_each_name)
{
    const struct link_result *result =
        LINK(CAPTURED, FEEDBACK("gl_Position", "v[1]"), .separate_feedback = true);
    assert_int_equal(result->reply.feedback_strides[1], 12);
    assert_int_equal(result->program.variant.stream_outputs[1].buffer, 1);
    assert_link_error("4 components", CAPTURED, FEEDBACK("v"), .separate_feedback = true);
}

TEST(bad_feedback_names_are_refused)
{
    assert_link_error("not an output", CAPTURED, FEEDBACK("b.m"));
    assert_link_error("not an output", CAPTURED, FEEDBACK("v[]"));
    assert_link_error("its type is vec3[2]", CAPTURED, FEEDBACK("v[2]"));
    assert_link_error("its type is vec4", CAPTURED, FEEDBACK("gl_Position[0]"));
    assert_link_error("more than once", CAPTURED, FEEDBACK("v", "v[0]"));
    assert_link_error("needs a vertex", SHADERS(FRAGMENT("void main() {}")), FEEDBACK("v"));
}

TEST(xfb_qualifiers_override_the_requests_names)
{
    const struct link_result *result =
        LINK(SHADERS(VERTEX(LAYOUTS "layout(xfb_buffer = 1, xfb_stride = 32, xfb_offset = 8)"
                                    "out vec2 a; out vec2 b; void main() { a = b = vec2(1); }")),
             FEEDBACK("b"));
    assert_int_equal(result->reply.feedback_varying_count, 1);
    assert_int_equal(result->reply.feedback_varyings[0].offset, 8);
    assert_int_equal(result->reply.feedback_strides[1], 32);
}

#define ALIASES "layout(location = 1) in vec4 a; layout(location = 1) in vec4 b; void main() {}"

TEST(only_glsl_es_3_forbids_attributes_to_alias)
{
    LINK(SHADERS(VERTEX("#version 330\n" ALIASES)));
    assert_link_error("overlap", SHADERS(VERTEX("#version 300 es\n" ALIASES)));
}
