/* Instruction selection: one walk from scheduled SSA to machine code on virtual registers. */
#include "nv50/machine/selector.h"

enum {

    SHORT_FORM_BANK = 1, /* beside the uniforms' bank, the only one that short forms read */
    SPARE_BANK = 14,
};

static struct isa_operand
define(struct selector *selector, const struct insn *insn)
{
    uint32_t *number = &selector->values[insn->id].number;
    if (!*number)
        *number = new_register(selector->code, (struct virtual_register){0});
    return register_operand(*number);
}

static void
add_condition(struct selector *selector, struct isa_insn *isa, const struct insn *insn)
{
    if (!is_conditional(insn))
        return;
    isa->options |= ISA_CONDITIONAL;
    isa->condition = insn->condition;
    isa->flags_in = flags_of(selector, insn->operands[insn->source_count].def, insn->tests_float);
}

static void
finish_value(struct selector *selector, const struct insn *insn, struct isa_insn *isa,
             struct isa_operand otherwise)
{
    isa->result = define(selector, insn);
    struct machine_insn *made = append_machine_insn(selector, isa);
    made->otherwise = otherwise;
    made->is_alpha_test = insn->is_alpha_test;
    selector->values[insn->id].position = selector->code->insns.count;
}

static struct isa_operand
otherwise_of(struct selector *selector, const struct insn *insn)
{
    if (insn->op != OP_LANE_MERGE && !is_conditional(insn))
        return (struct isa_operand){0};
    return in_any_file(selector, insn->operands[insn->operand_count - 1].def, false);
}

static void
select_move(struct selector *selector, const struct insn *insn)
{
    struct isa_insn guard = {0};
    add_condition(selector, &guard, insn);
    struct isa_operand otherwise = otherwise_of(selector, insn);

    struct isa_insn move = move_from(selector, insn->operands[0].def);
    move.options = guard.options;
    move.condition = guard.condition;
    move.flags_in = guard.flags_in;
    if (insn->op == OP_LANE_MERGE)
        move.skipped_lanes = 0xf & ~(1U << insn->mode);
    finish_value(selector, insn, &move, otherwise);
}

/* The conversion writes half a register, and the other half must not be read as it is. */
static void
select_narrowing(struct selector *selector, const struct insn *insn, struct isa_insn *isa)
{
    uint32_t low = new_register(
        selector->code, (struct virtual_register){.needs_halves = true, .is_temporary = true});
    isa->result = (struct isa_operand){.file = ISA_FILE_HALF, .value = 2 * low};
    append_machine_insn(selector, isa);
    finish_value(selector, insn, &(struct isa_insn){.op = ISA_WIDEN, .sources = {isa->result}},
                 (struct isa_operand){0});
}

static void
select_arithmetic(struct selector *selector, const struct insn *insn)
{
    struct isa_insn isa = {.op = insn->op, .options = insn->options, .mode = insn->mode};
    struct value_ref sources[3];
    unsigned count = insn->source_count;
    for (unsigned i = 0; i < count; i++)
        sources[i] = source_of(insn, i);

    /* Adding -0 changes nothing. The sum has a short form and reads c[], unlike the conversion. */
    bool lacks_saturation = insn->op == ISA_FMUL && insn->options & ISA_SATURATE &&
                            !selector->code->compilation->settings->chip->has_saturated_multiply;
    if (lacks_saturation || (insn->op == ISA_FMOV && !(insn->operands[0].modifiers & MOD_ABS))) {
        isa.op = lacks_saturation ? ISA_FMAD : ISA_FADD;
        sources[count++] = (struct value_ref){selector->function->zero, MOD_NEG};
    }
    if (insn->op == ISA_QUADOP)
        isa.quad_operations = insn->quad_operations;

    add_condition(selector, &isa, insn);
    struct isa_operand otherwise = otherwise_of(selector, insn);
    bool compares = (isa.op == ISA_FSET || isa.op == ISA_ISET) && !insn->is_alpha_test;
    place_sources(selector, &isa, sources, count, compares || isa_commutes(isa.op));
    if (insn->op == ISA_F2H)
        select_narrowing(selector, insn, &isa);
    else
        finish_value(selector, insn, &isa, otherwise);
}

