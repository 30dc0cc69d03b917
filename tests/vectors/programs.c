/* The vectors: each is one warp of one program, with its inputs and results. */
#include "tests/sim/floats.h"
#include "tests/vectors/vectors.h"

#include <stdlib.h>

struct vector {
    struct arena *arena;
    const json_t *json;
    unsigned stage;
    struct sim_warp *warp;
    struct sim_environment environment;

    /* Geometry: each lane's strips, in the shape of the expected ones. */
    json_t *strips[SIM_LANES];
    bool strip_is_open[SIM_LANES];
};

static const char *
string_at(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static bool
has_string(const json_t *object, const char *key, const char *string)
{
    return strcmp(string_at(object, key), string) == 0;
}

static uint32_t
word_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static uint32_t
word_in(const json_t *array, size_t index)
{
    return json_integer_value(json_array_get(array, index));
}

static struct sim_buffer
read_buffer(struct arena *arena, const json_t *array)
{
    size_t count = json_array_size(array);
    uint32_t *words = ARENA_JUNK_ARRAY(arena, uint32_t, count);
    for (size_t index = 0; index < count; index++)
        words[index] = word_in(array, index);
    return (struct sim_buffer){words, count};
}

static const struct sim_texture *
read_texture(struct arena *arena, const json_t *json)
{
    static const char *const targets[] = {"1d",       "2d",       "3d",         "rect",  "cube",
                                          "1d_array", "2d_array", "cube_array", "buffer"};
    struct sim_texture *texture = ARENA_NEW(arena, struct sim_texture);
    for (unsigned target = 0; target < ARRAY_LENGTH(targets); target++)
        if (has_string(json, "target", targets[target]))
            texture->target = target;
    texture->integer = has_string(json, "format", "int");
    texture->min_filter = texture->mag_filter =
        has_string(json, "filter", "linear") ? SIM_FILTER_LINEAR : SIM_FILTER_NEAREST;
    texture->mip_filter = SIM_MIP_NEAREST;
    for (unsigned axis = 0; axis < 3; axis++)
        texture->wrap[axis] = has_string(json, "wrap", "clamp") ? SIM_WRAP_EDGE : SIM_WRAP_REPEAT;
    texture->compares = has_string(json, "compare", "lequal");
    texture->comparison = ISA_IF_LE;

    const json_t *levels = json_object_get(json, "levels");
    texture->level_count = MIN(json_array_size(levels), SIM_LEVELS);
    for (unsigned index = 0; index < texture->level_count; index++) {
        const json_t *level = json_array_get(levels, index);
        texture->levels[index] =
            (struct sim_level){word_at(level, "w"), word_at(level, "h"), word_at(level, "d"),
                               read_buffer(arena, json_object_get(level, "texels")).words};
    }
    return texture;
}

static void
bind_resources(struct vector *vector, const json_t *textures)
{
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(vector->json, "constants"), key, value)
    {
        vector->environment.constants[strtoul(key, NULL, 10) % SIM_CONSTANT_BUFFERS] =
            read_buffer(vector->arena, value);
    }
    json_object_foreach(json_object_get(vector->json, "textures"), key, value)
    {
        vector->environment.textures[strtoul(key, NULL, 10) % SIM_TEXTURES] =
            read_texture(vector->arena, json_object_get(textures, json_string_value(value)));
    }
}

static void
fill_lane(struct sim_warp *warp, sim_row *rows, unsigned lane, const json_t *words)
{
    warp->input_count = MIN(json_array_size(words), SIM_WORDS);
    for (unsigned word = 0; word < warp->input_count; word++)
        rows[word][lane] = word_in(words, word);
}

