/* The operations that expressions are made of. expressions.c explains the patterns. */
#include "tests/differential/generator/generator.h"

enum need { SCALAR = 1, VECTOR = 2, QUADS = 4, FRAGMENT = 8, TEXTURES = 16 };

#define SAME                                                                                       \
    SCALED,                                                                                        \
    {                                                                                              \
        1, 0                                                                                       \
    }
#define UNIT                                                                                       \
    FIXED,                                                                                         \
    {                                                                                              \
        1, 0                                                                                       \
    }
#define NEEDS(bits) .needs = (bits)

static const struct rule any_rules[] = {
    {"($b ? $T : $T)", SAME},
    {"$T4.#w", SAME},
    {"$T4[$i & 3]", SAME, NEEDS(SCALAR)},
    {"@T($t)", SAME, NEEDS(VECTOR)},
    {"@T($t, $t)", SAME, .width = 2},
    {"@T($T2, $t)", SAME, .width = 3},
    {"@T($t, $T2, $t)", SAME, .width = 4},
};

static const struct rule float_rules[] = {
    {"($W + $W)", SCALED, {2, 0}},
    {"($W - $W)", SCALED, {2, 0}},
    {"($W + $w)", SCALED, {2, 0}},
    {"($F * $F)", SQUARED, {1, 0}},
    {"($f * $F)", SQUARED, {1, 0}},
    {"($F * $F + $F)", SQUARED, {2, 0}},
    {"($F - $F * $f)", SQUARED, {2, 0}},
    {"($F / #p)", SCALED, {2, 2}},
    {"($F / float(1 << ($i & 3)))", SCALED, {1, 3}},
    {"(-$W)", SAME},
    {"abs($W)", SAME},
    {"(-abs($W))", SAME},
    {"min($W, $W)", SAME},
    {"max($W, $w)", SAME},
    {"clamp($W, 0.0, 1.0)", SAME},
    {"min(max($W, 0.0), 1.0)", SAME},
    {"max(min($W, 1.0), -1.0)", SAME},
    {"fract($W)", SAME},
    {"mod($F, #p)", SCALED, {4, 1}},
    {"floor($W)", WHOLE},
    {"ceil($W)", WHOLE},
    {"trunc($W)", WHOLE},
    {"roundEven($W)", WHOLE},
    {"sign($W)", UNIT},
    {"step($W, $W)", UNIT},
    {"mix($F, $F, clamp($F, 0.0, 1.0))", SQUARED, {3, 0}},
    {"mix($W, $W, $B)", SAME},
    {"@F($B)", UNIT},
    {"@F(($I & 15) - 8)", FIXED, {8, 0}},
    {"@F($I >> 26)", FIXED, {32, 0}},
    {"@F($U % 7u)", FIXED, {8, 0}},
    {"uintBitsToFloat($U & 0x80700000u | 0x40000000u)", FIXED, {4, 2}},
    {"dot($F*, $F*)", SQUARED, {4, 0}, SCALAR},
    {"cross($F, $F)", SQUARED, {2, 0}, .width = 3},
    {"(mat2($F4) * $F)", SQUARED, {2, 0}, .width = 2},
    {"($V * m3)", FIXED, {192, 4}, .width = 3},
    {"(m4 * $V)", FIXED, {256, 4}, .width = 4},
    {"(outerProduct($V2, $V3) * $V3)", FIXED, {1536, 6}, .width = 2},
    {"(transpose(m3) * mat3(m4))[$i & 1]", FIXED, {192, 4}, .width = 3},
    {"matrixCompMult(mat2($F4), -mat2($f))[1]", SQUARED, {1, 0}, .width = 2},
    {"determinant(mat2($F4))", SQUARED, {2, 0}, SCALAR},
    {"reflect($V, sign($V))", FIXED, {72, 2}},
    {"faceforward($F, $V, $V)", SAME},
    {"($b ? #f : #f)", FIXED, {8, 2}, SCALAR},
    {"($F * ($b ? #f : #f))", SCALED, {8, 2}},
    {"(($F + #f) * #f)", SCALED, {72, 4}},
    {"($F * #f + $F * #f + #f)", SCALED, {24, 2}},
    {"$s.f", FIXED, {8, 2}, .width = 3},
};