static void
select_interpolation(struct selector *selector, const struct insn *insn)
{
    struct isa_insn isa = {.op = insn->op, .options = insn->options};
    isa.sources[0] = (struct isa_operand){.file = ISA_FILE_VARYING, .value = insn->value};
    if (insn->source_count)
        isa.sources[1] = in_register(selector, insn->operands[0].def);
    finish_value(selector, insn, &isa, (struct isa_operand){0});
}

/* The chip skips a store of the zero register. */
static struct isa_operand
storable(struct selector *selector, struct insn *def)
{
    struct isa_operand data = in_register(selector, def);
    if (data.value != ZERO_REGISTER)
        return data;
    uint32_t number = new_register(selector->code, (struct virtual_register){.is_temporary = true});
    struct isa_insn copy = move_between(register_operand(number), data);
    return append_machine_insn(selector, &copy)->isa.result;
}

/* Loads of a[] and l[], and stores to l[]. The index, if any, is the last source. */
static void
select_indexed_access(struct selector *selector, const struct insn *insn)
{
    bool is_store = insn->op == ISA_STORE_LOCAL;
    struct isa_operand memory = {insn->op == ISA_LOAD_INPUT ? ISA_FILE_INPUT : ISA_FILE_LOCAL,
                                 .value = insn->value};
    struct isa_insn isa = {.op = insn->op, .sources = {memory}};
    if (memory.file == ISA_FILE_LOCAL)
        isa.access = ISA_B32;
    if (is_store) {
        isa.result = memory;
        isa.sources[0] = storable(selector, insn->operands[0].def);
    }
    if (insn->source_count > is_store)
        isa.address = address_of(selector, insn->operands[is_store].def, insn->mode);

    if (is_store)
        append_machine_insn(selector, &isa);
    else
        finish_value(selector, insn, &isa, (struct isa_operand){0});
}

static void
select_output(struct selector *selector, const struct insn *insn)
{
    struct machine_code *code = selector->code;
    struct insn *def = insn->operands[0].def;
    struct isa_operand output = {.file = ISA_FILE_OUTPUT, .value = insn->value};

    if (def->use_count == 1 && def->op < ISA_INTERP &&
        selector->values[def->id].position == code->insns.count) {
        struct isa_insn *producer = &code->insns.items[code->insns.count - 1].isa;
        struct isa_insn direct = *producer;
        direct.result = output;
        if (isa_abilities(direct.op, ISA_LONG)->result_files & 1 << ISA_FILE_OUTPUT &&
            !is_immediate_form(&direct)) {
            *producer = direct;
            return;
        }
    }
    struct isa_insn move = move_from(selector, def);
    move.result = output;
    append_machine_insn(selector, &move);
}

static void
select_texture(struct selector *selector, const struct insn *insn)
{
    struct isa_insn isa = {.op = insn->op, .options = insn->options, .texture = insn->texture};
    isa.texture.argument_count = insn->source_count;
    for_each_use (use, insn)
        isa.texture.mask |= 1U << user_of(use)->mode;
    isa.texture.mask += !isa.texture.mask;
    add_condition(selector, &isa, insn);

    struct isa_operand arguments[4];
    for (unsigned i = 0; i < 4; i++)
        arguments[i] = i < insn->source_count ? in_any_file(selector, insn->operands[i].def, true)
                                              : register_operand(ZERO_REGISTER);

    unsigned size = MAX(insn->source_count, __builtin_popcount(isa.texture.mask));
    uint32_t first = selector->code->registers.count;
    for (unsigned i = 0; i < size; i++)
        new_register(selector->code, (struct virtual_register){size, i});
    for_each_use (use, insn) {
        const struct insn *component = user_of(use);
        selector->values[component->id].number =
            first + __builtin_popcount(isa.texture.mask & ((1U << component->mode) - 1));
    }

    /* Lanes that skip a conditional lookup must still hold something in each result. */
    for (unsigned i = 0; i < (is_conditional(insn) ? size : insn->source_count); i++)
        append_machine_insn(selector,
                            &(struct isa_insn){OP_ARGUMENT, .result = register_operand(first + i),
                                               .sources = {arguments[i]}});
    if (insn->op == OP_TEXLOD_DIVERGENT)
        isa.flags_out = scratch_flags(selector);
    isa.result = register_operand(first);
    append_machine_insn(selector, &isa);
}

