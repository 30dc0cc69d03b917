/* Commands that make piglit's stock textures and set their parameters. */
#include "tests/runner/script/script.h"

static const float color_wheel[4][4] = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 1, 1}};

static const char *const target_names[TARGET_COUNT] = {
    "1D",      "2D",        "3D",     "Rect", "Cube",      "1DArray",
    "2DArray", "CubeArray", "Buffer", "2DMS", "2DMSArray",
};

struct place {
    uint32_t x, y, z;
};

/* Gives the texel at a place in a level of that size. */
typedef struct texel painter(struct place place, struct extent size, const void *details);

struct format
read_format(struct scanner *arguments)
{
    struct format format;
    const char *name = read_word(arguments);
    if (!format_of_name(name, &format))
        trial_skip(arguments->trial, "the format %s is not known", name);
    return format;
}

static unsigned
read_unit(struct scanner *arguments)
{
    return read_in_range(arguments, 0, TEXTURE_UNITS - 1);
}

/* One number for each side, then one for the layers of an array. A cube has only its width. */
static struct extent
read_size(struct scanner *arguments, enum texture_target target)
{
    struct extent size = {read_in_range(arguments, 1, UINT16_MAX), 1, 1};
    bool is_cube = target == TARGET_CUBE || target == TARGET_CUBE_ARRAY;
    if (is_cube)
        size.height = size.width;
    else if (target != TARGET_1D && target != TARGET_1D_ARRAY && target != TARGET_BUFFER)
        size.height = read_in_range(arguments, 1, UINT16_MAX);
    if (target == TARGET_3D || target == TARGET_1D_ARRAY || target == TARGET_2D_ARRAY ||
        target == TARGET_CUBE_ARRAY || target == TARGET_MULTISAMPLE_ARRAY)
        size.depth = read_in_range(arguments, 1, UINT16_MAX);
    size.depth *= is_cube ? 6 : 1;
    return size;
}

static struct texture *
bind_new_texture(struct script *script, unsigned unit, enum texture_target target,
                 struct format format)
{
    struct context *context = script->context;
    struct texture *texture = texture_new(script->trial->arena, target, format);
    context->active_unit = unit;
    context->units[unit].bound[target] = context->units[unit].newest = texture;
    return texture;
}

/* As most of piglit's are: nearest, with no mipmaps, clamped to the edge. */
static struct texture *
bind_stock_texture(struct script *script, unsigned unit, enum texture_target target,
                   struct format format)
{
    struct texture *texture = bind_new_texture(script, unit, target, format);
    texture->sampling = (struct sim_texture){.wrap = {SIM_WRAP_EDGE, SIM_WRAP_EDGE, SIM_WRAP_EDGE}};
    if (target == TARGET_2D && unit < COORDINATE_SETS && !format_is_integer(format))
        script->context->textured_units |= 1u << unit;
    return texture;
}

static void
paint_level(struct script *script, struct texture *texture, unsigned level, struct extent size,
            painter *paint, const void *details)
{
    struct texel *next = texture_add_level(script->trial, texture, level, size);
    for (uint32_t z = 0; z < size.depth; z++)
        for (uint32_t y = 0; y < size.height; y++)
            for (uint32_t x = 0; x < size.width; x++)
                *next++ =
                    format_store(texture->format, paint((struct place){x, y, z}, size, details));
}

/* ---- Patterns ---- */

static struct texel
paint_plain(UNUSED struct place place, UNUSED struct extent size, const void *color)
{
    return texel_of_floats(color);
}

static struct texel
paint_quarters(struct place place, struct extent size, UNUSED const void *details)
{
    return texel_of_floats(
        color_wheel[(place.x >= size.width / 2) + 2 * (place.y >= size.height / 2)]);
}

static struct texel
paint_columns(struct place place, UNUSED struct extent size, UNUSED const void *details)
{
    return texel_of_floats(color_wheel[place.x % 4]);
}

static struct texel
paint_layers(struct place place, UNUSED struct extent size, UNUSED const void *details)
{
    return texel_of_floats(color_wheel[place.z % 4]);
}

