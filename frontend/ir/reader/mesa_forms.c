/* Mesa's own variables and operators, put into our terms. */
#include "frontend/ir/reader/recovered.h"

static struct ir_variable *
builtin_variable(struct reader *reader, enum ir_builtin_id id)
{
    struct ir_variable *variable = ir_shader_builtin(reader->builder.shader, id);
    return variable ? variable : ir_new_builtin(&reader->builder, id);
}

/* ---- Stand-ins: gl_ClipDistanceMESA, gl_out_FragData0, gl_in_TexCoord0 and the like ----
 *
 * Each becomes a plain global, filled from the built-in before main or copied to it afterwards. */

static void
copy(struct ir_builder *builder, bool is_outward, struct ir_expr *stand_in, struct ir_expr *real)
{
    ir_assign(builder, is_outward ? real : stand_in, is_outward ? stand_in : real);
}

static void
copy_distances(struct ir_builder *builder, bool is_outward, struct ir_expr *vectors,
               struct ir_expr *floats)
{
    bool is_per_vertex = vectors->type->element->base == IR_ARRAY;
    for (uint32_t i = 0; i < vectors->type->length; i++) {
        struct ir_expr *element = ir_element(builder, vectors, i);
        if (is_per_vertex)
            copy_distances(builder, is_outward, element, ir_element(builder, floats, i));
        for (unsigned lane = 0; !is_per_vertex && lane < 4; lane++)
            copy(builder, is_outward, ir_lanes(builder, element, lane, 1),
                 ir_element(builder, floats, 4 * i + lane));
    }
}

static void
copy_stand_in(struct ir_builder *builder, const struct stand_in *stand_in)
{
    bool is_outward = stand_in->builtin->mode == IR_MODE_OUTPUT;
    struct ir_expr *real = ir_use(stand_in->builtin);
    if (stand_in->variable->type->base == IR_ARRAY)
        copy_distances(builder, is_outward, ir_use(stand_in->variable), real);
    else
        copy(builder, is_outward, ir_use(stand_in->variable),
             ir_element(builder, real, stand_in->index));
}

void
copy_out_stand_ins(struct reader *reader)
{
    for_each_item (stand_in, &reader->stand_ins)
        copy_stand_in(&reader->builder, stand_in);
}

static void
add_stand_in(struct reader *reader, struct stand_in stand_in)
{
    stand_in.variable->mode = IR_MODE_GLOBAL;
    stand_in.variable->qualifiers = (struct ir_qualifiers){0};
    ir_name_privately(reader->context, stand_in.variable);
    if (stand_in.builtin->mode == IR_MODE_OUTPUT)
        VECTOR_PUSH(reader->builder.arena, &reader->stand_ins, stand_in);
    else
        copy_stand_in(&reader->builder, &stand_in);
}

static struct ir_variable *
builtin_behind(struct reader *reader, const struct ir_variable *variable, const char *name)
{
    enum nv50cc_stage stage = reader->builder.shader->stage;
    bool is_in_gl_in = stage == NV50CC_STAGE_GEOMETRY && variable->mode == IR_MODE_INPUT;
    enum ir_builtin_id id = ir_find_builtin(stage, name, strlen(name), is_in_gl_in);
    if (!id || ir_builtins[id].mode != variable->mode)
        READ_FAIL(reader, "a %s shader has no `%s'", ir_stage_words.words[stage], variable->name);
    return builtin_variable(reader, id);
}

static void
adopt_clip_distances(struct reader *reader, struct ir_variable *variable)
{
    struct ir_variable *builtin = builtin_behind(reader, variable, "gl_ClipDistance");
    bool is_per_vertex = builtin->type->nesting == 2;
    const struct ir_type *vectors = variable->type;
    if (vectors->nesting != builtin->type->nesting || vectors->length > 6 ||
        ir_without_arrays(vectors) != ir_vector_type(IR_FLOAT, 4) ||
        (is_per_vertex ? vectors->element : vectors)->length > LIMIT_CLIP_DISTANCES / 4)
        READ_FAIL(reader, "`%s' cannot have the type %s", variable->name, vectors->name);

    const struct ir_type *floats =
        ir_array_type(reader->context, ir_scalar_type(IR_FLOAT),
                      4 * (is_per_vertex ? vectors->element : vectors)->length);
    ir_set_variable_type(
        builtin, is_per_vertex ? ir_array_type(reader->context, floats, vectors->length) : floats);
    builtin->is_implicitly_sized = false;
    add_stand_in(reader, (struct stand_in){variable, builtin});
}

