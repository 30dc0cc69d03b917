/* Uniform, input and output blocks. Each field is given whatever it inherits from its block. */
#include "frontend/glsl/parse/declarations.h"
#include "frontend/ir/block_layout.h"

struct block {
    const struct qualifiers *qualifiers;
    enum ir_mode mode;
    enum ir_packing packing;
    struct members members;
    struct ir_qualifiers own; /* for the instance */
    bool has_offsets;
};

static enum ir_mode
block_mode(struct parser *parser, const struct qualifiers *qualifiers)
{
    uint32_t position = qualifiers->position;
    unsigned storage =
        QUALIFIER_BIT(TOKEN_UNIFORM) | QUALIFIER_BIT(TOKEN_IN) | QUALIFIER_BIT(TOKEN_OUT);
    if (parser->scope || !(qualifiers->words & storage))
        glsl_fatal(parser->unit, position, "a block must be a global 'uniform', 'in' or 'out'");
    parser_allow_qualifiers(parser, qualifiers, storage | QUALIFIER_BIT(TOKEN_LAYOUT), "a block");
    if (has_qualifier(qualifiers, TOKEN_UNIFORM)) {
        parser_require(parser, position, FEATURE_UNIFORM_BLOCKS, "a uniform block");
        return IR_MODE_UNIFORM;
    }
    enum ir_mode mode = has_qualifier(qualifiers, TOKEN_IN) ? IR_MODE_INPUT : IR_MODE_OUTPUT;
    parser_require(parser, position, FEATURE_GLSL_150_DESKTOP, "an input or output block");
    if (!parser_is_varying(parser, mode))
        parser_error(parser, position, "vertex inputs and fragment outputs cannot be in a block");
    return mode;
}

/* ---- Uniform blocks ---- */

static void
check_alignment(struct parser *parser, const struct block *block,
                const struct qualifiers *qualifiers)
{
    if (!has_layout(qualifiers, IR_ALIGN) && !has_layout(qualifiers, IR_OFFSET))
        return;
    int32_t alignment = layout_or(qualifiers, IR_ALIGN, 1);
    if (block->packing != IR_PACKING_STD140)
        parser_error(parser, qualifiers->position, "'offset' and 'align' need a std140 block");
    else if (!alignment || (alignment & (alignment - 1)))
        parser_error(parser, qualifiers->position, "'align' must be a power of two");
}

static void
qualify_uniform_members(struct parser *parser, struct block *block)
{
    const struct qualifiers *outer = block->qualifiers;
    parser_allow_layouts(parser, outer,
                         LAYOUT_BIT(LAYOUT_PACKING) | LAYOUT_BIT(LAYOUT_MATRIX) |
                             LAYOUT_BIT(IR_BINDING) | LAYOUT_BIT(IR_ALIGN),
                         "a uniform block");
    block->packing = layout_or(outer, LAYOUT_PACKING, parser->default_packing);
    block->own.matrix_layout = layout_or(outer, LAYOUT_MATRIX, parser->default_matrix_layout);
    copy_layouts(outer, LAYOUT_BIT(IR_BINDING), &block->own);
    check_alignment(parser, block, outer);

    const unsigned placing = LAYOUT_BIT(IR_OFFSET) | LAYOUT_BIT(IR_ALIGN);
    for (uint32_t i = 0; i < block->members.list.count; i++) {
        const struct qualifiers *inner = &block->members.list.items[i].qualifiers;
        struct ir_qualifiers *result = &block->members.fields[i].qualifiers;
        parser_allow_layouts(parser, inner, LAYOUT_BIT(LAYOUT_MATRIX) | placing, "this member");
        check_alignment(parser, block, inner);
        result->matrix_layout = layout_or(inner, LAYOUT_MATRIX, block->own.matrix_layout);
        copy_layouts(outer, LAYOUT_BIT(IR_ALIGN), result);
        copy_layouts(inner, placing, result);
        block->has_offsets |= has_layout(inner, IR_OFFSET);
    }
}

/* ---- Input and output blocks ---- */

