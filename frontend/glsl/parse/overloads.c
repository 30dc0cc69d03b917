/* Finds the function that a call or a second declaration means. */
#include "frontend/glsl/parse/parser.h"

enum { MOST_OVERLOADS_SCANNED = 8 };

static const struct ir_type *
parameter_type(const struct overload *overload, uint32_t index)
{
    return overload->function->parameters.items[index]->type;
}

static uintptr_t
extend_hash(uintptr_t hash, const struct ir_type *type, enum overload_key key)
{
    if (key == BY_SHAPE && ir_is_integer(type))
        type = ir_vector_type(IR_FLOAT, type->rows);
    return (hash ^ hash >> 23 ^ (uintptr_t)type) * 0x9e3779b1;
}

static void
add_to_tables(struct parser *parser, struct word *name, struct overload *overload)
{
    for (enum overload_key key = BY_TYPES; key <= BY_SHAPE; key++) {
        uintptr_t hash = 0;
        for (uint32_t i = 0; i < overload->function->parameters.count; i++)
            hash = extend_hash(hash, parameter_type(overload, i), key);
        struct word *bucket = words_intern_pair(&parser->unit->words, name, hash << 2 | key);
        overload->next[key] = bucket->overloads;
        bucket->overloads = overload;
    }
}

void
parser_add_overload(struct parser *parser, struct word *name, struct overload *overload)
{
    overload->next[BY_NAME] = name->overloads;
    overload->earlier_count = name->overloads ? name->overloads->earlier_count + 1 : 0;
    name->overloads = overload;
    if (overload->earlier_count > MOST_OVERLOADS_SCANNED)
        add_to_tables(parser, name, overload);
    else if (overload->earlier_count == MOST_OVERLOADS_SCANNED)
        for (; overload; overload = overload->next[BY_NAME])
            add_to_tables(parser, name, overload);
}

/* The start of a list that holds all that may match. `*key` becomes the link to follow. */
static struct overload *
candidates(struct parser *parser, struct word *name, struct arguments arguments,
           enum overload_key *key)
{
    if (!name->overloads || name->overloads->earlier_count < MOST_OVERLOADS_SCANNED) {
        *key = BY_NAME;
        return name->overloads;
    }
    uintptr_t hash = 0;
    for (uint32_t i = 0; i < arguments.count; i++)
        hash = extend_hash(hash, arguments.items[i].value.expr->type, *key);
    return words_intern_pair(&parser->unit->words, name, hash << 2 | *key)->overloads;
}

bool
overload_has_types(const struct overload *overload, struct arguments arguments)
{
    if (overload->function->parameters.count != arguments.count)
        return false;
    for (uint32_t i = 0; i < arguments.count; i++)
        if (parameter_type(overload, i) != arguments.items[i].value.expr->type)
            return false;
    return true;
}

struct overload *
parser_exact_overload(struct parser *parser, struct word *name, struct arguments arguments)
{
    enum overload_key key = BY_TYPES;
    struct overload *overload = candidates(parser, name, arguments, &key);
    while (overload && !overload_has_types(overload, arguments))
        overload = overload->next[key];
    return overload;
}

bool
parser_overload_takes(const struct parser *parser, const struct overload *overload,
                      struct arguments arguments)
{
    if (overload->function->parameters.count != arguments.count)
        return false;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const struct ir_variable *parameter = overload->function->parameters.items[i];
        const struct ir_type *given = arguments.items[i].value.expr->type;
        if (parameter->mode != IR_MODE_PARAMETER_OUT &&
            !parser_can_convert(parser, given, parameter->type))
            return false;
        if (parameter->mode != IR_MODE_PARAMETER_IN &&
            !parser_can_convert(parser, parameter->type, given))
            return false;
    }
    return true;
}

/* Whether `a` takes exactly some argument that `b` converts, and never the other way round. */
static bool
is_better(const struct overload *a, const struct overload *b, struct arguments arguments)
{
    bool wins_once = false;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const struct ir_type *given = arguments.items[i].value.expr->type;
        int lead = (parameter_type(a, i) == given) - (parameter_type(b, i) == given);
        if (lead < 0)
            return false;
        wins_once |= lead > 0;
    }
    return wins_once;
}

const struct overload *
parser_closest_overload(struct parser *parser, const struct token *name, struct arguments arguments)
{
    enum overload_key key = BY_SHAPE;
    const struct overload *first = candidates(parser, name->word, arguments, &key);
    const struct overload *best = NULL;
    for (const struct overload *overload = first; overload; overload = overload->next[key])
        if (parser_overload_takes(parser, overload, arguments) &&
            (!best || is_better(overload, best, arguments)))
            best = overload;

    bool may_rank = parser_has(parser, FEATURE_INTEGER_FUNCTIONS);
    for (const struct overload *rival = first; best && rival; rival = rival->next[key]) {
        if (rival != best && parser_overload_takes(parser, rival, arguments) &&
            !(may_rank && is_better(best, rival, arguments))) {
            parser_error(parser, name->position, "more than one '%s' can take these arguments",
                         name->word->text);
            break;
        }
    }
    return best;
}
