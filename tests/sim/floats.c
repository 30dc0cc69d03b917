#include "tests/sim/floats.h"

/* What presin and preex2 make: a sign, then 7.23 fixed point or one of these. */
enum { FIXED_NAN = 0x40000000, FIXED_INFINITY = 0x40800000, FIXED_ONE = 1 << 23 };

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7fff };

static uint32_t
sign_of(double value)
{
    return signbit(value) ? FLOAT_SIGN : 0;
}

uint32_t
float_pack_extreme(double value, bool toward_zero)
{
    if (isnan(value))
        return FLOAT_NAN;
    if (fabs(value) < 1)
        return sign_of(value);
    return sign_of(value) | (FLOAT_INFINITY - (toward_zero && !isinf(value)));
}

uint32_t
float_add_toward_zero(uint32_t a, uint32_t b)
{
    double left = float_value(a), right = float_value(b);
    double sum = left + right;
    /* A term too small to show in a double still pulls the sum under its 24-bit value. */
    bool lost_a_term = (sum == left || sum == right) && left * right < 0 && isfinite(sum);
    return float_pack(lost_a_term ? nextafter(sum, 0) : sum, true);
}

uint32_t
float_extreme(uint32_t a, uint32_t b, bool smallest)
{
    if (float_is_nan(a))
        return float_is_nan(b) ? FLOAT_NAN : float_flush(b);
    if (float_is_nan(b))
        return float_flush(a);

    unsigned order = float_order(a, b);
    bool a_is_less = order == ISA_IF_E ? a & FLOAT_SIGN : order == ISA_IF_L; /* -0 is below 0 */
    return float_flush(a_is_less == smallest ? a : b);
}

static double
round_to_whole(double value, enum isa_rounding rounding)
{
    switch (rounding) {
    case ISA_ROUND_DOWN:
        return floor(value);
    case ISA_ROUND_UP:
        return ceil(value);
    case ISA_ROUND_ZERO:
        return trunc(value);
    default:
        return nearbyint(value);
    }
}

static double
round_to_multiple(double value, int exponent, enum isa_rounding rounding)
{
    return ldexp(round_to_whole(ldexp(value, -exponent), rounding), exponent);
}

uint32_t
float_round(uint32_t a, enum isa_rounding rounding)
{
    return float_result((float)round_to_whole(float_value(a), rounding));
}

uint32_t
float_to_integer(uint32_t a, enum isa_rounding rounding, bool is_signed)
{
    if (float_is_nan(a))
        return 0;
    double lowest = is_signed ? INT32_MIN : 0, highest = is_signed ? INT32_MAX : UINT32_MAX;
    return (int64_t)fmin(fmax(round_to_whole(float_value(a), rounding), lowest), highest);
}

uint32_t
float_from_integer(int64_t value, enum isa_rounding rounding)
{
    if (rounding == ISA_ROUND_NEAREST || value == 0)
        return float_to_bits((float)value);
    return float_to_bits((float)round_to_multiple(value, ilogb(value) - 23, rounding));
}

uint32_t
float_to_half(uint32_t a, enum isa_rounding rounding)
{
    if (float_is_nan(a))
        return HALF_NAN;
    uint32_t sign = a >> 16 & HALF_SIGN;
    double value = float_value(a);
    if (isinf(value))
        return sign | HALF_INFINITY;
    if (fabs(value) < 0x1p-33)
        return sign;

    int exponent = MAX(ilogb(value), -14);
    double units = fabs(round_to_whole(ldexp(value, 10 - exponent), rounding));
    uint32_t magnitude = ((exponent + 14) << 10) + (uint32_t)units;
    bool stays_finite =
        rounding == ISA_ROUND_ZERO || rounding == (sign ? ISA_ROUND_UP : ISA_ROUND_DOWN);
    return sign | MIN(magnitude, (uint32_t)HALF_INFINITY - stays_finite);
}

uint32_t
float_from_half(uint32_t half)
{
    uint32_t sign = (half & HALF_SIGN) << 16, fraction = half & 0x3ff;
    int exponent = half >> 10 & 31;
    if (exponent == 31)
        return fraction ? FLOAT_NAN : sign | FLOAT_INFINITY;
    return sign | float_to_bits(exponent ? ldexpf(fraction + 0x400, exponent - 25)
                                         : ldexpf(fraction, -24));
}

uint32_t
float_reciprocal(uint32_t a, int ulps_off)
{
    uint32_t result = float_result(1 / float_value(a));
    bool is_exact = !(a & (FIXED_ONE - 1)) || float_is_zero(a) || float_is_zero(result);
    return is_exact || float_is_nan(result) ? result : float_flush(result + ulps_off);
}

static uint32_t
to_fixed(uint32_t a, bool quarter_turns)
{
    uint32_t sign = a & FLOAT_SIGN;
    double magnitude = fabsf(float_value(a));
    if (isnan(magnitude))
        return sign | FIXED_NAN;
    if (isinf(magnitude) || (!quarter_turns && magnitude >= 128))
        return sign | FIXED_INFINITY;
    if (quarter_turns && magnitude != 0) {
        /* 2 / pi has 24 bits, and the product keeps 32 of its 48. */
        int last_bit = ilogb(magnitude) - 31;
        magnitude = fmod(round_to_multiple(magnitude * 0x0.a2f983p0, last_bit, ISA_ROUND_ZERO), 4);
    }
    return sign | (uint32_t)(magnitude * FIXED_ONE);
}

static double
from_fixed(uint32_t fixed)
{
    double magnitude = (double)(fixed & ~FLOAT_SIGN) / FIXED_ONE;
    if (fixed & FIXED_NAN)
        magnitude = fixed & FIXED_ONE ? INFINITY : NAN;
    return fixed & FLOAT_SIGN ? -magnitude : magnitude;
}

uint32_t
float_special(enum isa_op op, uint32_t a)
{
    switch (op) {
    case ISA_RSQRT:
        return float_pack(1 / sqrt((double)float_value(a)), false);
    case ISA_LG2:
        return float_pack(log2((double)float_value(a)), false);
    case ISA_PRESIN:
        return to_fixed(a, true);
    case ISA_SIN:
        return float_pack(sin(from_fixed(a) * M_PI_2), false);
    case ISA_COS:
        return float_pack(cos(from_fixed(a) * M_PI_2), false);
    case ISA_PREEX2:
        return to_fixed(a, false);
    default:
        return float_pack(exp2(from_fixed(a)), false);
    }
}
