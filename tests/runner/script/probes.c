#include "tests/runner/script/script.h"

#include <math.h>

enum {
    WITH_ALPHA = 1 << 0,
    RECT = 1 << 1,
    ALL = 1 << 2,
    RELATIVE = 1 << 3,
    INTEGER = 1 << 4,
    ONLY_WARNS = 1 << 5,
};

#define DEPTH_TOLERANCE 0.01f

/* In GL's coordinates. */
struct region {
    uint32_t x, y, width, height;
};

struct expectation {
    struct texel color;
    unsigned channels;
    bool is_integer;
    bool as_bytes; /* piglit compares a rectangle of 8-bit pixels so */
};

static struct region
read_region(struct scanner *arguments, int form, const struct framebuffer *source)
{
    if (form & ALL)
        return (struct region){0, 0, source->width, source->height};

    float box[4] = {0, 0, 1, 1};
    for (unsigned i = 0; i < (form & RECT ? 4 : 2); i++) {
        float size = (float)(i % 2 ? source->height : source->width);
        box[i] = truncf(read_float(arguments) * (form & RELATIVE ? size : 1));
        if (form & RELATIVE && !(form & RECT))
            box[i] = fminf(box[i], size - 1);
    }
    for (unsigned i = 0; i < 2; i++)
        if (!(box[i] >= 0 && box[i + 2] >= 0 &&
              box[i] + box[i + 2] <= (float)(i ? source->height : source->width)))
            trial_fail(arguments->trial, "the probe is outside the framebuffer");
    return (struct region){box[0], box[1], box[2], box[3]};
}

void
watch_every_pixel(struct script *script, UNUSED struct scanner *arguments, UNUSED int form)
{
    script->watched_quads = NULL;
}

static void
watch_region(struct script *script, struct scanner *arguments, int form)
{
    if (!script->watched_quads)
        return;
    const struct framebuffer *window = &script->context->window;
    struct region region = read_region(arguments, form, window);
    for (uint32_t y = region.y; y < region.y + region.height; y++)
        for (uint32_t x = region.x; x < region.x + region.width; x++)
            script->watched_quads[quad_index(window, x, framebuffer_row(window, y))] = true;
}

static bool
channel_matches(const struct expectation *expected, unsigned channel, uint32_t word,
                float tolerance)
{
    if (expected->is_integer)
        return word == expected->color.words[channel];

    float found = bits_to_float(word), wanted = bits_to_float(expected->color.words[channel]);
    if (expected->as_bytes)
        return fabsf(rintf(255 * found) - truncf(255 * saturate(wanted))) <= ceilf(255 * tolerance);
    return fabsf(found - wanted) <= tolerance;
}

static bool
pixel_matches(const struct script *script, const struct expectation *expected,
              const struct texel *pixel)
{
    for (unsigned channel = 0; channel < expected->channels; channel++)
        if (!channel_matches(expected, channel, pixel->words[channel], script->tolerance[channel]))
            return false;
    return true;
}

static const char *
color_text(struct arena *arena, const struct expectation *expected, const struct texel *color)
{
    struct text text = {.arena = arena};
    for (unsigned channel = 0; channel < expected->channels; channel++) {
        if (expected->is_integer)
            text_printf(&text, " %d", (int32_t)color->words[channel]);
        else
            text_printf(&text, " %.3g", bits_to_float(color->words[channel]));
    }
    return text_string(&text);
}

static struct expectation
read_expectation(struct scanner *arguments, int form, struct format format)
{
    struct expectation expected = {
        .channels = form & WITH_ALPHA ? 4 : 3,
        .is_integer = form & INTEGER,
        .as_bytes = form & (RECT | ALL) && format.kind == FORMAT_UNORM && format.bits == 8,
    };
    for (unsigned channel = 0; channel < expected.channels; channel++)
        expected.color.words[channel] = form & INTEGER ? (uint32_t)read_integer(arguments)
                                                       : float_to_bits(read_float(arguments));
    return expected;
}

