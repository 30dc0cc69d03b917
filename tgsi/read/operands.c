/* Reads operands, and checks them against the declarations. */
#include "tgsi/read/reader.h"

struct subscript {
    int32_t index;
    uint8_t indirect;
};

/* 0 to 3 for X to W, else more. */
static unsigned
channel_of(char letter)
{
    unsigned from_w = letter - 'W';
    return from_w > 3 ? from_w : (from_w + 3) % 4;
}

unsigned
tgsi_read_mask(struct reader *reader)
{
    static const char wanted[] = "a mask such as xz";
    if (!scanner_accept(&reader->scanner, '.'))
        return TGSI_XYZW;
    struct word word;
    scanner_word(&reader->scanner, &word, wanted);
    unsigned mask = 0;
    for (unsigned i = 0; i < word.length; i++) {
        unsigned channel = channel_of(word.text[i]);
        if (channel > 3 || mask >> channel)
            scanner_reject(&reader->scanner, &word, wanted);
        mask |= 1 << channel;
    }
    return mask;
}

/* The last letter of a short swizzle repeats. */
static void
read_swizzle(struct reader *reader, struct tgsi_operand *source)
{
    static const char wanted[] = "a swizzle such as xxzw";
    struct word word;
    scanner_word(&reader->scanner, &word, wanted);
    unsigned swizzle = 0;
    for (unsigned i = 0; i < 4; i++) {
        char letter = word.text[MIN(i, word.length - 1)];
        unsigned channel = channel_of(letter);
        if (LIKELY(channel <= 3 && word.length <= 4)) {
            swizzle |= channel << 2 * i;
            continue;
        }
        if (word.length > 4 || (letter != '0' && letter != '1'))
            scanner_reject(&reader->scanner, &word, wanted);
        source->literals |= 1 << i;
        source->ones |= (letter == '1') << i;
    }
    source->swizzle = swizzle;
}

static unsigned
read_address(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct location where = scanner_location(scanner);
    if (!scanner_accept_word(scanner, "ADDR"))
        scanner_fail(scanner, "an index or ADDR");
    scanner_expect(scanner, '[');
    uint32_t index = scanner_number(scanner, INT32_MAX, "an index");
    scanner_expect(scanner, ']');
    if (index >= reader->program->address_count)
        READER_FAIL(reader, where, "ADDR[%u] is not declared", index);
    return 1 + 4 * index + __builtin_ctz(tgsi_read_mask(reader));
}

static inline struct subscript
read_subscript(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct subscript subscript = {0};
    scanner_expect(scanner, '[');
    if (!scanner_at_digit(scanner))
        subscript.indirect = read_address(reader);
    if (!subscript.indirect || scanner_accept(scanner, '+'))
        subscript.index = scanner_number(scanner, MOST_TEMPORARIES, "an index");
    else if (scanner_accept(scanner, '-'))
        subscript.index = -(int32_t)scanner_number(scanner, MOST_TEMPORARIES, "an index");
    scanner_expect(scanner, ']');
    return subscript;
}

static uint32_t
file_size(struct tgsi_program *program, const struct tgsi_operand *operand)
{
    switch (operand->file) {
    case TGSI_FILE_TEMPORARY:
        return program->temporary_count;
    case TGSI_FILE_ADDRESS:
        return program->address_count;
    case TGSI_FILE_IMMEDIATE:
        return program->immediates.count;
    case TGSI_FILE_CONSTANT:
        return program->constant_counts[operand->dimension];
    default:
        return tgsi_declarations_of(program, operand->file)->count;
    }
}

static bool
is_declared(struct tgsi_program *program, const struct tgsi_operand *operand)
{
    uint32_t size = file_size(program, operand);
    if (operand->indirect)
        return size > 0;
    if ((uint32_t)operand->index >= size)
        return false;
    bool is_varying = operand->file == TGSI_FILE_INPUT || operand->file == TGSI_FILE_OUTPUT ||
                      operand->file == TGSI_FILE_SYSTEM_VALUE;
    return !is_varying ||
           tgsi_declarations_of(program, operand->file)->items[operand->index].declared_mask;
}

