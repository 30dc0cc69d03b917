/* A captured program is drawn twice on random values: as it is, for its positions, and with its
 * triangle moved over the target, for its pixels. Our side is nv50run's GL. */
#include "client/inputs/program.h"
#include "tests/differential/differential.h"
#include "tests/differential/llvmpipe.h"
#include "tests/runner/gl/context.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Of the larger of 1 and the reference's magnitude. */
#define TOLERANCE 1e-3F

enum { SIDE = 4, CAPTURED_VERTICES = 8, NUDGES = 8 };

/* ---- Our side ---- */

static void
bind_texture(struct context *context, unsigned unit, const struct sim_texture *given)
{
    struct format format = {given->integer ? FORMAT_INT : FORMAT_FLOAT, 4, 32};
    struct texture *texture =
        texture_new(context->trial->arena, (enum texture_target)given->target, format);
    texture->holds_depth = given->compares;
    texture->depth_mode = DEPTH_LUMINANCE;
    texture->sampling = *given;
    texture->sampling.level_count = 0;

    const struct sim_level *level = given->levels;
    struct extent size = {level->width, level->height, level->depth};
    memcpy(texture_add_level(context->trial, texture, 0, size), level->texels,
           sizeof(struct texel) * size.width * size.height * size.depth);
    context->units[unit].bound[texture->target] = texture;
}

static void
set_uniform(struct scene *scene, struct gl_program *program, const struct nv50cc_uniform *uniform)
{
    const struct gl_type *type = program_type(program, uniform->type);
    for (uint32_t element = 0; element < MAX(uniform->array_size, 1); element++) {
        uint32_t words[SCENE_MOST_WORDS];
        if (type->base == BASE_SAMPLER)
            words[0] = scene_texture_unit(scene, uniform->name, type);
        else
            scene_value(scene, uniform->name, element, type, words);
        for (unsigned row = 0; type->base == BASE_BOOL && row < type->rows; row++)
            words[row] = words[row] ? UINT32_MAX : 0;
        write_uniform(program, (struct uniform_element){uniform, element}, words);
    }
}

static void
set_attribute(const struct scene *scene, struct context *context, const struct nv50cc_port *port)
{
    const struct gl_type *type = gl_type_of_number(port->type);
    if (port->register_index == NV50CC_NONE)
        return;
    unsigned location = port->location == NV50CC_NONE
                            ? builtin_attribute(context->trial, port->name)
                            : (unsigned)port->location;
    if (location == ATTRIBUTE_SECONDARY_COLOR || location == ATTRIBUTE_FOG)
        return; /* both sides keep GL's initial value */

    for (unsigned column = 0; column < type->columns; column++) {
        struct texel *values = ARENA_ARRAY(scene->arena, struct texel, scene->vertex_count);
        for (unsigned vertex = 0; vertex < scene->vertex_count; vertex++)
            scene_attribute(scene, port->name, vertex, type, column, values[vertex].words);
        context->arrays[location + column] = (struct vertex_array){values, scene->vertex_count};
    }
}

static const struct nv50cc_reply *
compile(struct trial *trial, const struct scene *scene)
{
    struct nv50cc_request request = {
        .chip = scene->seed % CHIP_COUNT,
        .shaders = scene->shaders,
        .shader_count = scene->shader_count,
        .feedback_names = scene->captured,
        .feedback_name_count = scene->captured_count,
    };
    const struct nv50cc_reply *reply = trial_compile(trial, &request);
    require_compiled_shaders(trial, reply);
    if (!reply->compiled)
        trial_fail(trial, "it does not link: %s", log_from_error(reply->log));
    return reply;
}

static struct context *
prepare_context(struct trial *trial, struct scene *scene)
{
    const struct nv50cc_reply *reply = compile(trial, scene);
    struct context *context = context_new(trial, NV50CC_PROFILE_COMPATIBILITY, SIDE, SIDE);
    struct gl_program *program = program_new(trial, reply);
    for (size_t index = 0; index < reply->stage_count; index++)
        context->programs[reply->stages[index].stage] = program;
    for (size_t index = 0; index < reply->uniform_count; index++)
        if (!reply->uniforms[index].hidden)
            set_uniform(scene, program, &reply->uniforms[index]);
    for (size_t index = 0; index < reply->attribute_count; index++)
        set_attribute(scene, context, &reply->attributes[index]);
    for (unsigned unit = 0; unit < scene->textures.count; unit++)
        bind_texture(context, unit, &scene->textures.items[unit].texture);
    return context;
}