/* All loads go ahead of the whole run. Gives the instruction after it. */
static struct insn *
select_copies(struct selector *selector, struct insn *first)
{
    selector->copies.count = 0;
    struct insn *insn = first;
    for (; has_trait(insn, TRAIT_COPY); insn = insn->next) {
        struct isa_insn copy = {.op = insn->op};
        /* A result may be the last instruction, which must be able to carry the exit. */
        bool allows_immediate = insn->op == OP_PHI_SOURCE || !selector->has_pool;
        copy.sources[0] = in_any_file(selector, insn->operands[0].def, allows_immediate);
        if (insn->op == OP_RESULT)
            copy.target = insn->value;
        else
            copy.result = define(selector, insn->phi);
        VECTOR_PUSH(selector->code->arena, &selector->copies, copy);
    }
    for_each_item (copy, &selector->copies)
        append_machine_insn(selector, copy);
    return insn;
}

static void
select_marker(struct selector *selector, const struct insn *insn)
{
    struct isa_insn isa = {.op = insn->op, .mode = insn->mode};
    add_condition(selector, &isa, insn);
    if (insn->op == OP_PHI)
        isa.result = define(selector, insn);
    append_machine_insn(selector, &isa);

    if (insn->closed_scope)
        insn->closed_scope->closed = true;
    struct scope *next = scope_after(selector->scope, insn);
    if (opens_scope(insn)) {
        next->closed = false;
        next->mark = selector->code->insns.count;
    }
    selector->scope = next;
}

static void
select_insn(struct selector *selector, const struct insn *insn)
{
    switch (insn->op) {
    case ISA_MOV:
    case OP_LANE_MERGE:
    case OP_LEAVE_QUAD:
        select_move(selector, insn);
        break;
    case ISA_LOAD_INPUT:
    case ISA_LOAD_LOCAL:
    case ISA_STORE_LOCAL:
        select_indexed_access(selector, insn);
        break;
    case ISA_STORE_OUTPUT:
        select_output(selector, insn);
        break;
    case ISA_INTERP ... ISA_INTERP_FLAT:
        select_interpolation(selector, insn);
        break;
    default:
        if (has_trait(insn, TRAIT_TEXTURE))
            select_texture(selector, insn);
        else if (has_trait(insn, TRAIT_BARRIER))
            select_marker(selector, insn);
        else
            select_arithmetic(selector, insn);
    }
}

void
nv50_select_instructions(struct function *function, bool is_wide, struct machine_code *code)
{
    struct arena *arena = function->arena;
    *code = (struct machine_code){
        .compilation = function->compilation,
        .arena = arena,
        .is_wide = is_wide,
        .pool_bank = function->used_banks & 1 << SHORT_FORM_BANK ? SPARE_BANK : SHORT_FORM_BANK,
        .local_bytes = function->array_bytes,
    };
    VECTOR_RESERVE(arena, &code->insns, function->insn_count);
    VECTOR_RESERVE(arena, &code->registers, function->insn_count);
    new_register(code, (struct virtual_register){0}); /* ZERO_REGISTER */

    struct selector selector = {
        .function = function,
        .code = code,
        .values = ARENA_ARRAY(arena, struct value_state, function->insn_count),
        .scope = function->scope,
        .has_pool = !function->compilation->settings->options[OPTION_NO_CONSTANT_POOL],
    };
    for (struct insn *insn = function->ends->next; insn != function->ends; insn = following(insn)) {
        if (has_trait(insn, TRAIT_COPY))
            insn = select_copies(&selector, insn);
        selector.line = insn->line;
        select_insn(&selector, insn);
    }
}
