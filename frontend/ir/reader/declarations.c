/* Reads types, qualifiers and declarations. */
#include "frontend/ir/reader/recovered.h"

#define FIND_WORD(list, word) ir_find_word(list, (word).text, (word).length)

unsigned
ir_read_choice(struct reader *reader, const struct ir_words *list, const char *wanted)
{
    struct scanner before = reader->scanner;
    struct word word = scan_word(&reader->scanner, wanted);
    int index = FIND_WORD(list, word);
    if (index < 0)
        scan_expected(reader->scanner.next >= reader->scanner.end ? &reader->scanner : &before,
                      wanted);
    return index;
}

/* ---- Types ---- */

static const struct inferred *
find_inferred(struct reader *reader, struct word name)
{
    struct ir_recovered *recovered = recovered_facts(reader->context);
    if (!recovered->inferred)
        infer_types(reader->context);
    uint32_t id = ir_name_id(bind_word(reader, name)->name);
    if (!recovered->inferred || id >= recovered->inferred_count || !recovered->inferred[id].type)
        return NULL;
    return &recovered->inferred[id];
}

static bool
is_beyond_tesla(struct word name)
{
    static const char *const prefixes[] = {
        "double",   "dvec",   "dmat",     "float16_t", "f16vec",  "f16mat",
        "int16_t",  "i16vec", "uint16_t", "u16vec",    "int64_t", "i64vec",
        "uint64_t", "u64vec", "image",    "iimage",    "uimage",  "atomic_uint",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes) && !memchr(name.text, '@', name.length); i++) {
        struct word rest = name;
        if (word_take_prefix(&rest, prefixes[i]) &&
            (!rest.length || (rest.text[0] >= '1' && rest.text[0] <= '4')))
            return true;
    }
    return false;
}

/* A type that Mesa only names. What is lost of it matters only if a variable of it is used. */
static const struct ir_type *
recover_type(struct reader *reader, struct word name, const char **loss)
{
    const struct declared *declared =
        find_declared(recovered_facts(reader->context), DECLARED_TYPE, word_stem(name));
    if (declared)
        return declared->type;
    if (is_beyond_tesla(name))
        READ_FAIL(reader, "Tesla has no type `%.*s'", WORD_ARGUMENTS(name));

    const struct inferred *inferred = find_inferred(reader, name);
    if (!inferred)
        READ_FAIL(reader, "unknown type `%.*s'", WORD_ARGUMENTS(name));
    if (inferred->loss && !loss)
        READ_FAIL(reader, "%s", inferred->loss);
    if (inferred->loss)
        *loss = inferred->loss;

    return inferred->type;
}

static const struct ir_type *
read_type_name(struct reader *reader, const char **loss)
{
    struct word name = scan_word(&reader->scanner, "a type");
    const struct ir_type *type = ir_find_type(name.text, name.length);
    if (!type)
        type = bind_word(reader, name)->type;
    if (!type)
        type = ir_find_builtin_struct(name.text, name.length);
    if (type)
        return type;
    if (reader->is_own_format || reader->scanner.next >= reader->scanner.end)
        READ_FAIL(reader, "unknown type `%.*s'", WORD_ARGUMENTS(name));
    if (WORD_IS(name, "gl_PerVertex"))
        return ir_record_type(reader->context, IR_INTERFACE, "gl_PerVertex", NULL, 0);
    return recover_type(reader, name, loss);
}

static void
check_nesting(struct reader *reader, unsigned nesting)
{
    if (nesting > LIMIT_NESTING)
        READ_FAIL(reader, "types nest more deeply than the limit of %d levels", LIMIT_NESTING);
}

/* With `loss` NULL, a type that could not be recovered is refused at once. */
static const struct ir_type *
read_lossy_type(struct reader *reader, const char **loss)
{
    unsigned dimensions = 0;
    while (scan_accept(&reader->scanner, '(')) {
        if (!scan_accept_word(&reader->scanner, "array"))
            scan_expected(&reader->scanner, "`array'");
        dimensions++;
    }
    const struct ir_type *type = read_type_name(reader, loss);
    check_nesting(reader, type->nesting + dimensions);
    for (; dimensions; dimensions--) {
        if (type->base == IR_VOID)
            READ_FAIL(reader, "there are no arrays of void");
        type = ir_array_type(reader->context, type, scan_count(&reader->scanner));
        if (type->component_count >= IR_HUGE_SIZE)
            READ_FAIL(reader, "`%s' is over the limit of %d components", type->name, IR_HUGE_SIZE);
        scan_close(&reader->scanner);
    }
    return type;
}

