#include "frontend/glsl/numbers.h"

#include "util/text.h"

#include <stdlib.h>

enum { EXACT_POWERS = 22, EXACT_DIGITS = 15, LARGEST_EXPONENT = 1000000 };

static bool
is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static unsigned
digit_value(char byte)
{
    char lower = byte | 0x20;
    return is_digit(byte) ? byte - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

static struct number
read_integer(const char *at, const char *end)
{
    struct number number = {.kind = NUMBER_INT};
    if ((end[-1] | 0x20) == 'u') {
        number = (struct number){.kind = NUMBER_UINT, .has_suffix = true};
        end--;
    }
    unsigned base = *at != '0' ? 10 : end - at > 2 && (at[1] | 0x20) == 'x' ? 16 : 8;
    for (at += base == 16 ? 2 : 0; at < end; at++) {
        unsigned digit = digit_value(*at);
        if (digit >= base)
            return (struct number){NUMBER_INVALID};
        if (__builtin_mul_overflow(number.integer, base, &number.integer) ||
            __builtin_add_overflow(number.integer, digit, &number.integer))
            number.integer = UINT64_MAX;
    }
    return number;
}

/* With the point taken out, the locale has no say in what strtof reads. */
static float
round_slowly(struct arena *arena, const char *digits, const char *end, int exponent)
{
    struct text text = {.arena = arena};
    for (const char *at = digits; at < end; at++)
        if (*at != '.')
            text_append(&text, at, 1);
    text_printf(&text, "e%d", exponent);
    return strtof(text_string(&text), NULL);
}

/* Both factors are exact as doubles, so their product is rounded once. Rounding that again to a
 * float can only go wrong if it lies halfway between two floats. */
static bool
round_quickly(uint64_t digits, int exponent, float *result)
{
    static const double powers[EXACT_POWERS + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };
    if (abs(exponent) > EXACT_POWERS)
        return false;
    double value = (double)(int64_t)digits;
    value = exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *result = (float)value;
    return (bits & 0x1fffffff) != 0x10000000;
}

/* Gives the end of the exponent, or NULL if it has no digit. */
static const char *
add_exponent(const char *at, const char *end, int *exponent)
{
    int sign = at < end && *at == '-' ? -1 : 1;
    at += at < end && (*at == '-' || *at == '+');
    if (!is_digit(*at))
        return NULL;
    int value = 0;
    for (; is_digit(*at); at++)
        value = MIN(value * 10 + *at - '0', LARGEST_EXPONENT);
    *exponent += sign * value;
    return at;
}

struct number
read_glsl_number(struct arena *arena, const char *text, size_t length)
{
    const char *end = text + length;
    const char *at = text;
    uint64_t digits = 0;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (*at - '0');
    if (at == end || (*at != '.' && (*at | 0x20) != 'e'))
        return read_integer(text, end);

    int exponent = 0;
    bool has_point = *at == '.';
    for (at += has_point; is_digit(*at); at++, exponent--)
        digits = digits * 10 + (*at - '0');
    const char *digits_end = at;
    if (at < end && (*at | 0x20) == 'e')
        at = add_exponent(at + 1, end, &exponent);

    struct number number = {NUMBER_FLOAT, .has_suffix = at && at < end && (*at | 0x20) == 'f'};
    if (!at || at + number.has_suffix != end)
        return (struct number){NUMBER_INVALID};
    if (digits_end - text - has_point > EXACT_DIGITS ||
        !round_quickly(digits, exponent, &number.real))
        number.real = round_slowly(arena, text, digits_end, exponent);
    return number;
}
