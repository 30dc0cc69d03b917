/* Words and text are envydis's. Rule numbers are those of docs/simulator.md. */
#include "tests/support/assembly.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

enum { SHORT = 1 << ISA_SHORT, IMMEDIATE = 1 << ISA_IMMEDIATE, LONG = 1 << ISA_LONG };

static unsigned
forms_of(struct isa_insn insn)
{
    unsigned forms = 0;
    for (enum isa_form form = 0; form < ISA_FORM_COUNT; form++)
        forms |= isa_fits(&insn, form) << form;
    return forms;
}

static const char *
text_of(const struct isa_insn *insn, enum isa_form form)
{
    struct text text = {.arena = test_arena()};
    isa_print(&text, insn, form);
    return text_string(&text);
}

static void
assert_encodes(struct isa_insn insn, enum isa_form form, uint32_t word0, uint32_t word1,
               const char *text)
{
    assert_true(isa_fits(&insn, form));
    assert_int_equal(isa_encode(&insn, form), (uint64_t)word1 << 32 | word0);
    assert_string_equal(text_of(&insn, form), text);

    struct isa_insn decoded;
    enum isa_form decoded_form;
    assert_int_equal(isa_decode((uint32_t[]){word0, word1}, 2, &decoded, &decoded_form),
                     form == ISA_SHORT ? 1 : 2);
    assert_int_equal(decoded_form, form);
    assert_string_equal(text_of(&decoded, form), text);
}

TEST(each_form_encodes_prints_and_decodes)
{
    assert_encodes(INSN(FADD, R(14), FROM(R(6), R(7))), ISA_SHORT, 0xb0070c38, 0,
                   "add f32 $r14 $r6 $r7");
    assert_encodes(INSN(FMAD, R(3), FROM(R(0), IMMEDIATE(0x41f00000), R(3))), ISA_IMMEDIATE,
                   0xe000000d, 0x041f0003, "add f32 $r3 (mul $r0 0x41f00000) $r3");
    assert_encodes(
        INSN(FMAD, R(6), FROM(INPUT(4), CONSTANT(0, 0), NEGATED(REGISTER, 6)), .address = 1),
        ISA_LONG, 0xe4800219, 0x08218780, "add f32 $r6 (mul a[0x4] c0[$a1]) neg $r6");
    assert_encodes(INSN(FADD, R(9), FROM(NEGATED(PRIMITIVE, 0x14), R(0)), .address = 4), ISA_LONG,
                   0xb1800a25, 0x04200784, "add rn f32 $r9 neg p[$a4+0x14] $r0");
    assert_encodes(INSN(BRA, NOTHING, WHEN(IF_E), .target = 0x7f608), ISA_LONG, 0x17ec1003, 0x4100,
                   "(e $c0) bra 0x7f608");
    assert_encodes(INSN(QUADOP, R(0), FROM(R(0), R(0)), .quad_lane = ISA_LANE_DX,
                        .quad_operations = ISA_QUAD_OPERATIONS(SUB, SUBR, SUB, SUBR)),
                   ISA_LONG, 0xc0140001, 0x89800780, "quadop f32 sub subr sub subr $r0 dx $r0 $r0");
    assert_encodes(
        INSN(TEXFETCH, R(0), WITH(ISA_EXIT), TEXTURE(15, 3), .texture.offsets = {1, 2, 2}),
        ISA_LONG, 0xf7800001, 0x0122c781,
        "exit texfetch all $r0:$r1:$r2:$r3 $t0 $s0 $r0:$r1:$r2 0x1 0x2 0x2");
}

TEST(short_forms_read_memory_and_textures)
{
    assert_encodes(INSN(FMUL, R(1), FROM(R(2), CONSTANT(1, 0x7c)), .address = 3), ISA_SHORT,
                   0xccbf0404, 0, "mul f32 $r1 $r2 c1[$a3+0x7c]");
    assert_encodes(INSN(MOV, R(1), FROM(INPUT(0xfc))), ISA_SHORT, 0x1100fe04, 0,
                   "mov b32 $r1 a[0xfc]");
    assert_encodes(INSN(TEXAUTO, R(4), TEXTURE(15, 2)), ISA_SHORT, 0xf0400010, 0,
                   "texauto all $r4:$r5:$r6:$r7 $t0 $s0 $r4:$r5");
}

TEST(two_negated_factors_cancel)
{
    struct isa_insn both = INSN(FMAD, R(0), FROM(NEGATED(REGISTER, 1), NEGATED(REGISTER, 2), R(0)));
    assert_int_equal(isa_encode(&both, ISA_LONG),
                     isa_encode(&INSN(FMAD, R(0), FROM(R(1), R(2), R(0))), ISA_LONG));
}

TEST(an_integer_comparison_ignores_the_unordered_bit)
{
    assert_encodes(INSN(ISET, R(0), FROM(R(3), R(0)), .comparison = ISA_IF_L ^ ISA_ALWAYS),
                   ISA_LONG, 0x30000601, 0x64018780, "set $r0 ge u32 $r3 $r0");
}