/* Nine types in ten are one of these. NULL for any other. */
static inline const struct ir_type *
accept_float_type(struct scanner *scanner)
{
    if (scan_accept_word(scanner, "float"))
        return ir_scalar_type(IR_FLOAT);
    const char *next = scanner->next;
    if (memcmp(next, "vec", 3) != 0 || next[3] < '2' || next[3] > '4' || next[4] != ' ')
        return NULL;
    scan_space_from(scanner, next + 4);
    return ir_vector_type(IR_FLOAT, next[3] - '0');
}

const struct ir_type *
ir_read_type(struct reader *reader)
{
    const struct ir_type *type = accept_float_type(&reader->scanner);
    return type ? type : read_lossy_type(reader, NULL);
}

/* ---- Qualifiers ---- */

static void
apply_setting(struct reader *reader, struct ir_variable *variable, struct word name,
              struct word value)
{
    if (WORD_IS(name, "block")) {
        variable->block = bind_word(reader, value)->type;
        if (!variable->block || variable->block->base != IR_INTERFACE)
            READ_FAIL(reader, "`%.*s' is not a block", WORD_ARGUMENTS(value));
        return;
    }
    int64_t number = word_to_integer(&reader->scanner, value);
    if (number < 0 || number > INT32_MAX)
        READ_FAIL(reader, "`%.*s' is out of range", WORD_ARGUMENTS(name));
    int layout = FIND_WORD(&ir_layout_words, name);
    if (layout >= 0)
        ir_set_layout(&variable->qualifiers, layout, number);
    else if (WORD_IS(name, "member"))
        variable->block_field = number;
    else if (WORD_IS(name, "highest_index"))
        variable->highest_index = MIN(number, IR_HUGE_SIZE);
    else if (WORD_IS(name, "highest_inner_index"))
        variable->highest_inner_index = MIN(number, IR_HUGE_SIZE);
    else
        READ_FAIL(reader, "unknown qualifier `%.*s'", WORD_ARGUMENTS(name));
}

/* Mesa puts no space between an interpolation and a precision. */
static bool
apply_interpolation(struct ir_qualifiers *qualifiers, struct word word)
{
    for (unsigned mode = IR_SMOOTH; mode <= IR_NOPERSPECTIVE; mode++)
        if (word_take_prefix(&word, ir_interpolation_words.words[mode]))
            qualifiers->interpolation = mode;
    int precision = FIND_WORD(&ir_precision_words, word);
    if (precision >= 0)
        qualifiers->precision = precision;
    return precision >= 0 || !word.length;
}

static void
apply_qualifier(struct reader *reader, struct ir_variable *variable, struct word word)
{
    int index = FIND_WORD(&ir_mode_words, word);
    const char *equals = index < 0 ? memchr(word.text, '=', word.length) : NULL;
    if (index >= 0) {
        variable->mode = index;
    } else if (equals) {
        uint32_t length = equals - word.text;
        apply_setting(reader, variable, (struct word){word.text, length},
                      (struct word){equals + 1, word.length - length - 1});
    } else if (WORD_IS(word, "const_in")) {
        variable->mode = IR_MODE_PARAMETER_IN;
    } else if ((index = FIND_WORD(&ir_matrix_layout_words, word)) >= 0) {
        variable->qualifiers.matrix_layout = index;
    } else if (!ir_set_flag(ir_qualifier_flags, &variable->qualifiers, word.text, word.length) &&
               !ir_set_flag(ir_variable_flags, variable, word.text, word.length) &&
               !apply_interpolation(&variable->qualifiers, word) &&
               !WORD_IS(word, "explicit_invariant")) {
        READ_FAIL(reader, "the qualifier `%.*s' is unknown, or beyond Tesla", WORD_ARGUMENTS(word));
    }
}

/* True for a temporary. The commonest words are tried first. */
static bool
read_qualifiers(struct reader *reader, struct ir_variable *variable)
{
    bool is_temporary = false;
    scan_open(&reader->scanner);
    while (!scan_accept(&reader->scanner, ')')) {
        if (scan_accept_word(&reader->scanner, "temporary"))
            is_temporary = true;
        else if (scan_accept_word(&reader->scanner, "in"))
            variable->mode = IR_MODE_PARAMETER_IN;
        else if (scan_accept_word(&reader->scanner, "uniform"))
            variable->mode = IR_MODE_UNIFORM;
        else
            apply_qualifier(reader, variable, scan_word(&reader->scanner, "a qualifier"));
    }
    return is_temporary;
}

