/* Runs a captured draw on the simulator, steered only by the words that the driver sent to the
 * card. A draw is at most a warp of vertices: points, a geometry shader's triangles, or one
 * triangle that covers small targets. */
#include "api/limits.h"
#include "tests/mesa/capture.h"

enum {
    VIEWPORT_SCALE = 0xa00,
    VIEWPORT_TRANSLATE = 0xa0c,
    STREAM_MAP = 0x1480,
    NOPERSPECTIVE = 0x1540,
    BUILTIN_ATTR_EN = 0x164c,
    ZERO_WINS = 0x1690,
    VP_RESULT_MAP_SIZE = 0x16ac,
    VP_REGISTERS = 0x16b0,
    VP_RESULT_MAP = 0x16bc,
    GP_ENABLE = 0x1798,
    GP_REGISTERS = 0x17a0,
    GP_RESULT_MAP_SIZE = 0x17ac,
    GP_RESULT_MAP = 0x17fc,
    FRONT_FACE = 0x191c,
    INTERPOLANT_CONTROL = 0x1988,
    FP_REGISTERS = 0x198c,
};

enum { FRONT_IS_CLOCKWISE = 0x900 };
enum { MAP_ENTRIES = 64, STREAMED = 0x80, VERTEX_ID_ENABLED = 1, CORNERS = 3, MOST_EMITS = 16 };

/* A vertex as a result map passes it on. */
struct vertex {
    uint32_t words[MAP_ENTRIES];
};

struct emitted {
    const struct replay *replay;
    struct vertex vertices[SIM_LANES][MOST_EMITS];
    unsigned counts[SIM_LANES];
};

static uint32_t
state(const struct replay *replay, unsigned method)
{
    return replay->draw->methods[method / 4];
}

static unsigned
map_entry(const struct replay *replay, unsigned map, unsigned index)
{
    return state(replay, map + index) >> 8 * (index % 4) & 0xff;
}

/* The size of local memory is not taken from the state: when it grows, Mesa 25.0 writes the new
 * size to a push buffer that it never submits, whichever compiler made the code. */
static bool
run_stage(struct replay *replay, enum nv50cc_stage stage, struct sim_warp *warp,
          struct sim_environment environment)
{
    static const unsigned register_methods[] = {VP_REGISTERS, GP_REGISTERS, FP_REGISTERS};
    const struct captured_stage *captured = &replay->draw->stages[stage];
    struct sim_code code = {stage,
                            replay->chip,
                            captured->code.words,
                            captured->code.word_count,
                            captured->address,
                            state(replay, register_methods[stage]),
                            LIMIT_LOCAL_BYTES};
    memcpy(environment.constants, captured->constants, sizeof environment.constants);
    memcpy(environment.textures, replay->textures, sizeof environment.textures);
    environment.multiply_zero_wins = state(replay, ZERO_WINS);

    struct sim_program *program = sim_load(replay->arena, &code, &replay->fault);
    return program && sim_run(program, &environment, warp, &replay->fault);
}

/* Entries from `absent` up stand for 0.0 or, if odd, 1.0. */
static struct vertex
map_results(const struct replay *replay, enum nv50cc_stage stage, const struct sim_warp *warp,
            unsigned lane)
{
    bool is_vertex = stage == NV50CC_STAGE_VERTEX;
    unsigned absent = is_vertex ? 0x40 : 0x80;
    struct vertex vertex = {0};
    for (unsigned i = 0; i < state(replay, is_vertex ? VP_RESULT_MAP_SIZE : GP_RESULT_MAP_SIZE);
         i++) {
        unsigned slot = map_entry(replay, is_vertex ? VP_RESULT_MAP : GP_RESULT_MAP, i);
        vertex.words[i] = slot < absent ? warp->outputs[slot][lane] : float_to_bits(slot & 1);
    }
    return vertex;
}

