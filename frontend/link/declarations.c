/* The rules for two declarations of one variable or block. */
#include "frontend/ir/block_layout.h"
#include "frontend/link/linker.h"

static const char *
mode_name(const struct ir_variable *variable)
{
    switch (variable->mode) {
    case IR_MODE_UNIFORM:
        return "uniform";
    case IR_MODE_BUFFER:
        return "buffer variable";
    case IR_MODE_INPUT:
    case IR_MODE_SYSTEM_VALUE:
        return "input";
    case IR_MODE_OUTPUT:
        return "output";
    default:
        return "global variable";
    }
}

static void
report_difference(struct linker *linker, const struct ir_variable *variable, const char *what)
{
    link_error(linker, "the declarations of %s '%s' differ in their %s", mode_name(variable),
               variable->name, what);
}

static void
check_fits(struct linker *linker, const struct ir_variable *unsized, const struct ir_type *sized)
{
    if (unsized->highest_index >= (int64_t)sized->length)
        link_error(linker, "%s '%s' is declared as %s, but another shader uses its element %d",
                   mode_name(unsized), unsized->name, sized->name, unsized->highest_index);
}

/* An unsized array takes its size from another declaration. */
static bool
reconcile_types(struct linker *linker, struct ir_variable *kept, const struct ir_variable *other)
{
    const struct ir_type *a = kept->type, *b = other->type;
    if (a->base != IR_ARRAY || b->base != IR_ARRAY || (a->length && b->length))
        return a == b || ir_types_match(a, b);
    if (!ir_types_match(a->element, b->element))
        return false;

    if (a->length) {
        check_fits(linker, other, a);
    } else if (b->length) {
        check_fits(linker, kept, b);
        ir_set_variable_type(kept, ir_array_type(linker->context, a->element, b->length));
        kept->is_implicitly_sized = other->is_implicitly_sized;
    }
    kept->highest_index = MAX(kept->highest_index, other->highest_index);
    return true;
}

/* A layout number that one declaration leaves out is taken from the other. */
static bool
reconcile_layout(struct ir_qualifiers *kept, const struct ir_qualifiers *other,
                 enum ir_layout which)
{
    if (!ir_has_layout(other, which))
        return true;
    if (ir_has_layout(kept, which))
        return kept->layout[which] == other->layout[which];
    ir_set_layout(kept, which, other->layout[which]);
    return true;
}

static void
reconcile_layouts(struct linker *linker, struct ir_variable *kept, const struct ir_variable *other)
{
    static const char *const names[IR_LAYOUT_COUNT] = {
        [IR_LOCATION] = "location",     [IR_INDEX] = "index",
        [IR_COMPONENT] = "component",   [IR_BINDING] = "binding",
        [IR_XFB_BUFFER] = "xfb_buffer", [IR_XFB_OFFSET] = "xfb_offset",
        [IR_XFB_STRIDE] = "xfb_stride", [IR_STREAM] = "stream",
    };
    struct ir_qualifiers *a = &kept->qualifiers;
    const struct ir_qualifiers *b = &other->qualifiers;
    if (ir_has_layout(a, IR_LOCATION) && ir_has_layout(b, IR_LOCATION) &&
        layout_or(a, IR_COMPONENT, 0) != layout_or(b, IR_COMPONENT, 0)) {
        report_difference(linker, kept, "component");
        return;
    }
    for_each_bit (which, b->given)
        if (names[which] && !reconcile_layout(a, b, which))
            report_difference(linker, kept, names[which]);
}

static void
reconcile_initializers(struct linker *linker, struct ir_variable *kept,
                       const struct ir_variable *other)
{
    const struct ir_expr *a = kept->initializer, *b = other->initializer;
    if (!a)
        kept->initializer = other->initializer;
    else if (b && memcmp(a->components, b->components, 4 * a->type->component_count) != 0)
        report_difference(linker, kept, "initial values");
}

bool
interpolations_agree(const struct linker *linker, const struct ir_qualifiers *a,
                     const struct ir_qualifiers *b)
{
    /* Desktop GLSL wants the same word on both sides; in GLSL ES none means smooth. */
    return a->interpolation == b->interpolation || !linker->version ||
           (linker->is_es && a->interpolation <= IR_SMOOTH && b->interpolation <= IR_SMOOTH);
}

/* The types match. */
static bool
field_precisions_agree(const struct ir_type *a, const struct ir_type *b)
{
    a = ir_without_arrays(a);
    b = ir_without_arrays(b);
    for (uint32_t i = 0; a != b && i < a->length; i++)
        if (a->fields[i].qualifiers.precision != b->fields[i].qualifiers.precision ||
            !field_precisions_agree(a->fields[i].type, b->fields[i].type))
            return false;
    return true;
}

static void
compare_precisions(struct linker *linker, const struct ir_variable *a, const struct ir_variable *b)
{
    /* Past that size a variable cannot be used, and nested structs could take very long. */
    if (!linker->is_es || a->block || a->builtin ||
        a->type->slot_count > MOST_PROVISIONAL_CONSTANTS)
        return;
    if (a->qualifiers.precision == b->qualifiers.precision &&
        field_precisions_agree(a->type, b->type))
        return;
    if (linker->version >= 300 || (a->is_used && b->is_used))
        report_difference(linker, a, "precision");
    else
        link_warning(linker, "the declarations of %s '%s' differ in their precision", mode_name(a),
                     a->name);
}