/* ---- Declarations ---- */

/* (struct NAME FIELD...) or (interface NAME PACKING FIELD...), with FIELD as (QUALIFIERS TYPE NAME)
 */
void
ir_read_record(struct reader *reader, enum ir_base base)
{
    struct scanner *scanner = &reader->scanner;
    struct word name = scan_word(scanner, "a name");
    unsigned packing =
        base == IR_INTERFACE ? ir_read_choice(reader, &ir_packing_words, "a packing") : 0;

    VECTOR(struct ir_field) fields = {0};
    do {
        struct ir_variable holder = {0};
        scan_open(scanner);
        read_qualifiers(reader, &holder);
        struct ir_field field = {.type = ir_read_type(reader), .qualifiers = holder.qualifiers};
        field.name = bind_word(reader, scan_word(scanner, "a field's name"))->name;
        /* In a block, the first dimension may be left open. */
        const struct ir_type *sized_part =
            base == IR_INTERFACE && field.type->base == IR_ARRAY ? field.type->element : field.type;
        enum ir_base element = ir_without_arrays(field.type)->base;
        if (element == IR_VOID || element == IR_INTERFACE || element == IR_SUBROUTINE ||
            !sized_part->component_count)
            READ_FAIL(reader, "a field cannot have the type %s", field.type->name);
        scan_close(scanner);
        VECTOR_PUSH(reader->builder.arena, &fields, field);
    } while (!scan_accept(scanner, ')'));

    struct ir_type *type =
        ir_record_type(reader->context, base, bind_word(reader, word_stem(name))->name,
                       fields.items, fields.count);
    type->packing = packing;
    check_nesting(reader, type->nesting);
    bind_word(reader, name)->type = type;
}

/* Mesa may print it twice. */
static struct ir_expr *
read_initializer(struct reader *reader, const struct ir_variable *variable)
{
    struct ir_expr *value = NULL;
    while (scan_accept_list(&reader->scanner, "constant")) {
        value = ir_read_constant(reader);
        /* Mesa prints the 0 of `float x = 0' as it was written. */
        if (ir_is_scalar_or_vector(value->type) && ir_is_scalar_or_vector(variable->type))
            value = ir_convert(&reader->builder, value, variable->type->base);
        if (!ir_types_match(value->type, variable->type))
            READ_FAIL(reader, "a variable of type %s has an initialiser of type %s",
                      variable->type->name, value->type->name);
    }
    return value;
}

static bool
has_shape_of(const struct ir_type *type, const struct ir_builtin *builtin)
{
    unsigned dimensions =
        (builtin->array_length != 0) + (builtin->per_vertex && builtin->mode == IR_MODE_INPUT);
    for (; dimensions && type->base == IR_ARRAY; dimensions--)
        type = type->element;
    return !dimensions && type == builtin->type;
}

void
ir_identify_builtin(struct reader *reader, struct ir_variable *variable)
{
    enum nv50cc_stage stage = reader->builder.shader->stage;
    size_t length = strlen(variable->name);
    enum ir_builtin_id id = IR_NOT_BUILTIN;
    if (variable->mode == IR_MODE_INPUT)
        id = ir_find_builtin(stage, variable->name, length, true);
    if (!id)
        id = ir_find_builtin(stage, variable->name, length, false);
    if (!id)
        return;

    /* Mesa's versions differ on what is an input and what a system value. */
    const struct ir_builtin *builtin = &ir_builtins[id];
    bool is_input = variable->mode == IR_MODE_INPUT || variable->mode == IR_MODE_SYSTEM_VALUE;
    bool mode_fits = is_input
                         ? builtin->mode == IR_MODE_INPUT || builtin->mode == IR_MODE_SYSTEM_VALUE
                         : builtin->mode == variable->mode;
    if (!mode_fits || !has_shape_of(variable->type, builtin))
        READ_FAIL(reader, "`%s' is not declared as a %s shader has it", variable->name,
                  ir_stage_words.words[stage]);
    variable->builtin = id;
    variable->mode = builtin->mode;
}