static void
locate_members(struct parser *parser, struct block *block)
{
    bool has_start = has_layout(block->qualifiers, IR_LOCATION);
    bool first_has_own = has_layout(&block->members.list.items[0].qualifiers, IR_LOCATION);
    int64_t next = layout_or(block->qualifiers, IR_LOCATION, 0);
    for (uint32_t i = 0; i < block->members.list.count; i++) {
        const struct qualifiers *inner = &block->members.list.items[i].qualifiers;
        struct ir_field *field = &block->members.fields[i];
        bool has_own = has_layout(inner, IR_LOCATION);
        if (!has_start && has_own != first_has_own)
            parser_error(parser, inner->position,
                         "either the block, all its members or none of them must have a location");
        if (!has_start && !has_own && has_layout(inner, IR_COMPONENT))
            parser_error(parser, inner->position, "a component needs a location");
        if (!has_start && !has_own)
            continue;

        next = layout_or(inner, IR_LOCATION, MIN(next, IR_HUGE_SIZE));
        ir_set_layout(&field->qualifiers, IR_LOCATION, next);
        next += field->type->slot_count;
        parser_check_component(parser, inner, field->type);
        copy_layouts(inner, LAYOUT_BIT(IR_COMPONENT), &field->qualifiers);
    }
}

static void
capture_members(struct parser *parser, struct block *block)
{
    parser_apply_feedback(parser, block->qualifiers, &ir_void_type, parser->default_xfb_buffer,
                          &block->own);
    int32_t buffer = block->own.layout[IR_XFB_BUFFER];
    int64_t next = layout_or(block->qualifiers, IR_XFB_OFFSET, 0);
    for (uint32_t i = 0; i < block->members.list.count; i++) {
        const struct qualifiers *inner = &block->members.list.items[i].qualifiers;
        struct ir_field *field = &block->members.fields[i];
        if (layout_or(inner, IR_XFB_BUFFER, buffer) != buffer)
            parser_error(parser, inner->position, "a member must have its block's xfb_buffer");
        if (has_layout(block->qualifiers, IR_XFB_OFFSET))
            ir_set_layout(&field->qualifiers, IR_XFB_OFFSET, MIN(next, IR_HUGE_SIZE));
        parser_apply_feedback(parser, inner, field->type, buffer, &field->qualifiers);
        next = field->qualifiers.layout[IR_XFB_OFFSET] + 4 * (int64_t)field->type->component_count;
    }
}

static void
qualify_varying_members(struct parser *parser, struct block *block)
{
    unsigned allowed =
        LAYOUT_BIT(IR_LOCATION) | (block->mode == IR_MODE_OUTPUT ? LAYOUTS_FEEDBACK : 0);
    parser_allow_layouts(parser, block->qualifiers, allowed, "this block");
    for_each_item (member, &block->members.list)
        parser_allow_layouts(parser, &member->qualifiers, allowed | LAYOUT_BIT(IR_COMPONENT),
                             "this member");
    copy_layouts(block->qualifiers, LAYOUT_BIT(IR_LOCATION), &block->own);
    locate_members(parser, block);
    if (block->mode == IR_MODE_OUTPUT)
        capture_members(parser, block);
}

/* ---- Any block ---- */

static void
qualify_members(struct parser *parser, struct block *block)
{
    unsigned other_storage = QUALIFIERS_STORAGE & ~block->qualifiers->words;
    for (uint32_t i = 0; i < block->members.list.count; i++) {
        const struct member *member = &block->members.list.items[i];
        parser_allow_qualifiers(parser, &member->qualifiers,
                                ~(other_storage | QUALIFIER_BIT(TOKEN_SUBROUTINE)),
                                "a member of this block");
        parser_apply_interpolation(parser, &member->qualifiers, member->type, block->mode,
                                   &block->members.fields[i].qualifiers);
        if (member->type->has_sampler)
            parser_error(parser, member->name->position, "a block cannot hold a sampler");
        if (is_unsized(member->type) && parser->language->is_es)
            parser_error(parser, member->name->position, "in GLSL ES an array needs a size");
    }
    if (block->mode == IR_MODE_UNIFORM)
        qualify_uniform_members(parser, block);
    else
        qualify_varying_members(parser, block);
}

