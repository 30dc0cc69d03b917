#include "frontend/link/parts.h"

struct part
unnamed_part(const struct part *whole, uint32_t index)
{
    if (whole->type->base == IR_ARRAY) {
        const struct ir_type *element = whole->type->element;
        return (struct part){NULL, element, whole->slot + index * element->slot_count,
                             whole->component + index * element->component_count};
    }
    const struct ir_field *field = &whole->type->fields[index];
    return (struct part){NULL, field->type, whole->slot + field->first_slot,
                         whole->component + field->first_component};
}

const char *
part_name(struct arena *arena, const struct part *whole, uint32_t index)
{
    if (whole->type->base == IR_ARRAY)
        return arena_printf(arena, "%s[%u]", whole->name, index);

    const char *field = whole->type->fields[index].name;
    char *name = ARENA_JUNK_ARRAY(arena, char, strlen(whole->name) + strlen(field) + 2);
    char *dot = stpcpy(name, whole->name);
    *dot = '.';
    stpcpy(dot + 1, field);
    return name;
}

struct part
named_part(struct arena *arena, const struct part *whole, uint32_t index)
{
    struct part part = unnamed_part(whole, index);
    part.name = part_name(arena, whole, index);
    return part;
}
