/* From real instructions to words. A long instruction, and a branch target, must lie on a multiple
 * of 8 bytes, so short ones come in pairs. */
#include "nv50/machine/machine.h"

struct assembler {
    struct machine_code *code;
    struct nv50cc_binary *binary;
    uint8_t *forms;
    VECTOR(struct nv50cc_relocation) relocations;
    VECTOR(struct nv50cc_patch) patches;
};

static enum isa_form
long_form(const struct isa_insn *isa)
{
    return is_immediate_form(isa) ? ISA_IMMEDIATE : ISA_LONG;
}

static bool
may_be_short(const struct isa_insn *isa)
{
    return isa_abilities(isa->op, ISA_SHORT)->result_files && isa_fits(isa, ISA_SHORT);
}

static void
choose_forms(struct assembler *assembler)
{
    struct machine_insn *insns = assembler->code->insns.items;
    uint32_t count = assembler->code->insns.count;
    bool pairs = !assembler->code->compilation->settings->disabled[PASS_SHORT_FORMS];
    uint8_t *forms = assembler->forms;

    for (uint32_t i = 0; i < count; i++)
        forms[i] = pairs && may_be_short(&insns[i].isa) ? ISA_SHORT : long_form(&insns[i].isa);
    for (uint32_t i = 0; i < count; i++) {
        if (forms[i] != ISA_SHORT)
            continue;
        if (i + 1 < count && forms[i + 1] == ISA_SHORT && !insns[i + 1].is_target)
            i++;
        else
            forms[i] = ISA_LONG;
    }
}

static bool
has_target(const struct isa_insn *isa)
{
    return isa->op == ISA_BRA || isa->op == ISA_BREAKADDR || isa->op == ISA_JOINAT;
}

static void
add_relocations(struct assembler *assembler, uint32_t word, uint32_t target)
{
    struct arena *arena = assembler->code->arena;
    VECTOR_PUSH(arena, &assembler->relocations,
                (struct nv50cc_relocation){word, 0xffffU << ISA_TARGET_LOW_BIT,
                                           ISA_TARGET_LOW_BIT - 2, target});
    VECTOR_PUSH(arena, &assembler->relocations,
                (struct nv50cc_relocation){word + 1, 0x3fU << (ISA_TARGET_HIGH_BIT - 32),
                                           ISA_TARGET_HIGH_BIT - 32 - 18, target});
}

static void
add_patch(struct assembler *assembler, enum nv50cc_patch_kind kind, uint32_t word, unsigned bit)
{
    VECTOR_PUSH(assembler->code->arena, &assembler->patches,
                (struct nv50cc_patch){kind, word + bit / 32, bit % 32});
}

static void
note_upload_work(struct assembler *assembler, const struct machine_insn *insn, enum isa_form form,
                 uint32_t word)
{
    const struct isa_insn *isa = &insn->isa;
    if (has_target(isa))
        add_relocations(assembler, word, isa->target);
    else if (insn->is_alpha_test)
        add_patch(assembler, NV50CC_PATCH_ALPHA_FUNCTION, word, ISA_COMPARISON_BIT);
    else if ((isa->op == ISA_INTERP || isa->op == ISA_INTERP_SCALED) &&
             !(isa->options & ISA_CENTROID))
        add_patch(assembler, NV50CC_PATCH_PER_SAMPLE, word,
                  form == ISA_SHORT ? ISA_SHORT_CENTROID_BIT : ISA_LONG_CENTROID_BIT);
}

static void
list_source_lines(struct assembler *assembler)
{
    const struct machine_code *code = assembler->code;
    uint32_t *lines = ARENA_JUNK_ARRAY(code->arena, uint32_t, code->insns.count);
    for (uint32_t i = 0; i < code->insns.count; i++)
        lines[i] = code->insns.items[i].line;
    assembler->binary->source_lines = lines;
    assembler->binary->source_line_count = code->insns.count;
}

static void
encode(struct assembler *assembler, const uint32_t *starts, uint32_t *words)
{
    struct machine_code *code = assembler->code;
    for (uint32_t i = 0; i < code->insns.count; i++) {
        struct isa_insn *isa = &code->insns.items[i].isa;
        enum isa_form form = assembler->forms[i];
        if (has_target(isa))
            isa->target = 4 * starts[isa->target];
        if (form != ISA_SHORT && !isa_fits(isa, form))
            report_fatal(code->compilation, NO_LOCATION, "internal error: a %s has no encoding",
                         isa_op_name(isa->op));

        uint64_t bits = isa_encode(isa, form);
        words[starts[i]] = bits;
        if (form != ISA_SHORT)
            words[starts[i] + 1] = bits >> 32;
        note_upload_work(assembler, &code->insns.items[i], form, starts[i]);
    }
}

void
nv50_assemble(struct machine_code *code, struct nv50cc_binary *binary)
{
    uint32_t count = code->insns.count;
    struct assembler assembler = {code, binary, ARENA_JUNK_ARRAY(code->arena, uint8_t, count)};
    choose_forms(&assembler);

    uint32_t *starts = ARENA_JUNK_ARRAY(code->arena, uint32_t, count);
    size_t word_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        starts[i] = word_count;
        word_count += assembler.forms[i] == ISA_SHORT ? 1 : 2;
    }
    if (4 * word_count > LIMIT_CODE_BYTES)
        report_fatal(code->compilation, NO_LOCATION,
                     "the code takes %zu bytes; the limit for a stage is %d", 4 * word_count,
                     LIMIT_CODE_BYTES);

    uint32_t *words = ARENA_JUNK_ARRAY(code->arena, uint32_t, word_count);
    encode(&assembler, starts, words);
    binary->code = words;
    binary->code_word_count = word_count;
    binary->instruction_count = count;
    binary->register_count = code->register_count;
    binary->local_bytes = code->local_bytes;
    binary->stack_depth = code->stack_depth;
    binary->relocations = assembler.relocations.items;
    binary->relocation_count = assembler.relocations.count;
    binary->patches = assembler.patches.items;
    binary->patch_count = assembler.patches.count;
    binary->constants = code->pool.items;
    binary->constant_count = code->pool.count;
    binary->constant_buffer = code->pool_bank;
    list_source_lines(&assembler);
}
