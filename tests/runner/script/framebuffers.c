/* Commands that choose, clear and copy framebuffers. */
#include "tests/runner/script/script.h"

#include <math.h>
#include <png.h>

enum { FOR_DRAWING = 1 << 0, FOR_READING = 1 << 1, LARGEST_SIDE = 4096 };

/* ---- Clearing ---- */

static void
set_clear_color(struct script *script, struct scanner *arguments, UNUSED int form)
{
    float color[4] = {0};
    read_floats(arguments, color, 3);
    accept_float(arguments, &color[3]); /* some tests that probe no alpha give none */
    script->clear_color = texel_of_floats(color);
    script->clears_color = true;
}

static void
set_clear_depth(struct script *script, struct scanner *arguments, UNUSED int form)
{
    script->clear_depth = saturate(read_float(arguments));
    script->clears_depth = true;
}

/* Only the buffers whose value the script has set. */
static void
clear(struct script *script, UNUSED struct scanner *arguments, UNUSED int form)
{
    const struct framebuffer *target = script->context->draw_target;
    for (unsigned i = 0; i < target->color_count && script->clears_color; i++) {
        const struct surface *surface = &target->colors[i];
        size_t planes = target->layers * target->samples;
        fill_texels(surface->texels, planes * surface->width * surface->height,
                    format_store(surface->format, script->clear_color));
    }
    if (target->depths && script->clears_depth)
        for (size_t i = 0; i < (size_t)target->width * target->height; i++)
            target->depths[i] = script->clear_depth;
}

/* ---- Choosing ---- */

static struct texture *
texture_of_unit(struct script *script, int64_t unit)
{
    if (unit < 0 || unit >= TEXTURE_UNITS || !script->context->units[unit].newest)
        trial_fail(script->trial, "unit %lld has no texture", (long long)unit);
    return script->context->units[unit].newest;
}

static void
attach(struct script *script, struct framebuffer *framebuffer, const struct texture *texture,
       unsigned level, unsigned layer)
{
    struct extent size = texture->levels[level].size;
    if (layer >= size.depth)
        trial_fail(script->trial, "the texture has no such level or layer");

    struct surface *surface = &framebuffer->colors[framebuffer->color_count];
    *surface =
        (struct surface){texture->levels[level].texels, texture->format, size.width, size.height};
    surface->texels = surface_row(surface, layer, 0);
    framebuffer->width = MIN(framebuffer->width, size.width);
    framebuffer->height = MIN(framebuffer->height, size.height);
    framebuffer->color_count++;
}

/* A unit of -1 leaves its attachment empty. */
static void
attach_textures(struct script *script, struct scanner *arguments, struct framebuffer *framebuffer)
{
    for (int64_t unit; accept_integer(arguments, &unit);) {
        if (framebuffer->color_count == LIMIT_DRAW_BUFFERS)
            trial_fail(script->trial, "a framebuffer has at most %d colours", LIMIT_DRAW_BUFFERS);
        if (unit == -1)
            framebuffer->color_count++;
        else
            attach(script, framebuffer, texture_of_unit(script, unit), 0, 0);
    }
}

static void
attach_slice(struct script *script, struct scanner *arguments, struct framebuffer *framebuffer)
{
    read_word(arguments); /* the target, which the texture knows */
    const struct texture *texture = texture_of_unit(script, read_integer(arguments));
    unsigned level = read_in_range(arguments, 0, SIM_LEVELS - 1);
    attach(script, framebuffer, texture, level, read_in_range(arguments, 0, UINT16_MAX));
}

static void
attach_layers(struct script *script, struct scanner *arguments, struct framebuffer *framebuffer)
{
    const struct texture *texture = texture_of_unit(script, read_integer(arguments));
    attach(script, framebuffer, texture, 0, 0);
    framebuffer->layers = texture->levels[0].size.depth;
}

static void
attach_multisample(struct script *script, struct scanner *arguments,
                   struct framebuffer *framebuffer)
{
    struct format format = read_format(arguments);
    uint32_t width = framebuffer->width = read_in_range(arguments, 1, LARGEST_SIDE);
    uint32_t height = framebuffer->height = read_in_range(arguments, 1, LARGEST_SIDE);
    for (uint32_t wanted = read_in_range(arguments, 0, MAX_SAMPLES); framebuffer->samples < wanted;)
        framebuffer->samples *= 2;

    size_t count = (size_t)width * height * framebuffer->samples;
    framebuffer->colors[framebuffer->color_count++] = (struct surface){
        ARENA_ARRAY(script->trial->arena, struct texel, count), format, width, height};
}

