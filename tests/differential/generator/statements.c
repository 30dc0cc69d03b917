/* Statements. Each maker gives NULL where its statement cannot stand. The results pile up in three
 * variables: `exact` and `bits` must agree to the bit, and `rough` within a tolerance. */
#include "tests/differential/generator/generator.h"

enum { DEEPEST_NESTING = 5, LOOP_ROUNDS = 4 };

typedef struct node *maker(struct generator *generator);

static const struct type statement_type = {KIND_STATEMENT, 1};

static PRINTF_LIKE(3, 4) struct node *statement(struct generator *generator, struct type type,
                                                const char *format, ...)
{
    struct text pattern = {.arena = generator->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&pattern, format, arguments);
    va_end(arguments);
    text_append_string(&pattern, "\n");

    struct node *node = expand(generator, text_string(&pattern), type,
                               1 + below(generator, generator->expression_depth + 1));
    node->type = statement_type;
    return node;
}

#define STATEMENT(...) statement(generator, statement_type, __VA_ARGS__)

static void
declare(struct generator *generator, struct variable variable)
{
    VECTOR_PUSH(generator->arena, &generator->variables, variable);
}

static bool
may_have_effects(const struct generator *generator)
{
    return !generator->function || !generator->function->is_pure;
}

struct node *
make_declaration(struct generator *generator, struct type type)
{
    const char *name = new_name(generator, 'v');
    struct node *node =
        statement(generator, type, "@T %s = %s;", name, value_pattern(generator, type));
    declare(generator, (struct variable){name, type, 0, true});
    return node;
}

static struct node *
make_variable(struct generator *generator)
{
    return make_declaration(generator, pick_type(generator));
}

static struct node *
make_array(struct generator *generator)
{
    struct variable array = {new_name(generator, 'a'), pick_type(generator),
                             2 + below(generator, chance(generator, 80) ? 3 : 8), true};
    struct text values = {.arena = generator->arena};
    for (unsigned index = 0; index < array.length; index++)
        text_printf(&values, "%s%s", index ? ", " : "", value_pattern(generator, array.type));

    bool is_matrix = array.type.kind == KIND_FLOAT && array.type.width > 1 && array.length <= 4 &&
                     chance(generator, 50);
    if (is_matrix)
        array.name = new_name(generator, 'M');
    const char *type =
        is_matrix ? arena_printf(generator->arena, "mat%ux%u", array.length, array.type.width)
                  : arena_printf(generator->arena, "@T[%u]", array.length);
    struct node *node = statement(generator, array.type, "%s %s = %s(%s);", type, array.name, type,
                                  text_string(&values));
    declare(generator, array);
    return node;
}

/* A variable with no initialiser, which is written before it is read, but only just. */
static struct node *
make_late_variable(struct generator *generator)
{
    struct type type = pick_type(generator);
    const char *name = new_name(generator, 'v'), *value = value_pattern(generator, type);
    struct variable variable = {name, type, 0, true};
    bool quads_were_whole = generator->place.quads_are_whole;
    generator->place.quads_are_whole = false;

    struct node *node;
    if (chance(generator, 40)) {
        node = statement(generator, type, "@T %s;\nif ($b) %s = %s; else %s = %s;", name, name,
                         value, name, value);
    } else if (chance(generator, 50)) {
        node = statement(generator, type,
                         "@T %s;\nbool %s_set = $b;\nif (%s_set) %s = %s;\nif (!%s_set) %s = %s;",
                         name, name, name, name, value, name, name, value);
    } else {
        variable.length = 2 + below(generator, 20);
        node = statement(generator, type,
                         "@T %s[%u];\nfor (int j = 0; j < %s.length(); j++) %s[j] = (j & 3) == ($i "
                         "& 3) ? %s : %s;",
                         name, variable.length, name, name, value, value);
    }
    generator->place.quads_are_whole = quads_were_whole;
    declare(generator, variable);
    return node;
}

/* Copies a whole array, and compares the copy with the original after a change. */
static struct node *
make_array_copy(struct generator *generator)
{
    const struct variable *found =
        pick_variable(generator, (struct type){pick_type(generator).kind}, true);
    if (!found || !found->length || found->name[0] == 'M')
        return NULL;
    struct variable original = *found, copy = original;
    copy.name = new_name(generator, 'a');
    const char *same = new_name(generator, 'v');
    struct node *node =
        statement(generator, copy.type, "@T %s[%u] = %s;\n%s = %s;\nbool %s = %s == %s;", copy.name,
                  copy.length, original.name,
                  element_pattern(generator, chance(generator, 50) ? &copy : &original, true),
                  value_pattern(generator, copy.type), same, copy.name, original.name);
    declare(generator, copy);
    declare(generator, (struct variable){same, {KIND_BOOL, 1}, 0, true});
    return node;
}