static void
fill_inputs(struct vector *vector)
{
    struct sim_warp *warp = vector->warp;
    const json_t *lanes = json_object_get(vector->json, "inputs");
    warp->lane_count = MIN(json_array_size(lanes), SIM_LANES);
    for (unsigned lane = 0; lane < warp->lane_count; lane++) {
        const json_t *input = json_array_get(lanes, lane);
        fill_lane(warp, warp->inputs, lane,
                  json_object_get(input, vector->stage == NV50CC_STAGE_VERTEX ? "a" : "v"));
        warp->face[lane] = word_at(input, "face");
        warp->primitive_id[lane] = word_at(input, "primitive_id");

        const json_t *vertices = json_object_get(input, "vertices");
        warp->vertex_count = MIN(json_array_size(vertices), SIM_VERTICES);
        for (unsigned vertex = 0; vertex < warp->vertex_count; vertex++)
            fill_lane(warp, warp->vertices[vertex], lane, json_array_get(vertices, vertex));
    }
}

/* The words in the compared slots, with null for one that was never written. */
static json_t *
collect_row(const struct vector *vector, unsigned lane)
{
    const struct sim_warp *warp = vector->warp;
    bool in_registers = vector->stage == NV50CC_STAGE_FRAGMENT;
    const sim_row *rows = in_registers ? warp->registers : warp->outputs;
    const uint32_t *written = in_registers ? warp->registers_written : warp->outputs_written;

    const json_t *slots = json_object_get(vector->json, "slots");
    json_t *row = json_array();
    for (size_t index = 0; index < json_array_size(slots); index++) {
        unsigned slot = word_in(slots, index) % SIM_WORDS;
        json_array_append_new(row, written[slot] >> lane & 1 ? json_integer(rows[slot][lane])
                                                             : json_null());
    }
    return row;
}

static void
on_emit(void *context, __attribute__((unused)) const struct sim_warp *warp, unsigned lane)
{
    struct vector *vector = context;
    json_t *strips = vector->strips[lane];
    if (!vector->strip_is_open[lane])
        json_array_append_new(strips, json_array());
    json_array_append_new(json_array_get(strips, json_array_size(strips) - 1),
                          collect_row(vector, lane));
    vector->strip_is_open[lane] = !has_string(vector->json, "output_primitive", "points");
}

static void
on_restart(void *context, unsigned lane)
{
    struct vector *vector = context;
    vector->strip_is_open[lane] = false;
}

static bool
floats_agree(double got, double wanted, double tolerance)
{
    if (got == wanted || (isnan(got) && isnan(wanted)))
        return true;
    return isfinite(got) && isfinite(wanted) &&
           fabs(got - wanted) <= tolerance * fmax(1, fabs(wanted));
}

static const char *
compare_rows(const struct vector *vector, const json_t *row, const json_t *wanted_row)
{
    double tolerance = json_number_value(json_object_get(vector->json, "tolerance"));
    const char *types = string_at(vector->json, "types");
    if (json_array_size(row) != json_array_size(wanted_row) ||
        json_array_size(row) != strlen(types))
        return "the rows differ in length";

    for (size_t index = 0; types[index]; index++) {
        if (json_is_null(json_array_get(row, index)))
            return arena_printf(vector->arena, "word %zu was never written", index);
        uint32_t got = word_in(row, index), wanted = word_in(wanted_row, index);
        if (types[index] == 'f' ? !floats_agree(float_value(got), float_value(wanted), tolerance)
                                : got != wanted)
            return arena_printf(vector->arena, "word %zu is %08x, not %08x", index, got, wanted);
    }
    return NULL;
}

static const char *
compare_strips(const struct vector *vector, const json_t *strips, const json_t *wanted_strips)
{
    size_t shortest = has_string(vector->json, "output_primitive", "triangle_strip") ? 3
                      : has_string(vector->json, "output_primitive", "line_strip")   ? 2
                                                                                     : 1;
    size_t kept = 0;
    for (size_t index = 0; index < json_array_size(strips); index++) {
        const json_t *strip = json_array_get(strips, index);
        if (json_array_size(strip) < shortest)
            continue;
        const json_t *wanted = json_array_get(wanted_strips, kept++);
        if (json_array_size(strip) != json_array_size(wanted))
            return "a strip has the wrong length";
        for (size_t vertex = 0; vertex < json_array_size(strip); vertex++) {
            const char *problem =
                compare_rows(vector, json_array_get(strip, vertex), json_array_get(wanted, vertex));
            if (problem)
                return problem;
        }
    }
    return kept == json_array_size(wanted_strips) ? NULL : "a strip is missing";
}

