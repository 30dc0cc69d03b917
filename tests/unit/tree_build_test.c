/* The tree's constructors, its constant evaluator and its validator. */
#include "frontend/ir/builtin_variables.h"
#include "frontend/ir/evaluate.h"
#include "tests/support/back_end.h"
#include "tests/support/random.h"
#include "tests/support/shader.h"
#include "tests/support/tree.h"

#include <math.h>

static struct tree *tree;

static struct ir_builder *
start(void)
{
    tree = tree_start(NULL);
    struct ir_shader *shader = ir_new_shader(&tree->context, NV50CC_STAGE_VERTEX);
    VECTOR_PUSH(test_arena(), &tree->list.shaders, shader);
    struct ir_builder builder = ir_builder_start(&tree->context, shader);
    return arena_copy(test_arena(), &builder, sizeof builder);
}

static struct ir_expr *
floats(struct ir_builder *builder, const struct ir_type *type, const float *values)
{
    return ir_constant(builder, type,
                       arena_copy(test_arena(), values, type->component_count * sizeof *values));
}

#define VEC2(builder, ...)                                                                         \
    floats(builder, ir_vector_type(IR_FLOAT, 2), (const float[]){__VA_ARGS__})

static uint32_t
bits_of(const struct ir_expr *constant)
{
    assert_true(ir_is_constant(constant));
    return constant->components[0];
}

static float
float_of(const struct ir_expr *constant, unsigned lane)
{
    assert_true(ir_is_constant(constant));
    return bits_to_float(constant->components[lane]);
}

/* Random bits, often with long runs of zeros or ones. */
static uint32_t
awkward_word(struct random *random)
{
    uint32_t word = random_word(random) >> random_below(random, 32);
    word <<= random_below(random, 2) * random_below(random, 32);
    return random_below(random, 2) ? word : ~word;
}

TEST(names_and_array_types_are_interned_through_growth)
{
    struct ir_context *context = start()->context;
    const char *first = ir_intern_string(context, "name0");
    const struct ir_type *pair = ir_array_type(context, ir_vector_type(IR_FLOAT, 4), 2);
    for (unsigned i = 0; i < 1000; i++) {
        assert_int_equal(
            ir_name_id(ir_intern_string(context, arena_printf(test_arena(), "name%u", i))), i);
        assert_int_equal(ir_array_type(context, pair, i)->component_count, 8 * i);
    }
    assert_ptr_equal(ir_intern(context, "name0!", 5), first);
    assert_ptr_equal(ir_array_type(context, ir_vector_type(IR_FLOAT, 4), 2), pair);
    assert_string_equal(ir_array_type(context, pair, 30)->name, "vec4[30][2]");
}

TEST(the_built_in_structs_add_up)
{
    for (unsigned id = 1; id < IR_BUILTIN_COUNT; id++) {
        const struct ir_type *type = ir_builtins[id].type;
        uint32_t components = 0;
        for (uint32_t i = 0; i < type->length; i++) {
            assert_int_equal(type->fields[i].first_component, components);
            assert_int_equal(type->fields[i].first_slot, i);
            components += type->fields[i].type->component_count;
        }
        assert_true(!type->length || components == type->component_count);
    }
}

TEST(the_evaluator_never_traps)
{
    assert_int_equal(ir_evaluate_lane(IR_OP_DIV, IR_INT, 8, 0, 0), UINT32_MAX);
    assert_int_equal(ir_evaluate_lane(IR_OP_DIV, IR_INT, 0x80000000, -1, 0), 0x80000000);
    assert_int_equal(ir_evaluate_lane(IR_OP_MOD, IR_INT, 0x80000000, -1, 0), 0);
    assert_int_equal(ir_evaluate_lane(IR_OP_LSHIFT, IR_UINT, 1, 33, 0), 2);
    assert_int_equal(ir_evaluate_lane(IR_OP_F2I, IR_FLOAT, float_to_bits(1e20F), 0, 0), INT32_MAX);
    assert_int_equal(ir_evaluate_lane(IR_OP_F2U, IR_FLOAT, float_to_bits(NAN), 0, 0), 0);
    assert_int_equal(ir_evaluate_lane(IR_OP_MOD, IR_FLOAT, float_to_bits(-1), float_to_bits(3), 0),
                     float_to_bits(2));
}