/* Effects inside an expression, where GLSL fixes their order. */
static struct node *
make_inner_effect(struct generator *generator)
{
    struct type type = {KIND_INT, 1};
    const struct variable *target = pick_variable(generator, type, true);
    if (!target)
        return NULL;
    const char *counter = element_pattern(generator, target, false),
               *name = new_name(generator, 'v');
    struct node *node;
    switch (below(generator, 4)) {
    case 0:
        node = STATEMENT("int %s = $b ? %s++ : --%s;", name, counter, counter);
        break;
    case 1:
        node = STATEMENT("int %s = int($b && (%s += $i) > 0);", name, counter);
        break;
    case 2:
        node = STATEMENT("int %s = (%s = $i, $i);", name, counter);
        break;
    default:
        node = STATEMENT("int %s = k[%s++ & 3];", name, counter);
    }
    declare(generator, (struct variable){name, type, 0, true});
    return node;
}

/* Narrows a target to a field or to some components, now and then. */
static const char *
part_pattern(struct generator *generator, struct type *type)
{
    static const char *const fields[] = {".f", ".i[$i & 1]", ".b"};
    static const struct type field_types[] = {{KIND_FLOAT, 3}, {KIND_INT, 1}, {KIND_BOOL, 1}};
    if (chance(generator, 50) || (type->width == 1 && type->kind != KIND_STRUCT))
        return "";
    if (type->kind == KIND_STRUCT) {
        unsigned field = below(generator, ARRAY_LENGTH(fields));
        *type = field_types[field];
        return fields[field];
    }
    if (chance(generator, 20)) {
        type->width = 1;
        return "[$i & 1]";
    }

    char order[] = "xyzw";
    for (unsigned index = 1; index < type->width; index++) {
        unsigned other = below(generator, index + 1);
        char moved = order[other];
        order[other] = order[index];
        order[index] = moved;
    }
    type->width = 1 + below(generator, type->width);
    return arena_printf(generator->arena, ".%.*s", (int)type->width, order);
}

static struct node *
make_assignment(struct generator *generator)
{
    static const char *const operators[] = {"=", "=", "+=", "-=", "^=", "*=", "|="};
    const struct variable *variable =
        pick_variable(generator, (struct type){pick_type(generator).kind}, true);
    if (!variable)
        return NULL;

    struct type type = variable->type;
    const char *element = element_pattern(generator, variable, true);
    const char *part = part_pattern(generator, &type);
    bool is_integer = type.kind == KIND_INT || type.kind == KIND_UINT;
    if (is_integer && chance(generator, 10))
        return STATEMENT("%s%s++;", element, part);
    const char *assigns = is_integer ? PICK(generator, operators) : "=";
    return STATEMENT("%s%s %s %s;", element, part, assigns, value_pattern(generator, type));
}

/* In a loop, this makes values that must change places at once. */
static struct node *
make_swap(struct generator *generator)
{
    struct type type = pick_type(generator);
    const struct variable *one = pick_variable(generator, type, true);
    const struct variable *other = pick_variable(generator, type, true);
    if (!one || !other)
        return NULL;
    const char *first = element_pattern(generator, one, false);
    const char *second = element_pattern(generator, other, false);
    const char *name = new_name(generator, 't');
    return statement(generator, type, "@T %s = %s; %s = %s; %s = %s;", name, first, first, second,
                     second, name);
}

static struct node *
observe(struct generator *generator, const char *value, struct type type)
{
    static const char *const parts[4][4] = {{"x", "y", "z", "w"},
                                            {"xy", "zw", "yz", "wx"},
                                            {"xyz", "yzw", "zwx", "wxy"},
                                            {"xyzw", "xyzw", "wzyx", "yzwx"}};
    const char *part = PICK(generator, parts[type.width - 1]);
    switch (type.kind) {
    case KIND_FLOAT:
        return statement(generator, type, "exact.%s += %s;", part, value);
    case KIND_BOOL:
        return statement(generator, type, "bits.%s += @I(%s) << #s;", part, value);
    case KIND_STRUCT:
        return STATEMENT("exact.xyz += %s.f; bits.xyz ^= ivec3(%s.i[0], %s.i[1], %s.b);", value,
                         value, value, value);
    default:
        return statement(generator, type, "bits.%s %s @I(%s);", part,
                         chance(generator, 50) ? "+=" : "^=", value);
    }
}

static struct node *
make_observation(struct generator *generator)
{
    struct type type = pick_type(generator);
    if (!may_have_effects(generator) || type.kind == KIND_STRUCT)
        return NULL;
    return observe(generator, value_pattern(generator, type), type);
}

