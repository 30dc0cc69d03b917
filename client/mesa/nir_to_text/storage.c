/* Loads and stores: of uniforms by byte offset, and of variables through chains of derefs. */
#include "client/mesa/nir_to_text/writer.h"

enum { VECTOR_BYTES = 16, MOST_CONSTANTS = LIMIT_CONSTANT_BUFFER_BYTES / VECTOR_BYTES };

static void
load_address(struct writer *writer, unsigned channel, struct operand index)
{
    write_instruction(writer, "UARL", whole_register(FILE_ADDR, 0), 1 << channel,
                      SOURCES(channel_of(index, 0)));
}

/* ---- Uniforms ---- */

static struct operand
operand_of_scalar(struct writer *writer, nir_scalar scalar)
{
    return channel_of(operand_of(writer, scalar.def), scalar.comp);
}

/* If `*value` is `op` of something and a constant, leaves the something and gives the constant. */
static bool
split_constant(nir_scalar *value, nir_op op, uint32_t *constant)
{
    if (!nir_scalar_is_alu(*value) || nir_scalar_alu_op(*value) != op)
        return false;
    for (unsigned side = op == nir_op_ishl; side < 2; side++) {
        nir_scalar source = nir_scalar_chase_alu_src(*value, side);
        if (nir_scalar_is_const(source)) {
            *constant = nir_scalar_as_uint(source);
            *value = nir_scalar_chase_alu_src(*value, !side);
            return true;
        }
    }
    return false;
}

/* The number of the vector that holds a byte. Mesa has usually just multiplied it by 16. */
static struct operand
vector_at(struct writer *writer, nir_scalar offset)
{
    nir_scalar index = offset;
    uint32_t factor = 1;
    if (split_constant(&index, nir_op_ishl, &factor))
        factor = 1U << factor % 32;
    else
        split_constant(&index, nir_op_imul, &factor);

    if (factor % VECTOR_BYTES)
        return compute(writer, "ISHR", MASK_X,
                       SOURCES(operand_of_scalar(writer, offset), immediate(writer, 4)));
    return compute(
        writer, "UMUL", MASK_X,
        SOURCES(operand_of_scalar(writer, index), immediate(writer, factor / VECTOR_BYTES)));
}

/* For an offset whose place within a vector is known. */
static struct operand
load_aligned(struct writer *writer, const nir_intrinsic_instr *load, struct operand vector,
             unsigned first_byte)
{
    nir_scalar offset = nir_get_scalar(load->src[1].ssa, 0), rest = offset;
    uint32_t addend;
    if (split_constant(&rest, nir_op_iadd, &addend) && addend < LIMIT_CONSTANT_BUFFER_BYTES &&
        addend % VECTOR_BYTES == first_byte) {
        vector.index = addend / VECTOR_BYTES;
        offset = rest;
    }
    load_address(writer, 0, vector_at(writer, offset));
    return compute(writer, "MOV", mask_of(&load->def), SOURCES(shifted(vector, first_byte / 4)));
}

static struct operand
load_word(struct writer *writer, struct operand vector, struct operand offset)
{
    load_address(writer, 0, compute(writer, "ISHR", MASK_X, SOURCES(offset, immediate(writer, 4))));
    struct operand bits =
        compute(writer, "AND", MASK_XY,
                SOURCES(channel_of(offset, 0), immediates(writer, (uint32_t[]){4, 8}, 2)));
    struct operand pair =
        compute(writer, "UCMP", MASK_XY, SOURCES(channel_of(bits, 1), shifted(vector, 2), vector));
    return compute(writer, "UCMP", MASK_X, SOURCES(bits, channel_of(pair, 1), pair));
}

static struct operand
load_by_word(struct writer *writer, const nir_intrinsic_instr *load, struct operand vector)
{
    struct operand words[4];
    struct operand start = operand_of(writer, load->src[1].ssa);
    for (unsigned i = 0; i < load->def.num_components; i++)
        words[i] =
            load_word(writer, vector,
                      compute(writer, "UADD", MASK_X, SOURCES(start, immediate(writer, 4 * i))));
    return gather(writer, words, load->def.num_components);
}

struct operand
write_uniform_load(struct writer *writer, const nir_intrinsic_instr *load)
{
    if (!nir_src_is_const(load->src[0]) || nir_src_as_uint(load->src[0]) >= LIMIT_CONSTANT_BUFFERS)
        writer_refuse(writer, "a choice of uniform block");
    struct operand vector = whole_register(FILE_CONST, 0);
    vector.has_dimension = true;
    vector.dimension = nir_src_as_uint(load->src[0]);
    uint32_t *count = &writer->constant_counts[vector.dimension];

    bool is_constant = nir_src_is_const(load->src[1]);
    uint32_t offset =
        is_constant ? nir_src_as_uint(load->src[1]) : nir_intrinsic_align_offset(load);
    unsigned first_byte = offset % VECTOR_BYTES;
    bool is_in_one_vector = (is_constant || nir_intrinsic_align_mul(load) >= VECTOR_BYTES) &&
                            first_byte + 4 * load->def.num_components <= VECTOR_BYTES;
    if (is_constant && is_in_one_vector) {
        vector.index = offset / VECTOR_BYTES % MOST_CONSTANTS;
        *count = MAX2(*count, vector.index + 1);
        return shifted(vector, first_byte / 4);
    }

    *count = MOST_CONSTANTS;
    vector.is_indexed = true;
    return is_in_one_vector ? load_aligned(writer, load, vector, first_byte)
                            : load_by_word(writer, load, vector);
}

