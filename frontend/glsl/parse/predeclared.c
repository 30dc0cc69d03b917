/* The built-in variables, constants and structs. Each is made when it is first mentioned. */
#include "frontend/glsl/parse/declarations.h"

/* The figures that Mesa's nv50 driver reports. */
static const struct constant {
    const char *name;
    int value;
    uint8_t feature; /* enum feature; FEATURE_NEVER for the compatibility profile's own */
} constants[] = {
    {"gl_MaxClipDistances", LIMIT_CLIP_DISTANCES, FEATURE_CLIP_DISTANCE},
    {"gl_MaxClipPlanes", LIMIT_CLIP_DISTANCES, FEATURE_NEVER},
    {"gl_MaxCombinedClipAndCullDistances", LIMIT_CLIP_DISTANCES, FEATURE_CULL_DISTANCE},
    {"gl_MaxCombinedTextureImageUnits", TEXTURE_UNIT_COUNT, FEATURE_ALWAYS},
    {"gl_MaxCullDistances", LIMIT_CLIP_DISTANCES, FEATURE_CULL_DISTANCE},
    {"gl_MaxDrawBuffers", LIMIT_DRAW_BUFFERS, FEATURE_ALWAYS},
    {"gl_MaxDualSourceDrawBuffersEXT", 1, FEATURE_DUAL_SOURCE_ES},
    {"gl_MaxFragmentInputComponents", 4 * LIMIT_FRAGMENT_INPUTS, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxFragmentInputVectors", LIMIT_FRAGMENT_INPUTS, FEATURE_ES_300},
    {"gl_MaxFragmentUniformComponents", UNIFORM_COMPONENT_COUNT - 4, FEATURE_DESKTOP},
    {"gl_MaxFragmentUniformVectors", UNIFORM_COMPONENT_COUNT / 4 - 1, FEATURE_ES_100},
    {"gl_MaxGeometryInputComponents", 4 * LIMIT_FRAGMENT_INPUTS, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxGeometryOutputComponents", 4 * LIMIT_OUTPUTS, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxGeometryOutputVertices", LIMIT_GEOMETRY_VERTICES, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxGeometryTextureImageUnits", LIMIT_TEXTURES, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxGeometryTotalOutputComponents", 1024, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxGeometryUniformComponents", UNIFORM_COMPONENT_COUNT, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxGeometryVaryingComponents", 4 * LIMIT_OUTPUTS, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxLights", 8, FEATURE_NEVER},
    {"gl_MaxProgramTexelOffset", HIGHEST_TEXEL_OFFSET, FEATURE_GLSL_130},
    {"gl_MaxTextureCoords", TEXTURE_COORDINATE_COUNT, FEATURE_NEVER},
    {"gl_MaxTextureImageUnits", LIMIT_TEXTURES, FEATURE_ALWAYS},
    {"gl_MaxTextureUnits", 8, FEATURE_NEVER},
    {"gl_MaxTransformFeedbackBuffers", FEEDBACK_BUFFER_COUNT, FEATURE_ENHANCED_LAYOUTS},
    {"gl_MaxTransformFeedbackInterleavedComponents", 64, FEATURE_ENHANCED_LAYOUTS},
    {"gl_MaxVaryingComponents", 4 * LIMIT_FRAGMENT_INPUTS, FEATURE_GLSL_130_DESKTOP},
    {"gl_MaxVaryingFloats", 4 * LIMIT_FRAGMENT_INPUTS, FEATURE_DESKTOP},
    {"gl_MaxVaryingVectors", LIMIT_FRAGMENT_INPUTS, FEATURE_ES_100},
    {"gl_MaxVertexAttribs", LIMIT_ATTRIBUTES, FEATURE_ALWAYS},
    {"gl_MaxVertexOutputComponents", 4 * LIMIT_OUTPUTS, FEATURE_GLSL_150_DESKTOP},
    {"gl_MaxVertexOutputVectors", LIMIT_OUTPUTS, FEATURE_ES_300},
    {"gl_MaxVertexTextureImageUnits", LIMIT_TEXTURES, FEATURE_ALWAYS},
    {"gl_MaxVertexUniformComponents", UNIFORM_COMPONENT_COUNT, FEATURE_DESKTOP},
    {"gl_MaxVertexUniformVectors", UNIFORM_COMPONENT_COUNT / 4, FEATURE_ES_100},
    {"gl_MaxViewports", 16, FEATURE_VIEWPORT_ARRAY},
    {"gl_MinProgramTexelOffset", LOWEST_TEXEL_OFFSET, FEATURE_GLSL_130},
};

static const struct constant *
find_constant(const struct parser *parser, const struct word *word)
{
    for (const struct constant *row = constants; row < constants + ARRAY_LENGTH(constants); row++) {
        if (strcmp(row->name, word->text) != 0)
            continue;
        bool exists = row->feature == FEATURE_NEVER ? parser->language->is_compatibility
                                                    : parser_has(parser, row->feature);
        return exists ? row : NULL;
    }
    return NULL;
}

static struct feature_rule
rule_of(const struct ir_builtin *builtin)
{
    struct feature_rule rule = {{builtin->desktop_version, builtin->es_version}};
    const char *names = builtin->extensions;
    for (size_t length; names && *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        int extension = extension_find(names, length);
        if (extension != NV50CC_NONE)
            rule.extensions |= UINT64_C(1) << extension;
    }
    return rule;
}

enum ir_builtin_id
parser_find_builtin(const struct parser *parser, const struct word *word, bool in_gl_in)
{
    const struct language *language = parser->language;
    enum ir_builtin_id id = ir_find_builtin(language->stage, word->text, word->length, in_gl_in);
    const struct ir_builtin *builtin = &ir_builtins[id];
    if (!id || (builtin->compatibility_only && !language->is_compatibility) ||
        (builtin->es_100_only && parser_has(parser, FEATURE_ES_300)))
        return IR_NOT_BUILTIN;
    if (!language_reaches(language, builtin->desktop_version, builtin->es_version) &&
        !(rule_of(builtin).extensions & language->enabled))
        return IR_NOT_BUILTIN;

    /* Once gl_PerVertex is redeclared, it has only the members that were listed. */
    const struct ir_shader *shader = parser->shader;
    const struct ir_type *block = in_gl_in ? shader->per_vertex_input : shader->per_vertex_output;
    if (block && builtin->per_vertex && ir_find_field(block, word->text, word->length) < 0)
        return IR_NOT_BUILTIN;
    return id;
}

struct ir_variable *
parser_builtin(struct parser *parser, enum ir_builtin_id id)
{
    if (!parser->builtins[id])
        parser->builtins[id] = ir_new_builtin(&parser->builder, id);
    return parser->builtins[id];
}

struct symbol *
parser_find_predeclared(struct parser *parser, struct word *word)
{
    struct symbol symbol = {word, .is_predeclared = true};
    enum ir_builtin_id id = parser_find_builtin(parser, word, false);
    const struct constant *constant = id ? NULL : find_constant(parser, word);
    if (id) {
        symbol.kind = SYMBOL_VARIABLE;
        symbol.variable = parser_builtin(parser, id);
    } else if (constant) {
        symbol.kind = SYMBOL_CONSTANT;
        symbol.constant = ir_int(&parser->builder, constant->value);
    } else if (word_is(word, "gl_in") && stage_is(parser, NV50CC_STAGE_GEOMETRY)) {
        symbol.kind = SYMBOL_GL_IN;
    } else {
        symbol.kind = SYMBOL_TYPE;
        symbol.type = ir_find_builtin_struct(word->text, word->length);
        if (!symbol.type ||
            (!parser->language->is_compatibility && !word_is(word, "gl_DepthRangeParameters")))
            return NULL;
    }
    return word->symbol = arena_copy(parser->arena, &symbol, sizeof symbol);
}

void
parser_report_undeclared(struct parser *parser, const struct token *name)
{
    const struct language *language = parser->language;
    const struct word *word = name->word;
    enum ir_builtin_id id = ir_find_builtin(language->stage, word->text, word->length, false);
    const struct ir_builtin *builtin = &ir_builtins[id];
    const char *version = version_name(parser->arena, language->version, language->is_es);
    struct feature_rule rule = rule_of(builtin);

    if (!id)
        parser_error(parser, name->position, "'%s' is not declared", word->text);
    else if (builtin->per_vertex && parser->shader->per_vertex_output)
        parser_error(parser, name->position, "'%s' is not in the redeclared gl_PerVertex",
                     word->text);
    else if (builtin->compatibility_only && !language->is_es)
        parser_error(parser, name->position, "'%s' is not in %s without the compatibility profile",
                     word->text, version);
    else if (!language_meets(language, &rule))
        glsl_report_lack(parser->unit, name->position, &rule, false,
                         arena_printf(parser->arena, "'%s'", word->text));
    else
        parser_error(parser, name->position, "'%s' is not in %s", word->text, version);
}

/* The elements that the shader has declared or used, in the dimension that is not a vertex's. */
static uint32_t
length_so_far(const struct ir_variable *variable)
{
    if (!variable)
        return 0;
    bool is_per_vertex = variable->type->element->base == IR_ARRAY;
    uint32_t used = (is_per_vertex ? variable->highest_inner_index : variable->highest_index) + 1;
    return MAX(used, is_per_vertex ? variable->type->element->length : variable->type->length);
}

void
parser_check_builtin_length(struct parser *parser, const struct ir_variable *variable,
                            uint32_t length, uint32_t position)
{
    static const uint8_t partners[IR_BUILTIN_COUNT] = {
        [IR_BUILTIN_CLIP_DISTANCE] = IR_BUILTIN_CULL_DISTANCE,
        [IR_BUILTIN_CULL_DISTANCE] = IR_BUILTIN_CLIP_DISTANCE,
        [IR_BUILTIN_IN_CLIP_DISTANCE] = IR_BUILTIN_IN_CULL_DISTANCE,
        [IR_BUILTIN_IN_CULL_DISTANCE] = IR_BUILTIN_IN_CLIP_DISTANCE,
        [IR_BUILTIN_FRAGMENT_CLIP_DISTANCE] = IR_BUILTIN_FRAGMENT_CULL_DISTANCE,
        [IR_BUILTIN_FRAGMENT_CULL_DISTANCE] = IR_BUILTIN_FRAGMENT_CLIP_DISTANCE,
    };
    unsigned partner = partners[variable->builtin];
    if (!partner && length > TEXTURE_COORDINATE_COUNT)
        parser_error(parser, position, "%s cannot have more than gl_MaxTextureCoords (%d) elements",
                     variable->name, TEXTURE_COORDINATE_COUNT);
    if (partner && length + length_so_far(parser->builtins[partner]) > LIMIT_CLIP_DISTANCES)
        parser_error(parser, position,
                     "there cannot be more than gl_MaxClipDistances (%d) clip and cull distances",
                     LIMIT_CLIP_DISTANCES);
}
