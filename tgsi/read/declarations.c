/* Reads PROPERTY, DCL and IMM statements. */
#include "tgsi/read/reader.h"

enum { MOST_CONSTANTS = LIMIT_CONSTANT_BUFFER_BYTES / 16, LARGEST_ARRAY_NUMBER = TGSI_MOST_ARRAYS };

struct range {
    uint32_t first;
    uint32_t last;
};

/* Properties that change nothing in Tesla's code. */
static bool
skip_idle_property(struct scanner *scanner)
{
    static const char *const idle[] = {"NEXT_SHADER", "FS_DEPTH_LAYOUT", "SEPARABLE_PROGRAM"};
    for (size_t i = 0; i < ARRAY_LENGTH(idle); i++) {
        if (scanner_accept_word(scanner, idle[i])) {
            struct word value;
            scanner_word(scanner, &value, "the property's value");
            return true;
        }
    }
    if (!scanner_accept_word(scanner, "GS_INVOCATIONS"))
        return false;
    scanner_number(scanner, 1, "the number of invocations");
    return true;
}

static uint32_t
largest_value(enum tgsi_property property)
{
    switch (property) {
    case TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES:
        return LIMIT_GEOMETRY_VERTICES;
    case TGSI_PROPERTY_NUM_CLIPDIST_ENABLED:
    case TGSI_PROPERTY_NUM_CULLDIST_ENABLED:
        return LIMIT_CLIP_DISTANCES;
    default:
        return 1;
    }
}

void
tgsi_read_property(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    if (skip_idle_property(scanner))
        return;

    struct location where = scanner_location(scanner);
    enum tgsi_property property = scanner_accept_word(scanner, "LEGACY_MATH_RULES")
                                      ? TGSI_PROPERTY_MUL_ZERO_WINS
                                      : scanner_name(scanner, &tgsi_property_names);
    const struct tgsi_names *values = tgsi_property_value_names(property);
    uint32_t *properties = reader->program->properties;
    properties[property] = values ? scanner_name(scanner, values)
                                  : scanner_number(scanner, largest_value(property),
                                                   tgsi_property_names.names[property]);
    reader->properties_given |= 1 << property;

    if (properties[TGSI_PROPERTY_NUM_CLIPDIST_ENABLED] +
            properties[TGSI_PROPERTY_NUM_CULLDIST_ENABLED] >
        LIMIT_CLIP_DISTANCES)
        READER_FAIL(reader, where, "clip and cull distances are over the limit of %d",
                    LIMIT_CLIP_DISTANCES);
}

void
tgsi_read_immediate(struct reader *reader, struct location where)
{
    struct scanner *scanner = &reader->scanner;
    struct tgsi_program *program = reader->program;
    if (scanner_accept(scanner, '[')) {
        if (scanner_number(scanner, INT32_MAX, "an index") != program->immediates.count)
            READER_FAIL(reader, where, "expected IMM[%u] next", program->immediates.count);
        scanner_expect(scanner, ']');
    }

    bool is_float = scanner_accept_word(scanner, "FLT32");
    if (!is_float && !scanner_accept_word(scanner, "UINT32") &&
        !scanner_accept_word(scanner, "INT32"))
        scanner_fail(scanner, "FLT32, UINT32 or INT32");

    struct tgsi_immediate immediate = {0};
    unsigned count = 0;
    scanner_expect(scanner, '{');
    do
        immediate.bits[count++] = scanner_literal(scanner, is_float);
    while (count < 4 && scanner_accept(scanner, ','));
    scanner_expect(scanner, '}');
    VECTOR_PUSH(reader->arena, &program->immediates, immediate);
}

/* What follows the opening bracket. */
static struct range
read_rest_of_range(struct reader *reader, uint32_t count, const char *what)
{
    struct scanner *scanner = &reader->scanner;
    struct location where = scanner_location(scanner);
    struct range range;
    range.first = range.last = scanner_number(scanner, count - 1, what);
    if (scanner_accept(scanner, '.')) {
        scanner_expect(scanner, '.');
        range.last = scanner_number(scanner, count - 1, what);
    }
    if (range.last < range.first)
        READER_FAIL(reader, where, "the range ends before it starts");
    scanner_expect(scanner, ']');
    return range;
}

static struct range
read_range(struct reader *reader, uint32_t count, const char *what)
{
    scanner_expect(&reader->scanner, '[');
    return read_rest_of_range(reader, count, what);
}

