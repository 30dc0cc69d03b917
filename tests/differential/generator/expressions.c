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

/* How a float's range follows from the widest of its float operands. */
enum growth {
    FIXED,  /* it does not */
    SCALED, /* the bound is multiplied, and fraction bits are added */
    SQUARED,
    WHOLE,
};

enum need { SCALAR = 1, VECTOR = 2, QUADS = 4, FRAGMENT = 8, TEXTURES = 16 };

struct rule {
    const char *pattern;
    enum growth growth;
    struct range range;
    unsigned needs;
    unsigned width; /* if only one will do */
};

#define SAME                                                                                       \
    SCALED,                                                                                        \
    {                                                                                              \
        1, 0                                                                                       \
    }
#define UNIT                                                                                       \
    FIXED,                                                                                         \
    {                                                                                              \
        1, 0                                                                                       \
    }
#define NEEDS(bits) .needs = (bits)

static const struct rule any_rules[] = {
    {"($b ? $T : $T)", SAME},
    {"$T4.#w", SAME},
    {"$T4[$i & 3]", SAME, NEEDS(SCALAR)},
    {"@T($t)", SAME, NEEDS(VECTOR)},
    {"@T($t, $t)", SAME, .width = 2},
    {"@T($T2, $t)", SAME, .width = 3},
    {"@T($t, $T2, $t)", SAME, .width = 4},
};

static const struct rule float_rules[] = {
    {"($W + $W)", SCALED, {2, 0}},
    {"($W - $W)", SCALED, {2, 0}},
    {"($W + $w)", SCALED, {2, 0}},
    {"($F * $F)", SQUARED, {1, 0}},
    {"($f * $F)", SQUARED, {1, 0}},
    {"($F * $F + $F)", SQUARED, {2, 0}},
    {"($F - $F * $f)", SQUARED, {2, 0}},
    {"($F / #p)", SCALED, {2, 2}},
    {"($F / float(1 << ($i & 3)))", SCALED, {1, 3}},
    {"(-$W)", SAME},
    {"abs($W)", SAME},
    {"(-abs($W))", SAME},
    {"min($W, $W)", SAME},
    {"max($W, $w)", SAME},
    {"clamp($W, 0.0, 1.0)", SAME},
    {"min(max($W, 0.0), 1.0)", SAME},
    {"max(min($W, 1.0), -1.0)", SAME},
    {"fract($W)", SAME},
    {"mod($F, #p)", SCALED, {4, 1}},
    {"floor($W)", WHOLE},
    {"ceil($W)", WHOLE},
    {"trunc($W)", WHOLE},
    {"roundEven($W)", WHOLE},
    {"sign($W)", UNIT},
    {"step($W, $W)", UNIT},
    {"mix($F, $F, clamp($F, 0.0, 1.0))", SQUARED, {3, 0}},
    {"mix($W, $W, $B)", SAME},
    {"@F($B)", UNIT},
    {"@F(($I & 15) - 8)", FIXED, {8, 0}},
    {"@F($I >> 26)", FIXED, {32, 0}},
    {"@F($U % 7u)", FIXED, {8, 0}},
    {"uintBitsToFloat($U & 0x80700000u | 0x40000000u)", FIXED, {4, 2}},
    {"dot($F*, $F*)", SQUARED, {4, 0}, SCALAR},
    {"cross($F, $F)", SQUARED, {2, 0}, .width = 3},
    {"(mat2($F4) * $F)", SQUARED, {2, 0}, .width = 2},
    {"($V * m3)", FIXED, {192, 4}, .width = 3},
    {"(m4 * $V)", FIXED, {256, 4}, .width = 4},
    {"$s.f", FIXED, {8, 2}, .width = 3},
};

static const struct rule quad_and_texture_rules[] = {
    {"dFdx($W)", SCALED, {2, 0}, QUADS},
    {"dFdy($W)", SCALED, {2, 0}, QUADS},
    {"fwidth($W)", SCALED, {4, 0}, QUADS},
    {"texture(levels, gl_FragCoord.xy / 8.0, float($i & 3)).#w", UNIT, QUADS | TEXTURES},
    {"texture(quarters, $F2).#w", UNIT, QUADS | TEXTURES},
    {"textureProj(quarters, vec3($F2, #p)).#w", UNIT, QUADS | TEXTURES},
    {"texture(cube, $V3 + vec3(0.03125, 0.0625, 0.09375)).#w", UNIT, QUADS | TEXTURES},
    {"texture(shadow, vec3($F2, clamp($f, 0.0, 1.0)))", UNIT, QUADS | TEXTURES | SCALAR},
    {"textureLod(levels, $F2, float($i & 3)).#w", UNIT, TEXTURES},
    {"textureLodOffset(quarters, $F2, 0.0, ivec2(#o, #o)).#w", UNIT, TEXTURES},
    {"textureLod(layers, vec3($F2, $i & 7), 0.0).#w", UNIT, TEXTURES},
    {"textureLod(shadow, vec3($F2, clamp($f, 0.0, 1.0)), float($i & 1))", UNIT, TEXTURES | SCALAR},
    {"textureGrad(levels, $F2, vec2(1 << ($i & 3), 0) / 8.0, vec2(0.0)).#w", UNIT, TEXTURES},
    {"texelFetch(quarters, $I2 & 3, 0).#w", UNIT, TEXTURES},
    {"texelFetch(levels, ivec2(0), $i & 3).#w", UNIT, TEXTURES},
};