static struct texel
paint_volume(struct place place, struct extent size, const void *details)
{
    static const float far[4][4] = {{1, 1, 0, 1}, {1, 0, 1, 1}, {0, 1, 1, 1}, {0, 0, 0, 1}};
    return place.z ? texel_of_floats(far[place.x + 2 * place.y])
                   : paint_quarters(place, size, details);
}

static struct texel
paint_ramp(struct place place, struct extent size, UNUSED const void *details)
{
    return (struct texel){{float_to_bits((float)place.x / (float)MAX(size.width - 1, 1))}};
}

struct tiles {
    uint32_t width, height;
    float colors[4][4];
};

static struct texel
paint_tiles(struct place place, UNUSED struct extent size, const void *details)
{
    const struct tiles *tiles = details;
    return texel_of_floats(
        tiles->colors[place.x / tiles->width % 2 + 2 * (place.y / tiles->height % 2)]);
}

struct numbers {
    unsigned channels;
    uint32_t blue, alpha;
};

static struct texel
paint_numbers(struct place place, UNUSED struct extent size, const void *details)
{
    const struct numbers *numbers = details;
    uint32_t blue = numbers->blue, alpha = numbers->alpha;
    const struct texel by_channels[4] = {
        {{place.x + place.y * blue + alpha}},
        {{place.x + blue, place.y + alpha}},
        {{place.x, place.y, blue + alpha}},
        {{place.x, place.y, blue, alpha}},
    };
    return by_channels[numbers->channels - 1];
}

/* Red, green and blue are a tenth of the pixel's x, y and layer, and alpha of the sample. */
static struct texel
paint_samples(struct place place, UNUSED struct extent size, const void *details)
{
    const unsigned *shifts = details;
    uint32_t x = place.x >> shifts[0], y = place.y >> shifts[1];
    unsigned sample = 0;
    while (sample_column(sample) != place.x - (x << shifts[0]) ||
           sample_row(sample) != place.y - (y << shifts[1]))
        sample++;
    return texel_of_floats((float[]){x / 10.0f, y / 10.0f, place.z / 10.0f, sample / 10.0f});
}

/* ---- Stock textures ---- */

static void
make_rgbw(struct script *script, struct scanner *arguments, int target)
{
    unsigned unit = read_unit(arguments);
    struct extent size = target == TARGET_1D   ? (struct extent){4, 1, 1}
                         : target == TARGET_3D ? (struct extent){2, 2, 2}
                                               : read_size(arguments, target);
    struct format format = at_end(arguments) ? FORMAT_RGBA8 : read_format(arguments);
    painter *paint = target == TARGET_1D || target == TARGET_BUFFER ? paint_columns
                     : target == TARGET_2D || target == TARGET_RECT ? paint_quarters
                     : target == TARGET_3D                          ? paint_volume
                                                                    : paint_layers;
    paint_level(script, bind_stock_texture(script, unit, target, format), 0, size, paint, NULL);
}

static void
make_miptree(struct script *script, struct scanner *arguments, UNUSED int form)
{
    struct texture *texture =
        bind_stock_texture(script, read_unit(arguments), TARGET_2D, FORMAT_RGBA8);
    texture->sampling.mip_filter = SIM_MIP_NEAREST;
    for (unsigned level = 0; level < 4; level++)
        paint_level(script, texture, level, (struct extent){8 >> level, 8 >> level, 1}, paint_plain,
                    color_wheel[level]);
}

static void
make_tiles(struct script *script, struct scanner *arguments, int is_checkerboard)
{
    struct texture *texture =
        bind_stock_texture(script, read_unit(arguments), TARGET_2D, FORMAT_RGBA8);
    texture->sampling.wrap[0] = texture->sampling.wrap[1] = SIM_WRAP_BORDER;
    memcpy(texture->sampling.border, color_wheel[0], sizeof texture->sampling.border);

    unsigned level = read_in_range(arguments, 0, SIM_LEVELS - 1);
    struct extent size = read_size(arguments, TARGET_2D);
    struct extent tile =
        is_checkerboard ? texture_next_size(texture, size) : read_size(arguments, TARGET_2D);
    struct tiles tiles = {tile.width, tile.height};
    for (unsigned i = 0; i < 4; i++) {
        if (is_checkerboard && i >= 2)
            memcpy(tiles.colors[i], tiles.colors[3 - i], sizeof tiles.colors[i]);
        else
            read_floats(arguments, tiles.colors[i], 4);
    }
    paint_level(script, texture, level, size, paint_tiles, &tiles);
}

