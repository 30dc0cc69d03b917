#include "tests/support/rig.h"

struct rig *
rig_new(enum nv50cc_stage stage)
{
    struct rig *rig = ARENA_NEW(test_arena(), struct rig);
    rig->code = (struct sim_code){
        .stage = stage, .chip = &chips[NV50CC_CHIP_GT215], .register_count = 8, .local_bytes = 64};
    rig->warp.lane_count = 4;
    rig->warp.input_count = 8;
    return rig;
}

unsigned
rig_run_words(struct rig *rig, const uint32_t *words, size_t count)
{
    rig->code.words = words;
    rig->code.word_count = count;
    struct sim_program *program = sim_load(test_arena(), &rig->code, &rig->fault);
    if (program)
        sim_run(program, &rig->environment, &rig->warp, &rig->fault);
    return rig->fault.rule;
}

unsigned
rig_run(struct rig *rig, const struct isa_insn *insns, size_t count)
{
    uint32_t *words = ARENA_ARRAY(test_arena(), uint32_t, 2 * count);
    for (size_t index = 0; index < count; index++) {
        const struct isa_insn *insn = &insns[index];
        uint64_t bits = isa_encode(insn, isa_fits(insn, ISA_IMMEDIATE) ? ISA_IMMEDIATE : ISA_LONG);
        words[2 * index] = bits;
        words[2 * index + 1] = bits >> 32;
    }
    return rig_run_words(rig, words, 2 * count);
}

void
rig_set_words(struct rig *rig, unsigned input, const uint32_t words[4])
{
    memcpy(rig->warp.inputs[input], words, 4 * sizeof *words);
}

void
rig_set_floats(struct rig *rig, unsigned input, const float values[4])
{
    memcpy(rig->warp.inputs[input], values, 4 * sizeof *values);
}