static const struct rule integer_rules[] = {
    {"($T + $T)"},
    {"($T - $T)"},
    {"($t - $T)"},
    {"($T * $T)"},
    {"($T * @T(#n))"},
    {"($T * $t + $T)"},
    {"(($T & @T(255)) * ($T >> 20))"},
    {"(-$T)"},
    {"(~$T)"},
    {"($T & $T)"},
    {"($T | $T)"},
    {"($T ^ $t)"},
    {"($T & ~$T)"},
    {"($T << ($I & 31))"},
    {"($T >> ($u & 31u))"},
    {"($T << #s)"},
    {"($T >> #s)"},
    {"($T / @T(#d))"},
    {"($T / @T($U >> ($u & 15u) + 1u | 1u))"},
    {"(@T($U >> 1) % @T(#d))"},
    {"(@T($U >> 1) % @T(($U & 0xfffffu) + 1u))"},
    {"min($T, $T)"},
    {"max($T, $t)"},
    {"clamp($T, @T(2), @T(#d))"},
    {"@T($B)"},
    {"@T($I)"},
    {"@T($U)"},
    {"@T(abs($W))"},
    {"@T(floatBitsToInt($W) & 0x7fffffff)"},
    {"@T(floatBitsToUint(-(abs($F) + 1.0)))"},
    {"@T(textureSize(levels, k.y & 3).x)", NEEDS(TEXTURES)}, /* llvmpipe reads one lane's level */
};

static const struct rule int_rules[] = {
    {"abs($I)"},
    {"sign($I)"},
    {"@I($W)"},
    {"@I(floor($W))"},
    {"($I / -#d)"},
    {"($I / (-2 - ($I & 1023)))"},
    {"$s.i[$i & 1]", NEEDS(SCALAR)},
};

static const struct rule uint_rules[] = {
    {"($U / ($U | 1u))"},
    {"($U % ($U | 1u))"},
    {"($U / (uint(#n) | 2u))"},
    {"($U % (uint(#n) | 2u))"},
};

static const struct rule bool_rules[] = {
    {"($w #c $w)", NEEDS(SCALAR)},
    {"($w #c 0.0)", NEEDS(SCALAR)},
    {"($i #c $i)", NEEDS(SCALAR)},
    {"($i #c 0)", NEEDS(SCALAR)},
    {"($u #c $u)", NEEDS(SCALAR)},
    {"(($i & 3) #c 1)", NEEDS(SCALAR)},
    {"($b && $b)", NEEDS(SCALAR)},
    {"($b || $b)", NEEDS(SCALAR)},
    {"($b ^^ $b)", NEEDS(SCALAR)},
    {"($b == $b)", NEEDS(SCALAR)},
    {"(!$b)", NEEDS(SCALAR)},
    {"any($B*)", NEEDS(SCALAR)},
    {"all($B*)", NEEDS(SCALAR)},
    {"($W* == $W*)", NEEDS(SCALAR)},
    {"($I* != $I*)", NEEDS(SCALAR)},
    {"($s == $s)", NEEDS(SCALAR)},
    {"$s.b", NEEDS(SCALAR)},
    {"gl_FrontFacing", NEEDS(SCALAR | FRAGMENT)},
    {"#v($W, $W)", NEEDS(VECTOR)},
    {"#v($I, $I)", NEEDS(VECTOR)},
    {"#v($U, $U)", NEEDS(VECTOR)},
    {"not($B)", NEEDS(VECTOR)},
    {"@B($W)"},
    {"@B($I & 1)"},
};

static const struct rule struct_rules[] = {
    {"S($V3, int[2]($i, $i), $b)"},
    {"($b ? $s : $s)"},
};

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

static bool
rule_applies(const struct generator *generator, const struct rule *rule, struct type type)
{
    bool is_fragment = generator->stage == NV50CC_STAGE_FRAGMENT;
    bool has_quads = is_fragment && generator->place.quads_are_whole && !generator->has_left_early;
    unsigned met = (type.width == 1 ? SCALAR : VECTOR) | (has_quads ? QUADS : 0) |
                   (is_fragment ? FRAGMENT : 0) | (generator->uses_textures ? TEXTURES : 0);
    return !(rule->needs & ~met) && (!rule->width || rule->width == type.width);
}

static const struct rule *
pick_any_rule(struct generator *generator, enum kind kind)
{
    if (kind == KIND_STRUCT)
        return &PICK(generator, struct_rules);
    if (chance(generator, 15))
        return &PICK(generator, any_rules);
    if (kind == KIND_FLOAT && chance(generator, generator->uses_textures ? 50 : 15))
        return &PICK(generator, quad_and_texture_rules);
    if (kind == KIND_FLOAT)
        return &PICK(generator, float_rules);
    if (kind == KIND_BOOL)
        return &PICK(generator, bool_rules);
    if (chance(generator, 85))
        return &PICK(generator, integer_rules);
    return kind == KIND_INT ? &PICK(generator, int_rules) : &PICK(generator, uint_rules);
}

static bool
is_liked(const struct generator *generator, const struct rule *rule)
{
    unsigned sum = 0;
    for (const char *letter = rule->pattern; *letter; letter++)
        sum = 31 * sum + (uint8_t)*letter;
    return generator->liked_rules >> sum % 61 & 1;
}

static const struct rule *
pick_rule(struct generator *generator, struct type type)
{
    for (;;) {
        const struct rule *rule = pick_any_rule(generator, type.kind);
        if (rule_applies(generator, rule, type) &&
            (is_liked(generator, rule) || chance(generator, 5)))
            return rule;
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