/* ---- Variables ---- */

struct place {
    struct operand vector;
    unsigned first_channel;
    struct operand index;  /* to add to the vector's, if it is indexed */
    struct operand vertex; /* likewise */
};

/* A local that was once a varying still has its place in a register, which no longer counts. */
static unsigned
first_channel_of(const struct writer *writer, const nir_variable *variable)
{
    if (!(variable->data.mode & (nir_var_shader_in | nir_var_shader_out)))
        return 0;
    bool is_depth = writer->shader->info.stage == MESA_SHADER_FRAGMENT &&
                    variable->data.mode == nir_var_shader_out &&
                    variable->data.location == FRAG_RESULT_DEPTH;
    return is_depth ? 2 : variable->data.location_frac;
}

/* An index that is out of range may give anything, but must name a declared register. */
static unsigned
constant_index(const nir_deref_instr *element)
{
    const struct glsl_type *whole = nir_deref_instr_parent(element)->type;
    unsigned length =
        glsl_type_is_vector(whole) ? glsl_get_vector_elements(whole) : glsl_get_length(whole);
    return MIN2(nir_src_as_uint(element->arr.index), length - 1);
}

static void
step_to_element(struct writer *writer, const nir_deref_instr *element, struct place *place)
{
    const nir_deref_instr *whole = nir_deref_instr_parent(element);
    bool is_constant = nir_src_is_const(element->arr.index);
    unsigned stride = glsl_count_vec4_slots(element->type, false, true);

    if (glsl_type_is_vector(whole->type)) {
        if (!is_constant)
            writer_refuse(writer, "a choice of a vector's component");
        place->first_channel += constant_index(element);
    } else if (whole->deref_type == nir_deref_type_var && place->vector.has_dimension) {
        place->vector.is_dimension_indexed = !is_constant;
        if (is_constant)
            place->vector.dimension = constant_index(element);
        else
            place->vertex = operand_of(writer, element->arr.index.ssa);
    } else if (is_constant || glsl_get_length(whole->type) == 1) {
        place->vector.index += is_constant ? constant_index(element) * stride : 0;
    } else {
        struct operand before = place->vector.is_indexed ? place->index : immediate(writer, 0);
        place->index = compute(
            writer, "UMAD", MASK_X,
            SOURCES(operand_of(writer, element->arr.index.ssa), immediate(writer, stride), before));
        place->vector.is_indexed = true;
    }
}

static struct place
follow(struct writer *writer, const nir_deref_instr *deref)
{
    if (deref->deref_type == nir_deref_type_var)
        return (struct place){place_variable(writer, deref->var),
                              first_channel_of(writer, deref->var)};
    if (deref->deref_type != nir_deref_type_array && deref->deref_type != nir_deref_type_struct)
        writer_refuse(writer, "a pointer");

    const nir_deref_instr *whole = nir_deref_instr_parent(deref);
    struct place place = follow(writer, whole);
    if (deref->deref_type == nir_deref_type_array)
        step_to_element(writer, deref, &place);
    else
        for (unsigned i = 0; i < deref->strct.index; i++)
            place.vector.index +=
                glsl_count_vec4_slots(glsl_get_struct_field(whole->type, i), false, true);
    return place;
}

/* Sets the addresses that the place needs. */
static struct place
reach(struct writer *writer, nir_src deref)
{
    struct place place = follow(writer, nir_src_as_deref(deref));
    if (place.vector.is_indexed)
        load_address(writer, 0, place.index);
    if (place.vector.is_dimension_indexed)
        load_address(writer, 1, place.vertex);
    return place;
}

struct operand
write_load(struct writer *writer, const nir_intrinsic_instr *load)
{
    struct place place = reach(writer, load->src[0]);
    struct operand value = shifted(place.vector, place.first_channel);
    bool never_changes = value.file == FILE_IN && !value.is_indexed && !value.is_dimension_indexed;
    return never_changes ? value : compute(writer, "MOV", mask_of(&load->def), &value, 1);
}

void
write_store(struct writer *writer, const nir_intrinsic_instr *store)
{
    struct place place = reach(writer, store->src[0]);
    unsigned mask = nir_intrinsic_write_mask(store) << place.first_channel;
    if (mask)
        write_instruction(
            writer, "MOV", place.vector, mask,
            SOURCES(shifted(operand_of(writer, store->src[1].ssa), -(int)place.first_channel)));
}