TEST(rule_7_short_and_immediate_forms_lack_the_long_fields)
{
    assert_int_equal(forms_of(INSN(FADD, R(63), FROM(R(63), R(63)))), SHORT | LONG);
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(R(0), R(64)))), LONG);
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(R(0), R(1)), WHEN(IF_L))), LONG);
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(R(0), R(1)), WITH(ISA_WRITES_FLAGS))), LONG);
    assert_int_equal(forms_of(INSN(FADD, OUTPUT(0), FROM(R(0), R(1)))), LONG);
    assert_int_equal(forms_of(INSN(MUL16, R(0), FROM(HALF(64), HALF(1)))), LONG);
    assert_int_equal(forms_of(INSN(FMAD, R(0), FROM(R(0), R(1), R(2)))), LONG);
    assert_int_equal(forms_of(INSN(IADD_CARRY, R(0), FROM(R(0), R(1)), .flags_in = 1)), LONG);
    assert_int_equal(forms_of(INSN(MOV, R(127), FROM(IMMEDIATE(1)))), IMMEDIATE);
    assert_int_equal(forms_of(INSN(FADD, R(64), FROM(R(0), IMMEDIATE(1)))), 0);
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(PRIMITIVE(0), IMMEDIATE(1)), .address = 3)),
                     IMMEDIATE);
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(PRIMITIVE(0), IMMEDIATE(1)), .address = 4)), 0);
    assert_int_equal(
        forms_of(INSN(MAD16, R(0), FROM(HALF(0), IMMEDIATE(1), R(0)), WITH(ISA_WRITES_FLAGS))), 0);
}

TEST(rule_8_few_instructions_are_short_and_they_reach_little_memory)
{
    assert_int_equal(forms_of(INSN(FMIN, R(0), FROM(R(0), R(1)))), LONG);
    assert_int_equal(forms_of(INSN(TEXAUTO, R(0), TEXTURE(7, 2))), LONG);
    assert_int_equal(forms_of(INSN(TEXLOD, R(0), TEXTURE(15, 2))), LONG);
    assert_int_equal(forms_of(INSN(FMUL, R(0), FROM(INPUT(0x100), R(0)))), LONG);
    assert_int_equal(forms_of(INSN(FMUL, R(0), FROM(R(0), CONSTANT(0, 0x80)))), LONG);
    assert_int_equal(forms_of(INSN(FMUL, R(0), FROM(R(0), CONSTANT(2, 0)))), LONG);
    assert_int_equal(forms_of(INSN(FMUL, R(0), FROM(INPUT(0), CONSTANT(0, 0)))), LONG);
}

TEST(rule_9_few_instructions_take_an_immediate)
{
    assert_int_equal(forms_of(INSN(XOR, R(0), FROM(R(0), IMMEDIATE(1)))), IMMEDIATE);
    assert_int_equal(forms_of(INSN(FMAX, R(0), FROM(R(0), IMMEDIATE(1)))), 0);
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(IMMEDIATE(1), R(0)))), 0);
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(INPUT(0), IMMEDIATE(1)))), 0);
    assert_int_equal(forms_of(INSN(SHL, R(0), FROM(R(0), IMMEDIATE(127)))), LONG);
    assert_int_equal(forms_of(INSN(SHL, R(0), FROM(R(0), IMMEDIATE(128)))), 0);
}

TEST(rule_10_each_file_has_its_source)
{
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(R(0), INPUT(0)))), 0);
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(CONSTANT(0, 0), R(0)))), 0);
    assert_int_equal(forms_of(INSN(FMAD, R(0), FROM(R(0), CONSTANT(0, 0), CONSTANT(0, 4)))), 0);
    assert_int_equal(
        forms_of(INSN(FMAD, R(0), FROM(PRIMITIVE(0), R(0), CONSTANT(0, 4)), .address = 1)), 0);
    assert_int_equal(forms_of(INSN(RCP, R(0), FROM(INPUT(0)))), 0);
}

TEST(rule_11_offsets_are_limited_and_only_a_load_indexes_inputs)
{
    assert_int_equal(forms_of(INSN(FMAX, R(0), FROM(R(0), CONSTANT(0, 0x1fc)))), LONG);
    assert_int_equal(forms_of(INSN(FMAX, R(0), FROM(R(0), CONSTANT(0, 0x200)))), 0);
    assert_int_equal(forms_of(INSN(FMAX, R(0), FROM(R(0), CONSTANT(0, -4)))), 0);
    assert_int_equal(forms_of(INSN(FMAX, R(0), FROM(R(0), CONSTANT(0, 2)))), 0);
    assert_int_equal(forms_of(INSN(LOAD_CONSTANT, R(0), FROM(CONSTANT(15, 0xfffc)))), LONG);
    assert_int_equal(forms_of(INSN(MOV, R(0), FROM(INPUT(0)), .address = 1)), 0);
    assert_int_equal(forms_of(INSN(LOAD_INPUT, R(0), FROM(INPUT(0)), .address = 1)), LONG);
    assert_int_equal(forms_of(INSN(MOV, OUTPUT(0x1fc), FROM(R(0)))), 0);
}

