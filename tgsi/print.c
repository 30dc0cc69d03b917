/* Prints a program as Mesa does, except that floats keep every bit. */
#include "tgsi/names.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST_INDENT = 32 };

static const char channel_letters[] = "xyzw";

static void
print_mask(struct text *text, unsigned mask)
{
    if (mask == TGSI_XYZW)
        return;
    text_append_string(text, ".");
    for_each_bit (channel, mask)
        text_append(text, &channel_letters[channel], 1);
}

static void
print_range(struct text *text, uint32_t first, uint32_t count)
{
    if (count == 1)
        text_printf(text, "[%u]", first);
    else
        text_printf(text, "[%u..%u]", first, first + count - 1);
}

static void
print_properties(struct text *text, const struct tgsi_program *program)
{
    for (unsigned property = 0; property < TGSI_PROPERTY_COUNT; property++) {
        uint32_t value = program->properties[property];
        bool required = program->stage == NV50CC_STAGE_GEOMETRY &&
                        property <= TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES;
        if (!value && !required)
            continue;
        const struct tgsi_names *values = tgsi_property_value_names(property);
        text_printf(text, "PROPERTY %s ", tgsi_property_names.names[property]);
        if (values)
            text_printf(text, "%s\n", values->names[value]);
        else
            text_printf(text, "%u\n", value);
    }
}

static void
print_declaration(struct text *text, const struct tgsi_program *program, enum tgsi_file file,
                  uint32_t index, const struct tgsi_declaration *declaration)
{
    bool is_input = file == TGSI_FILE_INPUT;
    text_printf(text, "DCL %s%s[%u]", tgsi_file_names.names[file],
                is_input && program->stage == NV50CC_STAGE_GEOMETRY ? "[]" : "", index);
    print_mask(text, declaration->declared_mask);
    if (!is_input || program->stage != NV50CC_STAGE_VERTEX) {
        text_printf(text, ", %s", tgsi_semantic_names.names[declaration->semantic]);
        if (declaration->semantic_index || declaration->semantic == NV50CC_SEMANTIC_GENERIC ||
            declaration->semantic == NV50CC_SEMANTIC_TEXCOORD)
            text_printf(text, "[%u]", declaration->semantic_index);
    }
    if (is_input && program->stage == NV50CC_STAGE_FRAGMENT) {
        text_printf(text, ", %s", tgsi_interpolation_names.names[declaration->interpolation]);
        if (declaration->location != TGSI_LOCATION_CENTER)
            text_printf(text, ", %s", tgsi_location_names.names[declaration->location]);
    }
    text_append_string(text, declaration->invariant ? ", INVARIANT\n" : "\n");
}

static void
print_declarations(struct text *text, const struct tgsi_program *program, enum tgsi_file file,
                   const struct tgsi_declaration *declarations, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (declarations[i].declared_mask)
            print_declaration(text, program, file, i, &declarations[i]);
}

static void
print_resources(struct text *text, const struct tgsi_program *program)
{
    for (unsigned i = 0; i < LIMIT_TEXTURES; i++) {
        const struct tgsi_sampler_view *view = &program->sampler_views[i];
        if (view->declared)
            text_printf(text, "DCL SAMP[%u]\nDCL SVIEW[%u], %s, %s\n", i, i,
                        tgsi_texture_targets[view->target].name,
                        tgsi_result_type_names.names[view->result_type % TGSI_TYPE_BITS]);
    }
    for (unsigned buffer = 0; buffer < LIMIT_CONSTANT_BUFFERS; buffer++) {
        if (!program->constant_counts[buffer])
            continue;
        text_printf(text, "DCL CONST[%u]", buffer);
        print_range(text, 0, program->constant_counts[buffer]);
        text_append_string(text, "\n");
    }
}

static void
print_plain_registers(struct text *text, enum tgsi_file file, uint32_t first, uint32_t end)
{
    if (first >= end)
        return;
    text_printf(text, "DCL %s", tgsi_file_names.names[file]);
    print_range(text, first, end - first);
    text_append_string(text, "\n");
}

static void
print_temporaries(struct text *text, const struct tgsi_program *program)
{
    uint32_t *array_at = ARENA_ARRAY(text->arena, uint32_t, program->temporary_count);
    for (uint32_t i = 0; i < program->arrays.count; i++) {
        const struct tgsi_array *array = &program->arrays.items[i];
        if (array->file == TGSI_FILE_TEMPORARY && array->count)
            array_at[array->first] = i + 1;
    }

    uint32_t undeclared = 0;
    for (uint32_t i = 0; i < program->temporary_count; i++) {
        if (!array_at[i])
            continue;
        uint32_t count = program->arrays.items[array_at[i] - 1].count;
        print_plain_registers(text, TGSI_FILE_TEMPORARY, undeclared, i);
        text_append_string(text, "DCL TEMP");
        print_range(text, i, count);
        text_printf(text, ", ARRAY(%u)\n", array_at[i]);
        undeclared = i + count;
    }
    print_plain_registers(text, TGSI_FILE_TEMPORARY, undeclared, program->temporary_count);
}

