#include "tests/differential/script.h"

/* The results are `exact`, `bits` and `rough`, in that order. */
enum { RESULT_EXACT, RESULT_BITS, RESULT_ROUGH, RESULT_COUNT };
enum { SIDE = 4, FIRST_TARGET_UNIT = 8, SHADOW_WIDTH = 5, GREATER = 4 };

#define ROUGH_TOLERANCE "0.002"

static const char *const vertex_results[] = {"exact", "bits", "rough"};
static const char *const geometry_results[] = {"out_exact", "out_bits", "out_rough"};

/* The stock textures of a .shader_test, which are in these colours. */
static const float colors[4][4] = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 1, 1}};

enum painting { BY_QUARTER, BY_LEVEL, BY_LAYER, RAMP };

static const struct stock_texture {
    const char *name, *command;
    enum sim_target target;
    uint32_t side, depth;
    enum painting painting;
} stock_textures[] = {
    {"quarters", "rgbw 0 (4, 4)", SIM_TEXTURE_2D, 4, 1, BY_QUARTER},
    {"levels", "miptree 1", SIM_TEXTURE_2D, 8, 1, BY_LEVEL},
    {"layers", "rgbw 2DArray 2 (1, 1, 6)", SIM_TEXTURE_2D_ARRAY, 1, 6, BY_LAYER},
    {"cube", "rgbw Cube 3 (1)", SIM_TEXTURE_CUBE, 1, 6, BY_LAYER},
    {"shadow", "shadow2D 4 (5, 5)", SIM_TEXTURE_2D, SHADOW_WIDTH, 1, RAMP},
};

static void
paint_level(struct arena *arena, struct sim_texture *texture, const struct stock_texture *stock)
{
    uint32_t level = texture->level_count, side = stock->side >> level;
    uint32_t *texels = scene_add_level(arena, texture, side, side, stock->depth);
    for (uint32_t index = 0; index < side * side * stock->depth; index++, texels += 4) {
        uint32_t x = index % side, y = index / side % side, z = index / side / side;
        const unsigned choices[] = {2 * x / side + 2 * (2 * y / side), level, z % 4, 0};
        memcpy(texels, colors[choices[stock->painting]], sizeof *colors);
        if (stock->painting == RAMP)
            texels[0] = float_to_bits((float)x / (SHADOW_WIDTH - 1));
    }
}

static void
add_stock_texture(struct scene *scene, const struct stock_texture *stock)
{
    struct sim_texture texture = {
        .target = stock->target,
        .mip_filter = stock->painting == BY_LEVEL ? SIM_MIP_NEAREST : SIM_MIP_NONE,
        .wrap = {SIM_WRAP_EDGE, SIM_WRAP_EDGE, SIM_WRAP_EDGE},
        .compares = stock->painting == RAMP,
        .comparison = GREATER,
    };
    do
        paint_level(scene->arena, &texture, stock);
    while (texture.mip_filter && stock->side >> texture.level_count);
    VECTOR_PUSH(scene->arena, &scene->textures, (struct scene_texture){stock->name, texture});
}

static struct nv50cc_shader
shader_of(enum nv50cc_stage stage, const char *text)
{
    return (struct nv50cc_shader){stage, NV50CC_LANGUAGE_GLSL, {text, strlen(text)}};
}

struct scene
scene_of_program(struct arena *arena, uint64_t seed, const struct random_program *program)
{
    struct nv50cc_shader *shaders = ARENA_ARRAY(arena, struct nv50cc_shader, 2);
    struct scene scene = {arena, seed, VALUES_EXACT, shaders, .vertex_count = RANDOM_VERTEX_COUNT};
    const char *text = tree_text(arena, program->root);
    if (program->vertex_shader)
        shaders[scene.shader_count++] = shader_of(NV50CC_STAGE_VERTEX, program->vertex_shader);
    shaders[scene.shader_count++] = shader_of(program->stage, text);
    for (size_t index = 0; strstr(text, "sampler") && index < ARRAY_LENGTH(stock_textures); index++)
        add_stock_texture(&scene, &stock_textures[index]);

    if (program->stage == NV50CC_STAGE_FRAGMENT) {
        scene.vertex_count = 3;
        scene.side = SIDE;
        scene.target_count = RESULT_COUNT;
        scene.integer_targets = 1 << RESULT_BITS;
        return scene;
    }
    bool is_vertex = program->stage == NV50CC_STAGE_VERTEX;
    scene.captured = is_vertex ? vertex_results : geometry_results;
    scene.captured_count = RESULT_COUNT;
    scene.most_captured_vertices =
        is_vertex ? RANDOM_VERTEX_COUNT : RANDOM_VERTEX_COUNT / 3 * RANDOM_EMITS;
    return scene;
}

static void
write_words(struct text *text, enum base_type base, const uint32_t *words, unsigned count)
{
    for (unsigned index = 0; index < count; index++) {
        if (base == BASE_FLOAT)
            text_printf(text, " %.9g", bits_to_float(words[index]));
        else if (base == BASE_UINT)
            text_printf(text, " %u", words[index]);
        else
            text_printf(text, " %d", (int32_t)words[index]);
    }
}

