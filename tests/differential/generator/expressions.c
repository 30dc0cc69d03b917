/* Expressions are made from patterns of GLSL:
 *
 *   $F $I $U $B $S  an operand: float, int, uint, bool or the struct; $T is of the result's kind
 *   $W, $V          a float that may be wider than F (to add), or no wider than a variable
 *   $_              a list of statements, which the caller fills
 *
 * An operand has the result's width, or one component if its letter is lower case, or the width
 * in a digit after it. A * there is a width of 2 to 4 that the pattern's operands share.
 * @ and one of those letters is the name of that type. # and a letter is a literal: see literal. */
#include "tests/differential/generator/generator.h"

#include <ctype.h>
#include <math.h>

#define FACTOR_RANGE ((struct range){64, 4})
#define TERM_RANGE ((struct range){4096, 8})

static struct node *make_expression(struct generator *generator, struct type type, int depth);

static int32_t
interesting_integer(struct generator *generator)
{
    switch (below(generator, 8)) {
    case 0:
        return random_word(&generator->random) | 1; /* never INT_MIN, which has no literal */
    case 1:
        return (1 << below(generator, 31)) - below(generator, 2);
    case 2:
        return -(1 << below(generator, 31));
    default:
        return random_between(&generator->random, -3, 9);
    }
}

static const char *
scalar_literal(struct generator *generator, enum kind kind)
{
    static const char *const special[] = {"0.0", "1.0", "(-1.0)", "2.0", "0.5"};
    switch (kind) {
    case KIND_FLOAT:
        if (chance(generator, 50))
            return PICK(generator, special);
        return arena_printf(generator->arena, "(%.2f)",
                            random_between(&generator->random, -32, 32) / 4.0);
    case KIND_INT:
        return arena_printf(generator->arena, "(%d)", interesting_integer(generator));
    case KIND_UINT:
        return arena_printf(generator->arena, "%uu", (uint32_t)interesting_integer(generator));
    default:
        return chance(generator, 50) ? "true" : "false";
    }
}

static const char *
literal(struct generator *generator, char letter, unsigned width)
{
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "==", "!=", "<", ">"};
    static const char *const relations[] = {"lessThan",         "lessThanEqual", "greaterThan",
                                            "greaterThanEqual", "equal",         "notEqual"};
    static const char *const powers[] = {"2.0", "4.0", "-2.0", "0.5", "1.0"};
    struct arena *arena = generator->arena;
    char swizzle[5] = {0};
    switch (letter) {
    case 'c':
        return PICK(generator, comparisons);
    case 'v':
        return PICK(generator, relations);
    case 'f':
        return scalar_literal(generator, KIND_FLOAT);
    case 'p':
        return PICK(generator, powers);
    case 'w':
        for (unsigned index = 0; index < width; index++)
            swizzle[index] = "xyzw"[below(generator, 4)];
        return arena_printf(arena, "%s", swizzle);
    case 's':
        return arena_printf(arena, "%u", below(generator, 32));
    case 'o':
        return arena_printf(arena, "%d", random_between(&generator->random, -8, 7));
    case 'd': /* a divisor: 2 or more */
        return arena_printf(arena, "%d", (interesting_integer(generator) & 0x3fffffff) + 2);
    default:
        return arena_printf(arena, "%d", interesting_integer(generator));
    }
}

static const char *
literal_pattern(struct generator *generator, struct type type)
{
    if (type.width == 1)
        return scalar_literal(generator, type.kind);
    struct text text = {.arena = generator->arena};
    unsigned count = chance(generator, 30) ? 1 : type.width;
    for (unsigned index = 0; index < count; index++)
        text_printf(&text, "%s%s", index ? ", " : "@T(", scalar_literal(generator, type.kind));
    text_append_string(&text, ")");
    return text_string(&text);
}

