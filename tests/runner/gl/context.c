#include "tests/runner/gl/context.h"

#include <stdlib.h>

static void
set_initial_lights(struct context *context)
{
    static const float initial[LIGHT_PROPERTY_COUNT][4] = {
        [LIGHT_AMBIENT] = {0, 0, 0, 1},      [LIGHT_DIFFUSE] = {0, 0, 0, 1},
        [LIGHT_SPECULAR] = {0, 0, 0, 1},     [LIGHT_POSITION] = {0, 0, 1, 0},
        [LIGHT_SPOT_DIRECTION] = {0, 0, -1}, [LIGHT_SPOT_CUTOFF] = {180},
        [LIGHT_CONSTANT_ATTENUATION] = {1},
    };
    for (unsigned light = 0; light < LIGHT_COUNT; light++)
        memcpy(context->lights[light], initial, sizeof initial);
    for (unsigned channel = 0; channel < 4; channel++) {
        context->lights[0][LIGHT_DIFFUSE][channel] = 1;
        context->lights[0][LIGHT_SPECULAR][channel] = 1;
    }
}

static void
set_initial_attributes(struct context *context)
{
    struct texel *current = context->current_attributes;
    fill_texels(current, ATTRIBUTE_COUNT, texel_of_floats((float[]){0, 0, 0, 1}));
    current[ATTRIBUTE_COLOR] = texel_of_floats((float[]){1, 1, 1, 1});
    current[ATTRIBUTE_NORMAL] = texel_of_floats((float[]){0, 0, 1, 1});
}

static void
open_window(struct context *context, uint32_t width, uint32_t height)
{
    struct texel *texels = ARENA_ARRAY(context->trial->arena, struct texel, (size_t)width * height);
    context->window = (struct framebuffer){.colors = {{texels, FORMAT_RGBA8, width, height}},
                                           .color_count = 1,
                                           .width = width,
                                           .height = height,
                                           .layers = 1,
                                           .samples = 1,
                                           .flipped = true};
    context->draw_target = context->read_target = &context->window;
    for (unsigned i = 0; i < VIEWPORT_COUNT; i++)
        context->gpu.raster.viewports[i] = (struct viewport){0, 0, (float)width, (float)height};
}

struct context *
context_new(struct trial *trial, enum nv50cc_profile profile, uint32_t width, uint32_t height)
{
    struct context *context = ARENA_NEW(trial->arena, struct context);
    context->trial = trial;
    context->profile = profile;
    context->program_point_size = profile == NV50CC_PROFILE_ES;
    context->alpha_comparison = COMPARE_ALWAYS;
    for (unsigned i = 0; i < 4; i++)
        context->projection.columns[i][i] = 1;
    set_initial_lights(context);
    set_initial_attributes(context);
    open_window(context, width, height);

    context->gpu.trial = trial;
    context->gpu.warp = ARENA_NEW(trial->arena, struct sim_warp);
    context->gpu.raster.depth_comparison = COMPARE_LESS;
    context->gpu.raster.clamps_colors = profile == NV50CC_PROFILE_COMPATIBILITY;
    return context;
}

void
context_add_depth_buffer(struct context *context)
{
    struct framebuffer *window = &context->window;
    size_t count = (size_t)window->width * window->height;
    window->depths = ARENA_JUNK_ARRAY(context->trial->arena, float, count);
    for (size_t i = 0; i < count; i++)
        window->depths[i] = 1;
}

unsigned
builtin_attribute(struct trial *trial, const char *name)
{
    static const char *const names[] = {
        [0] = "gl_Vertex",
        [ATTRIBUTE_COLOR] = "gl_Color",
        [ATTRIBUTE_SECONDARY_COLOR] = "gl_SecondaryColor",
        [ATTRIBUTE_NORMAL] = "gl_Normal",
        [ATTRIBUTE_FOG] = "gl_FogCoord",
    };
    for (unsigned i = 0; i < ARRAY_LENGTH(names); i++)
        if (names[i] && !strcmp(name, names[i]))
            return i;

    static const char coordinates[] = "gl_MultiTexCoord";
    if (strncmp(name, coordinates, strlen(coordinates)) != 0)
        trial_fail(trial, "the reply gives the attribute '%s' no location", name);
    return ATTRIBUTE_TEXCOORD + strtoul(name + strlen(coordinates), NULL, 10) % COORDINATE_SETS;
}

static void
bind_attribute(struct context *context, uint64_t input, uint64_t attribute)
{
    if (input >= LIMIT_ATTRIBUTES || attribute >= ATTRIBUTE_COUNT)
        return;
    const struct vertex_array *array = &context->arrays[attribute];
    context->gpu.attributes[input] =
        array->count ? *array : (struct vertex_array){&context->current_attributes[attribute]};
}

static void
bind_attributes(struct context *context, const struct gl_program *program)
{
    /* TGSI has no names, so its inputs are the generic attributes. */
    for (unsigned input = 0; input < LIMIT_ATTRIBUTES; input++)
        bind_attribute(context, input, input);

    for (size_t i = 0; i < program->reply->attribute_count; i++) {
        const struct nv50cc_port *port = &program->reply->attributes[i];
        if (port->register_index == NV50CC_NONE)
            continue;
        uint64_t first = port->location == NV50CC_NONE
                             ? builtin_attribute(context->trial, port->name)
                             : (uint32_t)port->location;
        uint32_t slots = MAX(port->array_size, 1) * program_type(program, port->type)->columns;
        for (uint64_t slot = 0; slot < slots; slot++)
            bind_attribute(context, port->register_index + slot, first + slot);
    }
}

static void
check_geometry_input(struct context *context, enum primitive_mode mode)
{
    static const enum primitive_mode inputs[] = {
        [MODE_POINTS] = MODE_POINTS,
        [MODE_LINES... MODE_LINE_STRIP] = MODE_LINES,
        [MODE_TRIANGLES... MODE_POLYGON] = MODE_TRIANGLES,
        [MODE_LINES_ADJACENCY... MODE_LINE_STRIP_ADJACENCY] = MODE_LINES_ADJACENCY,
        [MODE_TRIANGLES_ADJACENCY... MODE_TRIANGLE_STRIP_ADJACENCY] = MODE_TRIANGLES_ADJACENCY,
    };
    const struct gl_program *geometry = context->programs[NV50CC_STAGE_GEOMETRY];
    if (geometry && geometry->reply->geometry_input != inputs[mode])
        trial_fail(context->trial, "the geometry shader takes another kind of primitive");
}

void
context_draw(struct context *context, const struct draw *draw)
{
    check_geometry_input(context, draw->mode);

    struct gl_program *programs[NV50CC_STAGE_COUNT];
    for (unsigned stage = NV50CC_STAGE_COUNT; stage--;) {
        programs[stage] = program_for_stage(context, stage);
        if (programs[stage])
            write_state_references(context, programs[stage]);
    }
    for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++)
        bind_stage(context, programs[stage], stage);
    link_stages(context);
    bind_attributes(context, programs[NV50CC_STAGE_VERTEX]);

    context->gpu.target = context->draw_target;
    gpu_draw(&context->gpu, draw, *context->trial->arena);
}