static bool
adopt_array_element(struct reader *reader, struct ir_variable *variable, const char *prefix,
                    const char *array)
{
    struct word index = word_of(variable->name);
    if (!word_take_prefix(&index, prefix) || index.length != 1 || index.text[0] < '0' ||
        index.text[0] > '7' || variable->type != ir_vector_type(IR_FLOAT, 4))
        return false;
    struct ir_variable *builtin = builtin_behind(reader, variable, array);
    if (builtin->type->element != variable->type)
        return false;
    builtin->qualifiers.centroid |= variable->qualifiers.centroid;
    builtin->qualifiers.invariant |= variable->qualifiers.invariant;
    builtin->qualifiers.interpolation = variable->qualifiers.interpolation;
    add_stand_in(reader, (struct stand_in){variable, builtin, index.text[0] - '0'});
    return true;
}

static bool
adopt_stand_in(struct reader *reader, struct ir_variable *variable)
{
    if (!strcmp(variable->name, "gl_ClipDistanceMESA")) {
        adopt_clip_distances(reader, variable);
        return true;
    }
    return adopt_array_element(reader, variable, "gl_out_FragData", "gl_FragData") ||
           adopt_array_element(reader, variable, "gl_out_TexCoord", "gl_TexCoord") ||
           adopt_array_element(reader, variable, "gl_in_TexCoord", "gl_TexCoord");
}

/* ---- Built-ins ---- */

struct ir_expr *
mesa_gl_in_member(struct reader *reader, struct ir_expr *vertex, struct word name)
{
    enum ir_builtin_id id =
        ir_find_builtin(reader->builder.shader->stage, name.text, name.length, true);
    if (!id)
        READ_FAIL(reader, "gl_in has no member `%.*s'", WORD_ARGUMENTS(name));
    struct ir_variable *member = builtin_variable(reader, id);
    ir_set_variable_type(
        member, ir_array_type(reader->context, member->type->element, reader->gl_in->type->length));
    member->is_implicitly_sized = !member->type->length;
    return ir_index(&reader->builder, ir_use(member), vertex);
}

struct ir_expr *
mesa_size_gl_in_member(struct reader *reader, struct ir_expr *value, const struct ir_type *type)
{
    struct ir_variable *member = ir_root_variable(value);
    if (!member || !ir_builtins[member->builtin].per_vertex || value->op != IR_OP_INDEX ||
        value->type->base != IR_ARRAY || value->type->length || type->base != IR_ARRAY ||
        type->element != value->type->element)
        return value;
    ir_set_variable_type(member, ir_array_type(reader->context, type, member->type->length));
    ir_refresh_types(reader->builder.shader);
    return ir_index(&reader->builder, value->operands[0], value->operands[1]);
}

/* False if it has no place among the shader's variables. */
static bool
adopt_builtin(struct reader *reader, struct ir_variable *variable, struct global *global)
{
    if (variable->mode == IR_MODE_GLOBAL) {
        /* The rest are outputs that Mesa's linker found unread. */
        if (strncmp(variable->name, "gl_M", 4) != 0)
            return true;
        global->is_constant = variable->initializer;
        if (!global->is_constant)
            global->loss = "the text does not give the value of a built-in constant";
        return false;
    }
    if (!strcmp(variable->name, "gl_in") && variable->type->base == IR_ARRAY) {
        reader->gl_in = variable;
        return false;
    }

    ir_identify_builtin(reader, variable);
    if (variable->builtin) {
        variable->qualifiers.given = 0;
        if (variable->mode == IR_MODE_SYSTEM_VALUE)
            variable->qualifiers.interpolation = IR_INTERPOLATION_NONE;
    } else if (!adopt_stand_in(reader, variable)) {
        global->loss =
            arena_printf(reader->builder.arena, "a %s shader on Tesla has no `%s'",
                         ir_stage_words.words[reader->builder.shader->stage], variable->name);
        return false;
    }
    return true;
}

/* ---- Blocks ---- */

static void
join_block(struct ir_variable *variable, const struct ir_type *block,
           const struct declared *declared)
{
    variable->block = block;
    if (declared && ir_has_layout(&declared->layout, IR_BINDING))
        ir_set_layout(&variable->qualifiers, IR_BINDING, declared->layout.layout[IR_BINDING]);
}

static void
adopt_uniform(struct reader *reader, struct ir_variable *variable)
{
    const struct ir_recovered *recovered = recovered_facts(reader->context);
    struct word name = word_of(variable->name);
    const struct declared *member = find_declared(recovered, DECLARED_MEMBER, name);
    const struct declared *value = find_declared(recovered, DECLARED_VARIABLE, name);
    const struct ir_type *declared_type = value ? value->type : variable->type;
    if (member) {
        variable->block_field = ir_find_field(member->type, name.text, name.length);
        variable->qualifiers = member->type->fields[variable->block_field].qualifiers;
        declared_type = member->type->fields[variable->block_field].type;
        join_block(variable, member->type, member);
    }
    if (!ir_types_match(declared_type, variable->type))
        READ_FAIL(reader, "`%s' has the type %s, but ir_declarations gives it %s", variable->name,
                  variable->type->name, declared_type->name);

    if (value && value->components)
        variable->initializer = ir_constant(&reader->builder, variable->type, value->components);
}