static struct framebuffer *
read_framebuffer(struct script *script, struct scanner *arguments)
{
    if (accept_words(arguments, "winsys"))
        return &script->context->window;

    struct framebuffer *framebuffer = ARENA_NEW(script->trial->arena, struct framebuffer);
    *framebuffer =
        (struct framebuffer){.width = UINT32_MAX, .height = UINT32_MAX, .layers = 1, .samples = 1};
    if (accept_words(arguments, "tex 2d"))
        attach_textures(script, arguments, framebuffer);
    else if (accept_words(arguments, "tex slice"))
        attach_slice(script, arguments, framebuffer);
    else if (accept_words(arguments, "tex layered"))
        attach_layers(script, arguments, framebuffer);
    else if (accept_words(arguments, "ms"))
        attach_multisample(script, arguments, framebuffer);
    else
        trial_skip(script->trial, "unknown command 'fb%s'", arguments->at);

    if (framebuffer->width == UINT32_MAX)
        trial_fail(script->trial, "the framebuffer has nothing attached");
    return framebuffer;
}

/* As in piglit, the viewport stays that of the window. */
static void
bind_framebuffer(struct script *script, struct scanner *arguments, int uses)
{
    struct framebuffer *framebuffer = read_framebuffer(script, arguments);
    if (uses & FOR_DRAWING)
        script->context->draw_target = framebuffer;
    if (uses & FOR_READING)
        script->context->read_target = framebuffer;
}

/* ---- Copying ---- */

/* The mean of a pixel's samples. */
static struct texel
resolve(const struct framebuffer *source, uint32_t x, uint32_t y)
{
    const struct surface *surface = &source->colors[0];
    unsigned row = framebuffer_row(source, y);
    if (format_is_integer(surface->format))
        return surface_row(surface, 0, row)[x];

    float sum[4] = {0};
    for (unsigned sample = 0; sample < source->samples; sample++)
        for (unsigned channel = 0; channel < 4; channel++)
            sum[channel] += bits_to_float(surface_row(surface, sample, row)[x].words[channel]) /
                            (float)source->samples;
    return texel_of_floats(sum);
}

static const struct framebuffer *
readable_framebuffer(struct script *script)
{
    if (!script->context->read_target->colors[0].texels)
        trial_fail(script->trial, "the framebuffer cannot be read");
    return script->context->read_target;
}

static void
blit_surface(const struct framebuffer *source, const struct framebuffer *target,
             const struct surface *surface)
{
    for (uint32_t y = 0; y < target->height; y++) {
        for (uint32_t x = 0; x < target->width; x++) {
            struct texel texel = resolve(source, (2 * x + 1) * source->width / (2 * target->width),
                                         (2 * y + 1) * source->height / (2 * target->height));
            for (unsigned sample = 0; sample < target->samples; sample++)
                surface_row(surface, sample, framebuffer_row(target, y))[x] =
                    format_store(surface->format, texel);
        }
    }
}

static void
blit_color(struct script *script, struct scanner *arguments, UNUSED int form)
{
    const struct framebuffer *source = readable_framebuffer(script);
    const struct framebuffer *target = script->context->draw_target;
    if (accept_words(arguments, "linear") &&
        (source->width != target->width || source->height != target->height))
        trial_skip(script->trial, "a blit that scales can only take the nearest pixel");

    for (unsigned i = 0; i < target->color_count; i++)
        if (target->colors[i].texels)
            blit_surface(source, target, &target->colors[i]);
}

void
write_png(struct script *script, const char *path)
{
    const struct framebuffer *source = readable_framebuffer(script);
    uint8_t *bytes =
        ARENA_JUNK_ARRAY(script->trial->arena, uint8_t, (size_t)3 * source->width * source->height);
    uint8_t *next = bytes;
    for (uint32_t y = source->height; y--;) {
        for (uint32_t x = 0; x < source->width; x++) {
            struct texel texel = resolve(source, x, y);
            for (unsigned channel = 0; channel < 3; channel++)
                *next++ = lrintf(255 * saturate(bits_to_float(texel.words[channel])));
        }
    }

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = source->width,
                       .height = source->height,
                       .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&image, path, false, bytes, 0, NULL))
        trial_fail(script->trial, "cannot write %s: %s", path, image.message);
}

const struct command framebuffer_commands[] = {
    {"clear color", set_clear_color},
    {"clear depth", set_clear_depth},
    {"clear", clear},
    {"fb draw", bind_framebuffer, FOR_DRAWING, watch_every_pixel},
    {"fb read", bind_framebuffer, FOR_READING, watch_every_pixel},
    {"fb", bind_framebuffer, FOR_DRAWING | FOR_READING, watch_every_pixel},
    {"blit color", blit_color, 0, watch_every_pixel},
    {0},
};