TEST(matrix_products_fold_on_either_side)
{
    struct ir_builder *builder = start();
    struct ir_expr *matrix =
        floats(builder, ir_matrix_type(3, 2), (const float[]){1, 2, 3, 4, 5, 6});
    struct ir_expr *row = ir_multiply(builder, VEC2(builder, 1, 10), matrix);
    assert_string_equal(row->type->name, "vec3");
    assert_true(float_of(row, 0) == 21 && float_of(row, 2) == 65);
    struct ir_expr *column = ir_multiply(builder, matrix, row);
    assert_true(float_of(column, 0) == 21 + 3 * 43 + 5 * 65 &&
                float_of(column, 1) == 42 + 4 * 43 + 6 * 65);
}

TEST(a_swizzle_that_narrows_is_kept)
{
    struct ir_builder *builder = start();
    struct ir_expr *vector = ir_use(ir_new_temporary(builder, ir_vector_type(IR_FLOAT, 4)));
    struct ir_expr *reversed = ir_swizzle(builder, vector, IR_SWIZZLE(3, 2, 1, 0), 4);
    assert_ptr_equal(ir_swizzle(builder, reversed, IR_SWIZZLE(3, 2, 1, 0), 4), vector);
    assert_string_equal(ir_lanes(builder, vector, 0, 2)->type->name, "vec2");

    ir_assign(builder, ir_swizzle(builder, vector, IR_SWIZZLE(2, 0, 0, 0), 2), VEC2(builder, 1, 2));
    assert_contains(tree_print(tree), "(assign (xz) (var_ref t) (constant vec2 (2 1)))");
}

TEST(a_long_chain_is_cut_into_shallow_trees)
{
    struct ir_builder *builder = start();
    struct ir_expr *x = ir_use(ir_new_temporary(builder, ir_scalar_type(IR_FLOAT)));
    struct ir_expr *sum = x;
    for (unsigned i = 0; i < 100000; i++)
        sum = ir_binary(builder, IR_OP_ADD, sum, x);
    ir_assign(builder, x, sum);
    for_each_statement (statement, builder->block)
        assert_in_range(statement->value->depth, 1, IR_DEEPEST);
    assert_int_equal(count_occurrences(tree_print(tree), "(assign"), 100000 / IR_DEEPEST + 1);
}

TEST(bit_operators_expand_to_what_c_computes)
{
    struct ir_builder *builder = start();
    struct random random = {1};
    for (unsigned i = 0; i < 2000; i++) {
        uint32_t a = i ? awkward_word(&random) : 0, b = awkward_word(&random);
        struct ir_expr *ua = ir_uint(builder, a), *ub = ir_uint(builder, b);
        struct ir_expr *sa = ir_int(builder, a), *sb = ir_int(builder, b);
        uint32_t positive = (int32_t)a < 0 ? ~a : a, reversed = 0;
        for_each_bit (bit, a)
            reversed |= 1U << (31 - bit);

        assert_int_equal(bits_of(ir_unary(builder, IR_OP_BIT_COUNT, sa)), __builtin_popcount(a));
        assert_int_equal(bits_of(ir_unary(builder, IR_OP_BITFIELD_REVERSE, sa)), reversed);
        assert_int_equal(bits_of(ir_unary(builder, IR_OP_FIND_LSB, sa)) + 1, __builtin_ffs(a));
        assert_int_equal(bits_of(ir_unary(builder, IR_OP_FIND_MSB, ua)) + 1,
                         a ? 32 - __builtin_clz(a) : 0);
        assert_int_equal(bits_of(ir_unary(builder, IR_OP_FIND_MSB, sa)) + 1,
                         positive ? 32 - __builtin_clz(positive) : 0);
        assert_int_equal(bits_of(ir_binary(builder, IR_OP_MUL_HIGH, ua, ub)),
                         (uint64_t)a * b >> 32);
        assert_int_equal(bits_of(ir_binary(builder, IR_OP_MUL_HIGH, sa, sb)),
                         (uint32_t)((int64_t)(int32_t)a * (int32_t)b >> 32));
        assert_int_equal(bits_of(ir_binary(builder, IR_OP_CARRY, ua, ub)), ((uint64_t)a + b) >> 32);
        assert_int_equal(bits_of(ir_binary(builder, IR_OP_BORROW, ua, ub)), a < b);
    }
}