static const uint32_t *
simulate(struct trial *trial, struct scene *scene)
{
    struct context *context = prepare_context(trial, scene);
    struct texel *texels = ARENA_ARRAY(scene->arena, struct texel, scene_word_count(scene) / 4);
    struct framebuffer target = {.color_count = scene->target_count,
                                 .width = SIDE,
                                 .height = SIDE,
                                 .layers = 1,
                                 .samples = 1};
    for (unsigned index = 0; index < scene->target_count; index++)
        target.colors[index] =
            (struct surface){texels + index * SIDE * SIDE, {FORMAT_FLOAT, 4, 32}, SIDE, SIDE};
    context->draw_target = &target;

    struct draw draw = {MODE_TRIANGLES, .count = scene->vertex_count, .instance_count = 1};
    if (scene->captured_count) {
        struct gpu *gpu = &context->gpu;
        gpu->feedback.buffers[0].words = texels->words;
        gpu->feedback.buffers[0].size = 4 * scene_word_count(scene);
        gpu->feedback.active = gpu->raster.discards_everything = true;
        draw.mode = MODE_POINTS;
    }
    context_draw(context, &draw);
    context->draw_target = NULL;
    return (const uint32_t *)texels;
}

/* ---- Comparing ---- */

struct tally {
    unsigned agreed, unsettled;
};

struct comparison {
    struct trial trial;
    struct tally *tally;
};

static bool
floats_agree(uint32_t word, uint32_t reference, float tolerance)
{
    float value = bits_to_float(word), wanted = bits_to_float(reference);
    return word == reference || fabsf(value - wanted) <= tolerance * fmaxf(1, fabsf(wanted));
}

/* Whether llvmpipe's own result is undefined, or jumps when the inputs move by a few ulps. */
static bool
is_unsettled(struct scene scene, size_t index, uint32_t word)
{
    if (isnan(bits_to_float(word)))
        return true;
    for (scene.nudge = 1; scene.nudge <= NUDGES; scene.nudge++) {
        struct reference nudged = llvmpipe_draw(&scene);
        if (!nudged.error && !floats_agree(nudged.words[index], word, TOLERANCE / 2))
            return true;
    }
    return false;
}

/* `widths` gives the components that count in each target. */
static void
compare(struct comparison *comparison, struct scene scene, const uint8_t *widths)
{
    struct trial *trial = &comparison->trial;
    struct reference reference = llvmpipe_draw(&scene);
    if (reference.error)
        trial_fail(trial, "llvmpipe refuses it: %s", log_from_error(reference.error));

    const uint32_t *words = simulate(trial, &scene);
    for (size_t index = 0; index < scene_word_count(&scene); index++) {
        if (index % 4 >= widths[index / 4 / SIDE / SIDE])
            continue;
        if (floats_agree(words[index], reference.words[index], TOLERANCE))
            comparison->tally->agreed++;
        else if (is_unsettled(scene, index, reference.words[index]))
            comparison->tally->unsettled++;
        else
            trial_fail(trial, "seed %" PRIu64 ": %s %zu has %c = %g, not %g", scene.seed,
                       scene.captured_count ? "position" : "pixel", index / 4, "xyzw"[index % 4],
                       bits_to_float(words[index]), bits_to_float(reference.words[index]));
    }
}

static bool
is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Renames a shader's main to original_main, and appends a new one. */
static struct nv50cc_bytes
replace_main(struct arena *arena, struct nv50cc_bytes source, const char *ending)
{
    struct text text = {.arena = arena};
    const char *start = arena_copy_string(arena, source.data, source.size), *rest = start;
    for (const char *found; (found = strstr(rest, "main")); rest = found + strlen("main")) {
        bool is_whole = (found == start || !is_name_letter(found[-1])) &&
                        !is_name_letter(found[strlen("main")]);
        text_append(&text, rest, found - rest);
        text_append_string(&text, is_whole ? "original_main" : "main");
    }
    text_printf(&text, "%s\n%s", rest, ending);
    return (struct nv50cc_bytes){text_string(&text), text.bytes.count};
}

