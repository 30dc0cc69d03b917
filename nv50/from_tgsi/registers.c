/* Reading and writing TGSI operands. An index out of range is harmless in every file. */
#include "nv50/from_tgsi/translator.h"

/* Up to here, an indexed array stays in registers and is searched by comparisons. */
enum { LARGEST_ARRAY_IN_VARIABLES = 8 };
enum { VECTOR_SHIFT = 4, VECTOR_BYTES = 16, LARGEST_ADDRESS_SHIFT = 15 };

/* An element holds only the channels that are read, in a power of two of bytes. */
static unsigned
element_shift(const struct tgsi_array *array)
{
    unsigned channels = __builtin_popcount(array->usage_mask);
    return channels > 2 ? 4 : channels + 1;
}

static void
place_arrays(struct translator *translator)
{
    const struct tgsi_program *program = translator->program;
    struct function *function = translator->builder.function;
    translator->array_offsets =
        ARENA_JUNK_ARRAY(translator->arena, uint32_t, program->arrays.count);

    for (uint32_t i = 0; i < program->arrays.count; i++) {
        const struct tgsi_array *array = &program->arrays.items[i];
        translator->array_offsets[i] = IN_VARIABLES;
        if (array->file != TGSI_FILE_TEMPORARY || array->count <= LARGEST_ARRAY_IN_VARIABLES ||
            !array->usage_mask)
            continue;

        uint64_t end = function->array_bytes + ((uint64_t)array->count << element_shift(array));
        if (end > LIMIT_LOCAL_BYTES)
            report_fatal(function->compilation, NO_LOCATION,
                         "indexed arrays need more than the limit of %d bytes of local memory",
                         LIMIT_LOCAL_BYTES);
        translator->array_offsets[i] = function->array_bytes;
        function->array_bytes = end;
    }
}

void
start_registers(struct translator *translator)
{
    const struct tgsi_program *program = translator->program;
    size_t first_output = 4 * (size_t)program->temporary_count;
    size_t first_address = first_output + 4 * (size_t)program->outputs.count;
    size_t count = first_address + 4 * (size_t)TGSI_MOST_ADDRESSES + 1;

    translator->variables = ARENA_ARRAY(translator->arena, struct value_ref, count);
    translator->variable_count = count;
    translator->is_discarded = count - 1;
    translator->first_variables[TGSI_FILE_OUTPUT] = first_output;
    translator->first_variables[TGSI_FILE_ADDRESS] = first_address;
    translator->inputs =
        ARENA_ARRAY(translator->arena, struct value_ref, 4 * program->inputs.count);
    translator->last_input = translator->builder.function->ends;
    translator->zero = ref_to(translator->builder.function->zero);
    for (unsigned bank = 0; bank < LIMIT_CONSTANT_BUFFERS; bank++)
        translator->builder.function->used_banks |= (program->constant_counts[bank] != 0) << bank;
    place_arrays(translator);
}

static bool
is_in_local_memory(const struct translator *translator, const struct tgsi_operand *operand)
{
    return operand->array && translator->array_offsets[operand->array - 1] != IN_VARIABLES;
}

struct register_range
range_of(const struct translator *translator, const struct tgsi_operand *operand)
{
    if (is_in_local_memory(translator, operand))
        return (struct register_range){0};
    if (!operand->indirect)
        return (struct register_range){operand->index, 1};
    const struct tgsi_array *array = &translator->program->arrays.items[operand->array - 1];
    return (struct register_range){array->first, array->count};
}

struct value_ref
read_indirect(struct translator *translator, unsigned indirect)
{
    return get_variable(translator, variable_of(translator, TGSI_FILE_ADDRESS, 0, indirect - 1));
}

/* An address has 16 bits, so the cross terms of a 32-bit product do not matter to it. */
static struct value_ref
low_half_only(struct builder *builder, struct value_ref index)
{
    if (!is_result_of(index, ISA_MAD16) || index.def->mode)
        return index;
    struct value_ref addend = source_of(index.def, 2);
    if (!is_result_of(addend, ISA_SHL) || !is_bits(source_of(addend.def, 1), 16))
        return index;
    return build_binary(builder, ISA_MUL16, source_of(index.def, 0), source_of(index.def, 1));
}

static bool
has_constant_second(struct value_ref ref, unsigned op)
{
    return is_result_of(ref, op) && is_immediate(source_of(ref.def, 1));
}

/* Adds `index << shift` to a memory operand, taking constant terms and factors into the operand. */
struct value_ref
build_indexed(struct builder *builder, struct insn_recipe operand, struct value_ref index,
              unsigned shift)
{
    if (has_constant_second(index, ISA_IADD) && index.def->operands[1].def->value < 0x1000) {
        operand.value += index.def->operands[1].def->value << shift;
        index = source_of(index.def, 0);
    }
    if (has_constant_second(index, ISA_SHL) &&
        index.def->operands[1].def->value <= LARGEST_ADDRESS_SHIFT - shift) {
        shift += index.def->operands[1].def->value;
        index = source_of(index.def, 0);
    }

    if (is_immediate(index)) {
        operand.value += index.def->value << shift;
    } else {
        operand.mode = shift;
        operand.sources[operand.source_count++] = low_half_only(builder, index);
    }
    operand.value &= UINT16_MAX;
    return build_as_written(builder, &operand);
}

static struct value_ref
read_constant(struct translator *translator, const struct tgsi_operand *operand, unsigned channel)
{
    struct builder *builder = &translator->builder;
    uint32_t offset = (uint32_t)operand->index * VECTOR_BYTES + 4 * channel;
    if (!operand->indirect)
        return build_uniform(builder, operand->dimension, offset);

    struct insn_recipe uniform = {.op = OP_UNIFORM, .bank = operand->dimension, .value = offset};
    return build_indexed(builder, uniform, read_indirect(translator, operand->indirect),
                         VECTOR_SHIFT);
}

