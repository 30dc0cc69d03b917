/* Texel formats and render targets. Every texel is four words, already rounded to its format. */
#ifndef TESTS_RUNNER_GPU_SURFACE_H
#define TESTS_RUNNER_GPU_SURFACE_H

#include "api/limits.h"
#include "util/macros.h"

enum { MAX_SAMPLES = 8 };

enum format_kind { FORMAT_UNORM, FORMAT_SNORM, FORMAT_FLOAT, FORMAT_INT, FORMAT_UINT };

struct format {
    enum format_kind kind;
    unsigned channels;
    unsigned bits;
};

#define FORMAT_RGBA8 ((struct format){FORMAT_UNORM, 4, 8})

struct texel {
    uint32_t words[4];
};

struct surface {
    struct texel *texels; /* NULL if nothing is attached */
    struct format format;
    uint32_t width, height;
};

/* The planes of a surface, one after another, are its layers or its samples, never both. */
struct framebuffer {
    struct surface colors[LIMIT_DRAW_BUFFERS];
    unsigned color_count;
    float *depths; /* NULL if there is no depth buffer */
    uint32_t width, height, layers, samples;
    bool flipped; /* a window, whose rows run from the top */
};

struct position {
    float x, y;
};

/* Reads GL's names for the plain formats, such as GL_RGBA8, GL_R32F and GL_RG16UI. */
bool format_of_name(const char *name, struct format *format);

bool format_is_integer(struct format format);

/* What a surface of that format holds once `value` is written to it. */
struct texel format_store(struct format format, struct texel value);

struct texel texel_of_floats(const float values[4]);

/* To the range 0 to 1; NaN gives 0. */
float saturate(float value);

/* Within its pixel, in the hardware's orientation. */
struct position sample_position(unsigned sample_count, unsigned sample);

/* Where a multisample texture keeps a sample, in its pixel's block of texels. */
static inline unsigned
sample_column(unsigned sample)
{
    return (sample & 1) | (sample >> 1 & 2);
}

static inline unsigned
sample_row(unsigned sample)
{
    return sample >> 1 & 1;
}

static inline struct texel *
surface_row(const struct surface *surface, unsigned plane, unsigned y)
{
    return surface->texels + ((size_t)plane * surface->height + y) * surface->width;
}

/* GL's row as the hardware counts it, and the reverse. */
static inline unsigned
framebuffer_row(const struct framebuffer *framebuffer, unsigned y)
{
    return framebuffer->flipped ? framebuffer->height - 1 - y : y;
}

void fill_texels(struct texel *texels, size_t count, struct texel value);

#endif