const char *
element_pattern(struct generator *generator, const struct variable *variable, bool may_vary)
{
    struct arena *arena = generator->arena;
    unsigned length = variable->length;
    if (!length)
        return variable->name;
    if (!may_vary || chance(generator, 40))
        return arena_printf(arena, "%s[%u]", variable->name, below(generator, length));
    if (length > 2 && chance(generator, 30))
        return arena_printf(arena, "%s[($i & 1) + %u]", variable->name,
                            below(generator, length - 1));
    if (length & (length - 1))
        return arena_printf(arena, "%s[clamp($i, 0, %u)]", variable->name, length - 1);
    return arena_printf(arena, "%s[$i & %u]", variable->name, length - 1);
}

/* Later variables are likelier, which makes chains. */
const struct variable *
pick_variable(struct generator *generator, struct type type, bool to_write)
{
    const struct variable *chosen = NULL;
    unsigned seen = 0;
    for_each_item (variable, &generator->variables) {
        bool fits =
            variable->type.kind == type.kind && (!type.width || variable->type.width == type.width);
        if (fits && (variable->is_writable || !to_write) && !below(generator, seen++ / 2 + 1))
            chosen = variable;
    }
    return chosen;
}

static const char *
variable_pattern(struct generator *generator, struct type type, int depth)
{
    const struct variable *variable = pick_variable(generator, (struct type){type.kind}, false);
    if (!variable)
        return literal_pattern(generator, type);
    const char *element = element_pattern(generator, variable, depth >= 0);
    unsigned width = variable->type.width;
    if (width == type.width && (width == 1 || chance(generator, 70)))
        return element;
    if (width == 1)
        return arena_printf(generator->arena, "@T(%s)", element);

    char swizzle[5] = {0};
    for (unsigned index = 0; index < type.width; index++)
        swizzle[index] = "xyzw"[below(generator, width)];
    return arena_printf(generator->arena, "%s.%s", element, swizzle);
}

static struct node *
wrap(struct generator *generator, const char *text, struct node *child, struct range range)
{
    struct node *node = ARENA_NEW(generator->arena, struct node);
    *node = (struct node){text, child->type, range};
    VECTOR_PUSH(generator->arena, &node->children, child);
    return node;
}

/* Brings a float that has outgrown its limit back to a variable's range. */
static struct node *
tame(struct generator *generator, struct node *node, struct range limit)
{
    static const char *const roundings[] = {"floor($)", "trunc($)", "(ceil($ * 4.0) * 0.25)",
                                            "(roundEven($ * 4.0) / 4.0)"};
    static const char *const foldings[] = {"clamp($, -8.0, 8.0)", "(mod($, 16.0) - 8.0)",
                                           "(fract($ * 0.125) * 8.0)", "(mod($, 8.0) - 4.0)"};
    if (node->range.fraction_bits > limit.fraction_bits)
        node = wrap(generator, PICK(generator, roundings), node,
                    (struct range){ceilf(node->range.bound), VARIABLE_RANGE.fraction_bits});
    if (node->range.bound > limit.bound)
        node = wrap(generator, PICK(generator, foldings), node,
                    (struct range){VARIABLE_RANGE.bound, node->range.fraction_bits});
    return node;
}

/* Reads the letter and width after a $ or @. */
static struct type
read_type(const char **pattern, struct type result, unsigned shared_width)
{
    static const char letters[] = "FIUBS";
    char letter = *(*pattern)++;
    const char *found = strchr(letters, toupper(letter));
    struct type type = {found ? found - letters : KIND_FLOAT, islower(letter) ? 1 : result.width};
    if (toupper(letter) == 'T')
        type.kind = result.kind;
    if (**pattern == '*')
        type.width = shared_width;
    else if (isdigit(**pattern))
        type.width = **pattern - '0';
    *pattern += **pattern == '*' || isdigit(**pattern);
    return type;
}

