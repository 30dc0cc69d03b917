/* Commands that set GL's state. */
#include "tests/runner/script/script.h"

/* ---- Switches ---- */

/* NV50CC_NONE for any other switch. */
static int
accept_clip_plane(struct scanner *arguments)
{
    for (int plane = 0; plane < LIMIT_CLIP_DISTANCES; plane++) {
        struct arena scratch = *arguments->trial->arena;
        if (accept_words(arguments, arena_printf(&scratch, "GL_CLIP_PLANE%d", plane)) ||
            accept_words(arguments, arena_printf(&scratch, "GL_CLIP_DISTANCE%d", plane)))
            return plane;
    }
    return NV50CC_NONE;
}

static bool *
read_switch(struct context *context, struct scanner *arguments)
{
    const struct {
        const char *name;
        bool *state;
    } switches[] = {
        {"GL_ALPHA_TEST", &context->tests_alpha},
        {"GL_CULL_FACE", &context->gpu.raster.culls_back_faces},
        {"GL_DEPTH_CLAMP", &context->gpu.raster.clamps_depth},
        {"GL_DEPTH_TEST", &context->gpu.raster.tests_depth},
        {"GL_PROGRAM_POINT_SIZE", &context->program_point_size},
        {"GL_VERTEX_PROGRAM_TWO_SIDE", &context->two_sided_colors},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(switches); i++)
        if (accept_words(arguments, switches[i].name))
            return switches[i].state;
    trial_skip(context->trial, "the switch %s is not known", read_word(arguments));
}

/* A driver would compile again when more is enabled. We know the most from the start. */
static void
widen_variant(struct script *script, struct scanner *arguments, UNUSED int form)
{
    struct context *context = script->context;
    int plane = accept_clip_plane(arguments);
    if (plane != NV50CC_NONE)
        context->variant.clip_plane_count = MAX(context->variant.clip_plane_count, plane + 1u);
    else
        context->variant.alpha_test |= read_switch(context, arguments) == &context->tests_alpha;
}

static void
set_switch(struct script *script, struct scanner *arguments, int on)
{
    struct context *context = script->context;
    int plane = accept_clip_plane(arguments);
    if (plane == NV50CC_NONE)
        *read_switch(context, arguments) = on;
    else if (on)
        context->enabled_clip_planes |= 1u << plane;
    else
        context->enabled_clip_planes &= ~(1u << plane);
}

/* ---- Vertices ---- */

static void
set_color(struct script *script, struct scanner *arguments, UNUSED int form)
{
    float color[4];
    read_floats(arguments, color, 4);
    script->context->current_attributes[ATTRIBUTE_COLOR] = texel_of_floats(color);
}

static void
set_texture_coordinates(struct script *script, struct scanner *arguments, UNUSED int form)
{
    unsigned set = read_in_range(arguments, 0, COORDINATE_SETS - 1);
    float coordinates[4];
    read_floats(arguments, coordinates, 4);
    script->context->current_attributes[ATTRIBUTE_TEXCOORD + set] = texel_of_floats(coordinates);
}

static void
set_clip_plane(struct script *script, struct scanner *arguments, UNUSED int form)
{
    unsigned plane = read_in_range(arguments, 0, LIMIT_CLIP_DISTANCES - 1);
    read_floats(arguments, script->context->clip_planes[plane], 4);
}

static void
set_ortho(struct script *script, struct scanner *arguments, UNUSED int form)
{
    const struct framebuffer *target = script->context->draw_target;
    float sides[4] = {0, (float)target->width, 0, (float)target->height};
    if (!at_end(arguments))
        read_floats(arguments, sides, 4);

    float left = sides[0], right = sides[1], bottom = sides[2], top = sides[3];
    script->context->projection = (struct matrix){{
        {2 / (right - left), 0, 0, 0},
        {0, 2 / (top - bottom), 0, 0},
        {0, 0, -1, 0},
        {-(right + left) / (right - left), -(top + bottom) / (top - bottom), 0, 1},
    }};
}

static void
set_frustum(struct script *script, struct scanner *arguments, UNUSED int form)
{
    float sides[6];
    read_floats(arguments, sides, 6);
    float left = sides[0], right = sides[1], bottom = sides[2], top = sides[3];
    float near = sides[4], far = sides[5];
    script->context->projection = (struct matrix){{
        {2 * near / (right - left), 0, 0, 0},
        {0, 2 * near / (top - bottom), 0, 0},
        {(right + left) / (right - left), (top + bottom) / (top - bottom),
         -(far + near) / (far - near), -1},
        {0, 0, -2 * far * near / (far - near), 0},
    }};
}

