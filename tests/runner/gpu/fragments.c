/* The fragment stage and the writes to the target. Two shortcuts keep it quick, and neither can
 * change a pixel that anyone reads: a triangle whose inputs are the same everywhere is shaded once,
 * and quads that no probe watches are left out. */
#include "tests/runner/gpu/raster.h"

#include <math.h>

enum { QUADS_IN_WARP = SIM_LANES / 4 };

/* FP_CONTROL */
enum { SEVERAL_COLORS = 1 << 0, EXPORTS_DEPTH = 1 << 8, USES_DISCARD = 1 << 20 };

struct fragment {
    bool dead;
    bool has_depth;
    float depth;
    struct texel colors[LIMIT_DRAW_BUFFERS];
};

struct quad {
    int x, y;
    unsigned covered; /* a bit for each pixel */
};

/* The walk of one triangle for one of the target's samples. */
struct walk {
    struct gpu *gpu;
    const struct nv50cc_binary *binary;
    const struct triangle *triangle;
    unsigned sample;
    struct position offset; /* of the sample in its pixel */
    struct quad quads[QUADS_IN_WARP];
    unsigned quad_count;
    bool has_shaded;
};

/* ---- Coverage ---- */

/* A sample exactly on an edge belongs to the triangle on its right, or below it. */
static struct span
covered_span(const struct triangle *triangle, int y, struct position offset)
{
    if (y < triangle->rows.start || y >= triangle->rows.end)
        return (struct span){0};

    double start = triangle->columns.start, end = triangle->columns.end;
    for (unsigned i = 0; i < triangle->bound_count; i++) {
        const struct plane *bound = &triangle->bounds[i];
        double at_left = bound->b * (y + (double)offset.y) + bound->c;
        if (bound->a == 0) {
            if (at_left < 0 || (at_left == 0 && bound->b < 0))
                return (struct span){0};
            continue;
        }
        double crossing = -at_left / bound->a - offset.x;
        if (bound->a > 0 && crossing > start)
            start = crossing;
        else if (bound->a < 0 && crossing < end)
            end = crossing;
    }
    return start < end ? (struct span){(int)ceil(start), (int)ceil(end)} : (struct span){0};
}

static bool
span_holds(struct span span, int x)
{
    return x >= span.start && x < span.end;
}

/* ---- Results ---- */

static uint32_t
result_word(const struct sim_warp *warp, uint32_t number, unsigned lane)
{
    bool written = number < SIM_REGISTERS && warp->registers_written[number] >> lane & 1;
    return written ? warp->registers[number][lane] : JUNK_WORD;
}

static void
read_fragment(const struct walk *walk, unsigned lane, struct fragment *fragment)
{
    const struct nv50cc_controls *controls = &walk->binary->controls;
    const struct framebuffer *target = walk->gpu->target;
    const struct sim_warp *warp = walk->gpu->warp;
    uint32_t results = walk->binary->result_count;

    fragment->dead = warp->discarded >> lane & 1;
    fragment->has_depth = controls->fragment_flags[0] & EXPORTS_DEPTH;
    fragment->depth = fragment->has_depth ? bits_to_float(result_word(warp, --results, lane)) : 0;
    if (controls->writes_sample_mask) {
        uint32_t mask = result_word(warp, --results, lane);
        fragment->dead |= target->samples > 1 && !(mask >> walk->sample & 1);
    }

    bool several = controls->fragment_flags[0] & SEVERAL_COLORS;
    for (unsigned i = 0; i < target->color_count; i++) {
        struct texel color;
        for (unsigned channel = 0; channel < 4; channel++) {
            uint32_t number = (several ? 4 * i : 0) + channel;
            color.words[channel] = number < results ? result_word(warp, number, lane) : JUNK_WORD;
        }
        fragment->colors[i] = format_store(target->colors[i].format, color);
    }
}

static bool
passes_depth_test(const struct walk *walk, const struct fragment *fragment, int x, int y)
{
    const struct framebuffer *target = walk->gpu->target;
    float *stored = &target->depths[(size_t)y * target->width + x];
    float depth =
        saturate(fragment->has_depth ? fragment->depth
                                     : (float)plane_at(&walk->triangle->depth, x + 0.5, y + 0.5));
    if (!(walk->gpu->raster.depth_comparison & relation_of(depth, *stored)))
        return false;
    *stored = depth;
    return true;
}

static void
write_colors(const struct walk *walk, const struct fragment *fragment, struct span span, int y)
{
    const struct framebuffer *target = walk->gpu->target;
    unsigned plane = walk->triangle->layer + walk->sample;
    for (unsigned i = 0; i < target->color_count; i++)
        if (target->colors[i].texels)
            fill_texels(surface_row(&target->colors[i], plane, y) + span.start,
                        span.end - span.start, fragment->colors[i]);
}

static void
write_span(const struct walk *walk, const struct fragment *fragment, struct span span, int y)
{
    if (fragment->dead)
        return;
    if (!walk->gpu->raster.tests_depth || !walk->gpu->target->depths) {
        write_colors(walk, fragment, span, y);
        return;
    }
    for (int x = span.start; x < span.end; x++)
        if (passes_depth_test(walk, fragment, x, y))
            write_colors(walk, fragment, (struct span){x, x + 1}, y);
}

/* ---- Shading ---- */