static const struct rule quad_and_texture_rules[] = {
    {"dFdx($W)", SCALED, {2, 0}, QUADS},
    {"dFdy($W)", SCALED, {2, 0}, QUADS},
    {"fwidth($W)", SCALED, {4, 0}, QUADS},
    {"texture(levels, gl_FragCoord.xy / 8.0, float($i & 3)).#w", UNIT, QUADS | TEXTURES},
    {"texture(quarters, $F2).#w", UNIT, QUADS | TEXTURES},
    {"textureProj(quarters, vec3($F2, #p)).#w", UNIT, QUADS | TEXTURES},
    {"texture(cube, $V3 + vec3(0.03125, 0.0625, 0.09375)).#w", UNIT, QUADS | TEXTURES},
    {"texture(shadow, vec3($F2, clamp($f, 0.0, 1.0)))", UNIT, QUADS | TEXTURES | SCALAR},
    {"textureLod(levels, $F2, float($i & 3)).#w", UNIT, TEXTURES},
    {"textureLodOffset(quarters, $F2, 0.0, ivec2(#o, #o)).#w", UNIT, TEXTURES},
    {"textureLod(layers, vec3($F2, $i & 7), 0.0).#w", UNIT, TEXTURES},
    {"textureLod(shadow, vec3($F2, clamp($f, 0.0, 1.0)), float($i & 1))", UNIT, TEXTURES | SCALAR},
    {"textureGrad(levels, $F2, vec2(1 << ($i & 3), 0) / 8.0, vec2(0.0)).#w", UNIT, TEXTURES},
    {"texelFetch(quarters, $I2 & 3, 0).#w", UNIT, TEXTURES},
    {"texelFetch(levels, ivec2(0), $i & 3).#w", UNIT, TEXTURES},
};

static const struct rule integer_rules[] = {
    {"($T + $T)"},
    {"($T - $T)"},
    {"($t - $T)"},
    {"($T * $T)"},
    {"($T * @T(#n))"},
    {"($T * $t + $T)"},
    {"(($T & @T(255)) * ($T >> 20))"},
    {"(-$T)"},
    {"(~$T)"},
    {"($T & $T)"},
    {"($T | $T)"},
    {"($T ^ $t)"},
    {"($T & ~$T)"},
    {"($T << ($I & 31))"},
    {"($T >> ($u & 31u))"},
    {"($T << #s)"},
    {"($T >> #s)"},
    {"($T / @T(#d))"},
    {"($T / @T($U >> ($u & 15u) + 1u | 1u))"},
    {"(@T($U >> 1) % @T(#d))"},
    {"(@T($U >> 1) % @T(($U & 0xfffffu) + 1u))"},
    {"min($T, $T)"},
    {"max($T, $t)"},
    {"clamp($T, @T(2), @T(#d))"},
    {"($T * @T($b ? #n : #n))"},
    {"@T($B)"},
    {"@T($I)"},
    {"@T($U)"},
    {"@T(abs($W))"},
    {"@T(floatBitsToInt($W) & 0x7fffffff)"},
    {"@T(floatBitsToUint(-(abs($F) + 2.0)))"}, /* Mesa takes the bits of -1.0 or 0 for -b2f */
    {"@T(textureSize(levels, k.y & 3).x)", NEEDS(TEXTURES)}, /* llvmpipe reads one lane's level */
};

static const struct rule int_rules[] = {
    {"abs($I)"},
    {"sign($I)"},
    {"@I($W)"},
    {"@I(floor($W))"},
    {"($I / -#d)"},
    {"($I / (-2 - ($I & 1023)))"},
    {"$s.i[$i & 1]", NEEDS(SCALAR)},
};

