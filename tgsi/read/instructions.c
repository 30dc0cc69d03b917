/* Reads instructions, and checks that they nest and suit their stage. */
#include "tgsi/read/reader.h"

#define TEXT_OPCODE(name, shape, source_count)                                                     \
    [TEXT_##name - TGSI_OPCODE_COUNT] = {#name, TGSI_SHAPE_##shape, source_count}

static const struct tgsi_opcode_info text_opcodes[TEXT_OPCODE_END - TGSI_OPCODE_COUNT] = {
    TEXT_OPCODE(CAL, FLOW, 0),       TEXT_OPCODE(BGNSUB, FLOW, 0), TEXT_OPCODE(ENDSUB, FLOW, 0),
    TEXT_OPCODE(SWITCH, FLOW, 1),    TEXT_OPCODE(CASE, FLOW, 1),   TEXT_OPCODE(DEFAULT, FLOW, 0),
    TEXT_OPCODE(ENDSWITCH, FLOW, 0), TEXT_OPCODE(SUB, LANES, 2),   TEXT_OPCODE(ABS, LANES, 1),
    TEXT_OPCODE(ARR, LANES, 1),      TEXT_OPCODE(DPH, DOT, 2),     TEXT_OPCODE(XPD, DOT, 2),
    TEXT_OPCODE(SCS, DOT, 1),        TEXT_OPCODE(DST, DOT, 2),     TEXT_OPCODE(LIT, DOT, 1),
    TEXT_OPCODE(EXP, DOT, 1),        TEXT_OPCODE(LOG, DOT, 1),     TEXT_OPCODE(TEX_LZ, TEXTURE, 1),
    TEXT_OPCODE(TXF_LZ, TEXTURE, 1),
};

static const struct tgsi_opcode_info *
opcode_info(unsigned opcode)
{
    return opcode < TGSI_OPCODE_COUNT ? &tgsi_opcodes[opcode]
                                      : &text_opcodes[opcode - TGSI_OPCODE_COUNT];
}

static bool
remove_suffix(struct word *word, const char *suffix)
{
    size_t length = strlen(suffix);
    if (word->length <= length || memcmp(word->text + word->length - length, suffix, length) != 0)
        return false;
    word->length -= length;
    word->text[word->length] = '\0';
    return true;
}

static unsigned
find_opcode(struct reader *reader, const struct word *name)
{
    for (unsigned opcode = 0; opcode < TGSI_OPCODE_COUNT; opcode++)
        if (word_is(name, tgsi_opcodes[opcode].name))
            return opcode;
    for (unsigned opcode = TGSI_OPCODE_COUNT; opcode < TEXT_OPCODE_END; opcode++)
        if (word_is(name, opcode_info(opcode)->name))
            return opcode;
    scanner_reject(&reader->scanner, name, "an instruction that Tesla can run");
}

enum tgsi_texture_target
tgsi_read_texture_target(struct reader *reader)
{
    struct word word;
    scanner_word(&reader->scanner, &word, "a texture target");
    for (unsigned target = 0; target < TGSI_TEXTURE_TARGET_COUNT; target++)
        if (word_is(&word, tgsi_texture_targets[target].name))
            return target;
    scanner_reject(&reader->scanner, &word, "a texture target");
}

static bool
target_suits_opcode(enum tgsi_texture_target id, unsigned opcode)
{
    const struct tgsi_texture_target_info *target = &tgsi_texture_targets[id];
    bool is_filtered = id != TGSI_TEXTURE_BUFFER && !target->multisample;
    bool fills_w = target->dimensions + target->array == 4 || target->reference >= 3;
    switch (opcode) {
    case TGSI_TXQ:
    case TGSI_TXQS:
        return true;
    case TGSI_TXF:
    case TEXT_TXF_LZ:
        return !target->cube && !target->reference;
    case TGSI_TEX2:
        return target->reference == 4;
    case TGSI_TXP:
    case TGSI_TXB:
    case TGSI_TXL:
        return is_filtered && !fills_w;
    case TGSI_TEX:
    case TEXT_TEX_LZ:
    case TGSI_TXD:
        return is_filtered && target->reference != 4;
    case TGSI_TG4:
        return is_filtered && (target->dimensions == 2 || target->cube);
    default:
        return is_filtered;
    }
}

static void
read_texture_operands(struct reader *reader, struct tgsi_instruction *instruction)
{
    struct scanner *scanner = &reader->scanner;
    scanner_expect(scanner, ',');
    struct location where = scanner_location(scanner);
    if (!scanner_accept_word(scanner, "SAMP"))
        scanner_fail(scanner, "SAMP");
    scanner_expect(scanner, '[');
    instruction->sampler = scanner_number(scanner, LIMIT_TEXTURES - 1, "the number of a texture");
    scanner_expect(scanner, ']');
    scanner_expect(scanner, ',');
    instruction->target = tgsi_read_texture_target(reader);

    const struct tgsi_texture_target_info *target = &tgsi_texture_targets[instruction->target];
    const char *name = opcode_info(instruction->opcode)->name;
    struct tgsi_sampler_view *view = &reader->program->sampler_views[instruction->sampler];
    if (!view->declared)
        READER_FAIL(reader, where, "SAMP[%u] is not declared", instruction->sampler);
    if (!target_suits_opcode(instruction->target, instruction->opcode))
        READER_FAIL(reader, where, "%s cannot read a %s texture", name, target->name);
    view->target = instruction->target;

    if (!scanner_accept(scanner, ','))
        return;
    if (target->cube || instruction->opcode == TGSI_TXQ || instruction->opcode == TGSI_TXQS ||
        instruction->opcode == TGSI_LODQ)
        READER_FAIL(reader, where, "%s of a %s texture takes no offset", name, target->name);
    instruction->sources[instruction->source_count++] = tgsi_read_source(reader);
}

static void
read_destination(struct reader *reader, struct tgsi_instruction *instruction)
{
    struct location where = scanner_location(&reader->scanner);
    instruction->destination = tgsi_read_register(reader);
    instruction->write_mask = tgsi_read_mask(reader);

    unsigned opcode = instruction->opcode;
    enum tgsi_file file = instruction->destination.file;
    bool loads_address = opcode == TGSI_ARL || opcode == TGSI_UARL || opcode == TEXT_ARR;
    if (file > TGSI_FILE_ADDRESS || (file == TGSI_FILE_ADDRESS) != loads_address)
        READER_FAIL(reader, where, "%s cannot write to %s", opcode_info(opcode)->name,
                    tgsi_file_names.names[file]);
}

static void
check_stage(struct reader *reader, unsigned opcode, struct location where)
{
    enum nv50cc_stage needed = reader->program->stage;
    if (opcode == TGSI_EMIT || opcode == TGSI_ENDPRIM)
        needed = NV50CC_STAGE_GEOMETRY;
    if ((opcode >= TGSI_DDX && opcode <= TGSI_DDY_FINE) ||
        (opcode >= TGSI_KILL && opcode <= TGSI_READ_HELPER) || opcode == TGSI_LODQ)
        needed = NV50CC_STAGE_FRAGMENT;
    if (needed != reader->program->stage)
        READER_FAIL(reader, where, "only a %s shader can use %s", tgsi_stage_names.names[needed],
                    opcode_info(opcode)->name);
}

static void
open_construct(struct reader *reader, unsigned opcode, struct location where)
{
    if (reader->open_constructs.count == TGSI_DEEPEST_NESTING)
        READER_FAIL(reader, where, "control flow nests deeper than the limit of %d levels",
                    TGSI_DEEPEST_NESTING);
    VECTOR_PUSH(reader->arena, &reader->open_constructs, opcode);
    reader->open_loops += opcode == TGSI_BGNLOOP;
    reader->open_switches += opcode == TEXT_SWITCH;
}

/* NOP if there is none. */
static unsigned
innermost_construct(const struct reader *reader)
{
    uint32_t count = reader->open_constructs.count;
    return count ? reader->open_constructs.items[count - 1] : TGSI_NOP;
}

static bool
close_construct(struct reader *reader, unsigned opening)
{
    if (innermost_construct(reader) != opening)
        return false;
    reader->open_constructs.count--;
    reader->open_loops -= opening == TGSI_BGNLOOP;
    reader->open_switches -= opening == TEXT_SWITCH;
    return true;
}

/* Follows the nesting, and tells whether the instruction may stand here. */
static bool
track_control_flow(struct reader *reader, unsigned opcode, struct location where)
{
    switch (opcode) {
    case TEXT_BGNSUB:
        if (reader->open_constructs.count)
            return false;
        /* fallthrough */
    case TGSI_IF:
    case TGSI_UIF:
    case TGSI_BGNLOOP:
    case TEXT_SWITCH:
        open_construct(reader, opcode == TGSI_UIF ? TGSI_IF : opcode, where);
        return true;
    case TGSI_ELSE:
        if (!close_construct(reader, TGSI_IF))
            return false;
        open_construct(reader, TGSI_ELSE, where);
        return true;
    case TGSI_ENDIF:
        return close_construct(reader, TGSI_IF) || close_construct(reader, TGSI_ELSE);
    case TGSI_ENDLOOP:
        return close_construct(reader, TGSI_BGNLOOP);
    case TEXT_ENDSWITCH:
        return close_construct(reader, TEXT_SWITCH);
    case TEXT_ENDSUB:
        return close_construct(reader, TEXT_BGNSUB);
    case TEXT_CASE:
    case TEXT_DEFAULT:
        return innermost_construct(reader) == TEXT_SWITCH;
    case TGSI_BRK:
        return reader->open_loops || reader->open_switches;
    case TGSI_CONT:
        return reader->open_loops;
    case TGSI_END:
        reader->has_ended = true;
        return !reader->open_constructs.count;
    default:
        return true;
    }
}

static void
check_place(struct reader *reader, unsigned opcode, struct location where)
{
    const char *name = opcode_info(opcode)->name;
    unsigned within = innermost_construct(reader);
    if (reader->has_ended && within == TGSI_NOP && opcode != TEXT_BGNSUB)
        READER_FAIL(reader, where, "only a subroutine can follow END, not %s", name);
    if (track_control_flow(reader, opcode, where))
        return;
    if (within == TGSI_NOP)
        READER_FAIL(reader, where, "%s has no construct to belong to", name);
    READER_FAIL(reader, where, "%s cannot stand here, inside %s", name, opcode_info(within)->name);
}

/* Labels say nothing that the nesting does not, except which subroutine a CAL means. */
static void
read_label(struct reader *reader, struct tgsi_instruction *instruction)
{
    struct scanner *scanner = &reader->scanner;
    uint32_t label = 0;
    if (scanner_accept(scanner, ':'))
        label = scanner_number(scanner, INT32_MAX, "a label");
    else if (instruction->opcode == TEXT_CAL)
        scanner_fail(scanner, "':' and the number of a BGNSUB");

    if (instruction->opcode == TEXT_CAL)
        instruction->destination.index = label;
    if (instruction->opcode == TEXT_BGNSUB)
        instruction->destination.index = reader->instructions_read;
}

void
tgsi_read_instruction(struct reader *reader, struct word *name)
{
    struct tgsi_instruction instruction = {.line = name->where.line};
    instruction.precise = remove_suffix(name, "_PRECISE");
    instruction.saturate = remove_suffix(name, "_SAT");
    instruction.opcode = find_opcode(reader, name);
    check_stage(reader, instruction.opcode, name->where);
    check_place(reader, instruction.opcode, name->where);
    if (reader->program->instructions.count >= TGSI_MOST_INSTRUCTIONS)
        READER_FAIL(reader, name->where, "the shader is over the limit of %d TGSI instructions",
                    TGSI_MOST_INSTRUCTIONS);

    const struct tgsi_opcode_info *info = opcode_info(instruction.opcode);
    if (instruction.saturate &&
        (info->shape >= TGSI_SHAPE_EFFECT || info->result_type == TGSI_TYPE_INT ||
         info->result_type == TGSI_TYPE_UINT))
        READER_FAIL(reader, name->where, "%s gives no float to saturate", info->name);
    if (info->shape < TGSI_SHAPE_EFFECT)
        read_destination(reader, &instruction);
    for (; instruction.source_count < info->source_count; instruction.source_count++) {
        if (instruction.source_count || instruction.write_mask)
            scanner_expect(&reader->scanner, ',');
        instruction.sources[instruction.source_count] = tgsi_read_source(reader);
    }
    if (info->shape == TGSI_SHAPE_TEXTURE)
        read_texture_operands(reader, &instruction);
    if (info->shape == TGSI_SHAPE_FLOW)
        read_label(reader, &instruction);

    reader->instructions_read++;
    if (instruction.opcode >= TEXT_SUB) {
        tgsi_expand_old_opcode(reader, instruction);
        return;
    }
    reader->needs_structuring |= instruction.opcode >= TGSI_OPCODE_COUNT;
    VECTOR_PUSH(reader->arena, &reader->program->instructions, instruction);
}