static struct node *
make_operand(struct generator *generator, char letter, struct type type, int depth)
{
    struct node *node = make_expression(generator, type, depth);
    if (toupper(letter) == 'V')
        return tame(generator, node, VARIABLE_RANGE);
    return tame(generator, node, toupper(letter) == 'F' ? FACTOR_RANGE : TERM_RANGE);
}

struct node *
expand(struct generator *generator, const char *pattern, struct type type, int depth)
{
    struct node *node = ARENA_NEW(generator->arena, struct node);
    struct text text = {.arena = generator->arena};
    unsigned shared_width = 2 + below(generator, 3);
    bool quads_were_whole = generator->place.quads_are_whole;
    if (strchr(pattern, '?') || strstr(pattern, "&&") || strstr(pattern, "||"))
        generator->place.quads_are_whole = false;

    while (*pattern) {
        char mark = *pattern++, letter = *pattern;
        if (mark == '$' && letter == '_') {
            pattern++;
            VECTOR_PUSH(generator->arena, &node->children, new_list(generator));
        } else if (mark == '$') {
            struct type wanted = read_type(&pattern, type, shared_width);
            VECTOR_PUSH(generator->arena, &node->children,
                        make_operand(generator, letter, wanted, depth - 1));
        }

        if (mark == '@')
            text_append_string(&text, type_name(read_type(&pattern, type, shared_width)));
        else if (mark == '#')
            text_append_string(&text, literal(generator, *pattern++, type.width));
        else
            text_append(&text, &mark, 1);
    }
    generator->place.quads_are_whole = quads_were_whole;
    node->text = text_string(&text);
    node->type = type;
    node->range = type.kind == KIND_FLOAT ? VARIABLE_RANGE : (struct range){1, 0};
    return node;
}

static struct range
grown_range(const struct rule *rule, const struct node *node)
{
    struct range widest = {1, 0}, range = rule->range;
    for_each_item (child, &node->children) {
        widest.bound = fmaxf(widest.bound, (*child)->range.bound);
        widest.fraction_bits = MAX(widest.fraction_bits, (*child)->range.fraction_bits);
    }
    switch (rule->growth) {
    case SCALED:
        return (struct range){widest.bound * range.bound,
                              widest.fraction_bits + range.fraction_bits};
    case SQUARED:
        return (struct range){widest.bound * widest.bound * range.bound, 2 * widest.fraction_bits};
    case WHOLE:
        return (struct range){ceilf(widest.bound), 0};
    default:
        return range;
    }
}

static const char *
call_pattern(struct generator *generator, struct type type)
{
    for_each_item (function, &generator->functions)
        if (function->is_pure && same_type(function->result, type) && chance(generator, 30) &&
            admit_call(generator, function))
            return arena_printf(generator->arena, "%s(%s)", function->name, function->arguments);
    return NULL;
}

static struct node *
make_expression(struct generator *generator, struct type type, int depth)
{
    if (depth <= 0 || chance(generator, 20)) {
        bool is_literal = type.kind != KIND_STRUCT && chance(generator, 20);
        return expand(generator,
                      is_literal ? literal_pattern(generator, type)
                                 : variable_pattern(generator, type, depth),
                      type, MIN(depth, 1));
    }

    const char *call = call_pattern(generator, type);
    if (call)
        return expand(generator, call, type, depth);

    const struct rule *rule = pick_rule(generator, type);
    struct node *node = expand(generator, rule->pattern, type, depth);
    if (type.kind == KIND_FLOAT)
        node->range = grown_range(rule, node);

    /* The same operand twice is what many rewrites look for. */
    struct node **operands = node->children.items;
    if (node->children.count >= 2 && chance(generator, 8) && !operands[0]->children.count &&
        same_type(operands[0]->type, operands[1]->type) &&
        range_within(operands[0]->range, operands[1]->range))
        *operands[1] = *operands[0];
    return node;
}

const char *
value_pattern(struct generator *generator, struct type type)
{
    return arena_printf(generator->arena, "$%c%u", "VIUBS"[type.kind], type.width);
}