static const struct rule uint_rules[] = {
    {"($U / ($U | 1u))"},
    {"($U % ($U | 1u))"},
    {"($U / (uint(#n) | 2u))"},
    {"($U % (uint(#n) | 2u))"},
};

static const struct rule bool_rules[] = {
    {"($w #c $w)", NEEDS(SCALAR)},
    {"($w #c 0.0)", NEEDS(SCALAR)},
    {"($f * $f #c #f)", NEEDS(SCALAR)},
    {"(float($b) #c 0.5)", NEEDS(SCALAR)},
    {"($i - $i #c 0)", NEEDS(SCALAR)},
    {"($i #c $i)", NEEDS(SCALAR)},
    {"($i #c 0)", NEEDS(SCALAR)},
    {"($u #c $u)", NEEDS(SCALAR)},
    {"(($i & 3) #c 1)", NEEDS(SCALAR)},
    {"($b && $b)", NEEDS(SCALAR)},
    {"($b || $b)", NEEDS(SCALAR)},
    {"($b ^^ $b)", NEEDS(SCALAR)},
    {"($b == $b)", NEEDS(SCALAR)},
    {"(!$b)", NEEDS(SCALAR)},
    {"any($B*)", NEEDS(SCALAR)},
    {"all($B*)", NEEDS(SCALAR)},
    {"($W* == $W*)", NEEDS(SCALAR)},
    {"($I* != $I*)", NEEDS(SCALAR)},
    {"($s == $s)", NEEDS(SCALAR)},
    {"$s.b", NEEDS(SCALAR)},
    {"gl_FrontFacing", NEEDS(SCALAR | FRAGMENT)},
    {"#v($W, $W)", NEEDS(VECTOR)},
    {"#v($I, $I)", NEEDS(VECTOR)},
    {"#v($U, $U)", NEEDS(VECTOR)},
    {"not($B)", NEEDS(VECTOR)},
    {"@B($W)"},
    {"@B($I & 1)"},
};

static const struct rule struct_rules[] = {
    {"S($V3, int[2]($i, $i), $b)"},
    {"($b ? $s : $s)"},
};

static bool
rule_applies(const struct generator *generator, const struct rule *rule, struct type type)
{
    bool is_fragment = generator->stage == NV50CC_STAGE_FRAGMENT;
    bool has_quads = is_fragment && generator->place.quads_are_whole && !generator->has_left_early;
    unsigned met = (type.width == 1 ? SCALAR : VECTOR) | (has_quads ? QUADS : 0) |
                   (is_fragment ? FRAGMENT : 0) | (generator->uses_textures ? TEXTURES : 0);
    return !(rule->needs & ~met) && (!rule->width || rule->width == type.width);
}

static const struct rule *
pick_any_rule(struct generator *generator, enum kind kind)
{
    if (kind == KIND_STRUCT)
        return &PICK(generator, struct_rules);
    if (chance(generator, 15))
        return &PICK(generator, any_rules);
    if (kind == KIND_FLOAT && chance(generator, generator->uses_textures ? 50 : 15))
        return &PICK(generator, quad_and_texture_rules);
    if (kind == KIND_FLOAT)
        return &PICK(generator, float_rules);
    if (kind == KIND_BOOL)
        return &PICK(generator, bool_rules);
    if (chance(generator, 85))
        return &PICK(generator, integer_rules);
    return kind == KIND_INT ? &PICK(generator, int_rules) : &PICK(generator, uint_rules);
}

static bool
is_liked(const struct generator *generator, const struct rule *rule)
{
    unsigned sum = 0;
    for (const char *letter = rule->pattern; *letter; letter++)
        sum = 31 * sum + (uint8_t)*letter;
    return generator->liked_rules >> sum % 61 & 1;
}

const struct rule *
pick_rule(struct generator *generator, struct type type)
{
    for (;;) {
        const struct rule *rule = pick_any_rule(generator, type.kind);
        if (rule_applies(generator, rule, type) &&
            (is_liked(generator, rule) || chance(generator, 5)))
            return rule;
    }
}