/* A load or store of l[]. `data` is NO_VALUE for a load. */
static struct value_ref
access_local(struct translator *translator, const struct tgsi_operand *operand, unsigned channel,
             struct value_ref data)
{
    struct builder *builder = &translator->builder;
    const struct tgsi_array *array = &translator->program->arrays.items[operand->array - 1];
    if (!(array->usage_mask >> channel & 1))
        return translator->zero;

    struct value_ref element = build_immediate(builder, operand->index - array->first);
    if (operand->indirect) {
        element =
            build_binary(builder, ISA_IADD, read_indirect(translator, operand->indirect), element);
        element = build_binary_by(builder, ISA_IMIN, element, array->count - 1);
    }

    struct value_ref sources[2];
    unsigned count = 0;
    if (data.def)
        sources[count++] = data;
    if (!is_immediate(element))
        sources[count++] = element;

    struct insn *access =
        build_unique(builder, data.def ? ISA_STORE_LOCAL : ISA_LOAD_LOCAL, sources, count);
    access->mode = is_immediate(element) ? 0 : element_shift(array);
    access->value = translator->array_offsets[operand->array - 1] +
                    4 * __builtin_popcount(array->usage_mask & ((1U << channel) - 1)) +
                    (is_immediate(element) ? element.def->value << element_shift(array) : 0);
    translator->obstacles += data.def != NULL;
    return ref_to(access);
}

static struct value_ref
names_register(struct translator *translator, const struct tgsi_operand *operand, uint32_t index)
{
    return build_equals(&translator->builder, read_indirect(translator, operand->indirect),
                        index - operand->index);
}

static struct value_ref
read_register(struct translator *translator, enum tgsi_file file, uint32_t index, unsigned channel)
{
    if (file == TGSI_FILE_INPUT)
        return read_input(translator, index, channel);
    return get_variable(translator, variable_of(translator, file, index, channel));
}

static struct value_ref
search_array(struct translator *translator, const struct tgsi_operand *operand, unsigned channel)
{
    struct register_range range = range_of(translator, operand);
    struct value_ref result = read_register(translator, operand->file, range.first, channel);
    for (uint32_t index = range.first + 1; index < range.first + range.count; index++) {
        struct value_ref is_named = names_register(translator, operand, index);
        result = build_select(&translator->builder, is_named,
                              read_register(translator, operand->file, index, channel), result);
    }
    return result;
}

static struct value_ref
read_channel(struct translator *translator, const struct tgsi_operand *operand, unsigned channel)
{
    const struct tgsi_program *program = translator->program;
    switch (operand->file) {
    case TGSI_FILE_CONSTANT:
        return read_constant(translator, operand, channel);
    case TGSI_FILE_IMMEDIATE:
        return build_immediate(&translator->builder,
                               program->immediates.items[operand->index].bits[channel]);
    case TGSI_FILE_SYSTEM_VALUE:
        return read_system_value(translator, operand->index, channel);
    case TGSI_FILE_INPUT:
        if (program->stage == NV50CC_STAGE_GEOMETRY)
            return read_vertex_input(translator, operand, channel);
        if (program->stage == NV50CC_STAGE_VERTEX && operand->indirect)
            return read_indexed_attribute(translator, operand, channel);
        break;
    default:
        if (is_in_local_memory(translator, operand))
            return access_local(translator, operand, channel, NO_VALUE);
    }
    return operand->indirect ? search_array(translator, operand, channel)
                             : read_register(translator, operand->file, operand->index, channel);
}

struct value_ref
read_source(struct translator *translator, const struct tgsi_instruction *instruction,
            unsigned source, unsigned position)
{
    const struct tgsi_operand *operand = &instruction->sources[source];
    struct builder *builder = &translator->builder;
    struct value_ref value =
        read_channel(translator, operand, tgsi_swizzle_at(operand->swizzle, position));
    if (!operand->absolute && !operand->negate)
        return value;

    enum tgsi_type type = tgsi_source_type(instruction, source);
    if (type == TGSI_TYPE_FLOAT || type == TGSI_TYPE_BITS)
        return build_modified(builder, value,
                              (operand->absolute ? MOD_ABS : 0) | (operand->negate ? MOD_NEG : 0));
    if (operand->absolute)
        value = translate_integer(builder, TGSI_IABS, &value);
    return build_modified(builder, value, operand->negate ? MOD_INT_NEG : 0);
}

static void
write_indexed(struct translator *translator, const struct tgsi_operand *operand, unsigned channel,
              struct value_ref value)
{
    struct register_range range = range_of(translator, operand);
    for (uint32_t index = range.first; index < range.first + range.count; index++) {
        uint32_t variable = variable_of(translator, operand->file, index, channel);
        struct value_ref is_named = names_register(translator, operand, index);
        set_variable(translator, variable,
                     build_select(&translator->builder, is_named, value,
                                  get_variable(translator, variable)));
    }
}

void
write_results(struct translator *translator, const struct tgsi_instruction *instruction,
              const struct value_ref results[4])
{
    const struct tgsi_operand *operand = &instruction->destination;
    for_each_bit (channel, instruction->write_mask) {
        struct value_ref value = results[channel];
        if (instruction->saturate)
            value = build_saturated(&translator->builder, value);

        if (is_in_local_memory(translator, operand))
            access_local(translator, operand, channel, value);
        else if (operand->indirect)
            write_indexed(translator, operand, channel, value);
        else
            set_variable(translator,
                         variable_of(translator, operand->file, operand->index, channel), value);
    }
}