static void
probe_color(struct script *script, struct scanner *arguments, int form)
{
    struct trial *trial = script->trial;
    const struct framebuffer *source = script->context->read_target;
    const struct surface *surface = &source->colors[0];
    if (!surface->texels || source->samples > 1)
        trial_fail(trial, "the framebuffer cannot be read");
    struct region region = read_region(arguments, form, source);
    struct expectation expected = read_expectation(arguments, form, surface->format);

    const struct texel *matched = NULL;
    for (uint32_t y = region.y; y < region.y + region.height; y++) {
        const struct texel *row = surface_row(surface, 0, framebuffer_row(source, y));
        for (uint32_t x = region.x; x < region.x + region.width; x++) {
            if (matched && !memcmp(&row[x], matched, sizeof *matched))
                continue;
            if (!pixel_matches(script, &expected, &row[x])) {
                trial_note(trial, form & ONLY_WARNS ? OUTCOME_PASS : OUTCOME_FAIL,
                           "%spixel (%u, %u) is%s, not%s", form & ONLY_WARNS ? "warning: " : "", x,
                           y, color_text(trial->arena, &expected, &row[x]),
                           color_text(trial->arena, &expected, &expected.color));
                return;
            }
            matched = &row[x];
        }
    }
}

static void
probe_depth(struct script *script, struct scanner *arguments, int form)
{
    const struct framebuffer *source = script->context->read_target;
    if (!source->depths)
        trial_fail(script->trial, "there is no depth buffer: [require] needs 'depthbuffer'");
    struct region pixel = read_region(arguments, form, source);
    float wanted = read_float(arguments);
    float found =
        source->depths[(size_t)framebuffer_row(source, pixel.y) * source->width + pixel.x];
    if (!(fabsf(found - wanted) < DEPTH_TOLERANCE))
        trial_note(script->trial, OUTCOME_FAIL, "the depth at (%u, %u) is %g, not %g", pixel.x,
                   pixel.y, found, wanted);
}

static void
probe_feedback(struct script *script, struct scanner *arguments, int form)
{
    const struct feedback *feedback = &script->context->gpu.feedback;
    uint32_t buffer = read_in_range(arguments, 0, FEEDBACK_BUFFERS - 1);
    uint32_t index = read_in_range(arguments, 0, UINT32_MAX);
    if (index >= feedback->buffers[buffer].size / 4)
        trial_fail(script->trial, "feedback buffer %u has no word %u", buffer, index);

    struct expectation expected = {.channels = 1, .is_integer = form & INTEGER};
    expected.color.words[0] =
        form & INTEGER ? (uint32_t)read_integer(arguments) : float_to_bits(read_float(arguments));
    struct texel found = {{feedback->buffers[buffer].words[index]}};
    if (!pixel_matches(script, &expected, &found))
        trial_note(script->trial, OUTCOME_FAIL, "word %u of feedback buffer %u is%s, not%s", index,
                   buffer, color_text(script->trial->arena, &expected, &found),
                   color_text(script->trial->arena, &expected, &expected.color));
}

static void
set_tolerance(struct script *script, struct scanner *arguments, UNUSED int form)
{
    for (unsigned channel = 0; channel < 4 && !at_end(arguments); channel++)
        script->tolerance[channel] = read_float(arguments);
}

const struct command probe_commands[] = {
    {"probe rect rgba", probe_color, RECT | WITH_ALPHA, watch_region},
    {"probe rect rgb", probe_color, RECT, watch_region},
    {"probe all rgba", probe_color, ALL | WITH_ALPHA, watch_every_pixel},
    {"probe all rgb", probe_color, ALL, watch_every_pixel},
    {"probe rgba", probe_color, WITH_ALPHA, watch_region},
    {"probe rgb", probe_color, 0, watch_region},
    {"probe warn all rgba", probe_color, ALL | WITH_ALPHA | ONLY_WARNS, watch_every_pixel},
    {"probe depth", probe_depth, 0, watch_region},
    {"probe xfb buffer float", probe_feedback},
    {"probe xfb buffer int", probe_feedback, INTEGER},
    {"relative probe rgba", probe_color, RELATIVE | WITH_ALPHA, watch_region},
    {"relative probe rgb", probe_color, RELATIVE, watch_region},
    {"relative probe rect rgba int", probe_color, RELATIVE | RECT | WITH_ALPHA | INTEGER,
     watch_region},
    {"relative probe rect rgba", probe_color, RELATIVE | RECT | WITH_ALPHA, watch_region},
    {"relative probe rect rgb", probe_color, RELATIVE | RECT, watch_region},
    {"tolerance", set_tolerance},
    {0},
};