static uint32_t
read_array_number(struct scanner *scanner)
{
    scanner_expect(scanner, '(');
    uint32_t number = scanner_number(scanner, LARGEST_ARRAY_NUMBER, "an array's number");
    scanner_expect(scanner, ')');
    return number;
}

unsigned
tgsi_add_array(struct reader *reader, enum tgsi_file file, uint32_t first, uint32_t count)
{
    struct tgsi_program *program = reader->program;
    if (program->arrays.count == TGSI_MOST_ARRAYS)
        READER_FAIL(reader, scanner_location(&reader->scanner),
                    "the number of arrays is over the limit of %d", TGSI_MOST_ARRAYS);
    VECTOR_PUSH(reader->arena, &program->arrays, {.file = file, .first = first, .count = count});
    return program->arrays.count;
}

static void
declare_temporary_array(struct reader *reader, struct range range)
{
    struct location where = scanner_location(&reader->scanner);
    uint32_t number = read_array_number(&reader->scanner);
    for_each_item (array, &reader->program->arrays)
        if (array->file == TGSI_FILE_TEMPORARY && range.first < array->first + array->count &&
            array->first <= range.last)
            READER_FAIL(reader, where, "ARRAY(%u) overlaps another array", number);

    while (reader->temporary_arrays.count <= number)
        VECTOR_PUSH(reader->arena, &reader->temporary_arrays, 0);
    if (reader->temporary_arrays.items[number])
        READER_FAIL(reader, where, "ARRAY(%u) is declared twice", number);
    reader->temporary_arrays.items[number] =
        tgsi_add_array(reader, TGSI_FILE_TEMPORARY, range.first, range.last - range.first + 1);
}

static void
declare_temporaries(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    struct range range = read_range(reader, MOST_TEMPORARIES, "the index of a TEMP");
    tgsi_read_mask(reader);
    reader->program->temporary_count = MAX(reader->program->temporary_count, range.last + 1);
    while (scanner_accept(scanner, ',')) {
        if (scanner_accept_word(scanner, "ARRAY"))
            declare_temporary_array(reader, range);
        else if (!scanner_accept_word(scanner, "LOCAL"))
            scanner_fail(scanner, "ARRAY or LOCAL");
    }
}

static void
declare_constants(struct reader *reader)
{
    struct location where = scanner_location(&reader->scanner);
    struct range buffers = {0};
    struct range range = read_range(reader, MOST_CONSTANTS, "the index of a CONST");
    if (scanner_peek(&reader->scanner) == '[') {
        buffers = range;
        range = read_range(reader, MOST_CONSTANTS, "the index of a CONST");
    }
    if (buffers.last >= LIMIT_CONSTANT_BUFFERS)
        READER_FAIL(reader, where, "the constant buffer's number is over the limit of %d",
                    LIMIT_CONSTANT_BUFFERS - 1);
    uint32_t *counts = reader->program->constant_counts;
    for (uint32_t buffer = buffers.first; buffer <= buffers.last; buffer++)
        counts[buffer] = MAX(counts[buffer], range.last + 1);
}

static void
declare_samplers(struct reader *reader, bool is_view)
{
    struct scanner *scanner = &reader->scanner;
    struct range range = read_range(reader, LIMIT_TEXTURES, "the number of a texture");
    struct tgsi_sampler_view view = {.declared = true, .target = TGSI_TEXTURE_2D};
    if (is_view) {
        scanner_expect(scanner, ',');
        view.target = tgsi_read_texture_target(reader);
        while (scanner_accept(scanner, ','))
            if (!scanner_accept_word(scanner, "UNORM") && !scanner_accept_word(scanner, "SNORM"))
                view.result_type = scanner_name(scanner, &tgsi_result_type_names);
    }
    for (uint32_t i = range.first; i <= range.last; i++)
        if (is_view || !reader->program->sampler_views[i].declared)
            reader->program->sampler_views[i] = view;
}

static void
read_semantic(struct reader *reader, struct tgsi_declaration *declaration)
{
    struct scanner *scanner = &reader->scanner;
    declaration->semantic = scanner_name(scanner, &tgsi_semantic_names);
    declaration->semantic_index = 0;
    if (scanner_accept(scanner, '[')) {
        declaration->semantic_index =
            scanner_number(scanner, UINT8_MAX - MOST_VARYINGS, "a semantic's index");
        scanner_expect(scanner, ']');
    }
}