/* A shader that only mentions a built-in takes it as another shader redeclares it. */
static void
reconcile_qualifiers(struct linker *linker, struct ir_variable *kept,
                     const struct ir_variable *other)
{
    struct ir_qualifiers *a = &kept->qualifiers;
    const struct ir_qualifiers *b = &other->qualifiers;
    a->precise |= b->precise;
    if (kept->builtin && !(kept->is_redeclared && other->is_redeclared)) {
        a->invariant |= b->invariant;
        a->centroid |= b->centroid;
        a->interpolation = MAX(a->interpolation, b->interpolation);
        kept->is_redeclared |= other->is_redeclared;
    } else if (a->invariant != b->invariant) {
        report_difference(linker, kept, "invariant qualifier");
    } else if (a->centroid != b->centroid || a->sample != b->sample) {
        report_difference(linker, kept, "centroid or sample qualifier");
    } else if (MAX(a->interpolation, IR_SMOOTH) != MAX(b->interpolation, IR_SMOOTH)) {
        report_difference(linker, kept, "interpolation qualifier");
    }
}

void
reconcile_variables(struct linker *linker, struct ir_variable *kept,
                    const struct ir_variable *other)
{
    if (kept->mode != other->mode)
        link_fatal(linker, "'%s' is declared both as %s and as %s", kept->name, mode_name(kept),
                   mode_name(other));
    if (!reconcile_types(linker, kept, other))
        link_fatal(linker, "%s '%s' is declared both as %s and as %s%s", mode_name(kept),
                   kept->name, kept->type->name, other->type->name,
                   strcmp(kept->type->name, other->type->name) ? "" : " with other fields");
    if (!kept->block != !other->block)
        link_fatal(linker, "%s '%s' is declared both inside and outside a block", mode_name(kept),
                   kept->name);
    if (kept->block && strcmp(kept->block->name, other->block->name) != 0)
        link_fatal(linker, "%s '%s' is a member of both block '%s' and block '%s'", mode_name(kept),
                   kept->name, kept->block->name, other->block->name);

    if (!kept->block)
        reconcile_layouts(linker, kept, other);
    reconcile_initializers(linker, kept, other);
    reconcile_qualifiers(linker, kept, other);
    compare_precisions(linker, kept, other);
}

/* What differs between two members, or NULL. */
static const char *
member_difference(const struct linker *linker, const struct ir_field *field_a,
                  const struct ir_field *field_b)
{
    const struct ir_qualifiers *a = &field_a->qualifiers, *b = &field_b->qualifiers;
    if (strcmp(field_a->name, field_b->name) != 0)
        return "name";
    if (!ir_types_match(field_a->type, field_b->type))
        return "type";
    if ((a->matrix_layout == IR_ROW_MAJOR) != (b->matrix_layout == IR_ROW_MAJOR))
        return "matrix layout";
    if (layout_or(a, IR_LOCATION, -1) != layout_or(b, IR_LOCATION, -1) ||
        layout_or(a, IR_COMPONENT, 0) != layout_or(b, IR_COMPONENT, 0))
        return "location";
    if (linker->version && (a->centroid != b->centroid || a->sample != b->sample))
        return "centroid or sample qualifier";
    if (!interpolations_agree(linker, a, b) &&
        !linker->compilation->settings->options[OPTION_INTERPOLATION_MISMATCH])
        return "interpolation qualifier";
    return NULL;
}

void
compare_block_members(struct linker *linker, const struct ir_type *a, const struct ir_type *b)
{
    if (a->length != b->length)
        link_fatal(linker, "block '%s' is declared both with %u and with %u members", a->name,
                   a->length, b->length);
    for (uint32_t i = 0; i < a->length; i++) {
        const char *what = member_difference(linker, &a->fields[i], &b->fields[i]);
        if (what)
            link_fatal(linker, "the declarations of block '%s' differ in the %s of member '%s'",
                       a->name, what, a->fields[i].name);
    }
}

static void
compare_offsets(struct linker *linker, const struct ir_type *a, const struct ir_type *b)
{
    struct member_layout layout_a, layout_b;
    lay_out_block(linker->compilation, a, &layout_a);
    lay_out_block(linker->compilation, b, &layout_b);
    for (uint32_t i = 0; i < a->length; i++)
        if (layout_a.parts[i].offset != layout_b.parts[i].offset)
            link_fatal(linker, "the declarations of block '%s' differ in the offset of member '%s'",
                       a->name, a->fields[i].name);
}

void
reconcile_blocks(struct linker *linker, struct ir_variable *kept, const struct ir_variable *other)
{
    const char *name = kept->block->name;
    compare_block_members(linker, kept->block, other->block);
    if (kept->block->packing != other->block->packing)
        link_error(linker, "the declarations of block '%s' differ in their packing", name);
    else if (kept->mode == IR_MODE_UNIFORM || kept->mode == IR_MODE_BUFFER)
        compare_offsets(linker, kept->block, other->block);
    if (!reconcile_layout(&kept->qualifiers, &other->qualifiers, IR_BINDING))
        link_error(linker, "the declarations of block '%s' differ in their binding", name);

    if (is_block_instance(kept) != is_block_instance(other))
        link_fatal(linker, "block '%s' is declared both with and without an instance name", name);
    if (!is_block_instance(kept))
        return;
    if (kept->name != other->name && (kept->mode == IR_MODE_INPUT || kept->mode == IR_MODE_OUTPUT))
        link_fatal(linker, "block '%s' is named both '%s' and '%s' in one stage", name, kept->name,
                   other->name);
    if (!reconcile_types(linker, kept, other))
        link_fatal(linker, "block '%s' is declared both as %s and as %s", name, kept->type->name,
                   other->type->name);
}