static void
set_light(struct script *script, struct scanner *arguments, UNUSED int form)
{
    static const char *const properties[LIGHT_PROPERTY_COUNT] = {
        "GL_AMBIENT",
        "GL_DIFFUSE",
        "GL_SPECULAR",
        "GL_POSITION",
        "GL_SPOT_DIRECTION",
        "GL_SPOT_EXPONENT",
        "GL_SPOT_CUTOFF",
        "GL_CONSTANT_ATTENUATION",
        "GL_LINEAR_ATTENUATION",
        "GL_QUADRATIC_ATTENUATION",
    };
    static const char *const types[] = {"float"};
    unsigned light = read_in_range(arguments, 0, LIGHT_COUNT - 1);
    float *values = script->context->lights[light][READ_CHOICE(arguments, properties)];
    READ_CHOICE(arguments, types);
    for (unsigned i = 0; i < 4 && !at_end(arguments); i++)
        values[i] = read_float(arguments);
}

/* ---- Rasterising ---- */

static void
set_viewport(struct script *script, struct scanner *arguments, UNUSED int form)
{
    unsigned index = read_in_range(arguments, 0, VIEWPORT_COUNT - 1);
    float box[4];
    read_floats(arguments, box, 4);
    script->context->gpu.raster.viewports[index] =
        (struct viewport){box[0], box[1], box[2], box[3]};
}

static void
set_polygon_mode(struct script *script, struct scanner *arguments, UNUSED int form)
{
    static const char *const face_masks[] = {NULL, "GL_FRONT", "GL_BACK", "GL_FRONT_AND_BACK"};
    static const char *const modes[] = {"GL_FILL", "GL_LINE", "GL_POINT"};
    unsigned faces = READ_CHOICE(arguments, face_masks);
    enum polygon_mode mode = READ_CHOICE(arguments, modes);
    for_each_bit (face, faces)
        script->context->gpu.raster.polygon_modes[face] = mode;
}

static void
set_flat_shading(struct script *script, UNUSED struct scanner *arguments, int on)
{
    script->context->flat_shading = on;
}

static void
set_first_provokes(struct script *script, UNUSED struct scanner *arguments, int on)
{
    script->context->gpu.raster.first_vertex_provokes = on;
}

static void
set_clockwise_front(struct script *script, UNUSED struct scanner *arguments, int on)
{
    script->context->gpu.raster.front_is_clockwise = on;
}

static unsigned
read_comparison(struct scanner *arguments)
{
    static const char *const functions[] = {"GL_NEVER",   "GL_LESS",     "GL_EQUAL",  "GL_LEQUAL",
                                            "GL_GREATER", "GL_NOTEQUAL", "GL_GEQUAL", "GL_ALWAYS"};
    return READ_CHOICE(arguments, functions);
}

static void
set_depth_function(struct script *script, struct scanner *arguments, UNUSED int form)
{
    script->context->gpu.raster.depth_comparison = read_comparison(arguments);
}

static void
set_alpha_function(struct script *script, struct scanner *arguments, UNUSED int form)
{
    script->context->alpha_comparison = read_comparison(arguments);
    script->context->alpha_reference = saturate(read_float(arguments));
}

/* For a command that changes nothing on Tesla. */
static void
do_nothing(UNUSED struct script *script, UNUSED struct scanner *arguments, UNUSED int form)
{
}

const struct command state_commands[] = {
    {"enable", set_switch, true, widen_variant},
    {"disable", set_switch, false},
    {"color", set_color},
    {"texcoord", set_texture_coordinates},
    {"clip plane", set_clip_plane},
    {"ortho", set_ortho},
    {"frustum", set_frustum},
    {"light", set_light},
    {"viewport indexed", set_viewport},
    {"polygon mode", set_polygon_mode},
    {"shade model flat", set_flat_shading, true},
    {"shade model smooth", set_flat_shading, false},
    {"provoking vertex first", set_first_provokes, true},
    {"provoking vertex last", set_first_provokes, false},
    {"frontface cw", set_clockwise_front, true},
    {"frontface ccw", set_clockwise_front, false},
    {"depthfunc", set_depth_function},
    {"alphafunc", set_alpha_function},
    {"hint", do_nothing},
    {0},
};