/* Each term is well conditioned, and below 16 or so. */
static struct node *
make_approximation(struct generator *generator)
{
    static const char *const terms[] = {
        "sin($V)",
        "cos($V)",
        "-exp2($V * 0.5)",
        "exp(-abs($V))",
        "clamp(exp2($V), 0.0, 1.0)",
        "log2(abs($F) + 0.25)",
        "log(max($F, 1.0))",
        "sqrt(abs($F))",
        "inversesqrt(abs($W) + 1.0)",
        "pow(abs($V) + 0.25, $V * 0.125)",
        "pow(abs($V) * 0.25, vec4(2.0, 3.0, 0.5, 1.0))",
        "$V / (abs($F) + 0.5)",
        "1.0 / (-0.25 - abs($w))",
        "normalize($V + 0.125)",
        "vec4(length($V3), distance($V2, $V2), 0, 1) * 0.5",
        "smoothstep(-8.0, $v + 9.0, $V)",
        "vec4($I) * 1e-9",
        "vec4($U) * 1e-9",
        "$V * 0.3 + $V * $v * 0.1",
    };
    if (!may_have_effects(generator))
        return NULL;
    return statement(generator, (struct type){KIND_FLOAT, 4}, "rough = rough.yzwx * 0.5 + %s;",
                     PICK(generator, terms));
}

static bool
may_nest(const struct generator *generator)
{
    return generator->place.nesting < DEEPEST_NESTING && generator->statements_left > 0;
}

/* Fills each list in the node, as a scope of its own. */
static struct node *
fill_bodies(struct generator *generator, struct node *node, struct place inside)
{
    struct place outside = generator->place;
    inside.nesting++;
    inside.quads_are_whole = false;
    generator->place = inside;
    for_each_item (child, &node->children)
        if ((*child)->type.kind == KIND_LIST)
            fill_block(generator, *child, 1 + below(generator, inside.in_loop ? 4 : 3),
                       generator->variables.count);
    generator->place = outside;
    return node;
}

static struct node *
make_if(struct generator *generator)
{
    if (!may_nest(generator))
        return NULL;
    struct node *node = STATEMENT("if ($b) {\n$_}%s", chance(generator, 50) ? " else {\n$_}" : "");
    return fill_bodies(generator, node, generator->place);
}

static struct node *
make_loop(struct generator *generator)
{
    static const char *const limits[] = {"2", "3", "4", "($i & 3)", "(($i & 3) + 1)", "(k.x & 3)"};
    struct place outside = generator->place;
    if (!may_nest(generator) || outside.repeats * LOOP_ROUNDS > MOST_REPEATS)
        return NULL;

    struct place *inside = &generator->place;
    inside->repeats *= LOOP_ROUNDS;
    inside->in_loop = true;
    inside->switches = 0;
    inside->quads_are_whole = false;
    if (generator->function)
        generator->function->repeats = MAX(generator->function->repeats, inside->repeats);

    const char *name = new_name(generator, 'i'), *limit = PICK(generator, limits);
    struct type counter = {KIND_INT, 1};
    struct node *node;
    switch (below(generator, 9)) {
    case 0:
        node = STATEMENT("int %s = 0;\ndo {\n$_} while (++%s < %s);", name, name, limit);
        break;
    case 1:
        node = STATEMENT("int %s = %s;\nwhile (%s-- > 0 && $b) {\n$_}", name, limit, name);
        break;
    case 2:
        node = STATEMENT("int %s = 0;\nwhile (true) {\nif (%s >= %s) break;\n%s++;\n$_}", name,
                         name, limit, name);
        break;
    case 3:
        node = STATEMENT("for (int %s = %s * 3; %s > 0; %s -= 3) {\n$_}", name, limit, name, name);
        break;
    case 4:
        node = STATEMENT("for (int %s = 1; %s != 16 && $b; %s *= 2) {\n$_}", name, name, name);
        break;
    case 5:
        counter.kind = KIND_FLOAT;
        node = STATEMENT("for (float %s = -0.25; %s <= 0.5; %s += 0.25) {\n$_}", name, name, name);
        break;
    default:
        node = STATEMENT("for (int %s = 0; %s < %s; %s++) {\n$_}", name, name, limit, name);
    }

    declare(generator, (struct variable){name, counter});
    fill_bodies(generator, node, *inside);
    generator->variables.count--;
    generator->place = outside;
    return node;
}

static struct node *
make_switch(struct generator *generator)
{
    if (!may_nest(generator))
        return NULL;
    struct text cases = {.arena = generator->arena};
    unsigned count = 1 + below(generator, 3), first = below(generator, 4);
    unsigned default_index = below(generator, count + 1);
    for (unsigned index = 0; index < count; index++) {
        if (index == default_index)
            text_append_string(&cases, "default: {\n$_}\n");
        else
            text_printf(&cases, "case %u: {\n$_}\n", (first + index) % 4);
        text_append_string(&cases, chance(generator, 70) ? "break;\n" : "");
    }

    struct place inside = generator->place;
    inside.switches++;
    return fill_bodies(generator, STATEMENT("switch ($i & 3) {\n%s}", text_string(&cases)), inside);
}

