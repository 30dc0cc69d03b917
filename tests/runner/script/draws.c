#include "tests/runner/script/script.h"

enum { MOST_VERTICES = 1 << 22, MOST_INSTANCES = 1 << 20 };
enum { IN_PIXELS = 1 << 0, TEXTURED = 1 << 1, INSTANCED = 1 << 2, CAPTURED = 1 << 3 };

static enum primitive_mode
read_mode(struct scanner *arguments)
{
    static const char *const modes[] = {
        "GL_POINTS",
        "GL_LINES",
        "GL_LINE_LOOP",
        "GL_LINE_STRIP",
        "GL_TRIANGLES",
        "GL_TRIANGLE_STRIP",
        "GL_TRIANGLE_FAN",
        "GL_QUADS",
        "GL_QUAD_STRIP",
        "GL_POLYGON",
        "GL_LINES_ADJACENCY",
        "GL_LINE_STRIP_ADJACENCY",
        "GL_TRIANGLES_ADJACENCY",
        "GL_TRIANGLE_STRIP_ADJACENCY",
    };
    return READ_CHOICE(arguments, modes);
}

/* `box` is x, y, width and height. */
static void
corners_of_box(const float box[4], struct texel corners[4])
{
    for (unsigned i = 0; i < 4; i++)
        corners[i] = texel_of_floats(
            (float[]){i & 1 ? box[0] + box[2] : box[0], i & 2 ? box[1] + box[3] : box[1], 0, 1});
}

static unsigned
texture_coordinate_attribute(const struct context *context)
{
    const struct gl_program *program = context->programs[NV50CC_STAGE_VERTEX];
    bool is_generic = context->profile != NV50CC_PROFILE_COMPATIBILITY ||
                      (program && find_attribute(program, "piglit_vertex") != NV50CC_NONE);
    return is_generic ? 1 : ATTRIBUTE_TEXCOORD;
}

static void
draw_rect(struct script *script, struct scanner *arguments, int form)
{
    struct context *context = script->context;
    script_program(script);
    uint32_t instances = form & INSTANCED ? read_in_range(arguments, 0, MOST_INSTANCES) : 1;

    float box[4];
    read_floats(arguments, box, 4);
    for (unsigned i = 0; i < 4 && form & IN_PIXELS; i++) {
        float size = (float)(i % 2 ? context->window.height : context->window.width);
        box[i] = (float)(2.0 * (box[i] / size) - (i < 2));
    }

    struct vertex_array saved[ATTRIBUTE_COUNT];
    memcpy(saved, context->arrays, sizeof saved);
    struct texel positions[4], coordinates[4];
    corners_of_box(box, positions);
    context->arrays[0] = (struct vertex_array){positions, 4};
    if (form & TEXTURED) {
        read_floats(arguments, box, 4);
        corners_of_box(box, coordinates);
        context->arrays[texture_coordinate_attribute(context)] =
            (struct vertex_array){coordinates, 4};
    }

    context_draw(context,
                 &(struct draw){MODE_TRIANGLE_STRIP, .count = 4, .instance_count = instances});
    memcpy(context->arrays, saved, sizeof saved);
}

static void
draw_range(struct script *script, const struct draw *draw)
{
    script_program(script);
    if (script->vertex_count && draw->first + draw->count > script->vertex_count)
        trial_fail(script->trial, "[vertex data] has only %u rows", script->vertex_count);
    context_draw(script->context, draw);
}

static void
draw_arrays(struct script *script, struct scanner *arguments, int form)
{
    struct draw draw = {.mode = read_mode(arguments), .instance_count = 1};
    draw.first = read_in_range(arguments, 0, MOST_VERTICES);
    draw.count = read_in_range(arguments, 1, MOST_VERTICES);
    if (form & INSTANCED)
        draw.instance_count = read_in_range(arguments, 0, MOST_INSTANCES);

    struct gpu *gpu = &script->context->gpu;
    if (form & CAPTURED) {
        gpu->feedback.vertex_count = 0;
        gpu->feedback.primitives_generated = gpu->feedback.primitives_written = 0;
    }
    gpu->feedback.active = gpu->raster.discards_everything = form & CAPTURED;
    draw_range(script, &draw);
    gpu->feedback.active = gpu->raster.discards_everything = false;
}

/* The count of draws, then every first vertex, then every count. */
static void
draw_several(struct script *script, struct scanner *arguments, UNUSED int form)
{
    struct draw draw = {.mode = read_mode(arguments), .instance_count = 1};
    uint32_t draws = read_in_range(arguments, 1, MOST_INSTANCES);
    struct scanner counts = *arguments;
    for (uint32_t i = 0; i < draws; i++)
        read_integer(&counts);

    for (uint32_t i = 0; i < draws; i++) {
        draw.first = read_in_range(arguments, 0, MOST_VERTICES);
        draw.count = read_in_range(&counts, 1, MOST_VERTICES);
        draw_range(script, &draw);
    }
}

static void
draw_elements(struct script *script, struct scanner *arguments, UNUSED int form)
{
    struct draw draw = {read_mode(arguments), .indices = script->elements.items,
                        .instance_count = 1};
    draw.count = read_in_range(arguments, 1, script->elements.count);
    draw.first = read_in_range(arguments, 0, MOST_VERTICES);
    script_program(script);
    context_draw(script->context, &draw);
}

static void
make_feedback_buffer(struct script *script, struct scanner *arguments, UNUSED int form)
{
    struct feedback *feedback = &script->context->gpu.feedback;
    uint32_t buffer = read_in_range(arguments, 0, FEEDBACK_BUFFERS - 1);
    uint32_t size = read_in_range(arguments, 0, UINT32_MAX);
    feedback->buffers[buffer].words = ARENA_ARRAY(script->trial->arena, uint32_t, size / 4);
    feedback->buffers[buffer].size = size / 4 * 4;
}

const struct command draw_commands[] = {
    {"draw rect ortho", draw_rect, IN_PIXELS},
    {"draw rect tex", draw_rect, TEXTURED},
    {"draw rect", draw_rect},
    {"draw instanced rect ortho", draw_rect, INSTANCED | IN_PIXELS},
    {"draw instanced rect", draw_rect, INSTANCED},
    /* A base instance moves only instanced arrays, which no script can make. */
    {"draw arrays instanced base", draw_arrays, INSTANCED},
    {"draw arrays instanced", draw_arrays, INSTANCED},
    {"draw arrays", draw_arrays},
    {"draw elements", draw_elements},
    {"multidraw arrays", draw_several},
    {"xfb draw arrays", draw_arrays, CAPTURED},
    {"xfb buffer object", make_feedback_buffer},
    {0},
};
