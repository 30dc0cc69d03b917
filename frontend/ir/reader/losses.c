/* Completes a shader from Mesa's text with what that text does not say. */
#include "frontend/ir/reader/recovered.h"

enum note { NOTE_ORIGIN, NOTE_UNIFORMS, NOTE_BLOCK_LOADS, NOTE_VARYING_BLOCKS, NOTE_PRODUCER };

static void
note_once(struct reader *reader, enum note note)
{
    static const char *const texts[] = {
        [NOTE_ORIGIN] = "printed IR does not show gl_FragCoord's layout; took a lower-left origin "
                        "(--option origin_upper_left, pixel_center_integer)",
        [NOTE_UNIFORMS] =
            "printed IR does not show uniform blocks, nor Mesa 17's initialisers; took "
            "plain uniforms (--option ir_declarations)",
        [NOTE_BLOCK_LOADS] = "this IR reads uniform blocks by offset; each is given as an array of "
                             "uvec4, named by its stage and its index there",
        [NOTE_VARYING_BLOCKS] =
            "printed IR does not show the qualifiers in a block of varyings; took "
            "smooth floats and flat integers (--option ir_declarations)",
        [NOTE_PRODUCER] = "nothing shows which Mesa printed this IR; took its locations as Mesa 22 "
                          "and later number them (--option ir_producer)",
    };
    struct ir_recovered *recovered = recovered_facts(reader->context);
    if (!(recovered->notes >> note & 1))
        report_warning(reader->context->compilation, NO_LOCATION, "%s", texts[note]);
    recovered->notes |= 1u << note;
}

/* ---- Locations ---- */

enum producer { PRODUCER_UNKNOWN, MESA_17, MESA_22 };

static enum producer
producer_of_text(struct nv50cc_bytes text)
{
    static const struct {
        const char *text;
        enum producer producer;
    } marks[] = {
        {"location=15 shader_in ) vec", MESA_22},
        {"(temporary ) vec4 gl_", MESA_17},
        {"shader_in ) bool gl_FrontFacing", MESA_17},
        {"flat) bool gl_FrontFacing", MESA_22},
        {" packed:", MESA_17},
        {"location=31 ", MESA_17},
        {" - (", MESA_22},
        {" > (", MESA_17},
        {" <= (", MESA_17},
        {" 0 1 () () )", MESA_22},
        {" 0 1 () )", MESA_17},
        {"p ) ", MESA_22}, /* a precision */
    };
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++)
        if (text.size && memmem(text.data, text.size, marks[i].text, strlen(marks[i].text)))
            return marks[i].producer;
    return PRODUCER_UNKNOWN;
}

/* One answer serves the whole request, so that the stages agree on their varyings. */
static bool
is_from_mesa_17(struct reader *reader)
{
    struct ir_recovered *recovered = recovered_facts(reader->context);
    const struct nv50cc_request *request = reader->context->request;
    if (!recovered->producer)
        recovered->producer = reader->settings->options[OPTION_IR_PRODUCER];

    if (!recovered->producer && reader->has_output_shadows)
        recovered->producer = MESA_17;
    for (size_t i = 0; !recovered->producer && i < request->shader_count; i++)
        if (request->shaders[i].language == NV50CC_LANGUAGE_IR)
            recovered->producer = producer_of_text(request->shaders[i].source);
    if (!recovered->producer) {
        recovered->producer = MESA_22;
        note_once(reader, NOTE_PRODUCER);
    }
    return recovered->producer == MESA_17;
}

/* The value of the Mesa enum that GLSL's location 0 has. */
static int32_t
first_location(struct reader *reader, const struct ir_variable *variable)
{
    enum nv50cc_stage stage = reader->builder.shader->stage;
    if (stage == NV50CC_STAGE_FRAGMENT && variable->mode == IR_MODE_OUTPUT)
        return 4;
    if (stage == NV50CC_STAGE_VERTEX && variable->mode == IR_MODE_INPUT)
        return is_from_mesa_17(reader) ? 17 : 15;
    return is_from_mesa_17(reader) ? 31 : 32;
}