/* What a shader leaves unwritten is undefined, so its new main clears the outputs first. */
static const char *
choose_targets(struct trial *trial, struct scene *scene, uint8_t widths[SCENE_TARGETS])
{
    const struct nv50cc_reply *reply = compile(trial, scene);
    struct text ending = {.arena = scene->arena};
    text_append_string(&ending, "void main() {\n");
    for (const struct nv50cc_port *port = reply->outputs;
         port < reply->outputs + reply->output_count; port++) {
        bool is_builtin = !strncmp(port->name, "gl_", strlen("gl_"));
        if (is_builtin && strcmp(port->name, "gl_FragColor") != 0 &&
            strcmp(port->name, "gl_FragData") != 0)
            continue;
        if (!is_builtin)
            VECTOR_PUSH(scene->arena, &scene->outputs,
                        (struct nv50cc_binding){port->name, port->location, port->index});

        const struct gl_type *type = gl_type_of_number(port->type);
        unsigned first = MAX(port->location, 0);
        for (unsigned element = 0;
             element < MAX(port->array_size, 1) && first + element < SCENE_TARGETS; element++) {
            text_append_string(&ending, port->name);
            if (port->array_size)
                text_printf(&ending, "[%u]", element);
            text_printf(&ending, " = %s(0);\n", type->glsl_name);
            widths[first + element] = type->rows;
        }
    }
    text_append_string(&ending, "original_main();\n}\n");
    return text_string(&ending);
}

static void
compare_on_seed(struct comparison *comparison, const struct nv50cc_request *request, uint64_t seed)
{
    static const char *const position[] = {"gl_Position"};
    static const char covering[] =
        "#undef attribute\nattribute vec4 " SCENE_CORNER ";\n"
        "void main() { original_main(); gl_Position = " SCENE_CORNER "; }\n";
    struct trial *trial = &comparison->trial;
    struct nv50cc_shader *shaders =
        arena_copy(trial->arena, request->shaders, request->shader_count * sizeof *shaders);
    struct scene scene = {trial->arena, seed, VALUES_MILD, shaders, request->shader_count};

    struct scene positions = scene;
    positions.captured = position;
    positions.captured_count = 1;
    positions.vertex_count = positions.most_captured_vertices = CAPTURED_VERTICES;
    compare(comparison, positions, (uint8_t[]){4});

    uint8_t widths[SCENE_TARGETS] = {0};
    const char *clearing = choose_targets(trial, &scene, widths);
    for (size_t index = 0; index < scene.shader_count; index++)
        shaders[index].source =
            replace_main(trial->arena, shaders[index].source,
                         shaders[index].stage == NV50CC_STAGE_VERTEX ? covering : clearing);
    scene.vertex_count = 3;
    scene.side = SIDE;
    scene.target_count = SCENE_TARGETS;
    compare(comparison, scene, widths);
}

/* In place of fixed function, whose position could not be replaced. */
static void
add_vertex_shader(struct trial *trial, struct program *program)
{
    static const char text[] = "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Color;\n"
                               "gl_TexCoord[0] = gl_MultiTexCoord0; }\n";
    struct input_file file;
    const char *error = input_file_from_text(trial->arena, "fixed.vert", text, strlen(text), &file)
                            ?: program_add_file(program, &file, NV50CC_NONE);
    if (error)
        trial_fail(trial, "%s", error);
}

static void
compare_file(struct comparison *comparison, const struct campaign *campaign, const char *path)
{
    struct trial *trial = &comparison->trial;
    if (setjmp(trial->unwind))
        return;
    struct program program = program_start(trial->arena, &(struct nv50cc_request){0});
    const char *error = input_file_read(trial->arena, path, &trial->file)
                            ?: program_add_file(&program, &trial->file, NV50CC_NONE);
    if (error)
        trial_fail(trial, "%s", error);
    if (!input_file_section(&trial->file, "vertex shader"))
        add_vertex_shader(trial, &program);
    for (unsigned round = 0; round < campaign->count; round++)
        compare_on_seed(comparison, &program.request, campaign->seed + round);
}

unsigned
compare_real_programs(const struct campaign *campaign, char *const *paths, size_t count,
                      struct arena arena)
{
    struct run_options options = {
        .client = campaign->client,
        .call.no_cache = true,
        .tolerances = SIM_TOLERATE_WILD_INDICES | SIM_TOLERATE_PARTED_QUADS,
    };
    struct tally tally = {0};
    unsigned failures = 0;
    for (size_t index = 0; index < count; index++) {
        struct arena scratch = arena;
        struct comparison comparison = {{.arena = &scratch, .options = &options}, &tally};
        compare_file(&comparison, campaign, paths[index]);
        for_each_item (result, &comparison.trial.results)
            nv50cc_result_free(*result);
        if (comparison.trial.verdict.outcome != OUTCOME_PASS) {
            printf("%s: %s\n", paths[index], comparison.trial.verdict.reason);
            failures++;
        }
    }
    printf("%zu programs, %u differ; %u values agree, and %u are unsettled in llvmpipe itself\n",
           count, failures, tally.agreed, tally.unsettled);
    return failures;
}
