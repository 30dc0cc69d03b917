/* Runs instructions written with assembly.h on the simulator, for the simulator's own tests. Every
 * instruction is two words, so the one at index n has the address AT(n). */
#ifndef TESTS_SUPPORT_RIG_H
#define TESTS_SUPPORT_RIG_H

#include "tests/sim/sim.h"
#include "tests/support/assembly.h"
#include "tests/support/test.h"

struct rig {
    struct sim_code code;
    struct sim_environment environment;
    struct sim_warp warp;
    struct sim_fault fault;
};

/* For a GT215, with 8 registers, 64 bytes of l[], 4 lanes and 8 words of input. */
struct rig *rig_new(enum nv50cc_stage stage);

/* Each gives the rule that was broken, or 0. The encoder is not asked whether they fit. */
unsigned rig_run(struct rig *rig, const struct isa_insn *insns, size_t count);
unsigned rig_run_words(struct rig *rig, const uint32_t *words, size_t count);

void rig_set_words(struct rig *rig, unsigned input, const uint32_t words[4]);
void rig_set_floats(struct rig *rig, unsigned input, const float values[4]);

/* clang-format off */
#define AT(index) (8 * (index))
#define EXIT      INSN(NOP, NOTHING, WITH(ISA_EXIT))
#define JOIN      INSN(NOP, NOTHING, WITH(ISA_JOIN))
#define SET(number, bits)     INSN(MOV, R(number), FROM(IMMEDIATE(bits)))
#define FETCH(number, input)  INSN(MOV, R(number), FROM(INPUT(4 * (input))))
#define INTERPOLATE(number, input) INSN(INTERP, R(number), FROM(VARYING(4 * (input))))

/* Sets $c0 by whether a register is 0: IF_E if so, IF_LG if not. */
#define TEST_REGISTER(number) INSN(MOV2, NOTHING, FROM(R(number), R(number)), WITH(ISA_WRITES_FLAGS))

#define RUN(rig, ...) \
    rig_run(rig, (struct isa_insn[]){__VA_ARGS__}, ARRAY_LENGTH(((struct isa_insn[]){__VA_ARGS__})))
#define RUN_WORDS(rig, ...) \
    rig_run_words(rig, (uint32_t[]){__VA_ARGS__}, ARRAY_LENGTH(((uint32_t[]){__VA_ARGS__})))

#define assert_clean(rig, ...) ((void)RUN(rig, __VA_ARGS__), assert_string_equal((rig)->fault.message, ""))
#define assert_breaks(rule, rig, ...) assert_int_equal(RUN(rig, __VA_ARGS__), rule)
#define assert_lanes(row, ...) assert_memory_equal(row, ((uint32_t[4]){__VA_ARGS__}), 16)
#define assert_float_lanes(row, ...) assert_memory_equal(row, ((float[4]){__VA_ARGS__}), 16)
/* clang-format on */

#endif