static void
write_vertex_data(struct text *text, const struct scene *scene)
{
    static const char *const attributes[][2] = {{"x", "vec4"}, {"y", "vec2"}, {"n", "ivec4"}};
    text_append_string(text, "[vertex data]\nx/float/vec4 y/float/vec2 n/int/ivec4\n");
    for (unsigned vertex = 0; vertex < scene->vertex_count; vertex++) {
        for (size_t index = 0; index < ARRAY_LENGTH(attributes); index++) {
            const struct gl_type *type = gl_type_of_name(attributes[index][1]);
            uint32_t words[4];
            scene_attribute(scene, attributes[index][0], vertex, type, 0, words);
            write_words(text, type->base, words, type->rows);
        }
        text_append_string(text, "\n");
    }
    text_append_string(text, "\n");
}

static void
write_uniform(struct text *text, const struct scene *scene, const struct active_uniform *uniform)
{
    const struct gl_type *type = uniform->type;
    for (size_t unit = 0; unit < ARRAY_LENGTH(stock_textures); unit++) {
        if (type->base == BASE_SAMPLER && !strcmp(uniform->name, stock_textures[unit].name)) {
            text_printf(text, "texture %s\nuniform int %s %zu\n", stock_textures[unit].command,
                        uniform->name, unit);
            return;
        }
    }

    /* A script sets booleans from integers, whose names differ in one letter. */
    const char *type_text = type->glsl_name;
    if (type->base == BASE_BOOL)
        type_text = type->rows == 1 ? "int" : arena_printf(text->arena, "i%s", type_text + 1);
    for (unsigned element = 0; element < MAX(uniform->array_size, 1); element++) {
        uint32_t words[SCENE_MOST_WORDS];
        scene_value(scene, uniform->name, element, type, words);
        text_printf(text, "uniform %s %s", type_text, uniform->name);
        if (uniform->array_size)
            text_printf(text, "[%u]", element);
        write_words(text, type->base, words, type->columns * type->rows);
        text_append_string(text, "\n");
    }
}

static void
write_tolerance(struct text *text, unsigned result)
{
    const char *tolerance = result == RESULT_ROUGH ? ROUGH_TOLERANCE : "0";
    text_printf(text, "\ntolerance %s %s %s %s\n", tolerance, tolerance, tolerance, tolerance);
}

static void
write_capture(struct text *text, const struct scene *scene, const uint32_t *words)
{
    size_t count = scene_word_count(scene);
    text_printf(text, "xfb buffer object 0 %zu\nxfb draw arrays %s 0 %u\n", 4 * count,
                scene->shader_count > 1 ? "GL_TRIANGLES" : "GL_POINTS", scene->vertex_count);
    for (unsigned result = 0; result < RESULT_COUNT; result++) {
        write_tolerance(text, result);
        for (size_t word = 0; word < count; word++) {
            if (word / 4 % RESULT_COUNT != result)
                continue;
            bool integer = result == RESULT_BITS;
            text_printf(text, "probe xfb buffer %s 0 %zu", integer ? "int" : "float", word);
            write_words(text, integer ? BASE_INT : BASE_FLOAT, words + word, 1);
            text_append_string(text, "\n");
        }
    }
}

static void
write_picture(struct text *text, const uint32_t *words)
{
    for (unsigned result = 0; result < RESULT_COUNT; result++)
        text_printf(text, "texture storage %u 2D %s (1 %d %d)\n", FIRST_TARGET_UNIT + result,
                    result == RESULT_BITS ? "GL_RGBA32I" : "GL_RGBA32F", SIDE, SIDE);
    text_printf(text, "fb tex 2d %d %d %d\ndraw arrays GL_TRIANGLES 0 3\n", FIRST_TARGET_UNIT,
                FIRST_TARGET_UNIT + 1, FIRST_TARGET_UNIT + 2);

    for (unsigned result = 0; result < RESULT_COUNT; result++) {
        write_tolerance(text, result);
        text_printf(text, "fb read tex 2d %u\n", FIRST_TARGET_UNIT + result);
        for (unsigned pixel = 0; pixel < SIDE * SIDE; pixel++, words += 4) {
            unsigned x = pixel % SIDE, y = pixel / SIDE;
            if (result == RESULT_BITS)
                text_printf(text, "relative probe rect rgba int (%g, %g, %g, %g)", (double)x / SIDE,
                            (double)y / SIDE, 1.0 / SIDE, 1.0 / SIDE);
            else
                text_printf(text, "probe rgba %u %u", x, y);
            write_words(text, result == RESULT_BITS ? BASE_INT : BASE_FLOAT, words, 4);
            text_append_string(text, "\n");
        }
    }
}

const char *
write_script(const struct scene *scene, const struct reference *reference)
{
    static const char *const headings[] = {"vertex", "geometry", "fragment"};
    struct text text = {.arena = scene->arena};
    text_printf(&text, "[require]\nGLSL >= 3.30\nSIZE %d %d\nignore_missing_uniforms\n\n", SIDE,
                SIDE);
    for (size_t index = 0; index < scene->shader_count; index++)
        text_printf(&text, "[%s shader]\n%s\n", headings[scene->shaders[index].stage],
                    scene->shaders[index].source.data);
    if (scene->shader_count == 1)
        write_vertex_data(&text, scene);

    text_append_string(&text, "[test]\n");
    for_each_item (uniform, &reference->uniforms)
        write_uniform(&text, scene, uniform);
    if (scene->captured_count)
        write_capture(&text, scene, reference->words);
    else
        write_picture(&text, reference->words);
    return text_string(&text);
}
