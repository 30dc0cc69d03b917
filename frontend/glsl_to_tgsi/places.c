/* Finds where a variable, or a part of one, lies. */
#include "frontend/glsl_to_tgsi/translator.h"
#include "frontend/ir/builtin_variables.h"

void
find_variable(struct translator *translator, const struct ir_variable *variable,
              struct place *place)
{
    *place = (struct place){
        .type = variable->type,
        .whole_type = variable->type,
        .variable = variable,
        .lane_stride = 1,
    };
    bool is_plain_input =
        variable->mode == IR_MODE_INPUT && variable->builtin != IR_BUILTIN_FRAG_COORD;
    if (is_plain_input || variable->mode == IR_MODE_UNIFORM) {
        const struct placement *placement = &translator->translation->placements[variable->id];
        place->file = is_plain_input ? TGSI_FILE_INPUT : TGSI_FILE_CONSTANT;
        place->layout = placement->layout;
        place->word = place->layout ? placement->buffer * BUFFER_WORDS + place->layout->offset / 4
                                    : placement->first_register * 4;
        return;
    }

    struct storage *storage = storage_of(translator, variable);
    if (UNLIKELY(storage->alias)) {
        *place = *storage->alias;
        return;
    }
    place->file = TGSI_FILE_TEMPORARY;
    place->storage = storage;
    place->word = storage->first_register * 4;
}

static uint32_t
block_count(const struct ir_type *type)
{
    uint32_t count = 1;
    for (; type->base == IR_ARRAY; type = type->element)
        count *= type->length;
    return count;
}

/* Narrows a place to its first element, column or lane, and gives the words to the next. */
static uint32_t
enter_first_element(struct place *place)
{
    const struct ir_type *type = place->type;
    const struct member_layout *layout = place->layout;
    place->type = type->element;
    if (type->base != IR_ARRAY && !ir_is_matrix(type))
        return place->lane_stride;
    if (!layout)
        return type->element->slot_count * 4;
    if (ir_without_arrays(type)->base == IR_INTERFACE)
        return block_count(type->element) * BUFFER_WORDS;

    if (type->base == IR_ARRAY) {
        place->layout = layout->parts;
        place->word += layout->parts->offset / 4;
    } else if (layout->row_major) {
        place->lane_stride = layout->stride / 4;
        return 1;
    }
    return layout->stride / 4;
}

void
enter_part(struct place *place, uint32_t part)
{
    if (!ir_is_record(place->type)) {
        uint32_t stride = enter_first_element(place);
        place->word += part * stride;
        place->component += part * place->type->component_count;
        return;
    }

    const struct ir_field *field = &place->type->fields[part];
    place->type = field->type;
    place->component += field->first_component;
    if (place->layout)
        place->layout = &place->layout->parts[part];
    place->word += place->layout ? place->layout->offset / 4 : field->first_slot * 4;
}

/* As against uniforms, and constants, which can go to a table. */
static bool
is_costly_to_index(const struct translator *translator, const struct place *element)
{
    if (!element->storage)
        return element->file == TGSI_FILE_INPUT || element->type->has_sampler;
    const struct cell *cell = &element->storage->cells[element->component];
    return cell->scope == SCOPE_UNWRITTEN || !cell_is_known(translator, element->storage, cell) ||
           !is_constant(cell->value);
}

static void
enter_index(struct translator *translator, struct place *place, const struct ir_expr *index_expr)
{
    uint32_t count = ir_element_count(place->type);
    struct scalar index = evaluate_scalar(translator, index_expr);
    if (count == 1)
        index = constant_scalar(0);
    if (is_constant(index))
        index.index = MIN((uint32_t)MAX((int32_t)index.index, 0), count - 1);

    if (is_per_vertex(translator, place)) {
        place->vertex = index;
        place->type = place->type->element;
        return;
    }
    if (is_constant(index)) {
        enter_part(place, index.index);
        translator->computed_indices +=
            !ir_is_constant(index_expr) && is_costly_to_index(translator, place);
        return;
    }

    struct term *term = ARENA_NEW(translator->arena, struct term);
    *term = (struct term){.next = place->terms, .index = index, .count = count};
    term->word_stride = enter_first_element(place);
    term->component_stride = place->type->component_count;
    place->terms = term;
}

void
find_place(struct translator *translator, const struct ir_expr *expr, struct place *place)
{
    if (expr->op == IR_OP_VARIABLE) {
        find_variable(translator, expr->variable, place);
    } else if (expr->op == IR_OP_FIELD) {
        find_place(translator, expr->operands[0], place);
        enter_part(place, expr->field);
    } else if (expr->op == IR_OP_INDEX) {
        find_place(translator, expr->operands[0], place);
        enter_index(translator, place, expr->operands[1]);
    } else {
        *place = (struct place){.type = expr->type, .whole_type = expr->type, .lane_stride = 1};
        if (ir_is_constant(expr)) {
            place->constants = expr->components;
            return;
        }
        uint32_t count = expr->type->component_count;
        spend_steps(translator, count);
        struct scalar *values = ARENA_JUNK_ARRAY(translator->arena, struct scalar, count);
        evaluate(translator, expr, values);
        place->values = values;
    }
}