TEST(bitfields_of_every_offset_and_width)
{
    struct ir_builder *builder = start();
    const uint32_t a = 0xdeadbeef, b = 0x12345679;
    for (unsigned offset = 0; offset <= 32; offset++) {
        for (unsigned count = 0; offset + count <= 32; count++) {
            uint64_t ones = (1ULL << count) - 1, field = (uint64_t)a >> offset & ones;
            uint64_t sign = count && field >> (count - 1) ? ~ones : 0;
            struct ir_expr *place = ir_int(builder, offset), *width = ir_int(builder, count);
            struct ir_expr *operands[] = {ir_uint(builder, a), ir_uint(builder, b), place, width};
            assert_int_equal(
                bits_of(ir_ternary(builder, IR_OP_BITFIELD_EXTRACT, operands[0], place, width)),
                field);
            assert_int_equal(bits_of(ir_ternary(builder, IR_OP_BITFIELD_EXTRACT, ir_int(builder, a),
                                                place, width)),
                             (uint32_t)(field | sign));
            assert_int_equal(bits_of(ir_operation(builder, IR_OP_BITFIELD_INSERT, operands)),
                             (a & ~(ones << offset)) | (b & ones) << offset);
        }
    }
}

TEST(halves_unpack_exactly_and_pack_to_the_nearest_even)
{
    struct ir_builder *builder = start();
    for (uint32_t half = 0; half < 0x7c00; half += 13) {
        float value = half < 0x400 ? ldexpf(half, -24)
                                   : ldexpf(0x400 | (half & 0x3ff), (int)(half >> 10) - 25);
        struct ir_expr *pair = ir_unary(builder, IR_OP_UNPACK_HALF_2X16,
                                        ir_uint(builder, (half | 0x8000) | (half + 1) << 16));
        assert_true(float_of(pair, 0) == -value);
        float middle = (value + float_of(pair, 1)) / 2;
        assert_int_equal(
            bits_of(ir_unary(builder, IR_OP_PACK_HALF_2X16, VEC2(builder, -value, middle))),
            (half | 0x8000) | (half + (half & 1)) << 16);
    }
    assert_int_equal(bits_of(ir_unary(builder, IR_OP_PACK_HALF_2X16, VEC2(builder, 1e9F, NAN))) &
                         0x7fffffff,
                     0x7e007c00);
}

TEST(normalised_packing_clamps_and_keeps_signs)
{
    struct ir_builder *builder = start();
    assert_int_equal(bits_of(ir_unary(builder, IR_OP_PACK_SNORM_2X16, VEC2(builder, -3, 0.5F))),
                     0x40008001);
    assert_int_equal(bits_of(ir_unary(builder, IR_OP_PACK_UNORM_2X16, VEC2(builder, -3, 2))),
                     0xffff0000);
    struct ir_expr *lanes = ir_unary(builder, IR_OP_UNPACK_SNORM_4X8, ir_uint(builder, 0x007f8180));
    assert_true(float_of(lanes, 0) == -1 && float_of(lanes, 1) == -1 && float_of(lanes, 2) == 1);
    lanes = ir_unary(builder, IR_OP_UNPACK_UNORM_4X8, ir_uint(builder, 0xff003301));
    assert_int_equal(bits_of(ir_unary(builder, IR_OP_PACK_UNORM_4X8, lanes)), 0xff003301);
}

TEST(exponents_agree_with_libm)
{
    struct ir_builder *builder = start();
    static const float values[] = {-1e30F, -7, -1, -0.3F, -1e-20F, 0, 1e-3F, 0.5F, 1, 40, 1e30F};
    for (size_t i = 0; i < ARRAY_LENGTH(values); i++) {
        struct ir_expr *y = ir_float(builder, values[i]);

        int exponent;
        struct ir_expr *significand = ir_unary(builder, IR_OP_FREXP_SIGNIFICAND, y);
        assert_true(float_of(significand, 0) == frexpf(values[i], &exponent));
        assert_int_equal((int32_t)bits_of(ir_unary(builder, IR_OP_FREXP_EXPONENT, y)), exponent);
        assert_true(
            float_of(ir_binary(builder, IR_OP_LDEXP, significand, ir_int(builder, exponent)), 0) ==
            values[i]);
    }
}

