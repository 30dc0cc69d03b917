/* Reads one shader: its heading, functions and other top-level items. */
#include "frontend/ir/reader/reader.h"

/* ---- Functions ---- */

static bool
same_parameters(const struct ir_function *a, const struct ir_function *b)
{
    bool same = a->parameters.count == b->parameters.count;
    for (uint32_t i = 0; same && i < a->parameters.count; i++)
        same = ir_types_match(a->parameters.items[i]->type, b->parameters.items[i]->type);
    return same;
}

/* Looking ahead for a callee may have declared it already. */
static struct ir_function *
declare_function(struct reader *reader, struct binding *binding, const struct ir_function *heading)
{
    struct binding *signature = binding;
    for_each_item (parameter, &heading->parameters)
        signature = bind_parameter(reader, signature, (*parameter)->type);

    struct overload *overload = signature->overloads;
    while (overload && !same_parameters(overload->function, heading))
        overload = overload->next;
    if (overload && overload->function->where.line == heading->where.line &&
        overload->function->where.column == heading->where.column &&
        ir_types_match(overload->function->return_type, heading->return_type) &&
        reader->has_every_signature)
        return overload->function;
    if (overload)
        READ_FAIL(reader, "`%s' has this signature twice", binding->name);

    overload = ARENA_NEW(reader->builder.arena, struct overload);
    overload->function = ir_new_function(&reader->builder, binding->name, heading->return_type);
    overload->function->where = heading->where;
    overload->function->parameters = heading->parameters;
    overload->function->subroutine_type = heading->subroutine_type;
    overload->function->subroutine_index = heading->subroutine_index;
    overload->function->implements = heading->implements;
    overload->next = signature->overloads;
    signature->overloads = overload;
    return overload->function;
}

static const struct ir_type *
read_subroutine_type(struct reader *reader)
{
    const struct ir_type *type = ir_read_type(reader);
    if (type->base != IR_SUBROUTINE)
        READ_FAIL(reader, "`%s' is not a subroutine type", type->name);
    return type;
}

/* Our own: (subroutine_type TYPE), (implements TYPE...) and (index N). */
static void
read_subroutine_clauses(struct reader *reader, struct ir_function *heading)
{
    struct scanner *scanner = &reader->scanner;
    if (scan_accept_list(scanner, "subroutine_type")) {
        heading->subroutine_type = read_subroutine_type(reader);
        scan_close(scanner);
    }
    if (scan_accept_list(scanner, "implements"))
        while (!scan_accept(scanner, ')'))
            VECTOR_PUSH(reader->builder.arena, &heading->implements, read_subroutine_type(reader));
    if (scan_accept_list(scanner, "index")) {
        heading->subroutine_index = scan_count(scanner);
        scan_close(scanner);
    }
}

/* (signature TYPE (parameters DECLARATION...), up to the body. */
static void
read_heading(struct reader *reader, struct ir_function *heading)
{
    struct scanner *scanner = &reader->scanner;
    *heading = (struct ir_function){.where = ir_scanner_location(scanner), .subroutine_index = -1};
    if (!scan_accept_list(scanner, "signature"))
        scan_expected(scanner, "a signature");
    heading->return_type = ir_read_type(reader);
    if (heading->return_type->base != IR_VOID && !heading->return_type->component_count)
        READ_FAIL(reader, "a function cannot return %s", heading->return_type->name);
    if (!scan_accept_list(scanner, "parameters"))
        scan_expected(scanner, "the parameters");

    reader->builder.function = heading;
    while (scan_accept_list(scanner, "declare")) {
        struct ir_variable *parameter = ir_read_declaration(reader);
        if (parameter->mode == IR_MODE_LOCAL)
            READ_FAIL(reader, "a parameter must be `in', `out' or `inout'");
        VECTOR_PUSH(reader->builder.arena, &heading->parameters, parameter);
    }
    reader->builder.function = NULL;
    scan_close(scanner);
    if (reader->is_own_format)
        read_subroutine_clauses(reader, heading);
}

static void
read_body(struct reader *reader, struct ir_function *function)
{
    struct ir_builder *builder = &reader->builder;
    ir_begin_body(builder, function);
    ir_read_block(reader, &function->body);

    bool is_main = function == builder->shader->main;
    if (is_main && function->return_type->base != IR_VOID)
        READ_FAIL(reader, "`main' must return void");
    if (is_main && builder->shader->stage != NV50CC_STAGE_GEOMETRY)
        copy_out_stand_ins(reader);
    if (!reader->is_own_format && !is_main && !function->body.first) {
        function->definition = NULL;
        function->may_be_empty = true;
    }
    ir_end_body(builder);
}

/* After "(function". Our own text gives a prototype no body. */
static void
read_function(struct reader *reader, bool only_headings)
{
    struct scanner *scanner = &reader->scanner;
    struct binding *binding = bind_word(reader, scan_word(scanner, "a function's name"));
    while (!scan_accept(scanner, ')')) {
        struct ir_function heading;
        if (!only_headings)
            ir_begin_scope(reader);
        read_heading(reader, &heading);
        struct ir_function *function = declare_function(reader, binding, &heading);
        if (only_headings) {
            scan_skip_rest(scanner);
            continue;
        }
        function->parameters = heading.parameters;
        if (!scan_sees(scanner, ')'))
            read_body(reader, function);
        ir_end_scope(reader);
        scan_close(scanner);
    }
}