void
adopt_mesa_global(struct reader *reader, struct ir_variable *variable, struct global *global)
{
    /* Mesa marks all that feeds an invariant output; we work that out again. */
    variable->qualifiers.invariant &= variable->mode == IR_MODE_OUTPUT;
    variable->is_implicitly_sized = variable->type->base == IR_ARRAY && !variable->type->length;

    const struct ir_type *element = ir_without_arrays(variable->type);
    if (!strncmp(variable->name, "gl_", 3)) {
        if (!adopt_builtin(reader, variable, global))
            return;
    } else if (element->base == IR_INTERFACE && variable->mode != IR_MODE_GLOBAL) {
        const struct ir_recovered *recovered = recovered_facts(reader->context);
        join_block(variable, element,
                   find_declared(recovered, DECLARED_TYPE, word_of(element->name)));
    } else if (variable->mode == IR_MODE_UNIFORM) {
        adopt_uniform(reader, variable);
    }

    if (variable->mode != IR_MODE_UNIFORM)
        variable->initializer = NULL; /* an assignment does the work */
    if (variable->mode == IR_MODE_GLOBAL)
        variable->qualifiers = (struct ir_qualifiers){.precise = variable->qualifiers.precise};
    if (!global->loss)
        VECTOR_PUSH(reader->builder.arena, &reader->builder.shader->variables, variable);
}

/* ---- Mesa 17's ubo_load ----
 *
 * The text has lost the members but kept their offsets, so each block becomes an array of uvec4. It
 * is as large as a block can be until finish_mesa_shader sees how much is read. */

void
size_loaded_block(struct ir_context *context, struct ir_variable *words, uint32_t vector_count)
{
    struct ir_field *field = ARENA_NEW(context->arena, struct ir_field);
    field->name = words->name;
    field->type = ir_array_type(context, ir_vector_type(IR_UINT, 4), vector_count);
    struct ir_type *block = ir_record_type(context, IR_INTERFACE, words->name, field, 1);
    block->packing = IR_PACKING_STD140;
    words->block = block;
    ir_set_variable_type(words, field->type);
}

static struct ir_variable *
loaded_block(struct reader *reader, uint32_t index)
{
    struct ir_builder *builder = &reader->builder;
    if (!reader->loaded_blocks[index]) {
        const char *name = arena_printf(builder->arena, "%s_block_%u",
                                        ir_stage_words.words[builder->shader->stage], index);
        struct ir_variable *words = ir_new_variable(
            builder, ir_intern_string(reader->context, name), NULL, IR_MODE_UNIFORM);
        words->is_read_only = true;
        size_loaded_block(reader->context, words, LIMIT_CONSTANT_BUFFER_BYTES / 16);
        reader->loaded_blocks[index] = words;
        reader->has_block_loads = true;
    }
    return reader->loaded_blocks[index];
}

struct ir_expr *
mesa_block_load(struct reader *reader, const struct ir_type *type, struct ir_expr *block,
                struct ir_expr *offset)
{
    struct ir_builder *builder = &reader->builder;
    const struct ir_type *uint_type = ir_scalar_type(IR_UINT);
    if (!ir_is_scalar_or_vector(type) || offset->type != uint_type || !ir_is_constant(block) ||
        block->components[0] >= ARRAY_LENGTH(reader->loaded_blocks))
        READ_FAIL(reader, "`ubo_load' needs a constant block index and a uint offset");

    offset = ir_reusable(builder, offset);
    struct ir_expr *row = ir_binary(builder, IR_OP_RSHIFT, offset, ir_uint(builder, 4));
    struct ir_expr *value =
        ir_index(builder, ir_use(loaded_block(reader, block->components[0])), row);
    if (type->rows > 2) {
        value = ir_lanes(builder, value, 0, type->rows); /* std140 starts these on a vector */
    } else {
        struct ir_expr *word = ir_binary(builder, IR_OP_RSHIFT, offset, ir_uint(builder, 2));
        struct ir_expr *lane = ir_binary(builder, IR_OP_BIT_AND, word, ir_uint(builder, 3));
        struct ir_expr *parts[2] = {ir_index(builder, value, lane)};
        parts[1] =
            ir_index(builder, value, ir_binary(builder, IR_OP_BIT_OR, lane, ir_uint(builder, 1)));
        value = ir_construct(builder, ir_vector_type(IR_UINT, type->rows), parts, type->rows);
    }
    return type->base == IR_FLOAT ? ir_unary(builder, IR_OP_BITCAST_U2F, value)
                                  : ir_convert(builder, value, type->base);
}