TEST(a_scale_that_underflows_gives_a_signed_zero)
{
    struct ir_builder *builder = start();
    assert_int_equal(bits_of(ir_binary(builder, IR_OP_LDEXP, ir_float(builder, -0x1p-126F),
                                       ir_int(builder, -1))),
                     0x80000000);
    assert_int_equal(
        bits_of(ir_binary(builder, IR_OP_LDEXP, ir_float(builder, 3e38F), ir_int(builder, -255))),
        0);
}

static const struct ir_type *
doubled_struct(struct ir_context *context, unsigned depth, const char *last_name)
{
    const struct ir_type *type = ir_scalar_type(IR_FLOAT);
    for (unsigned i = 1; i <= depth; i++) {
        struct ir_field fields[] = {{"a", type}, {i == depth ? last_name : "b", type}};
        type = ir_record_type(context, IR_STRUCT, "S",
                              arena_copy(test_arena(), fields, sizeof fields), 2);
    }
    return type;
}

TEST(deeply_doubled_structs_are_compared_once_a_level)
{
    struct ir_context *context = start()->context;
    assert_true(
        ir_types_match(doubled_struct(context, 100, "b"), doubled_struct(context, 100, "b")));
    assert_false(
        ir_types_match(doubled_struct(context, 100, "b"), doubled_struct(context, 100, "c")));
}

TEST(arc_tangents_agree_with_libm_in_every_quadrant)
{
    static const float values[] = {-1e20F, -7, -1, -0.3F, -1e-20F, 0, 1e-3F, 0.5F, 1, 40, 1e20F};
    struct program *program =
        BUILD(.fragment = "uniform vec2 p; void main() { gl_FragColor = vec4(atan(p.y), atan(p.y, "
                          "p.x), atan(-1.0), 0); }");
    for (size_t i = 0; i < ARRAY_LENGTH(values) * ARRAY_LENGTH(values); i++) {
        float x = values[i / ARRAY_LENGTH(values)], y = values[i % ARRAY_LENGTH(values)];
        struct invocation lane = {0};
        program_set_uniform(program, "p", (float[]){x, y}, 2);
        assert_runs(program, NV50CC_STAGE_FRAGMENT, &lane, 1);
        assert_float_equal(lane.outputs[0][0].f, atanf(y), 2e-5);
        assert_float_equal(lane.outputs[0][1].f, atan2f(y, x), 2e-5);
        assert_true(lane.outputs[0][2].f == atanf(-1));
    }
}

static const char *
complaint(void)
{
    if (!setjmp(tree->compilation.unwind))
        ir_validate(&tree->context, tree->list.shaders.items[0]);
    return tree_log(tree);
}

TEST(the_validator_names_the_broken_rule)
{
    struct ir_builder *builder = start();
    struct ir_expr *pair = ir_use(ir_new_temporary(builder, ir_vector_type(IR_FLOAT, 2)));
    builder->where.line = 7;
    struct ir_statement *assignment = ir_assign_masked(builder, pair, 3, pair);
    assert_string_equal(complaint(), "");
    assignment->write_mask = 1;
    assert_contains(complaint(), "0:7(0): error: invalid IR: a value must fit its target");
    assignment->write_mask = 3;
    assignment->value = ir_binary(builder, IR_OP_ADD, pair, ir_int(builder, 1));
    assert_contains(complaint(), "the operands of `+' do not give a vec2");

    ir_emit(start(), IR_BREAK, NULL);
    assert_contains(complaint(), "a break must be in a loop");

    builder = start();
    struct ir_expr *local = ir_use(ir_new_temporary(builder, ir_scalar_type(IR_INT)));
    ir_assign(builder, local, local);
    ir_begin_body(builder, ir_new_function(builder, "main", &ir_void_type));
    ir_assign(builder, local, local);
    assert_contains(complaint(), "the one function that uses it");
}
