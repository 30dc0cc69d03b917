/* [vertex data] is a table. Its headings are NAME/STORED TYPE/GLSL TYPE[/MATRIX COLUMN], where
 * the GLSL type may be a count of components instead. */
#include "tests/runner/script/script.h"

struct column {
    struct texel *values;
    unsigned components;
    bool stored_as_float, read_as_float;
    uint32_t stored_bits;
    bool is_signed;
};

static void
read_stored_type(struct trial *trial, const char *name, struct column *column)
{
    static const char *const names[] = {"ubyte", "byte", "ushort", "short",
                                        "uint",  "int",  "float",  "double"};
    struct scanner scanner = {trial, name};
    unsigned type = READ_CHOICE(&scanner, names);
    column->stored_as_float = type >= 6;
    column->stored_bits = 8u << type / 2;
    column->is_signed = type % 2;
}

static struct column
read_heading(struct script *script, const char *heading)
{
    struct trial *trial = script->trial;
    char *rest = arena_copy_string(trial->arena, heading, strlen(heading));
    const char *name = strsep(&rest, "/"), *stored = strsep(&rest, "/"),
               *shape = strsep(&rest, "/");
    if (!shape)
        trial_fail(trial, "the heading '%s' is not NAME/TYPE/TYPE", heading);

    struct column column = {0};
    read_stored_type(trial, stored, &column);
    const struct gl_type *type = gl_type_of_name(shape);
    column.components = type ? type->rows : read_in_range(&(struct scanner){trial, shape}, 1, 4);
    column.read_as_float = type ? type->base == BASE_FLOAT : column.stored_as_float;

    const struct gl_program *program = script->context->programs[NV50CC_STAGE_VERTEX];
    int32_t location = program ? find_attribute(program, name) : NV50CC_NONE;
    if (location == NV50CC_NONE)
        trial_fail(trial, "the program has no attribute '%s'", name);
    if (rest)
        location += (int32_t)read_in_range(&(struct scanner){trial, rest}, 0, 3);
    if (location >= LIMIT_ATTRIBUTES)
        trial_fail(trial, "'%s' is past the last attribute", heading);

    column.values = ARENA_JUNK_ARRAY(trial->arena, struct texel, script->vertex_count);
    fill_texels(column.values, script->vertex_count,
                (struct texel){{0, 0, 0, column.read_as_float ? float_to_bits(1) : 1}});
    script->context->arrays[location] = (struct vertex_array){column.values, script->vertex_count};
    return column;
}

static uint32_t
read_component(struct scanner *scanner, const struct column *column)
{
    if (column->stored_as_float)
        return float_to_bits(read_float(scanner));

    /* Hexadecimal gives the bits, so a signed number may need its sign spread. */
    int64_t range = (int64_t)1 << column->stored_bits;
    int64_t value = read_integer(scanner) & (range - 1);
    if (column->is_signed && value >= range / 2)
        value -= range;
    return column->read_as_float ? float_to_bits((float)value) : (uint32_t)value;
}

static void
read_table(struct script *script, const struct lines *lines)
{
    struct trial *trial = script->trial;
    script->vertex_count = lines->all.count - 1;

    VECTOR(struct column) columns = {0};
    for (struct scanner headings = scan_line(trial, lines->all.items); !at_end(&headings);)
        VECTOR_PUSH(trial->arena, &columns, read_heading(script, read_word(&headings)));

    for (uint32_t vertex = 0; vertex < script->vertex_count; vertex++) {
        struct scanner row = scan_line(trial, &lines->all.items[1 + vertex]);
        for_each_item (column, &columns)
            for (unsigned i = 0; i < column->components; i++)
                column->values[vertex].words[i] = read_component(&row, column);
    }
}

void
read_vertex_data(struct script *script)
{
    struct trial *trial = script->trial;
    struct lines table =
        lines_of_section(trial->arena, input_file_section(&trial->file, "vertex data"));
    if (table.all.count)
        read_table(script, &table);

    struct lines elements =
        lines_of_section(trial->arena, input_file_section(&trial->file, "elements"));
    for_each_item (line, &elements.all)
        for (struct scanner scanner = scan_line(trial, line); !at_end(&scanner);)
            VECTOR_PUSH(trial->arena, &script->elements, read_in_range(&scanner, 0, UINT16_MAX));
    trial->line = 0;
}
