#include "tests/runner/gpu/raster.h"

#include <math.h>

enum { SUBPIXELS = 256, LARGEST_POINT = 64, FIRST_CLIP_DISTANCE = 4 };

/* Its place in the window is (x / w, y / w). */
struct corner {
    double x, y, w;
    const struct vertex *vertex;
};

/* What all the triangles of one primitive share. */
struct setup {
    struct gpu *gpu;
    const struct vertex *provoking;
    struct viewport viewport; /* in the hardware's orientation */
    bool front_facing;
};

static float
word_value(const struct vertex *vertex, unsigned position)
{
    return bits_to_float(vertex->words[position]);
}

static double
snap(double coordinate, double w)
{
    return w > 0 ? rint(coordinate / w * SUBPIXELS) / SUBPIXELS * w : coordinate;
}

static struct corner
project(const struct setup *setup, const struct vertex *vertex)
{
    const struct viewport *viewport = &setup->viewport;
    double x = word_value(vertex, 0), y = word_value(vertex, 1), w = word_value(vertex, 3);
    if (setup->gpu->target->flipped)
        y = -y;
    return (struct corner){snap((x + w) * viewport->width / 2 + viewport->x * w, w),
                           snap((y + w) * viewport->height / 2 + viewport->y * w, w), w, vertex};
}

/* Swapping the ends gives the exact negative, so neighbours share no pixel and miss none. */
static struct plane
edge_through(const struct corner *from, const struct corner *to)
{
    return (struct plane){from->y * to->w - from->w * to->y, from->w * to->x - from->x * to->w,
                          from->x * to->y - from->y * to->x};
}

static double
signed_area(const struct corner corners[3])
{
    struct plane edge = edge_through(&corners[1], &corners[2]);
    return edge.a * corners[0].x + edge.b * corners[0].y + edge.c * corners[0].w;
}

static struct plane
scale_plane(struct plane plane, double factor)
{
    return (struct plane){plane.a * factor, plane.b * factor, plane.c * factor};
}

/* The plane that has values[i] / w at corner i. */
static struct plane
blend(const struct plane weights[3], const double values[3])
{
    struct plane sum = {0};
    for (unsigned i = 0; i < 3; i++) {
        sum.a += weights[i].a * values[i];
        sum.b += weights[i].b * values[i];
        sum.c += weights[i].c * values[i];
    }
    return sum;
}

/* ---- Clipping ---- */

/* False if the whole triangle is outside. */
static bool
add_bound(struct triangle *triangle, const struct plane weights[3], const double distances[3],
          bool only_culls)
{
    unsigned outside = (distances[0] < 0) + (distances[1] < 0) + (distances[2] < 0);
    if (outside && !only_culls)
        triangle->bounds[triangle->bound_count++] = blend(weights, distances);
    return outside < 3;
}

static bool
clip(struct triangle *triangle, const struct gpu *gpu, const struct corner corners[3],
     const struct plane weights[3])
{
    double distances[3];
    for (int side = -1; side <= 1 && !gpu->raster.clamps_depth; side += 2) {
        for (unsigned i = 0; i < 3; i++)
            distances[i] = corners[i].w + side * (double)word_value(corners[i].vertex, 2);
        if (!add_bound(triangle, weights, distances, false))
            return false;
    }
    for_each_bit (plane, gpu->linkage.clip_enable) {
        for (unsigned i = 0; i < 3; i++)
            distances[i] = word_value(corners[i].vertex, FIRST_CLIP_DISTANCE + plane);
        if (!add_bound(triangle, weights, distances, gpu->linkage.clip_mode >> 4 * plane & 1))
            return false;
    }
    return true;
}

/* The pixels of a viewport's side that lie in the target. */
static struct span
visible_span(double start, double length, uint32_t size)
{
    return (struct span){(int)fmin(fmax(ceil(start - 0.5), 0), size),
                         (int)fmin(fmax(ceil(start + length - 0.5), 0), size)};
}

