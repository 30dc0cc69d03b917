/* Tesla's float arithmetic, on bits. Denormals are zero, in and out, and every NaN that comes out
 * is the same one. The common operations are inline for the sake of the lane loops. */
#ifndef TESTS_SIM_FLOATS_H
#define TESTS_SIM_FLOATS_H

#include "nv50/isa/isa.h"

#include <math.h>

#define FLOAT_SIGN 0x80000000U
#define FLOAT_NAN 0x7fffffffU
#define FLOAT_INFINITY 0x7f800000U
#define FLOAT_ONE 0x3f800000U

/* A double's significand has this many bits more than a float's. */
#define FLOAT_EXTRA_BITS 29
#define FLOAT_EXTRA_MASK ((UINT64_C(1) << FLOAT_EXTRA_BITS) - 1)

static inline bool
float_is_nan(uint32_t bits)
{
    return (bits & ~FLOAT_SIGN) > FLOAT_INFINITY;
}

static inline bool
float_is_zero(uint32_t bits)
{
    return !(bits & FLOAT_INFINITY);
}

static inline uint32_t
float_flush(uint32_t bits)
{
    return float_is_zero(bits) ? bits & FLOAT_SIGN : bits;
}

static inline float
float_value(uint32_t bits)
{
    return bits_to_float(float_flush(bits));
}

static inline uint32_t
float_result(float value)
{
    return isnan(value) ? FLOAT_NAN : float_flush(float_to_bits(value));
}

/* To 24 bits, toward zero or to the nearest, with no bound on the exponent. */
static inline double
float_shorten(double value, bool toward_zero)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (!toward_zero)
        bits += FLOAT_EXTRA_MASK / 2 + (bits >> FLOAT_EXTRA_BITS & 1);
    bits &= ~FLOAT_EXTRA_MASK;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

uint32_t float_pack_extreme(double value, bool toward_zero);

static inline uint32_t
float_pack(double value, bool toward_zero)
{
    double shortened = float_shorten(value, toward_zero);
    if (LIKELY(fabs(shortened) >= 0x1p-126 && fabs(shortened) < 0x1p128))
        return float_to_bits((float)shortened);
    return value == 0 ? float_to_bits((float)value) : float_pack_extreme(value, toward_zero);
}

static inline uint32_t
float_add(uint32_t a, uint32_t b)
{
    return float_result(float_value(a) + float_value(b));
}

uint32_t float_add_toward_zero(uint32_t a, uint32_t b);

static inline uint32_t
float_multiply(uint32_t a, uint32_t b, bool toward_zero)
{
    return float_pack((double)float_value(a) * float_value(b), toward_zero);
}

/* Not fused: the product is cut short before the sum, unless there is nothing to add. */
static inline uint32_t
float_multiply_add(uint32_t a, uint32_t b, uint32_t c)
{
    if (float_is_zero(c))
        return float_add(float_multiply(a, b, false), c);
    double product = float_shorten((double)float_value(a) * float_value(b), true);
    return float_pack(product + bits_to_float(c), false);
}

static inline uint32_t
float_saturate(uint32_t bits)
{
    if (float_is_nan(bits))
        return FLOAT_NAN;
    return bits & FLOAT_SIGN ? 0 : MIN(bits, FLOAT_ONE);
}

/* One of ISA_IF_L, ISA_IF_E, ISA_IF_G and ISA_IF_U. */
static inline unsigned
float_order(uint32_t a, uint32_t b)
{
    float left = float_value(a), right = float_value(b);
    if (left < right)
        return ISA_IF_L;
    if (left > right)
        return ISA_IF_G;
    return left == right ? ISA_IF_E : ISA_IF_U;
}

uint32_t float_extreme(uint32_t a, uint32_t b, bool smallest);
uint32_t float_round(uint32_t a, enum isa_rounding rounding);
uint32_t float_to_integer(uint32_t a, enum isa_rounding rounding, bool is_signed);
uint32_t float_from_integer(int64_t value, enum isa_rounding rounding);
uint32_t float_to_half(uint32_t a, enum isa_rounding rounding);
uint32_t float_from_half(uint32_t half);

/* The special functions are correctly rounded here, where the card's are an ulp or two off. */
uint32_t float_reciprocal(uint32_t a, int ulps_off);
uint32_t float_special(enum isa_op op, uint32_t a);

#endif
