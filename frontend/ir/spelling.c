#include "frontend/ir/spelling.h"

const struct ir_words ir_stage_words = {
    {"vertex", "geometry", "fragment", "tess_control", "tess_evaluation", "compute"}};
const struct ir_words ir_mode_words = {{"local", NULL, "in", "out", "inout", "uniform",
                                        "shader_storage", "shader_in", "shader_out", "sys"}};
const struct ir_words ir_interpolation_words = {{NULL, "smooth", "flat", "noperspective"}};
const struct ir_words ir_precision_words = {{NULL, "lowp", "mediump", "highp"}};
const struct ir_words ir_matrix_layout_words = {{NULL, "column_major", "row_major"}};
const struct ir_words ir_packing_words = {{"shared", "packed", "std140", "std430"}};
const struct ir_words ir_layout_words = {{"location", "index", "component", "binding", "offset",
                                          "align", "xfb_buffer", "xfb_offset", "xfb_stride",
                                          "stream"}};
const struct ir_words ir_primitive_words = {{NULL, "points", "lines", "lines_adjacency",
                                             "triangles", "triangles_adjacency", "line_strip",
                                             "triangle_strip"}};
const struct ir_words ir_depth_layout_words = {{NULL, "any", "greater", "less", "unchanged"}};

const struct ir_flag ir_qualifier_flags[] = {
    {"centroid", offsetof(struct ir_qualifiers, centroid)},
    {"sample", offsetof(struct ir_qualifiers, sample)},
    {"patch", offsetof(struct ir_qualifiers, patch)},
    {"invariant", offsetof(struct ir_qualifiers, invariant)},
    {"precise", offsetof(struct ir_qualifiers, precise)},
    {NULL},
};

const struct ir_flag ir_variable_flags[] = {
    {"read_only", offsetof(struct ir_variable, is_read_only)},
    {"redeclared", offsetof(struct ir_variable, is_redeclared)},
    {"implicitly_sized", offsetof(struct ir_variable, is_implicitly_sized)},
    {"used", offsetof(struct ir_variable, is_used)},
    {"written", offsetof(struct ir_variable, is_written)},
    {"dynamic_index", offsetof(struct ir_variable, has_dynamic_index)},
    {NULL},
};

const struct ir_flag ir_shader_flags[] = {
    {"es", offsetof(struct ir_shader, is_es)},
    {"compatibility", offsetof(struct ir_shader, is_compatibility)},
    {"prelinked", offsetof(struct ir_shader, is_prelinked)},
    {"origin_upper_left", offsetof(struct ir_shader, origin_upper_left)},
    {"pixel_center_integer", offsetof(struct ir_shader, pixel_center_integer)},
    {"early_fragment_tests", offsetof(struct ir_shader, early_fragment_tests)},
    {"all_invariant", offsetof(struct ir_shader, all_invariant)},
    {NULL},
};

static bool
spells(const char *word, size_t length, const char *known)
{
    return known && length && known[0] == word[0] && strlen(known) == length &&
           !memcmp(known, word, length);
}

int
ir_find_word(const struct ir_words *list, const char *word, size_t length)
{
    for (unsigned i = 0; i < ARRAY_LENGTH(list->words); i++)
        if (spells(word, length, list->words[i]))
            return i;
    return -1;
}

bool
ir_set_flag(const struct ir_flag *flags, void *owner, const char *word, size_t length)
{
    for (; flags->name; flags++) {
        if (spells(word, length, flags->name)) {
            *(bool *)((char *)owner + flags->offset) = true;
            return true;
        }
    }
    return false;
}

unsigned
ir_texture_slots(enum ir_op op, bool is_recent, uint8_t *slots)
{
    unsigned count = 0;
    slots[count++] = IR_TEXTURE_SAMPLER;
    if (op != IR_OP_TXS && op < IR_OP_QUERY_LEVELS) {
        slots[count++] = IR_TEXTURE_COORDINATE;
        if (is_recent && op != IR_OP_LOD)
            slots[count++] = IR_TEXTURE_SPARSE;
        slots[count++] = IR_TEXTURE_OFFSET;
    }
    if (op <= IR_OP_TXD || op == IR_OP_LOD) {
        slots[count++] = IR_TEXTURE_PROJECTOR;
        slots[count++] = IR_TEXTURE_COMPARATOR;
    }
    if (is_recent && op <= IR_OP_TXD && op != IR_OP_TXL)
        slots[count++] = IR_TEXTURE_CLAMP;
    if (op != IR_OP_TEX && op != IR_OP_LOD && op < IR_OP_QUERY_LEVELS)
        slots[count++] = IR_TEXTURE_LOD;
    if (op == IR_OP_TXD)
        slots[count++] = IR_TEXTURE_DDY;
    return count;
}