static void
make_integers(struct script *script, struct scanner *arguments, UNUSED int form)
{
    unsigned unit = read_unit(arguments);
    struct extent size = read_size(arguments, TARGET_2D);
    struct numbers numbers = {.blue = read_integer(arguments)};
    numbers.alpha = read_integer(arguments);
    struct format format = read_format(arguments);
    numbers.channels = format.channels;
    paint_level(script, bind_stock_texture(script, unit, TARGET_2D, format), 0, size, paint_numbers,
                &numbers);
}

static void
make_shadow(struct script *script, struct scanner *arguments, int target)
{
    struct format depths = {FORMAT_UNORM, 1, 24};
    struct texture *texture = bind_stock_texture(script, read_unit(arguments), target, depths);
    bool has_luminance = script->context->profile == NV50CC_PROFILE_COMPATIBILITY;
    texture->holds_depth = true;
    texture->depth_mode = has_luminance ? DEPTH_LUMINANCE : DEPTH_RED;
    texture->sampling.comparison = COMPARE_GREATER;
    paint_level(script, texture, 0, read_size(arguments, target), paint_ramp, NULL);
}

static void
make_multisample(struct script *script, struct scanner *arguments, int target)
{
    struct texture *texture =
        bind_stock_texture(script, read_unit(arguments), target, FORMAT_RGBA8);
    struct extent size = read_size(arguments, target);
    uint32_t samples = read_in_range(arguments, 1, MAX_SAMPLES);
    unsigned *shifts = texture->sample_shifts;
    shifts[0] = samples > 4 ? 2 : samples > 1;
    shifts[1] = samples > 2;
    size.width <<= shifts[0];
    size.height <<= shifts[1];
    paint_level(script, texture, 0, size, paint_samples, shifts);
}

static void
make_empty(struct script *script, struct scanner *arguments, int target)
{
    struct texture *texture = bind_new_texture(script, read_unit(arguments), target, FORMAT_RGBA8);
    texture_add_level(script->trial, texture, 0, read_size(arguments, target));
}

/* The size is glTexStorage's, which gives a cube's height and counts a cube array's faces. */
static void
make_storage(struct script *script, struct scanner *arguments, UNUSED int form)
{
    unsigned unit = read_unit(arguments);
    enum texture_target target = READ_CHOICE(arguments, target_names);
    struct texture *texture = bind_new_texture(script, unit, target, read_format(arguments));
    texture->max_level = read_in_range(arguments, 1, SIM_LEVELS) - 1;

    struct extent size = read_size(arguments, target == TARGET_CUBE         ? TARGET_2D
                                              : target == TARGET_CUBE_ARRAY ? TARGET_2D_ARRAY
                                                                            : target);
    size.depth *= target == TARGET_CUBE ? 6 : 1;
    for (unsigned level = 0; level <= texture->max_level; level++) {
        texture_add_level(script->trial, texture, level, size);
        size = texture_next_size(texture, size);
    }
}

/* ---- Parameters ---- */