static void
set_dimension(struct reader *reader, struct tgsi_operand *operand, struct subscript dimension,
              struct location where)
{
    const struct tgsi_program *program = reader->program;
    if (operand->file == TGSI_FILE_CONSTANT) {
        if (dimension.indirect)
            READER_FAIL(reader, where, "Tesla cannot choose a constant buffer by an ADDR");
        if (dimension.index >= LIMIT_CONSTANT_BUFFERS)
            READER_FAIL(reader, where, "constant buffer %d is not declared", dimension.index);
    } else if (operand->file == TGSI_FILE_INPUT && program->stage == NV50CC_STAGE_GEOMETRY) {
        uint32_t primitive = program->properties[TGSI_PROPERTY_GS_INPUT_PRIMITIVE];
        if ((uint32_t)dimension.index >= tgsi_primitive_vertex_count(primitive))
            READER_FAIL(reader, where, "the input primitive has no vertex %d", dimension.index);
    } else {
        READER_FAIL(reader, where, "%s takes only one index", tgsi_file_names.names[operand->file]);
    }
    operand->dimension = dimension.index;
    operand->dimension_indirect = dimension.indirect;
}

/* The array that an indirect operand may reach. `number` is the text's, or 0. */
static unsigned
find_array(struct reader *reader, const struct tgsi_operand *operand, uint32_t number,
           struct location where)
{
    struct tgsi_program *program = reader->program;
    if (number && operand->file == TGSI_FILE_TEMPORARY) {
        if (number >= reader->temporary_arrays.count || !reader->temporary_arrays.items[number])
            READER_FAIL(reader, where, "ARRAY(%u) is not declared", number);
        return reader->temporary_arrays.items[number];
    }
    for (uint32_t i = 0; number && i < program->arrays.count; i++) {
        const struct tgsi_array *array = &program->arrays.items[i];
        if (array->file == operand->file && operand->index - array->first < array->count)
            return i + 1;
    }
    uint16_t *whole_file = &reader->whole_files[operand->file];
    if (!*whole_file)
        *whole_file = tgsi_add_array(reader, operand->file, 0, file_size(program, operand));
    return *whole_file;
}

struct tgsi_operand
tgsi_read_register(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct location where = scanner_location(scanner);
    struct tgsi_operand operand = tgsi_register(scanner_name(scanner, &tgsi_file_names), 0);
    const char *file_name = tgsi_file_names.names[operand.file];

    struct subscript subscript = read_subscript(reader);
    if (scanner_peek(scanner) == '[') {
        set_dimension(reader, &operand, subscript, where);
        subscript = read_subscript(reader);
    }
    operand.index = subscript.index;
    operand.indirect = subscript.indirect;
    if (!is_declared(reader->program, &operand))
        READER_FAIL(reader, where, "%s[%d] is not declared", file_name, operand.index);

    uint32_t array_number = 0;
    if (scanner_accept(scanner, '(')) {
        array_number = scanner_number(scanner, TGSI_MOST_ARRAYS, "an array's number");
        scanner_expect(scanner, ')');
    }
    if (!operand.indirect || operand.file == TGSI_FILE_CONSTANT)
        return operand;
    if (operand.file == TGSI_FILE_ADDRESS || operand.file >= TGSI_FILE_IMMEDIATE)
        READER_FAIL(reader, where, "%s cannot be indexed by an ADDR", file_name);
    operand.array = find_array(reader, &operand, array_number, where);
    return operand;
}

/* Gives the same values through a temporary, since nothing after the reader knows the literals. */
static struct tgsi_operand
without_literals(struct reader *reader, struct tgsi_operand source, uint32_t line)
{
    struct tgsi_builder builder = {reader->arena, reader->program, line};
    struct tgsi_immediate literals;
    for (unsigned i = 0; i < 4; i++)
        literals.bits[i] = float_to_bits(source.ones >> i & 1);

    unsigned literal_mask = source.literals;
    source.literals = source.ones = 0;
    struct tgsi_operand whole = tgsi_compute(&builder, TGSI_MOV, TGSI_XYZW, &source);
    tgsi_build(&builder, TGSI_MOV, whole, literal_mask,
               TGSI_SOURCES(tgsi_new_immediate(reader->arena, reader->program, literals)));
    return whole;
}

struct tgsi_operand
tgsi_read_source(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct location where = scanner_location(scanner);
    bool negate = scanner_accept(scanner, '-');
    bool absolute = scanner_accept(scanner, '|');
    struct tgsi_operand source = tgsi_read_register(reader);
    if (source.file == TGSI_FILE_ADDRESS)
        READER_FAIL(reader, where, "ADDR can be read only as an index");
    if (scanner_accept(scanner, '.'))
        read_swizzle(reader, &source);
    if (absolute)
        scanner_expect(scanner, '|');
    if (source.literals)
        source = without_literals(reader, source, where.line);
    source.negate = negate;
    source.absolute = absolute;
    return source;
}