static const char *
compare_lane(const struct vector *vector, unsigned lane)
{
    const json_t *wanted = json_array_get(json_object_get(vector->json, "expected"), lane);
    if (vector->stage == NV50CC_STAGE_GEOMETRY)
        return compare_strips(vector, vector->strips[lane], json_object_get(wanted, "strips"));

    bool killed = json_is_true(json_object_get(wanted, "killed"));
    if (killed != (vector->warp->discarded >> lane & 1))
        return killed ? "it was not discarded" : "it was discarded";
    if (killed)
        return NULL;

    json_t *row = collect_row(vector, lane);
    const char *problem = compare_rows(
        vector, row, json_object_get(wanted, vector->stage == NV50CC_STAGE_VERTEX ? "o" : "r"));
    json_decref(row);
    return problem;
}

static const char *
run_once(struct vector *vector, struct sim_program *program)
{
    unsigned lane_count = vector->warp->lane_count;
    for (unsigned lane = 0; lane < lane_count; lane++) {
        vector->strips[lane] = json_array();
        vector->strip_is_open[lane] = false;
    }

    struct sim_fault fault;
    const char *problem = NULL;
    if (!sim_run(program, &vector->environment, vector->warp, &fault))
        problem = arena_printf(vector->arena, "%s", fault.message);
    for (unsigned lane = 0; lane < lane_count; lane++) {
        const char *difference = problem ? NULL : compare_lane(vector, lane);
        if (difference)
            problem = arena_printf(vector->arena, "lane %u: %s", lane, difference);
        json_decref(vector->strips[lane]);
    }
    return problem;
}

static const char *
run_vector(struct vector *vector)
{
    const json_t *json = vector->json;
    int chip = chip_of_chipset(strtoul(string_at(json, "chipset"), NULL, 16));
    if (chip == NV50CC_NONE || vector->warp->lane_count == 0)
        return "it has no chipset or no lanes";

    struct sim_buffer words = read_buffer(vector->arena, json_object_get(json, "code"));
    struct sim_code code = {
        .stage = vector->stage,
        .chip = &chips[chip],
        .words = words.words,
        .word_count = words.word_count,
        .address = word_at(json, "code_base"),
        .register_count = word_at(json, "gprs"),
        .local_bytes = 64 << 10, /* the vectors do not say */
    };
    struct sim_fault fault;
    struct sim_program *program = sim_load(vector->arena, &code, &fault);
    if (!program)
        return arena_printf(vector->arena, "%s", fault.message);

    const char *problem = run_once(vector, program);
    vector->environment.quirks = SIM_TAKEN_SIDE_FIRST | SIM_DISCARDED_RUN_ON;
    return problem ? problem : run_once(vector, program);
}

const char *
check_program(struct checker *checker, char *line)
{
    json_t *json = json_loads(line, 0, NULL);
    if (!json)
        return "it is not JSON";

    struct vector vector = {.arena = &checker->arena, .json = json, .warp = checker->warp};
    vector.stage = has_string(json, "stage", "vp")   ? NV50CC_STAGE_VERTEX
                   : has_string(json, "stage", "gp") ? NV50CC_STAGE_GEOMETRY
                                                     : NV50CC_STAGE_FRAGMENT;
    vector.environment =
        (struct sim_environment){.emit = on_emit, .restart = on_restart, .context = &vector};
    bind_resources(&vector, checker->textures);
    fill_inputs(&vector);

    const char *problem = run_vector(&vector);
    if (problem)
        problem = arena_printf(vector.arena, "%s: %s", string_at(json, "name"), problem);
    json_decref(json);
    return problem;
}