/* The fewest digits that read back as the same float. */
static void
print_float(struct text *text, float value)
{
    char digits[32];
    for (int precision = 6; precision <= 9; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtof(digits, NULL) == value)
            break;
    }
    text_printf(text, strpbrk(digits, ".e") ? "%s" : "%s.0", digits);
}

static void
print_immediate(struct text *text, uint32_t index, const struct tgsi_immediate *immediate)
{
    bool are_floats = true;
    for (unsigned i = 0; i < 4; i++) {
        float value = bits_to_float(immediate->bits[i]);
        are_floats &= value == 0 || isnormal(value);
    }

    text_printf(text, "IMM[%u] %s {", index, are_floats ? "FLT32" : "UINT32");
    for (unsigned i = 0; i < 4; i++) {
        if (are_floats)
            print_float(text, bits_to_float(immediate->bits[i]));
        else
            text_printf(text, "%u", immediate->bits[i]);
        text_append_string(text, i < 3 ? ", " : "}\n");
    }
}

static void
print_index(struct text *text, unsigned indirect, int32_t index)
{
    if (!indirect) {
        text_printf(text, "[%d]", index);
        return;
    }
    text_printf(text, "[ADDR[%u].%c", (indirect - 1) / 4, channel_letters[(indirect - 1) % 4]);
    if (index)
        text_printf(text, "%+d", index);
    text_append_string(text, "]");
}

static void
print_register(struct text *text, const struct tgsi_program *program,
               const struct tgsi_operand *operand)
{
    text_append_string(text, tgsi_file_names.names[operand->file]);
    if (operand->file == TGSI_FILE_CONSTANT ||
        (operand->file == TGSI_FILE_INPUT && program->stage == NV50CC_STAGE_GEOMETRY))
        print_index(text, operand->dimension_indirect, operand->dimension);
    print_index(text, operand->indirect, operand->index);
    if (operand->indirect && operand->file == TGSI_FILE_TEMPORARY)
        text_printf(text, "(%u)", operand->array);
}

static void
print_source(struct text *text, const struct tgsi_program *program,
             const struct tgsi_operand *source, unsigned letter_count)
{
    text_printf(text, "%s%s", source->negate ? "-" : "", source->absolute ? "|" : "");
    print_register(text, program, source);
    if (source->swizzle != TGSI_IDENTITY || source->literals || letter_count < 4) {
        text_append_string(text, ".");
        for (unsigned i = 0; i < letter_count; i++) {
            const char *letter = &channel_letters[tgsi_swizzle_at(source->swizzle, i)];
            text_append(text, source->literals >> i & 1 ? &"01"[source->ones >> i & 1] : letter, 1);
        }
    }
    text_append_string(text, source->absolute ? "|" : "");
}

static void
print_instruction(struct text *text, const struct tgsi_program *program,
                  const struct tgsi_instruction *instruction)
{
    const struct tgsi_opcode_info *info = &tgsi_opcodes[instruction->opcode];
    text_printf(text, "%s%s%s", info->name, instruction->saturate ? "_SAT" : "",
                instruction->precise ? "_PRECISE" : "");
    if (instruction->write_mask) {
        text_append_string(text, " ");
        print_register(text, program, &instruction->destination);
        print_mask(text, instruction->write_mask);
    }
    for (unsigned i = 0; i < info->source_count; i++) {
        text_append_string(text, i || instruction->write_mask ? ", " : " ");
        print_source(text, program, &instruction->sources[i], 4);
    }
    if (info->shape == TGSI_SHAPE_TEXTURE)
        text_printf(text, ", SAMP[%u], %s", instruction->sampler,
                    tgsi_texture_targets[instruction->target].name);
    if (tgsi_has_texel_offset(instruction)) {
        text_append_string(text, ", ");
        print_source(text, program, &instruction->sources[info->source_count], 3);
    }
    text_append_string(text, "\n");
}

static void
print_instructions(struct text *text, const struct tgsi_program *program)
{
    int depth = 0;
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const struct tgsi_instruction *instruction = &program->instructions.items[i];
        depth -= tgsi_closes_scope(instruction->opcode);
        text_printf(text, "%3u: %*s", i, 2 * MIN(depth, DEEPEST_INDENT), "");
        print_instruction(text, program, instruction);
        depth += tgsi_opens_scope(instruction->opcode);
    }
}

void
tgsi_print(struct text *text, const struct tgsi_program *program)
{
    text_printf(text, "%s\n", tgsi_stage_names.names[program->stage]);
    print_properties(text, program);
    print_declarations(text, program, TGSI_FILE_INPUT, program->inputs.items,
                       program->inputs.count);
    print_declarations(text, program, TGSI_FILE_SYSTEM_VALUE, program->system_values.items,
                       program->system_values.count);
    print_declarations(text, program, TGSI_FILE_OUTPUT, program->outputs.items,
                       program->outputs.count);
    print_resources(text, program);
    print_temporaries(text, program);
    print_plain_registers(text, TGSI_FILE_ADDRESS, 0, program->address_count);
    for (uint32_t i = 0; i < program->immediates.count; i++)
        print_immediate(text, i, &program->immediates.items[i]);
    print_instructions(text, program);
}