static bool
set_sampling(struct sim_texture *sampling, struct scanner *arguments)
{
    static const char *const filters[] = {
        "nearest",
        "linear",
        "nearest_mipmap_nearest",
        "linear_mipmap_nearest",
        "nearest_mipmap_linear",
        "linear_mipmap_linear",
    };
    static const char *const comparisons[] = {"never",   "less",     "equal",  "lequal",
                                              "greater", "notequal", "gequal", "always"};
    static const char *const wraps[] = {"repeat", "clamp_to_edge", "clamp_to_border",
                                        "mirrored_repeat", "clamp"};
    if (accept_words(arguments, "min")) {
        unsigned filter = READ_CHOICE(arguments, filters);
        sampling->min_filter = filter % 2;
        sampling->mip_filter = filter / 2;
    } else if (accept_words(arguments, "mag")) {
        sampling->mag_filter = read_name_among(arguments, filters, 2);
    } else if (accept_words(arguments, "compare_func")) {
        sampling->comparison = READ_CHOICE(arguments, comparisons);
    } else if (accept_words(arguments, "wrap_s")) {
        sampling->wrap[0] = READ_CHOICE(arguments, wraps);
    } else if (accept_words(arguments, "wrap_t")) {
        sampling->wrap[1] = READ_CHOICE(arguments, wraps);
    } else if (accept_words(arguments, "wrap_r")) {
        sampling->wrap[2] = READ_CHOICE(arguments, wraps);
    } else if (accept_words(arguments, "lod_bias")) {
        sampling->lod_bias = read_float(arguments);
    } else if (accept_words(arguments, "border_color")) {
        for (unsigned channel = 0; channel < 4; channel++)
            sampling->border[channel] = float_to_bits(read_float(arguments));
    } else {
        return false;
    }
    return true;
}

static void
set_parameter(struct script *script, struct scanner *arguments, UNUSED int form)
{
    static const char *const depth_modes[] = {"red", "luminance", "intensity", "alpha"};
    static const char *const swizzles[] = {"swizzle_r", "swizzle_g", "swizzle_b", "swizzle_a"};
    static const char *const sources[] = {NULL, "red", "green", "blue", "alpha", "zero", "one"};

    struct context *context = script->context;
    enum texture_target target = READ_CHOICE(arguments, target_names);
    struct texture **bound = &context->units[context->active_unit].bound[target];
    if (!*bound) /* GL's default texture, which has no image */
        *bound = texture_new(script->trial->arena, target, FORMAT_RGBA8);
    struct texture *texture = *bound;

    if (accept_words(arguments, "depth_mode")) {
        texture->depth_mode = READ_CHOICE(arguments, depth_modes);
    } else if (accept_words(arguments, "base_level")) {
        texture->base_level = read_in_range(arguments, 0, INT32_MAX);
    } else if (accept_words(arguments, "max_level")) {
        texture->max_level = read_in_range(arguments, 0, INT32_MAX);
    } else if (!set_sampling(&texture->sampling, arguments)) {
        unsigned channel = READ_CHOICE(arguments, swizzles);
        texture->swizzle[channel] = READ_CHOICE(arguments, sources);
    }
}

const struct command texture_commands[] = {
    {"texture rgbw 1D", make_rgbw, TARGET_1D},
    {"texture rgbw 3D", make_rgbw, TARGET_3D},
    {"texture rgbw 1DArray", make_rgbw, TARGET_1D_ARRAY},
    {"texture rgbw 2DArray", make_rgbw, TARGET_2D_ARRAY},
    {"texture rgbw Rect", make_rgbw, TARGET_RECT},
    {"texture rgbw Cube", make_rgbw, TARGET_CUBE},
    {"texture rgbw CubeArray", make_rgbw, TARGET_CUBE_ARRAY},
    {"texture rgbw Buffer", make_rgbw, TARGET_BUFFER},
    {"texture rgbw", make_rgbw, TARGET_2D},
    {"texture miptree", make_miptree},
    {"texture checkerboard", make_tiles, true},
    {"texture quads", make_tiles, false},
    {"texture integer", make_integers},
    {"texture shadow1D", make_shadow, TARGET_1D},
    {"texture shadow2D", make_shadow, TARGET_2D},
    {"texture shadowRect", make_shadow, TARGET_RECT},
    {"texture shadow1DArray", make_shadow, TARGET_1D_ARRAY},
    {"texture shadow2DArray", make_shadow, TARGET_2D_ARRAY},
    {"texture shadowCube", make_shadow, TARGET_CUBE},
    {"texture shadowCubeArray", make_shadow, TARGET_CUBE_ARRAY},
    {"texture samples 2DMS", make_multisample, TARGET_MULTISAMPLE},
    {"texture samples 2DMSArray", make_multisample, TARGET_MULTISAMPLE_ARRAY},
    {"texture junk 2DArray", make_empty, TARGET_2D_ARRAY},
    {"texture storage", make_storage},
    {"texparameter", set_parameter},
    {0},
};
