/* Arguments and calls. */
#include "frontend/glsl/builtins/builtins.h"

/* ---- Arguments ---- */

void
parser_push_argument(struct parser *parser, struct value value)
{
    *VECTOR_APPEND(parser->arena, &parser->argument_stack) =
        (struct argument){value, parser_checkpoint(parser)};
}

struct arguments
parser_take_arguments(struct parser *parser, uint32_t first)
{
    struct arguments arguments = {.count = parser->argument_stack.count - first};
    arguments.items = arguments.count ? parser->argument_stack.items + first : NULL;
    for (uint32_t i = 0; i < arguments.count; i++)
        arguments.has_poison |= is_poison(arguments.items[i].value);
    parser->argument_stack.count = first;
    return arguments;
}

struct arguments
parse_arguments(struct parser *parser)
{
    uint32_t first = parser->argument_stack.count;
    expect_token(parser, TOKEN_OPEN_PAREN);
    if (next_is(parser, TOKEN_TYPE) && parser->token->word->type->base == IR_VOID) {
        parser->token++;
    } else if (!next_is(parser, TOKEN_CLOSE_PAREN)) {
        do
            parser_push_argument(parser, parse_assignment(parser));
        while (accept_token(parser, TOKEN_COMMA));
    }
    expect_token(parser, TOKEN_CLOSE_PAREN);
    return parser_take_arguments(parser, first);
}

void
parser_settle_arguments(struct parser *parser, struct arguments arguments)
{
    for (uint32_t i = 0; i < arguments.count; i++) {
        struct argument *argument = &arguments.items[i];
        if (LIKELY(argument->after.effect_count == parser->effect_count))
            return;
        argument->value.expr = parser_save(parser, argument->after, argument->value.expr, false);
    }
}

/* ---- Calls ---- */

static struct value
refuse_arguments(struct parser *parser, const char *name, struct arguments arguments,
                 uint32_t position)
{
    struct text types = {.arena = parser->arena};
    for (uint32_t i = 0; i < arguments.count; i++)
        text_printf(&types, "%s%s", i ? ", " : "", arguments.items[i].value.expr->type->name);
    return parser_poison(parser, position, "no function '%s' takes (%s)", name,
                         text_string(&types));
}

void
parser_write_back(struct parser *parser, struct value target, struct ir_expr *result)
{
    struct ir_expr *converted = parser_coerce(parser, (struct value){result, target.position},
                                              target.expr->type, "the value for this argument");
    if (converted)
        ir_assign(&parser->builder, target.expr, converted);
}

/* What to pass for one parameter, or NULL after an error. An out argument of another type is left
 * for the caller to write. */
static struct ir_expr *
prepare_argument(struct parser *parser, struct argument *argument,
                 const struct ir_variable *parameter)
{
    struct value *value = &argument->value;
    if (parameter->mode == IR_MODE_PARAMETER_IN)
        return parser_convert(parser, *value, parameter->type);
    if (!parser_note_write(parser, *value))
        return NULL;
    if (value->expr->type == parameter->type)
        return value->expr;
    value->expr = ir_pin_indices(&parser->builder, value->expr);
    return ir_use(ir_new_temporary(&parser->builder, parameter->type));
}

static struct value
emit_call(struct parser *parser, const struct overload *overload, struct arguments arguments,
          struct ir_expr *selector, uint32_t position)
{
    struct ir_variable **parameters = overload->function->parameters.items;
    for (uint32_t i = 0; i < arguments.count; i++) {
        struct argument *argument = &arguments.items[i];
        argument->value.expr = as_it_was(parser, argument->after, argument->value.expr,
                                         parameters[i]->mode != IR_MODE_PARAMETER_IN);
    }
    struct ir_expr **passed = ARENA_JUNK_ARRAY(parser->arena, struct ir_expr *, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++) {
        passed[i] = prepare_argument(parser, &arguments.items[i], parameters[i]);
        if (!passed[i])
            return poisoned(parser, position);
    }
    if (overload->function->return_type->base == IR_ERROR)
        return poisoned(parser, position);

    struct ir_expr *result = ir_call(&parser->builder, overload->function, passed, selector);
    for (uint32_t i = 0; i < arguments.count; i++)
        if (parameters[i]->mode != IR_MODE_PARAMETER_IN &&
            passed[i] != arguments.items[i].value.expr)
            parser_write_back(parser, arguments.items[i].value, passed[i]);
    parser->costly_count++;
    parser->effect_count += !overload->is_pure;
    parser->writes_globals |= !overload->is_pure;
    return (struct value){result ? result : parser_void_value(parser), position};
}

struct ir_expr *
parser_void_value(struct parser *parser)
{
    struct ir_expr *nothing = ARENA_NEW(parser->arena, struct ir_expr);
    nothing->op = IR_OP_CONSTRUCT;
    nothing->type = &ir_void_type;
    return nothing;
}

struct value
parse_subroutine_call(struct parser *parser, struct value selector)
{
    const struct ir_type *type = selector.expr->type;
    struct checkpoint checkpoint = parser_checkpoint(parser);
    struct arguments arguments = parse_arguments(parser);
    if (arguments.has_poison)
        return poisoned(parser, selector.position);
    const struct overload *prototype = parser_subroutine_word(parser, type)->overloads;
    if (!parser_overload_takes(parser, prototype, arguments))
        return refuse_arguments(parser, type->name, arguments, selector.position);
    return emit_call(parser, prototype, arguments,
                     as_it_was(parser, checkpoint, selector.expr, true), selector.position);
}

static struct value
call_by_name(struct parser *parser, const struct token *name, struct arguments arguments)
{
    struct word *word = name->word;
    const struct builtin_function *builtin = builtin_find(parser, word);
    if (word->overloads) {
        const struct overload *overload = parser_exact_overload(parser, word, arguments);
        if (!overload && !(builtin && parser->language->is_es))
            overload = parser_closest_overload(parser, name, arguments);
        if (overload)
            return emit_call(parser, overload, arguments, NULL, name->position);
        /* At first, a function of the user's hid all built-in ones of its name. */
        if (!parser_has(parser, FEATURE_GLSL_130_OR_ES))
            builtin = NULL;
    } else if (!builtin) {
        if (!word->was_skipped)
            builtin_report_missing(parser, name);
        return poisoned(parser, name->position);
    }
    struct ir_expr *result = builtin ? builtin_call(parser, builtin, name, arguments) : NULL;
    return result ? (struct value){result, name->position}
                  : refuse_arguments(parser, word->text, arguments, name->position);
}

struct value
parse_call(struct parser *parser, const struct token *name)
{
    const struct symbol *symbol = name->word->symbol;
    if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->variable->type->base == IR_SUBROUTINE)
        return parse_subroutine_call(parser,
                                     (struct value){ir_use(symbol->variable), name->position});
    if (UNLIKELY(name->word->keyword_feature) && !name->word->overloads)
        parser_refuse_lost_keyword(parser, name);

    struct arguments arguments = parse_arguments(parser);
    if (symbol && parser_has(parser, FEATURE_GLSL_120_OR_ES))
        return parser_poison(parser, name->position, "'%s' is a variable here, not a function",
                             name->word->text);
    return arguments.has_poison ? poisoned(parser, name->position)
                                : call_by_name(parser, name, arguments);
}