static void
translate_location(struct reader *reader, struct ir_variable *variable)
{
    struct ir_qualifiers *qualifiers = &variable->qualifiers;
    if (variable->mode == IR_MODE_UNIFORM) {
        /* Mesa 17's linker puts its own bookkeeping there. */
        if (variable->block || (reader->builder.shader->is_prelinked && is_from_mesa_17(reader)))
            qualifiers->given &= ~(1u << IR_LOCATION);
        return;
    }
    qualifiers->layout[IR_LOCATION] -= first_location(reader, variable);
    if (qualifiers->layout[IR_LOCATION] < 0)
        report_fatal(reader->context->compilation, variable->where,
                     "the location of `%s' is one of Mesa's built-in ones; is the stage, or "
                     "--option ir_producer, wrong?",
                     variable->name);
}

/* Dual-source blending gives two outputs one location, and the text does not say which is which. */
static void
supply_output_indices(struct reader *reader)
{
    const struct ir_variable *first_sources[LIMIT_DRAW_BUFFERS] = {0};
    for_each_item (item, &reader->builder.shader->variables) {
        struct ir_variable *output = *item;
        uint32_t location = output->qualifiers.layout[IR_LOCATION];
        if (output->mode != IR_MODE_OUTPUT || !ir_has_layout(&output->qualifiers, IR_LOCATION) ||
            location >= LIMIT_DRAW_BUFFERS)
            continue;
        const struct declared *declared = find_declared(recovered_facts(reader->context),
                                                        DECLARED_VARIABLE, word_of(output->name));
        if (declared && declared->layout.layout[IR_INDEX])
            ir_set_layout(&output->qualifiers, IR_INDEX, declared->layout.layout[IR_INDEX]);
        else if (!first_sources[location])
            first_sources[location] = output;
        else if (!ir_has_layout(&output->qualifiers, IR_COMPONENT))
            report_fatal(reader->context->compilation, output->where,
                         "`%s' and `%s' share a location, and printed IR does not show which is "
                         "the second source for blending; say, for instance, --option "
                         "ir_declarations='layout(index = 1) out %s %s;'",
                         first_sources[location]->name, output->name, output->type->name,
                         output->name);
    }
}

/* ---- Layouts ---- */

static enum ir_primitive
primitive_of_inputs(const struct reader *reader)
{
    uint32_t vertex_count = reader->gl_in ? reader->gl_in->type->length : 0;
    for_each_item (variable, &reader->builder.shader->variables)
        if (!vertex_count && (*variable)->mode == IR_MODE_INPUT)
            vertex_count = (*variable)->type->length;
    for (enum ir_primitive primitive = IR_POINTS; primitive <= IR_TRIANGLES_ADJACENCY; primitive++)
        if (ir_primitive_vertex_count(primitive) == vertex_count)
            return primitive;
    return IR_PRIMITIVE_NONE;
}

static void
supply_geometry_layout(struct reader *reader)
{
    static const uint8_t outputs[] = {IR_PRIMITIVE_NONE, IR_POINTS, IR_LINE_STRIP,
                                      IR_TRIANGLE_STRIP};
    const struct settings *settings = reader->settings;
    struct ir_shader *shader = reader->builder.shader;
    shader->input_primitive = settings->options[OPTION_GEOMETRY_INPUT];
    if (!shader->input_primitive)
        shader->input_primitive = primitive_of_inputs(reader);
    shader->output_primitive = outputs[settings->options[OPTION_GEOMETRY_OUTPUT]];
    if (settings->option_given[OPTION_MAX_VERTICES])
        shader->max_vertices = settings->options[OPTION_MAX_VERTICES];

    if (shader->main &&
        (!shader->input_primitive || !shader->output_primitive || shader->max_vertices < 0))
        report_fatal(reader->context->compilation, NO_LOCATION,
                     "printed IR does not show a geometry shader's layout; give%s%s%s",
                     shader->input_primitive ? "" : " --option geometry_input=PRIMITIVE",
                     shader->output_primitive ? "" : " --option geometry_output=PRIMITIVE",
                     shader->max_vertices >= 0 ? "" : " --option max_vertices=COUNT");
}

