#include "tests/differential/scene.h"

#include "tests/support/random.h"

enum { RANDOM_TEXTURE_SIDE = 4, RANDOM_TEXTURE_LAYERS = 2, CUBE_FACES = 6, NUDGE_ULPS = 8 };

static struct random
random_for(const struct scene *scene, const char *name, unsigned index)
{
    struct random random = random_of_name(scene->seed, name);
    random.state = random_word(&random) + ((uint64_t)index << 32);
    return random;
}

static uint32_t
exact_word(struct random *random, enum base_type base)
{
    static const uint32_t edges[] = {0x80000000, 0x7fffffff, 0xffffffff, 0x10000, 0xffff, 1 << 24};
    if (base == BASE_FLOAT)
        return float_to_bits(random_percent(random, 20)
                                 ? (float)random_between(random, -1, 1)
                                 : (float)random_between(random, -32, 32) / 4);
    if (random_percent(random, 50))
        return random_between(random, -4, 11);
    return random_percent(random, 20) ? edges[random_below(random, ARRAY_LENGTH(edges))]
                                      : random_word(random);
}

static uint32_t
mild_word(struct random *random, enum base_type base)
{
    if (base == BASE_FLOAT)
        return float_to_bits((float)random_between(random, 1 << 17, 1 << 20) / (1 << 20));
    return random_below(random, 2);
}

void
scene_value(const struct scene *scene, const char *name, unsigned index, const struct gl_type *type,
            uint32_t words[SCENE_MOST_WORDS])
{
    struct random random = random_for(scene, name, index);
    struct random nudges = {random.state + scene->nudge};
    for (unsigned word = 0; word < (unsigned)type->columns * type->rows; word++) {
        if (type->base == BASE_BOOL)
            words[word] = random_below(&random, 2);
        else if (scene->values == VALUES_EXACT)
            words[word] = exact_word(&random, type->base);
        else
            words[word] = mild_word(&random, type->base);
        if (scene->nudge && type->base == BASE_FLOAT)
            words[word] += random_between(&nudges, -NUDGE_ULPS, NUDGE_ULPS);
    }
}

void
scene_attribute(const struct scene *scene, const char *name, unsigned vertex,
                const struct gl_type *type, unsigned column, uint32_t words[4])
{
    /* Each corner has another w, so that perspective counts. */
    static const float corners[3][4] = {{-1, -1, 0.5F, 1}, {4.5F, -1.5F, 0, 1.5F}, {-2, 6, -1, 2}};
    if (!strcmp(name, SCENE_CORNER)) {
        memcpy(words, corners[vertex % 3], sizeof *corners);
        return;
    }

    uint32_t all[SCENE_MOST_WORDS];
    scene_value(scene, name, vertex, type, all);
    words[1] = words[2] = 0;
    words[3] = type->base == BASE_FLOAT ? float_to_bits(1) : 1;
    memcpy(words, all + column * type->rows, type->rows * sizeof *words);
}

uint32_t *
scene_add_level(struct arena *arena, struct sim_texture *texture, uint32_t width, uint32_t height,
                uint32_t depth)
{
    uint32_t *texels = ARENA_ARRAY(arena, uint32_t, (size_t)4 * width * height * depth);
    texture->levels[texture->level_count++] = (struct sim_level){width, height, depth, texels};
    return texels;
}

static uint32_t
depth_of_target(enum texture_target target)
{
    switch (target) {
    case TARGET_CUBE:
        return CUBE_FACES;
    case TARGET_3D:
    case TARGET_2D_ARRAY:
        return RANDOM_TEXTURE_LAYERS;
    default:
        return 1;
    }
}

/* Filtered, and with one level, so that a small error in a coordinate stays small. */
static struct sim_texture
random_texture(const struct scene *scene, const char *name, const struct gl_type *type)
{
    bool integer = strstr(type->enum_name, "INT_");
    enum sim_filter filter = integer ? SIM_FILTER_NEAREST : SIM_FILTER_LINEAR;
    enum sim_wrap wrap = type->target == TARGET_RECT ? SIM_WRAP_EDGE : SIM_WRAP_REPEAT;
    struct sim_texture texture = {
        .target = (enum sim_target)type->target,
        .integer = integer,
        .min_filter = filter,
        .mag_filter = filter,
        .wrap = {wrap, wrap, wrap},
        .compares = type->shadow,
        .comparison = 3,
    };
    uint32_t height = type->target == TARGET_1D ? 1 : RANDOM_TEXTURE_SIDE;
    uint32_t depth = depth_of_target(type->target);
    uint32_t *texels = scene_add_level(scene->arena, &texture, RANDOM_TEXTURE_SIDE, height, depth);

    struct random random = random_for(scene, name, 0);
    for (uint32_t word = 0; word < 4 * RANDOM_TEXTURE_SIDE * height * depth; word++)
        texels[word] = mild_word(&random, integer ? BASE_INT : BASE_FLOAT);
    return texture;
}

unsigned
scene_texture_unit(struct scene *scene, const char *name, const struct gl_type *type)
{
    for (unsigned unit = 0; unit < scene->textures.count; unit++)
        if (!strcmp(scene->textures.items[unit].name, name))
            return unit;

    struct scene_texture added = {arena_copy_string(scene->arena, name, strlen(name)),
                                  random_texture(scene, name, type)};
    VECTOR_PUSH(scene->arena, &scene->textures, added);
    return scene->textures.count - 1;
}