static void
load_inputs(const struct triangle *triangle, sim_row *rows, unsigned lane, double x, double y)
{
    for (unsigned i = 0; i < triangle->input_count; i++) {
        const struct interpolant *input = &triangle->inputs[i];
        rows[i][lane] =
            input->varies ? float_to_bits((float)plane_at(&input->plane, x, y)) : input->constant;
    }
}

/* The centroid is the sample when shading per sample, or when the pixel's centre is outside. */
static void
load_centroid_inputs(const struct walk *walk, unsigned lane, int x, int y)
{
    struct position centre = {0.5f, 0.5f};
    bool at_sample = walk->binary->controls.per_sample ||
                     !span_holds(covered_span(walk->triangle, y, centre), x);
    struct position offset = at_sample ? walk->offset : centre;
    load_inputs(walk->triangle, walk->gpu->warp->centroid_inputs, lane, x + (double)offset.x,
                y + (double)offset.y);
}

static void
run_quads(struct walk *walk)
{
    struct sim_warp *warp = walk->gpu->warp;
    warp->lane_count = 4 * walk->quad_count;
    warp->input_count = walk->triangle->input_count;
    warp->has_centroid_inputs = walk->gpu->target->samples > 1;
    warp->helpers = 0;

    for (unsigned lane = 0; lane < warp->lane_count; lane++) {
        const struct quad *quad = &walk->quads[lane / 4];
        int x = quad->x + (int)(lane & 1), y = quad->y + (int)(lane >> 1 & 1);
        load_inputs(walk->triangle, warp->inputs, lane, x + 0.5, y + 0.5);
        if (warp->has_centroid_inputs)
            load_centroid_inputs(walk, lane, x, y);
        warp->face[lane] = walk->triangle->front_facing ? UINT32_MAX : 0;
        warp->sample_id[lane] = walk->sample;
        warp->helpers |= (~quad->covered >> lane % 4 & 1) << lane;
    }

    gpu_run_warp(walk->gpu, NV50CC_STAGE_FRAGMENT);
    if (warp->discarded && !(walk->binary->controls.fragment_flags[0] & USES_DISCARD))
        trial_fail(walk->gpu->trial, "fragment code: it discards, but FP_CONTROL does not say so");
}

static void
flush_quads(struct walk *walk)
{
    if (!walk->quad_count)
        return;

    run_quads(walk);
    for (unsigned i = 0; i < walk->quad_count; i++) {
        const struct quad *quad = &walk->quads[i];
        for_each_bit (pixel, quad->covered) {
            struct fragment fragment;
            read_fragment(walk, 4 * i + pixel, &fragment);
            int x = quad->x + (int)(pixel & 1);
            write_span(walk, &fragment, (struct span){x, x + 1}, quad->y + (int)(pixel >> 1));
        }
    }
    walk->quad_count = 0;
}

/* The first quad runs even if nobody watches, so that the code's hazards still show. */
static bool
needs_shading(const struct walk *walk, int x, int y)
{
    const uint8_t *watched = walk->gpu->watched_quads;
    return !watched || !walk->has_shaded || watched[quad_index(walk->gpu->target, x, y)];
}

static void
shade_row_of_quads(struct walk *walk, int y)
{
    struct span upper = covered_span(walk->triangle, y, walk->offset);
    struct span lower = covered_span(walk->triangle, y + 1, walk->offset);
    for (int x = MIN(upper.start, lower.start) & ~1; x < MAX(upper.end, lower.end); x += 2) {
        if (!needs_shading(walk, x, y))
            continue;
        unsigned covered = span_holds(upper, x) | span_holds(upper, x + 1) << 1 |
                           span_holds(lower, x) << 2 | span_holds(lower, x + 1) << 3;
        if (!covered)
            continue;
        walk->has_shaded = true;
        walk->quads[walk->quad_count++] = (struct quad){x, y, covered};
        if (walk->quad_count == QUADS_IN_WARP)
            flush_quads(walk);
    }
}

static void
shade_each_quad(struct walk *walk)
{
    for (int y = walk->triangle->rows.start & ~1; y < walk->triangle->rows.end; y += 2)
        shade_row_of_quads(walk, y);
    flush_quads(walk);
}

static void
shade_once(struct walk *walk)
{
    struct fragment fragment = {0};
    for (int y = walk->triangle->rows.start; y < walk->triangle->rows.end; y++) {
        struct span span = covered_span(walk->triangle, y, walk->offset);
        if (span.start >= span.end)
            continue;
        if (!walk->has_shaded) {
            walk->has_shaded = true;
            walk->quads[walk->quad_count++] = (struct quad){.covered = 0xf};
            run_quads(walk);
            read_fragment(walk, 0, &fragment);
        }
        write_span(walk, &fragment, span, y);
    }
}

void
shade_triangle(struct gpu *gpu, const struct triangle *triangle)
{
    bool varies = false;
    for (unsigned i = 0; i < triangle->input_count; i++)
        varies |= triangle->inputs[i].varies;

    for (unsigned sample = 0; sample < gpu->target->samples; sample++) {
        struct walk walk = {gpu, gpu->stages[NV50CC_STAGE_FRAGMENT].binary, triangle, sample,
                            sample_position(gpu->target->samples, sample)};
        if (varies)
            shade_each_quad(&walk);
        else
            shade_once(&walk);
    }
}