static void
find_extent(struct triangle *triangle, const struct setup *setup, const struct corner corners[3])
{
    const struct viewport *viewport = &setup->viewport;
    const struct framebuffer *target = setup->gpu->target;
    triangle->columns = visible_span(viewport->x, viewport->width, target->width);
    triangle->rows = visible_span(viewport->y, viewport->height, target->height);

    double top = INFINITY, bottom = -INFINITY;
    for (unsigned i = 0; i < 3; i++) {
        if (corners[i].w <= 0)
            return;
        top = fmin(top, corners[i].y / corners[i].w);
        bottom = fmax(bottom, corners[i].y / corners[i].w);
    }
    struct span rows = visible_span(top - 1, bottom - top + 2, target->height);
    triangle->rows.start = MAX(triangle->rows.start, rows.start);
    triangle->rows.end = MIN(triangle->rows.end, rows.end);
}

/* ---- Interpolants ---- */

static struct interpolant
interpolate(const struct corner corners[3], const struct plane weights[3], const double values[3])
{
    double first = values[0] / corners[0].w;
    bool varies = false;
    for (unsigned i = 1; i < 3; i++) {
        double value = values[i] / corners[i].w;
        varies |= value != first && !(isnan(value) && isnan(first));
    }
    return (struct interpolant){varies, float_to_bits((float)first), blend(weights, values)};
}

/* The word that an input takes from a corner, after the choice of side and the shade model. */
static uint32_t
input_word(const struct setup *setup, const struct vertex *vertex, unsigned position)
{
    const struct linkage *linkage = &setup->gpu->linkage;
    const struct raster_state *raster = &setup->gpu->raster;
    unsigned color = position - linkage->front_colors;
    if (color >= linkage->color_count)
        return vertex->words[position];

    if (linkage->flat_colors)
        vertex = setup->provoking;
    float value = word_value(vertex, setup->front_facing ? position : linkage->back_colors + color);
    return float_to_bits(raster->clamps_colors ? saturate(value) : value);
}

static void
set_up_position(struct triangle *triangle, const struct corner corners[3],
                const struct plane weights[3], unsigned mask)
{
    double depths[3];
    for (unsigned i = 0; i < 3; i++)
        depths[i] = (word_value(corners[i].vertex, 2) + corners[i].w) / 2;
    const struct interpolant components[4] = {
        {.varies = true, .plane = {1, 0, 0}},
        {.varies = true, .plane = {0, 1, 0}},
        interpolate(corners, weights, depths),
        interpolate(corners, weights, (double[]){1, 1, 1}),
    };
    const struct interpolant *depth = &components[2];
    triangle->depth =
        depth->varies ? depth->plane : (struct plane){.c = bits_to_float(depth->constant)};
    for_each_bit (component, mask)
        triangle->inputs[triangle->input_count++] = components[component];
}

static void
set_up_inputs(struct triangle *triangle, const struct setup *setup, const struct corner corners[3],
              const struct plane weights[3])
{
    const struct linkage *linkage = &setup->gpu->linkage;
    uint32_t control =
        setup->gpu->stages[NV50CC_STAGE_FRAGMENT].binary->controls.interpolant_control;
    unsigned count = control & 0xff, smooth_count = control >> 16 & 0xff;
    set_up_position(triangle, corners, weights, control >> 24 & 0xf);

    for (unsigned input = 0; input < count; input++) {
        unsigned position = linkage->first_input + input;
        struct interpolant *interpolant = &triangle->inputs[triangle->input_count++];
        if (input >= smooth_count) {
            *interpolant =
                (struct interpolant){.constant = input_word(setup, setup->provoking, position)};
            continue;
        }
        double values[3];
        for (unsigned i = 0; i < 3; i++)
            values[i] = bits_to_float(input_word(setup, corners[i].vertex, position)) *
                        (linkage->linear >> position & 1 ? corners[i].w : 1);
        *interpolant = interpolate(corners, weights, values);
    }
}

/* ---- Primitives ---- */

static void
fill_triangle(const struct setup *setup, const struct corner corners[3])
{
    struct gpu *gpu = setup->gpu;
    double area = signed_area(corners);
    if (area == 0 || !isfinite(area))
        return;

    struct triangle triangle; /* too large to zero for each primitive */
    struct plane weights[3];
    for (unsigned i = 0; i < 3; i++) {
        struct plane edge = edge_through(&corners[(i + 1) % 3], &corners[(i + 2) % 3]);
        triangle.bounds[i] = scale_plane(edge, copysign(1, area));
        weights[i] = scale_plane(edge, 1 / area);
    }
    triangle.bound_count = 3;
    if (!clip(&triangle, gpu, corners, weights))
        return;

    triangle.input_count = 0;
    triangle.front_facing = setup->front_facing;
    triangle.layer = gpu->linkage.layer ? setup->provoking->words[gpu->linkage.layer] : 0;
    triangle.layer = MIN(triangle.layer, gpu->target->layers - 1);
    find_extent(&triangle, setup, corners);
    set_up_inputs(&triangle, setup, corners, weights);
    shade_triangle(gpu, &triangle);
}