static void
adopt_own_global(struct reader *reader, struct ir_variable *variable)
{
    if (variable->mode != IR_MODE_GLOBAL && !strncmp(variable->name, "gl_", 3))
        ir_identify_builtin(reader, variable);
    VECTOR_PUSH(reader->builder.arena, &reader->builder.shader->variables, variable);
}

static void
check_variable(struct reader *reader, struct ir_variable *variable)
{
    const char *misfit = ir_variable_misfit(reader->builder.shader->stage, variable);
    const struct ir_type *type = variable->type;
    if (misfit)
        READ_FAIL(reader, "`%s' %s", variable->name, misfit);
    if (type->base == IR_ARRAY && type->length && variable->highest_index >= (int32_t)type->length)
        READ_FAIL(reader, "`%s' has an index past its end", variable->name);

    if (type->component_count || !ir_is_function_scoped(variable))
        return;
    if (variable->mode != IR_MODE_LOCAL || !reader->builder.function)
        READ_FAIL(reader, "`%s' must have a size", variable->name);
    VECTOR_PUSH(reader->builder.arena, &reader->unsized_locals, variable);
}

static void
declare_global(struct reader *reader, struct ir_variable *variable, struct word spelling,
               bool is_temporary, const char *loss)
{
    struct binding *binding = bind_word(reader, spelling);
    struct global *global = bind_global(reader, binding, variable);
    global->is_temporary = is_temporary;
    binding->has_named_global |= !is_temporary;
    global->is_output = variable->mode == IR_MODE_OUTPUT;
    global->loss = loss;
    if (variable->mode == IR_MODE_LOCAL) {
        variable->name = binding->name;
        check_variable(reader, variable);
        return;
    }
    if (ir_is_function_scoped(variable))
        READ_FAIL(reader, "the parameter `%s' is outside a function", binding->name);

    /* The linker merges globals by name, so one that is not the author's needs its own. */
    struct word stem = word_stem(spelling);
    variable->name = (stem.length == spelling.length ? binding : bind_word(reader, stem))->name;
    if (variable->mode == IR_MODE_GLOBAL && (is_temporary || global->next))
        ir_name_privately(reader->context, variable);
    variable->is_read_only |= variable->mode == IR_MODE_UNIFORM ||
                              variable->mode == IR_MODE_INPUT ||
                              variable->mode == IR_MODE_SYSTEM_VALUE;
    if (reader->is_own_format)
        adopt_own_global(reader, variable);
    else
        adopt_mesa_global(reader, variable, global);
    if (!global->loss && variable != reader->gl_in)
        check_variable(reader, variable);
}

/* (declare (QUALIFIERS) TYPE NAME) */
struct ir_variable *
ir_read_declaration(struct reader *reader)
{
    bool is_in_function = reader->builder.function;
    struct ir_variable *variable = ir_new_temporary(&reader->builder, NULL);
    variable->mode = is_in_function ? IR_MODE_LOCAL : IR_MODE_GLOBAL;
    bool is_temporary = read_qualifiers(reader, variable);
    if (variable->qualifiers.precise)
        reader->builder.shader->constructs |= IR_HAS_PRECISE;
    const char *loss = NULL;
    ir_set_variable_type(variable,
                         is_in_function ? ir_read_type(reader) : read_lossy_type(reader, &loss));
    struct word spelling = scan_word(&reader->scanner, "a name");
    /* Mesa makes a temporary, never used, for a ?: that has no value. */
    if (variable->type->base == IR_VOID &&
        !(is_temporary && is_in_function && variable->mode == IR_MODE_LOCAL))
        READ_FAIL(reader, "`%.*s' has the type void", WORD_ARGUMENTS(spelling));
    scan_close(&reader->scanner);
    variable->initializer = read_initializer(reader, variable);

    if (!is_in_function) {
        declare_global(reader, variable, spelling, is_temporary, loss);
    } else if (ir_is_function_scoped(variable)) {
        struct binding *binding = bind_word(reader, spelling);
        variable->name = binding->name;
        if (!reader->is_looking_ahead)
            bind_local(reader, binding, variable);
        variable->initializer = NULL; /* an assignment follows */
        if (variable->type->base != IR_VOID && (!ir_is_numeric(variable->type) || variable->block))
            check_variable(reader, variable);
    } else {
        READ_FAIL(reader, "`%.*s' must be declared outside a function", WORD_ARGUMENTS(spelling));
    }
    return variable;
}