void
ir_read_remaining_signatures(struct reader *reader)
{
    struct scanner resume = reader->scanner;
    struct ir_builder builder = reader->builder;
    reader->has_every_signature = true;
    reader->is_looking_ahead = true;
    reader->scanner = reader->item_start;
    while (scan_accept(&reader->scanner, '(')) {
        if (scan_accept_word(&reader->scanner, "function"))
            read_function(reader, true);
        else
            scan_skip_rest(&reader->scanner);
    }
    reader->is_looking_ahead = false;
    reader->scanner = resume;
    reader->builder = builder;
}

/* ---- Our own heading ---- */

static void
read_property(struct reader *reader, struct ir_shader *shader)
{
    struct scanner *scanner = &reader->scanner;
    if (scan_accept_word(scanner, "version")) {
        shader->version = scan_count(scanner);
    } else if (scan_accept_word(scanner, "input")) {
        shader->input_primitive = ir_read_choice(reader, &ir_primitive_words, "a primitive");
    } else if (scan_accept_word(scanner, "output")) {
        shader->output_primitive = ir_read_choice(reader, &ir_primitive_words, "a primitive");
    } else if (scan_accept_word(scanner, "max_vertices")) {
        shader->max_vertices = scan_count(scanner);
    } else if (scan_accept_word(scanner, "invocations")) {
        shader->invocations = scan_count(scanner);
    } else if (scan_accept_word(scanner, "depth")) {
        shader->depth_layout = ir_read_choice(reader, &ir_depth_layout_words, "a depth layout");
    } else if (scan_accept_word(scanner, "xfb_strides")) {
        for (unsigned i = 0; i < ARRAY_LENGTH(shader->xfb_strides); i++)
            shader->xfb_strides[i] = scan_count(scanner);
    } else {
        struct word word = scan_word(scanner, "a property");
        if (!ir_set_flag(ir_shader_flags, shader, word.text, word.length))
            READ_FAIL(reader, "unknown property `%.*s'", WORD_ARGUMENTS(word));
    }
}

/* (shader FORMAT STAGE (PROPERTY...) */
static void
read_own_heading(struct reader *reader, struct ir_shader *shader)
{
    struct scanner *scanner = &reader->scanner;
    uint32_t format = scan_count(scanner);
    if (format != IR_TEXT_FORMAT)
        READ_FAIL(reader, "this is IR text of format %u; this release reads format %d", format,
                  IR_TEXT_FORMAT);
    shader->stage = ir_read_choice(reader, &ir_stage_words, "a stage");
    scan_open(scanner);
    while (!scan_accept(scanner, ')'))
        read_property(reader, shader);
}

static const struct ir_type *
read_interface_type(struct reader *reader)
{
    const struct ir_type *type = ir_read_type(reader);
    if (type->base != IR_INTERFACE)
        READ_FAIL(reader, "`%s' is not a block", type->name);
    scan_close(&reader->scanner);
    return type;
}

static bool
accept_own_item(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (scan_accept_list(scanner, "struct")) {
        ir_read_record(reader, IR_STRUCT);
    } else if (scan_accept_list(scanner, "interface")) {
        ir_read_record(reader, IR_INTERFACE);
    } else if (scan_accept_list(scanner, "subroutine")) {
        struct word name = scan_word(scanner, "a name");
        bind_word(reader, name)->type =
            ir_subroutine_type(reader->context, bind_word(reader, word_stem(name))->name);
        scan_close(scanner);
    } else if (scan_accept_list(scanner, "per_vertex_input")) {
        reader->builder.shader->per_vertex_input = read_interface_type(reader);
    } else if (scan_accept_list(scanner, "per_vertex_output")) {
        reader->builder.shader->per_vertex_output = read_interface_type(reader);
    } else {
        return false;
    }
    return true;
}

/* ---- The whole ---- */

static void
read_item(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    reader->item_start = *scanner;
    if (scan_accept_list(scanner, "function")) {
        read_function(reader, false);
    } else if (!reader->is_own_format && scan_accept_list(scanner, "subroutine")) {
        READ_FAIL(reader, "Mesa's text does not show which functions a subroutine may call");
    } else if (!reader->is_own_format || !accept_own_item(reader)) {
        ir_begin_scope(reader);
        ir_read_statement(reader);
    }
}

struct ir_shader *
ir_read_shader(struct ir_context *context, struct scanner *scanner, enum nv50cc_stage stage)
{
    struct ir_shader *shader = ir_new_shader(context, stage);
    struct reader reader = {
        .scanner = *scanner,
        .builder = ir_builder_start(context, shader),
        .context = context,
        .settings = context->compilation->settings,

        .deepest = LIMIT_NESTING,
    };
    scan_open(&reader.scanner);
    if (scan_accept_word(&reader.scanner, "shader")) {
        reader.is_own_format = true;
        /* One level of GLSL may become several: a switch is an if in a loop, for instance. */
        reader.deepest = 4 * LIMIT_NESTING;
        read_own_heading(&reader, shader);
    }
    while (!scan_sees(&reader.scanner, ')'))
        read_item(&reader);
    if (!reader.is_own_format)
        finish_mesa_shader(&reader);
    scan_close(&reader.scanner);
    *scanner = reader.scanner;
    return shader;
}