static void
supply_window_layout(struct reader *reader)
{
    const struct settings *settings = reader->settings;
    struct ir_shader *shader = reader->builder.shader;
    shader->origin_upper_left = settings->options[OPTION_ORIGIN_UPPER_LEFT];
    shader->pixel_center_integer = settings->options[OPTION_PIXEL_CENTER_INTEGER];
    if (!settings->option_given[OPTION_ORIGIN_UPPER_LEFT] &&
        !settings->option_given[OPTION_PIXEL_CENTER_INTEGER])
        note_once(reader, NOTE_ORIGIN);
}

/* ---- The shader ---- */

/* Every compiled shader declares one of these; the linker drops them unless they are used. */
static bool
shows_compiled_form(const struct ir_variable *variable)
{
    return !variable->is_used && (variable->builtin == IR_BUILTIN_POINT_SIZE ||
                                  variable->builtin == IR_BUILTIN_FRAG_COORD ||
                                  variable->builtin == IR_BUILTIN_FRONT_FACING ||
                                  variable->builtin == IR_BUILTIN_POINT_COORD);
}

static bool
is_worth_keeping(const struct reader *reader, const struct ir_variable *variable)
{
    if (variable->is_used)
        return true;
    /* With ubo_load, the members of blocks are still declared, as if they were plain uniforms. */
    return !variable->builtin && variable->mode != IR_MODE_GLOBAL &&
           !(reader->has_block_loads && variable->mode == IR_MODE_UNIFORM);
}

static void
complete_variable(struct reader *reader, struct ir_variable *variable)
{
    if (ir_has_layout(&variable->qualifiers, IR_LOCATION))
        translate_location(reader, variable);
    if (variable->builtin == IR_BUILTIN_FRAG_COORD)
        supply_window_layout(reader);
    if (variable->mode == IR_MODE_UNIFORM && !variable->initializer &&
        !strncmp(variable->name, "constarray_", 11))
        report_warning(reader->context->compilation, variable->where,
                       "Mesa 17 made the uniform `%s' from a constant array, and did not print its "
                       "values; upload them, or give them with --option ir_declarations",
                       variable->name);
    if (variable->builtin || reader->settings->option_given[OPTION_IR_DECLARATIONS])
        return;
    if (variable->mode == IR_MODE_UNIFORM && !variable->block && !variable->type->has_sampler)
        note_once(reader, NOTE_UNIFORMS);
    if (variable->mode != IR_MODE_UNIFORM && variable->block)
        note_once(reader, NOTE_VARYING_BLOCKS);
}

static void
trim_loaded_blocks(struct reader *reader)
{
    note_once(reader, NOTE_BLOCK_LOADS);
    for (size_t i = 0; i < ARRAY_LENGTH(reader->loaded_blocks); i++) {
        struct ir_variable *words = reader->loaded_blocks[i];
        if (words && !words->has_dynamic_index)
            size_loaded_block(reader->context, words, words->highest_index + 1);
    }
}

void
finish_mesa_shader(struct reader *reader)
{
    struct ir_shader *shader = reader->builder.shader;
    shader->is_compatibility = true;
    shader->is_prelinked = true;
    for_each_item (variable, &shader->variables)
        shader->is_prelinked &= !shows_compiled_form(*variable);
    if (shader->stage == NV50CC_STAGE_GEOMETRY)
        supply_geometry_layout(reader);
    if (reader->has_block_loads)
        trim_loaded_blocks(reader);

    uint32_t kept_count = 0;
    for_each_item (variable, &shader->variables) {
        if (is_worth_keeping(reader, *variable)) {
            complete_variable(reader, *variable);
            shader->variables.items[kept_count++] = *variable;
        }
    }
    shader->variables.count = kept_count;
    if (shader->stage == NV50CC_STAGE_FRAGMENT)
        supply_output_indices(reader);
}