static bool
run_vertices(struct replay *replay, struct vertex vertices[SIM_LANES])
{
    struct sim_warp *warp = ARENA_NEW(replay->arena, struct sim_warp);
    warp->lane_count = state(replay, METHOD_VERTEX_COUNT);
    uint64_t enabled =
        (uint64_t)state(replay, METHOD_VP_ATTR_EN + 4) << 32 | state(replay, METHOD_VP_ATTR_EN);

    for_each_bit (bit, enabled) {
        for (unsigned lane = 0; lane < warp->lane_count; lane++)
            warp->inputs[warp->input_count][lane] =
                replay->draw->attributes[bit / 4][lane][bit % 4];
        warp->input_count++;
    }
    if (state(replay, BUILTIN_ATTR_EN) & VERTEX_ID_ENABLED) {
        for (unsigned lane = 0; lane < warp->lane_count; lane++)
            warp->inputs[warp->input_count][lane] = state(replay, METHOD_FIRST_VERTEX) + lane;
        warp->input_count++;
    }

    if (!run_stage(replay, NV50CC_STAGE_VERTEX, warp, (struct sim_environment){0}))
        return false;
    for (unsigned lane = 0; lane < warp->lane_count; lane++)
        vertices[lane] = map_results(replay, NV50CC_STAGE_VERTEX, warp, lane);
    return true;
}

static void
stream_out(const struct replay *replay, unsigned map_size, const struct vertex *vertex,
           size_t *written)
{
    size_t start = *written;
    for (unsigned i = 0; i < map_size; i++) {
        unsigned entry = map_entry(replay, STREAM_MAP, i);
        size_t place = start + entry % STREAMED;
        if (entry < STREAMED || place >= replay->word_count)
            continue;
        replay->words[place] = vertex->words[i];
        *written = MAX(*written, place + 1);
    }
}

static void
note_emit(void *context, const struct sim_warp *warp, unsigned lane)
{
    struct emitted *emitted = context;
    if (emitted->counts[lane] < MOST_EMITS)
        emitted->vertices[lane][emitted->counts[lane]++] =
            map_results(emitted->replay, NV50CC_STAGE_GEOMETRY, warp, lane);
}

static void
ignore_restart(void *context, unsigned lane)
{
    (void)context;
    (void)lane;
}

static bool
run_geometry(struct replay *replay, const struct vertex *vertices)
{
    struct sim_warp *warp = ARENA_NEW(replay->arena, struct sim_warp);
    warp->lane_count = state(replay, METHOD_VERTEX_COUNT) / CORNERS;
    warp->vertex_count = CORNERS;
    warp->input_count = state(replay, VP_RESULT_MAP_SIZE);
    for (unsigned lane = 0; lane < warp->lane_count; lane++) {
        warp->primitive_id[lane] = lane;
        for (unsigned corner = 0; corner < CORNERS; corner++)
            for (unsigned i = 0; i < warp->input_count; i++)
                warp->vertices[corner][i][lane] = vertices[lane * CORNERS + corner].words[i];
    }

    struct emitted *emitted = ARENA_NEW(replay->arena, struct emitted);
    emitted->replay = replay;
    if (!run_stage(replay, NV50CC_STAGE_GEOMETRY, warp,
                   (struct sim_environment){
                       .emit = note_emit, .restart = ignore_restart, .context = emitted}))
        return false;

    size_t written = 0;
    for (unsigned lane = 0; lane < warp->lane_count; lane++)
        for (unsigned i = 0; i < emitted->counts[lane]; i++)
            stream_out(replay, state(replay, GP_RESULT_MAP_SIZE), &emitted->vertices[lane][i],
                       &written);
    return true;
}

/* The window's x, y and z, and 1/w. */
static void
project(const struct replay *replay, const struct vertex *vertex, double window[4])
{
    window[3] = 1.0 / bits_to_float(vertex->words[3]);
    for (unsigned axis = 0; axis < 3; axis++)
        window[axis] = bits_to_float(vertex->words[axis]) * window[3] *
                           bits_to_float(state(replay, VIEWPORT_SCALE + 4 * axis)) +
                       bits_to_float(state(replay, VIEWPORT_TRANSLATE + 4 * axis));
}