/* A bare jump at the top would leave nothing to test. */
static struct node *
jump(struct generator *generator, const char *pattern)
{
    struct place outside = generator->place;
    generator->place.quads_are_whole = false;
    bool is_bare = outside.nesting > 1 && chance(generator, 30);
    struct node *node = STATEMENT("%s%s;", is_bare ? "" : "if ($b) ", pattern);
    generator->place = outside;
    return node;
}

static struct node *
make_break(struct generator *generator)
{
    const struct place *place = &generator->place;
    /* Mesa miscompiles a continue inside two switches. */
    if (place->in_loop && place->switches < 2 && chance(generator, 50))
        return jump(generator, "continue");
    return place->in_loop || place->switches ? jump(generator, "break") : NULL;
}

static struct node *
make_return(struct generator *generator)
{
    const struct function *function = generator->function;
    if (function && function->result.kind != KIND_STATEMENT)
        return jump(generator, arena_printf(generator->arena, "return %s",
                                            value_pattern(generator, function->result)));
    if (!function && (!generator->place.nesting || generator->stage == NV50CC_STAGE_GEOMETRY))
        return NULL;
    generator->has_left_early |= !function;
    return jump(generator, "return");
}

static struct node *
make_discard(struct generator *generator)
{
    if (generator->stage != NV50CC_STAGE_FRAGMENT || !may_have_effects(generator))
        return NULL;
    if (generator->function)
        generator->function->may_discard = true;
    else
        generator->has_left_early = true;
    return jump(generator, generator->place.nesting ? "discard" : "if ($b && $b) discard");
}

static struct node *
make_emit(struct generator *generator)
{
    bool can = generator->stage == NV50CC_STAGE_GEOMETRY && may_have_effects(generator);
    return can ? STATEMENT("if (emitted < %d) emit();", RANDOM_EMITS - 1) : NULL;
}

/* Calls with effects stand alone or behind && or ||, where GLSL fixes the order. */
static struct node *
make_call(struct generator *generator)
{
    if (!generator->functions.count || !may_have_effects(generator))
        return NULL;
    const struct function *function =
        &generator->functions.items[below(generator, generator->functions.count)];
    const struct variable *written = pick_variable(generator, function->written, true);
    const struct variable *result = pick_variable(generator, function->result, true);
    if ((!written && function->written.kind != KIND_STATEMENT) || !admit_call(generator, function))
        return NULL;

    const char *call = arena_printf(generator->arena, "%s(%s%s%s)", function->name,
                                    function->arguments, written ? ", " : "",
                                    written ? element_pattern(generator, written, false) : "");
    if (!result)
        return STATEMENT("%s;", call);
    const char *target = element_pattern(generator, result, false);
    if (same_type(result->type, (struct type){KIND_BOOL, 1}))
        return STATEMENT("%s = $b %s %s;", target, chance(generator, 50) ? "&&" : "||", call);
    return STATEMENT("%s = %s;", target, call);
}

static struct node *
make_statement(struct generator *generator)
{
    static maker *const makers[] = {
        make_variable,
        make_variable,
        make_variable,
        make_assignment,
        make_assignment,
        make_assignment,
        make_assignment,
        make_assignment,
        make_swap,
        make_array,
        make_observation,
        make_observation,
        make_approximation,
        make_if,
        make_if,
        make_if,
        make_loop,
        make_loop,
        make_switch,
        make_break,
        make_break,
        make_return,
        make_discard,
        make_emit,
        make_call,
        make_call,
        make_late_variable,
        make_array_copy,
        make_inner_effect,
    };
    generator->statements_left--;
    for (;;) {
        unsigned index = below(generator, ARRAY_LENGTH(makers));
        bool is_liked = generator->liked_statements >> index & 1 || chance(generator, 5);
        struct node *node = is_liked ? makers[index](generator) : NULL;
        if (node)
            return node;
    }
}

void
fill_block(struct generator *generator, struct node *list, unsigned count, uint32_t first_variable)
{
    for (unsigned index = 0; index < count && (index == 0 || generator->statements_left > 0);
         index++)
        VECTOR_PUSH(generator->arena, &list->children, make_statement(generator));

    for (uint32_t index = first_variable; index < generator->variables.count; index++) {
        struct variable variable = generator->variables.items[index];
        if (!may_have_effects(generator) || !variable.is_writable || chance(generator, 20))
            continue;
        const char *value =
            element_pattern(generator, &variable, variable.type.kind != KIND_STRUCT);
        VECTOR_PUSH(generator->arena, &list->children, observe(generator, value, variable.type));
    }
    generator->variables.count = first_variable;
}