/* An input, an output and a uniform block may share a name, but nothing else may have it. */
static void
declare_block_name(struct parser *parser, const struct token *name, enum ir_mode mode)
{
    struct symbol *symbol = name->word->symbol;
    if (!symbol || symbol->kind != SYMBOL_BLOCK || (symbol->block_modes >> mode & 1)) {
        symbol = parser_declare(parser, name, SYMBOL_BLOCK);
        symbol->block_modes = 0;
    }
    symbol->block_modes |= 1u << mode;
}

static struct ir_variable *
declare_block_variable(struct parser *parser, const struct token *name, const struct ir_type *type,
                       enum ir_mode mode)
{
    struct ir_variable *variable =
        ir_new_variable(&parser->builder, ir_name_of(parser, name->word), type, mode);
    variable->is_read_only = mode != IR_MODE_OUTPUT;
    variable->is_implicitly_sized = is_unsized(type);
    parser_declare(parser, name, SYMBOL_VARIABLE)->variable = variable;
    return variable;
}

static void
declare_members(struct parser *parser, const struct block *block, const struct ir_type *type)
{
    for (uint32_t i = 0; i < type->length; i++) {
        struct ir_variable *variable = declare_block_variable(
            parser, block->members.list.items[i].name, type->fields[i].type, block->mode);
        variable->block = type;
        variable->block_field = i;
        variable->qualifiers = type->fields[i].qualifiers;
        copy_layouts(block->qualifiers, LAYOUT_BIT(IR_BINDING), &variable->qualifiers);
    }
}

static void
declare_instance(struct parser *parser, const struct block *block, const struct token *name,
                 const struct ir_type *type)
{
    bool is_per_vertex = block->mode == IR_MODE_INPUT && stage_is(parser, NV50CC_STAGE_GEOMETRY);
    const struct ir_type *of_one_vertex = is_per_vertex && type->element ? type->element : type;
    if (is_unsized(of_one_vertex))
        parser_error(parser, name->position, "this array of blocks needs a size");
    parser_check_inner_sizes(parser, type, name->position);
    for_each_item (member, &block->members.list) {
        parser_check_name(parser, member->name);
        if (of_one_vertex->base == IR_ARRAY && has_layout(&member->qualifiers, IR_LOCATION))
            parser_error(parser, member->name->position,
                         "a member of an array of blocks cannot have its own location");
    }
    struct ir_variable *variable = declare_block_variable(parser, name, type, block->mode);
    variable->block = ir_without_arrays(type);
    variable->qualifiers = block->own;
}

void
parse_block(struct parser *parser, const struct qualifiers *qualifiers)
{
    struct block block = {qualifiers, block_mode(parser, qualifiers)};
    const struct token *name = parser->token++;
    block.members = parse_members(parser);
    qualify_members(parser, &block);
    struct ir_type *interface =
        parser_record_type(parser, IR_INTERFACE, ir_name_of(parser, name->word), &block.members);
    interface->packing = block.packing;
    if (block.has_offsets && !parser->unit->compilation->error_count)
        check_block_layout(parser->unit->compilation,
                           sources_locate(&parser->unit->sources, name->position), interface);

    const struct ir_type *type = interface;
    const struct token *instance = next_is(parser, TOKEN_IDENTIFIER) ? parser->token++ : NULL;
    if (instance) {
        parser_require(parser, instance->position, FEATURE_GLSL_150, "a block's instance name");
        type = parse_array_suffix(parser, type);
    }
    expect_token(parser, TOKEN_SEMICOLON);
    if (block.mode == IR_MODE_INPUT && stage_is(parser, NV50CC_STAGE_GEOMETRY))
        type = parser_size_vertex_array(parser, type, name->position);
    parser_check_binding(parser, qualifiers, type, UNIFORM_BINDING_COUNT);

    if (word_is(name->word, "gl_PerVertex")) {
        parser_redeclare_per_vertex(parser, type, &block.members, block.mode, instance);
        return;
    }
    declare_block_name(parser, name, block.mode);
    if (instance)
        declare_instance(parser, &block, instance, type);
    else
        declare_members(parser, &block, type);
}