/* Gives whether the corners run clockwise, with y pointing down. */
static bool
find_weights(double corners[CORNERS][4], double x, double y, double weights[CORNERS])
{
    double area = 0;
    for (unsigned i = 0; i < CORNERS; i++) {
        const double *b = corners[(i + 1) % CORNERS], *c = corners[(i + 2) % CORNERS];
        area += weights[i] = (b[0] - x) * (c[1] - y) - (b[1] - y) * (c[0] - x);
    }
    for (unsigned i = 0; i < CORNERS; i++)
        weights[i] /= area;
    return area > 0;
}

static void
interpolate(const struct replay *replay, const struct vertex *vertices, unsigned x, unsigned y,
            struct sim_warp *warp, unsigned lane)
{
    double corners[CORNERS][4], weights[CORNERS];
    for (unsigned i = 0; i < CORNERS; i++)
        project(replay, &vertices[i], corners[i]);
    bool clockwise = find_weights(corners, x + 0.5, y + 0.5, weights);
    warp->face[lane] =
        clockwise == (state(replay, FRONT_FACE) == FRONT_IS_CLOCKWISE) ? UINT32_MAX : 0;

    uint32_t control = state(replay, INTERPOLANT_CONTROL);
    unsigned count = control & 0xff, first = control >> 8 & 0xff,
             smooth_count = control >> 16 & 0xff;
    warp->input_count = 0;
    for_each_bit (axis, control >> 24 & 0xf)
        warp->inputs[warp->input_count++][lane] =
            float_to_bits(weights[0] * corners[0][axis] + weights[1] * corners[1][axis] +
                          weights[2] * corners[2][axis]);

    for (unsigned entry = first; entry < first + count; entry++) {
        bool linear = state(replay, NOPERSPECTIVE + entry / 32 * 4) >> entry % 32 & 1;
        double sum = 0;
        for (unsigned i = 0; i < CORNERS; i++)
            sum +=
                weights[i] * bits_to_float(vertices[i].words[entry]) * (linear ? 1 : corners[i][3]);
        warp->inputs[warp->input_count++][lane] =
            entry - first < smooth_count ? float_to_bits(sum) : vertices[CORNERS - 1].words[entry];
    }
}

static unsigned
pixel_of_lane(unsigned side, unsigned lane)
{
    unsigned quad = lane / 4;
    return (quad / (side / 2) * 2 + lane / 2 % 2) * side + quad % (side / 2) * 2 + lane % 2;
}

static bool
run_fragments(struct replay *replay, const struct vertex *vertices)
{
    struct sim_warp *warp = ARENA_NEW(replay->arena, struct sim_warp);
    unsigned side = replay->side;
    warp->lane_count = side * side;
    for (unsigned lane = 0; lane < warp->lane_count; lane++)
        interpolate(replay, vertices, pixel_of_lane(side, lane) % side,
                    pixel_of_lane(side, lane) / side, warp, lane);
    if (!run_stage(replay, NV50CC_STAGE_FRAGMENT, warp, (struct sim_environment){0}))
        return false;

    for_each_bit (lane, ~warp->discarded & ((1ull << warp->lane_count) - 1))
        for (unsigned result = 0; result < 4 * replay->target_count; result++)
            replay->words[4 * (result / 4 * side * side + pixel_of_lane(side, lane)) + result % 4] =
                warp->registers[result][lane];
    return true;
}

bool
replay_draw(struct replay *replay)
{
    struct vertex *vertices = ARENA_ARRAY(replay->arena, struct vertex, SIM_LANES);
    if (!run_vertices(replay, vertices))
        return false;
    if (replay->side)
        return run_fragments(replay, vertices);
    if (state(replay, GP_ENABLE))
        return run_geometry(replay, vertices);

    size_t written = 0;
    for (unsigned i = 0; i < state(replay, METHOD_VERTEX_COUNT); i++)
        stream_out(replay, state(replay, VP_RESULT_MAP_SIZE), &vertices[i], &written);
    return true;
}
