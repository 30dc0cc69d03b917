/* Composition, mayReplace and replace, first on bare SSA and then in code that runs. */
#include "nv50/ir/builder.h"
#include "nv50/passes/passes.h"
#include "tests/support/back_end.h"

struct bench {
    struct settings settings;
    struct compilation compilation;
    struct function function;
    struct builder builder;
    struct value_ref x;
    struct value_ref v; /* the value to be replaced */
};

static struct bench *
new_bench(void)
{
    struct bench *bench = ARENA_NEW(test_arena(), struct bench);
    compilation_start(&bench->compilation, test_arena(), &bench->settings);
    function_start(&bench->function, &bench->compilation, NV50CC_STAGE_VERTEX);
    builder_start(&bench->builder, &bench->function, 0);
    bench->x = build_unary(&bench->builder, ISA_RSQRT, build_uniform(&bench->builder, 0, 0));
    bench->v = build_unary(&bench->builder, ISA_LG2, build_uniform(&bench->builder, 0, 4));
    return bench;
}

static struct insn *
keep(struct bench *bench, unsigned op, struct value_ref a, struct value_ref b)
{
    struct insn_recipe recipe = {op, .source_count = 2, .sources = {a, b}};
    struct value_ref user = build_as_written(&bench->builder, &recipe);
    build_unique(&bench->builder, ISA_STORE_OUTPUT, &user, 1);
    build_unique(&bench->builder, ISA_STORE_OUTPUT, &bench->x, 1);
    return user.def;
}

static bool
may_become(struct bench *bench, unsigned modifiers)
{
    nv50_remove_dead_code(&bench->function);
    return value_may_replace(bench->v.def, (struct value_ref){bench->x.def, modifiers});
}

TEST(an_outer_abs_erases_an_inner_neg)
{
    assert_int_equal(compose_modifiers(MOD_ABS, MOD_NEG), MOD_ABS);
    assert_int_equal(compose_modifiers(MOD_NEG, MOD_ABS), MOD_NEG | MOD_ABS);
    assert_int_equal(compose_modifiers(MOD_NEG, MOD_NEG), 0);
    assert_contains(
        ssa_after("modifier_folding", "MOV TEMP[0], -IN[0]; MAX OUT[0].x, |TEMP[0]|, IN[1]"),
        "fmax |a[0x0]|");
}

TEST(modifiers_of_different_kinds_do_not_compose)
{
    assert_int_equal(compose_modifiers(MOD_NOT, MOD_INT_NEG), MOD_INEXPRESSIBLE);
    assert_int_equal(compose_modifiers(MOD_INT_NEG, MOD_NOT), MOD_INEXPRESSIBLE);
    assert_int_equal(compose_modifiers(MOD_INT_NEG, MOD_NEG), MOD_INEXPRESSIBLE);

    const union word *out =
        run_vertex(BUILD(.vertex = vertex_tgsi("INEG TEMP[0], IN[0]; NOT OUT[0].x, TEMP[0];"
                                               "NOT TEMP[1], IN[0].xxxx; INEG OUT[0].y, TEMP[1]")),
                   (union word[4]){{.i = 5}}, (union word[4]){0});
    assert_int_equal(out[0].i, 4);
    assert_int_equal(out[1].i, 6);
}

TEST(a_negated_saturation_is_not_a_saturated_negation)
{
    const char *body = "ADD_SAT TEMP[0], IN[0], IN[1]; MOV OUT[0].x, -TEMP[0]";
    assert_contains(ssa_after("modifier_folding", body), "fadd.sat a[0x0], a[0x4]");
    const union word *out = run_vertex(BUILD(.vertex = vertex_tgsi(body)), (union word[4]){{0.25F}},
                                       (union word[4]){{0.5F}});
    assert_true(out[0].f == -0.75F);
}

TEST(a_float_negation_cannot_enter_an_integer_sum)
{
    struct bench *bench = new_bench();
    keep(bench, ISA_IADD, bench->v, build_immediate(&bench->builder, 1));
    assert_false(may_become(bench, MOD_NEG));

    const union word *out = run_vertex(
        BUILD(.vertex = vertex_tgsi("MOV TEMP[0], -IN[0]; UADD OUT[0].x, TEMP[0], IMM[1].yyyy")),
        (union word[4]){{1}}, (union word[4]){0});
    assert_int_equal(out[0].u, 0xbf800001);
}

TEST(both_sources_of_a_square_take_the_modifier)
{
    struct bench *bench = new_bench();
    struct insn *square = keep(bench, ISA_FMUL, bench->v, bench->v);
    assert_true(may_become(bench, MOD_NEG));

    value_replace(bench->v.def, (struct value_ref){bench->x.def, MOD_NEG});
    for_each_source (source, square) {
        assert_ptr_equal(source->def, bench->x.def);
        assert_int_equal(source->modifiers, MOD_NEG);
    }
}

