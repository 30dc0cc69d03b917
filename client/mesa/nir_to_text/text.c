/* Operands, and the text of instructions. It is put together by hand, as printf would take longer
 * than the daemon needs for the compile. */
#include "client/mesa/nir_to_text/writer.h"

enum { LONGEST_PIECE = 128 }; /* an operand, a number or a formatted piece */

static const char *const file_names[] = {"", "TEMP", "IMM", "CONST", "IN", "OUT", "SV", "ADDR"};

void
writer_refuse(struct writer *writer, const char *cause)
{
    writer->refusal = cause;
    longjmp(writer->abandon, 1);
}

/* Gives the end of the array, after which there is room for `size` bytes. */
static inline void *
make_room(struct writer *writer, struct util_dynarray *array, size_t size)
{
    void *end = util_dynarray_ensure_cap(array, array->size + size);
    if (!end)
        writer_refuse(writer, "out of memory");
    return end;
}

static inline char *
begin_piece(struct writer *writer)
{
    return make_room(writer, &writer->text, LONGEST_PIECE);
}

static inline void
end_piece(struct writer *writer, const char *end)
{
    writer->text.size = end - (const char *)writer->text.data;
}

static inline char *
put_string(char *at, const char *string)
{
    while (*string)
        *at++ = *string++;
    return at;
}

static char *
put_number(char *at, uint32_t number)
{
    if (number >= 10)
        at = put_number(at, number / 10);
    *at = '0' + number % 10;
    return at + 1;
}

static char *
put_subscript(char *at, const char *address, uint32_t index)
{
    *at++ = '[';
    at = put_number(put_string(at, address), index);
    *at++ = ']';
    return at;
}

static char *
put_register(char *at, struct operand operand)
{
    at = put_string(at, file_names[operand.file]);
    if (operand.has_dimension)
        at = put_subscript(at, operand.is_dimension_indexed ? "ADDR[0].y+" : "", operand.dimension);
    at = put_subscript(at, operand.is_indexed ? "ADDR[0].x+" : "", operand.index);
    if (operand.is_indexed && operand.array)
        at = put_string(put_number(put_string(at, "("), operand.array), ")");
    return at;
}

void
write_string(struct writer *writer, const char *string)
{
    end_piece(writer, put_string(begin_piece(writer), string));
}

void
write_number(struct writer *writer, uint32_t number)
{
    end_piece(writer, put_number(begin_piece(writer), number));
}

void
write_format(struct writer *writer, const char *format, ...)
{
    char *at = begin_piece(writer);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(at, LONGEST_PIECE, format, arguments);
    va_end(arguments);
    end_piece(writer, at + MIN2(length, LONGEST_PIECE - 1));
}

void
write_source(struct writer *writer, struct operand source)
{
    char *at = begin_piece(writer);
    at = put_string(at, source.negate ? " -" : " ");
    at = put_register(put_string(at, source.absolute ? "|" : ""), source);
    *at++ = '.';
    for (unsigned i = 0; i < 4; i++)
        *at++ = "xyzw"[source.swizzle[i]];
    end_piece(writer, put_string(at, source.absolute ? "|" : ""));
}

void
write_instruction(struct writer *writer, const char *opcode, struct operand destination,
                  unsigned mask, const struct operand *sources, size_t source_count)
{
    char *at = put_string(put_string(begin_piece(writer), "\n"), opcode);
    if (mask) {
        at = put_register(put_string(at, writer->is_precise ? "_PRECISE " : " "), destination);
        *at++ = '.';
        u_foreach_bit (channel, mask)
            *at++ = "xyzw"[channel];
    }
    end_piece(writer, at);

    for (size_t i = 0; i < source_count; i++) {
        if (mask || i)
            write_string(writer, ",");
        write_source(writer, sources[i]);
    }
}

struct operand
compute(struct writer *writer, const char *opcode, unsigned mask, const struct operand *sources,
        size_t source_count)
{
    struct operand result = new_temporary(writer);
    write_instruction(writer, opcode, result, mask, sources, source_count);
    return result;
}

struct operand
gather(struct writer *writer, const struct operand *parts, unsigned count)
{
    struct operand vector = new_temporary(writer);
    for (unsigned i = 0; i < count; i++)
        if (parts[i].file != FILE_NONE)
            write_instruction(writer, "MOV", vector, 1 << i, SOURCES(channel_of(parts[i], 0)));
    return vector;
}

struct operand
immediates(struct writer *writer, const uint32_t *bits, unsigned count)
{
    unsigned used = util_dynarray_num_elements(&writer->immediates, uint32_t);
    unsigned padding = used % 4 + count > 4 ? 4 - used % 4 : 0;
    size_t size = (padding + count) * sizeof *bits;
    uint32_t *words = make_room(writer, &writer->immediates, size);
    writer->immediates.size += size;
    memset(words, 0, padding * sizeof *bits);
    memcpy(words + padding, bits, count * sizeof *bits);

    used += padding;
    struct operand operand = whole_register(FILE_IMM, used / 4);
    for (unsigned i = 0; i < 4; i++)
        operand.swizzle[i] = used % 4 + MIN2(i, count - 1);
    return operand;
}

/* A constant becomes an immediate only here, since most are offsets that nothing else reads. */
struct operand
operand_of(struct writer *writer, const nir_def *value)
{
    struct operand *operand = &writer->values[value->index];
    if (likely(operand->file != FILE_NONE))
        return *operand;

    uint32_t bits[4] = {0}; /* for an undefined value */
    if (value->parent_instr->type == nir_instr_type_load_const)
        for (unsigned i = 0; i < value->num_components; i++)
            bits[i] = nir_const_value_as_int(nir_instr_as_load_const(value->parent_instr)->value[i],
                                             value->bit_size);
    return *operand = immediates(writer, bits, value->num_components);
}