TEST(rule_12_a_form_has_only_some_modifiers)
{
    assert_int_equal(forms_of(INSN(FADD, R(0), FROM(MODIFIED(REGISTER, 0, ISA_ABS), R(1)))), 0);
    assert_int_equal(forms_of(INSN(IADD, R(0), FROM(NEGATED(REGISTER, 0), R(1)))), SHORT | LONG);
    assert_int_equal(forms_of(INSN(IADD, R(0), FROM(NEGATED(REGISTER, 0), NEGATED(REGISTER, 1)))),
                     0);
    assert_int_equal(forms_of(INSN(SIN, R(0), FROM(NEGATED(REGISTER, 0)))), 0);
    assert_int_equal(forms_of(INSN(FMIN, R(0), FROM(R(0), R(1)), WITH(ISA_SATURATE))), 0);
}

TEST(results_markers_and_texture_fields_are_limited)
{
    assert_int_equal(forms_of(INSN(MOV, R(0), FROM(R(1)), WITH(ISA_WRITES_FLAGS))), 0);
    assert_int_equal(forms_of(INSN(INTERP, OUTPUT(0), FROM(VARYING(0)))), 0);
    assert_int_equal(forms_of(INSN(NOP, NOTHING, WITH(ISA_EXIT | ISA_JOIN))), 0);
    assert_int_equal(forms_of(INSN(BRA, NOTHING, WITH(ISA_EXIT))), 0);
    assert_int_equal(forms_of(INSN(JOINAT, NOTHING, WHEN(IF_L))), 0);
    assert_int_equal(forms_of(INSN(TEXAUTO, R(0), TEXTURE(1, 5))), 0);
    assert_int_equal(forms_of(INSN(TEXAUTO, R(0), TEXTURE(1, 2), .texture.offsets = {-8, 7})),
                     LONG);
    assert_int_equal(forms_of(INSN(TEXAUTO, R(0), TEXTURE(1, 2), .texture.offsets = {8})), 0);
    assert_int_equal(
        forms_of(INSN(TEXAUTO, R(0), WITH(ISA_CUBE), TEXTURE(1, 3), .texture.offsets = {1})), 0);
}

TEST(stages_and_chips_lack_some_instructions)
{
    struct isa_insn output = INSN(MOV, OUTPUT(0), FROM(R(0)));
    assert_true(isa_exists_in_stage(&output, NV50CC_STAGE_VERTEX));
    assert_false(isa_exists_in_stage(&output, NV50CC_STAGE_FRAGMENT));
    assert_false(isa_exists_in_stage(&INSN(EMIT, NOTHING), NV50CC_STAGE_VERTEX));

    struct isa_insn product = INSN(FMUL, R(0), FROM(R(0), R(1)), WITH(ISA_SATURATE));
    assert_true(isa_exists_on_chip(&product, &chips[NV50CC_CHIP_GT200]));
    assert_false(isa_exists_on_chip(&product, &chips[NV50CC_CHIP_G84]));
    assert_false(isa_exists_on_chip(&INSN(TEXGATHER, R(0)), &chips[NV50CC_CHIP_GT200]));
}

/* Walks from each form's plain encoding by flipping bits. The decoder takes the first operation
 * that explains the words, so a row that shadowed another would show as a change of text. */
TEST(no_two_encodings_overlap_and_any_words_can_be_printed)
{
    struct random random = {1};
    for (enum isa_op op = 0; op < ISA_OP_COUNT; op++) {
        for (enum isa_form form = 0; form < ISA_FORM_COUNT; form++) {
            uint64_t bits = isa_table[op].forms[form].bits;
            unsigned accepted = 0, rounds = isa_abilities(op, form)->result_files ? 200 : 0;
            for (unsigned round = 0; round < rounds; round++) {
                uint64_t flip = UINT64_C(1) << random_below(&random, form == ISA_SHORT ? 32 : 64);
                uint64_t tried = round ? bits ^ flip : bits;
                struct isa_insn insn;
                enum isa_form found;
                bool decodes = isa_decode((uint32_t[]){tried, tried >> 32}, 2, &insn, &found);
                assert_true(round > 0 || (decodes && insn.op == op && found == form));
                if (!decodes || insn.op != op || found != form)
                    continue;
                assert_lacks(text_of(&insn, form), "(null)");
                bits = tried;
                accepted++;
            }
            assert_true(rounds == 0 || accepted > 1);
        }
    }
}

TEST(the_disassembler_marks_what_it_cannot_read)
{
    static const uint32_t code[] = {0xb0070c38, 0xd0000000, 0x90000001, 0x00200780, 0x90000001};
    struct text text = {.arena = test_arena()};
    isa_disassemble(&text, code, ARRAY_LENGTH(code));
    assert_string_equal(text_string(&text), "000000: b0070c38           add f32 $r14 $r6 $r7\n"
                                            "000004: d0000000           ???\n"
                                            "000008: 90000001 00200780  ???\n"
                                            "000010: 90000001           ???\n");
}