/* The corners are in the order of a strip. */
static void
fill_parallelogram(const struct setup *setup, const struct corner corners[4])
{
    fill_triangle(setup, corners);
    fill_triangle(setup, corners + 1);
}

static struct corner
moved(struct corner corner, double x, double y)
{
    corner.x += x * corner.w;
    corner.y += y * corner.w;
    return corner;
}

static void
draw_point(const struct setup *setup, const struct vertex *vertex)
{
    const struct linkage *linkage = &setup->gpu->linkage;
    float w = word_value(vertex, 3);
    if (!(fabsf(word_value(vertex, 0)) <= w && fabsf(word_value(vertex, 1)) <= w))
        return;

    double size = linkage->point_size ? word_value(vertex, linkage->point_size) : 1;
    size = fmin(fmax(size, 1), LARGEST_POINT);
    struct vertex sprite[4];
    struct corner corners[4];
    for (unsigned i = 0; i < 4; i++) {
        unsigned column = i % 2, row = i / 2;
        /* A sprite's t is 0 at GL's top. */
        const float coordinates[4] = {column, setup->gpu->target->flipped ? row : 1 - row, 0, 1};
        sprite[i] = *vertex;
        for (unsigned position = 0; position < linkage->to_fragment.size; position++)
            if (linkage->sprite_axes[position])
                sprite[i].words[position] =
                    float_to_bits(coordinates[linkage->sprite_axes[position] - 1]);
        corners[i] = moved(project(setup, &sprite[i]), (column - 0.5) * size, (row - 0.5) * size);
    }
    fill_parallelogram(setup, corners);
}

/* One pixel thick across its longer axis. */
static void
draw_line(const struct setup *setup, struct corner from, struct corner to)
{
    struct plane line = edge_through(&from, &to);
    double x = fabs(line.a) > fabs(line.b) ? 0.5 : 0, y = 0.5 - x;
    fill_parallelogram(setup, (struct corner[]){moved(from, -x, -y), moved(from, x, y),
                                                moved(to, -x, -y), moved(to, x, y)});
}

static void
draw_triangle(struct setup *setup, const struct corner corners[3], unsigned inner_edges)
{
    const struct raster_state *raster = &setup->gpu->raster;
    bool clockwise = (signed_area(corners) < 0) != setup->gpu->target->flipped;
    setup->front_facing = clockwise == raster->front_is_clockwise;
    if (raster->culls_back_faces && !setup->front_facing)
        return;

    enum polygon_mode mode = raster->polygon_modes[!setup->front_facing];
    if (mode == POLYGON_FILL) {
        fill_triangle(setup, corners);
        return;
    }
    for_each_bit (edge, ~inner_edges & 7) {
        if (mode == POLYGON_LINE)
            draw_line(setup, corners[edge], corners[(edge + 1) % 3]);
        else
            draw_point(setup, corners[edge].vertex);
    }
}

static struct viewport
chosen_viewport(const struct gpu *gpu, const struct vertex *provoking)
{
    uint32_t index = gpu->linkage.viewport ? provoking->words[gpu->linkage.viewport] : 0;
    struct viewport viewport = gpu->raster.viewports[index < VIEWPORT_COUNT ? index : 0];
    if (gpu->target->flipped)
        viewport.y = (float)gpu->target->height - viewport.y - viewport.height;
    return viewport;
}

void
rasterise(struct gpu *gpu, const struct primitive *primitive, const struct vertex vertices[3],
          const struct vertex *provoking)
{
    struct setup setup = {gpu, provoking, chosen_viewport(gpu, provoking), .front_facing = true};
    struct corner corners[3] = {0};
    for (unsigned i = 0; i < primitive->size; i++)
        corners[i] = project(&setup, &vertices[i]);

    if (primitive->size == 1)
        draw_point(&setup, &vertices[0]);
    else if (primitive->size == 2)
        draw_line(&setup, corners[0], corners[1]);
    else if (primitive->size == 3)
        draw_triangle(&setup, corners, primitive->inner_edges);
}