TEST(the_composed_modifier_must_fit_the_user)
{
    struct bench *bench = new_bench();
    keep(bench, ISA_FMUL, bench->v, bench->x);
    assert_false(may_become(bench, MOD_ABS));
}

TEST(an_integer_sum_negates_one_term_at_most)
{
    struct bench *bench = new_bench();
    keep(bench, ISA_IADD, bench->v, bench->v);
    assert_false(may_become(bench, MOD_INT_NEG));

    bench = new_bench();
    keep(bench, ISA_IADD, bench->v, bench->x);
    assert_true(may_become(bench, MOD_INT_NEG));
    ssa_after("modifier_folding",
              "INEG TEMP[0], IN[0]; INEG TEMP[1], IN[1]; UADD OUT[0], TEMP[0], TEMP[1]");
}

TEST(stores_phis_and_textures_take_no_modifier)
{
    static const unsigned users[] = {ISA_STORE_OUTPUT, ISA_STORE_LOCAL, OP_PHI_SOURCE, ISA_TEXAUTO};
    for (unsigned i = 0; i < ARRAY_LENGTH(users); i++) {
        struct bench *bench = new_bench();
        bench->settings.disabled[PASS_SSA_DEAD_CODE] = true;
        build_unique(&bench->builder, users[i], &bench->v, 1);
        assert_false(may_become(bench, MOD_NEG));
        assert_true(value_may_replace(bench->v.def, bench->x));
    }
}

TEST(a_value_can_be_replaced_by_its_own_negation)
{
    struct bench *bench = new_bench();
    struct insn *sum = keep(bench, ISA_FADD, bench->v, bench->x);
    nv50_remove_dead_code(&bench->function);
    value_replace(bench->v.def, (struct value_ref){bench->v.def, MOD_NEG});
    assert_int_equal(sum->operands[0].modifiers, MOD_NEG);
    assert_int_equal(bench->v.def->use_count, 1);

    const char *ssa =
        ssa_after("modifier_folding", "MUL TEMP[0], IN[0], IN[1]; MOV OUT[0].x, -TEMP[0];"
                                      "MAX OUT[0].y, TEMP[0].xxxx, IN[2]");
    assert_contains(ssa, "fmul -a[");
    assert_lacks(ssa, "fmov");
}

TEST(a_deleted_instruction_releases_its_sources)
{
    struct bench *bench = new_bench();
    struct insn *uniform = bench->v.def->operands[0].def;
    keep(bench, ISA_FADD, bench->v, ref_to(uniform));
    nv50_remove_dead_code(&bench->function);
    assert_int_equal(uniform->use_count, 2);
    value_replace(bench->v.def, bench->x);
    assert_int_equal(uniform->use_count, 1);
}

TEST(two_integer_negations_are_no_instruction)
{
    assert_contains(ssa_after("modifier_folding", "INEG TEMP[0], IN[0]; INEG OUT[0].x, TEMP[0]"),
                    "store_output [0x0] a[0x0]");
}

TEST(a_modifier_folds_into_any_number_of_users)
{
    struct text body = {.arena = test_arena()};
    text_append_string(&body, "MOV TEMP[0], -IN[0].xxxx; MOV TEMP[1], IN[1];");
    for (unsigned i = 0; i < 20; i++)
        text_printf(&body, "MAD TEMP[1].x, TEMP[0], CONST[%u], TEMP[1];", i);
    text_append_string(&body, "MAX OUT[0].x, TEMP[1], IN[2]");
    assert_lacks(ssa_after("modifier_folding", text_string(&body)), "fmov");
}

TEST(saturation_folds_only_into_a_producer_with_no_other_user)
{
    const char *alone =
        ssa_after("modifier_folding", "ADD TEMP[0], IN[0], IN[1]; MOV_SAT OUT[0].x, TEMP[0]");
    assert_contains(alone, "fadd.sat");
    const char *shared =
        ssa_after("modifier_folding", "ADD TEMP[0].x, IN[0], IN[1];"
                                      "MOV_SAT OUT[0].x, TEMP[0]; MOV OUT[1].x, TEMP[0]");
    assert_contains(shared, "fmov.sat");
    assert_lacks(shared, "fadd.sat");
}

TEST(a_saturated_product_is_a_multiply_add_before_gt200)
{
    const char *source = vertex_tgsi("MUL_SAT OUT[0].x, IN[0], IN[1]");
    struct program *old = BUILD(.vertex = source, .chip = NV50CC_CHIP_G84);
    assert_contains(assembly_of(old->stages[0].binary), "add sat");
    assert_same_results(old, BUILD(.vertex = source), NV50CC_STAGE_VERTEX);
}
