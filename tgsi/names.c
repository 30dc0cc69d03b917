#include "tgsi/names.h"

#define NAMES(array, description)                                                                  \
    {                                                                                              \
        array, ARRAY_LENGTH(array), description                                                    \
    }

static const char *const stages[] = {"VERT", "GEOM", "FRAG", "TESS_CTRL", "TESS_EVAL", "COMP"};

static const char *const files[] = {
    [TGSI_FILE_TEMPORARY] = "TEMP",  [TGSI_FILE_OUTPUT] = "OUT",     [TGSI_FILE_ADDRESS] = "ADDR",
    [TGSI_FILE_INPUT] = "IN",        [TGSI_FILE_CONSTANT] = "CONST", [TGSI_FILE_IMMEDIATE] = "IMM",
    [TGSI_FILE_SYSTEM_VALUE] = "SV",
};

static const char *const semantics[] = {
    [NV50CC_SEMANTIC_POSITION] = "POSITION",
    [NV50CC_SEMANTIC_COLOR] = "COLOR",
    [NV50CC_SEMANTIC_BACK_COLOR] = "BCOLOR",
    [NV50CC_SEMANTIC_FOG] = "FOG",
    [NV50CC_SEMANTIC_POINT_SIZE] = "PSIZE",
    [NV50CC_SEMANTIC_GENERIC] = "GENERIC",
    [NV50CC_SEMANTIC_NORMAL] = "NORMAL",
    [NV50CC_SEMANTIC_FACE] = "FACE",
    [NV50CC_SEMANTIC_EDGE_FLAG] = "EDGEFLAG",
    [NV50CC_SEMANTIC_PRIMITIVE_ID] = "PRIM_ID",
    [NV50CC_SEMANTIC_INSTANCE_ID] = "INSTANCEID",
    [NV50CC_SEMANTIC_VERTEX_ID] = "VERTEXID",
    [NV50CC_SEMANTIC_STENCIL] = "STENCIL",
    [NV50CC_SEMANTIC_CLIP_DISTANCE] = "CLIPDIST",
    [NV50CC_SEMANTIC_CLIP_VERTEX] = "CLIPVERTEX",
    [NV50CC_SEMANTIC_TEXCOORD] = "TEXCOORD",
    [NV50CC_SEMANTIC_POINT_COORD] = "PCOORD",
    [NV50CC_SEMANTIC_VIEWPORT_INDEX] = "VIEWPORT_INDEX",
    [NV50CC_SEMANTIC_LAYER] = "LAYER",
    [NV50CC_SEMANTIC_SAMPLE_ID] = "SAMPLEID",
    [NV50CC_SEMANTIC_SAMPLE_POSITION] = "SAMPLEPOS",
    [NV50CC_SEMANTIC_SAMPLE_MASK] = "SAMPLEMASK",
    [NV50CC_SEMANTIC_INVOCATION_ID] = "INVOCATIONID",
    [NV50CC_SEMANTIC_VERTEX_ID_NO_BASE] = "VERTEXID_NOBASE",
    [NV50CC_SEMANTIC_BASE_VERTEX] = "BASEVERTEX",
};

static const char *const interpolations[] = {"CONSTANT", "LINEAR", "PERSPECTIVE", "COLOR"};
static const char *const locations[] = {"CENTER", "CENTROID", "SAMPLE"};
static const char *const result_types[] = {"FLOAT", "SINT", "UINT"};
static const char *const origins[] = {"UPPER_LEFT", "LOWER_LEFT"};
static const char *const pixel_centers[] = {"HALF_INTEGER", "INTEGER"};

static const char *const properties[TGSI_PROPERTY_COUNT] = {
    [TGSI_PROPERTY_GS_INPUT_PRIMITIVE] = "GS_INPUT_PRIMITIVE",
    [TGSI_PROPERTY_GS_OUTPUT_PRIMITIVE] = "GS_OUTPUT_PRIMITIVE",
    [TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES] = "GS_MAX_OUTPUT_VERTICES",
    [TGSI_PROPERTY_FS_COORD_ORIGIN] = "FS_COORD_ORIGIN",
    [TGSI_PROPERTY_FS_COORD_PIXEL_CENTER] = "FS_COORD_PIXEL_CENTER",
    [TGSI_PROPERTY_FS_COLOR0_WRITES_ALL_CBUFS] = "FS_COLOR0_WRITES_ALL_CBUFS",
    [TGSI_PROPERTY_FS_EARLY_DEPTH_STENCIL] = "FS_EARLY_DEPTH_STENCIL",
    [TGSI_PROPERTY_VS_PROHIBIT_UCPS] = "VS_PROHIBIT_UCPS",
    [TGSI_PROPERTY_VS_WINDOW_SPACE_POSITION] = "VS_WINDOW_SPACE_POSITION",
    [TGSI_PROPERTY_NUM_CLIPDIST_ENABLED] = "NUM_CLIPDIST_ENABLED",
    [TGSI_PROPERTY_NUM_CULLDIST_ENABLED] = "NUM_CULLDIST_ENABLED",
    [TGSI_PROPERTY_MUL_ZERO_WINS] = "MUL_ZERO_WINS",
};

static const char *const input_primitives[] = {
    [TGSI_PRIMITIVE_POINTS] = "POINTS",
    [TGSI_PRIMITIVE_LINES] = "LINES",
    [TGSI_PRIMITIVE_TRIANGLES] = "TRIANGLES",
    [TGSI_PRIMITIVE_LINES_ADJACENCY] = "LINES_ADJACENCY",
    [TGSI_PRIMITIVE_TRIANGLES_ADJACENCY] = "TRIANGLES_ADJACENCY",
};

static const char *const output_primitives[] = {
    [TGSI_PRIMITIVE_POINTS] = "POINTS",
    [TGSI_PRIMITIVE_LINE_STRIP] = "LINE_STRIP",
    [TGSI_PRIMITIVE_TRIANGLE_STRIP] = "TRIANGLE_STRIP",
};

const struct tgsi_names tgsi_stage_names = NAMES(stages, "VERT, GEOM or FRAG");
const struct tgsi_names tgsi_file_names = NAMES(files, "a register file that Tesla has");
const struct tgsi_names tgsi_semantic_names = NAMES(semantics, "a semantic that Tesla has");
const struct tgsi_names tgsi_interpolation_names = NAMES(interpolations, "an interpolation mode");
const struct tgsi_names tgsi_location_names = NAMES(locations, "an interpolation location");
const struct tgsi_names tgsi_result_type_names = NAMES(result_types, "a texture's result type");
const struct tgsi_names tgsi_property_names = NAMES(properties, "a property that Tesla has");

const struct tgsi_names *
tgsi_property_value_names(enum tgsi_property property)
{
    static const struct tgsi_names values[TGSI_PROPERTY_COUNT] = {
        [TGSI_PROPERTY_GS_INPUT_PRIMITIVE] = NAMES(input_primitives, "an input primitive"),
        [TGSI_PROPERTY_GS_OUTPUT_PRIMITIVE] = NAMES(output_primitives, "an output primitive"),
        [TGSI_PROPERTY_FS_COORD_ORIGIN] = NAMES(origins, "UPPER_LEFT or LOWER_LEFT"),
        [TGSI_PROPERTY_FS_COORD_PIXEL_CENTER] = NAMES(pixel_centers, "HALF_INTEGER or INTEGER"),
    };
    return values[property].names ? &values[property] : NULL;
}