static void
read_interpolation(struct reader *reader, struct tgsi_declaration *declaration)
{
    struct word word;
    scanner_word(&reader->scanner, &word, tgsi_interpolation_names.description);
    int interpolation = word_find(&word, &tgsi_interpolation_names);
    int location = word_find(&word, &tgsi_location_names);
    if (interpolation >= 0)
        declaration->interpolation = interpolation;
    else if (location >= 0)
        declaration->location = location;
    else
        scanner_reject(&reader->scanner, &word, tgsi_interpolation_names.description);
}

/* What follows the register and its mask. Tells whether there was a semantic. */
static bool
read_qualifiers(struct reader *reader, enum tgsi_file file, struct range range,
                struct tgsi_declaration *declaration)
{
    struct scanner *scanner = &reader->scanner;
    bool has_semantic = false;
    while (scanner_accept(scanner, ',')) {
        if (scanner_accept_word(scanner, "ARRAY")) {
            read_array_number(scanner);
            tgsi_add_array(reader, file, range.first, range.last - range.first + 1);
        } else if (scanner_accept_word(scanner, "INVARIANT")) {
            declaration->invariant = true;
        } else if (has_semantic) {
            read_interpolation(reader, declaration);
        } else {
            read_semantic(reader, declaration);
            has_semantic = true;
        }
    }
    return has_semantic;
}

static void
add_declaration(struct reader *reader, struct tgsi_declarations *declarations, uint32_t index,
                struct tgsi_declaration declaration, struct location where)
{
    while (declarations->count <= index)
        VECTOR_PUSH(reader->arena, declarations, {0});

    /* Mesa declares a register once for each variable that is packed into it. */
    struct tgsi_declaration *earlier = &declarations->items[index];
    if (earlier->declared_mask && (earlier->semantic != declaration.semantic ||
                                   earlier->semantic_index != declaration.semantic_index))
        READER_FAIL(reader, where, "register %u already has another semantic", index);
    declaration.declared_mask |= earlier->declared_mask;
    *earlier = declaration;
}

static void
declare_varyings(struct reader *reader, enum tgsi_file file)
{
    struct scanner *scanner = &reader->scanner;
    struct location where = scanner_location(scanner);
    scanner_expect(scanner, '[');
    if (scanner_accept(scanner, ']'))
        scanner_expect(scanner, '[');
    struct range range = read_rest_of_range(reader, MOST_VARYINGS, "the register's index");

    struct tgsi_declaration declaration = {.declared_mask = tgsi_read_mask(reader)};
    bool has_semantic = read_qualifiers(reader, file, range, &declaration);
    if (file == TGSI_FILE_INPUT && reader->program->stage == NV50CC_STAGE_VERTEX) {
        declaration.semantic = NV50CC_SEMANTIC_GENERIC;
        declaration.semantic_index = range.first;
    } else if (!has_semantic) {
        READER_FAIL(reader, where, "this %s register needs a semantic",
                    tgsi_file_names.names[file]);
    }

    for (uint32_t i = range.first; i <= range.last; i++, declaration.semantic_index++)
        add_declaration(reader, tgsi_declarations_of(reader->program, file), i, declaration, where);
}

void
tgsi_read_declaration(struct reader *reader)
{
    struct scanner *scanner = &reader->scanner;
    bool is_view = scanner_accept_word(scanner, "SVIEW");
    if (is_view || scanner_accept_word(scanner, "SAMP")) {
        declare_samplers(reader, is_view);
        return;
    }

    struct location where = scanner_location(scanner);
    enum tgsi_file file = scanner_name(scanner, &tgsi_file_names);
    if (file == TGSI_FILE_TEMPORARY) {
        declare_temporaries(reader);
    } else if (file == TGSI_FILE_CONSTANT) {
        declare_constants(reader);
    } else if (file == TGSI_FILE_ADDRESS) {
        struct range range = read_range(reader, TGSI_MOST_ADDRESSES, "the index of an ADDR");
        reader->program->address_count = MAX(reader->program->address_count, range.last + 1);
    } else if (file == TGSI_FILE_IMMEDIATE) {
        READER_FAIL(reader, where, "an immediate is declared by IMM, without DCL");
    } else {
        declare_varyings(reader, file);
    }
}
