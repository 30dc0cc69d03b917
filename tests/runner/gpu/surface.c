#include "tests/runner/gpu/surface.h"

#include <math.h>
#include <stdlib.h>

bool
format_of_name(const char *name, struct format *format)
{
    static const char *const suffixes[] = {
        [FORMAT_UNORM] = "", [FORMAT_SNORM] = "_SNORM", [FORMAT_FLOAT] = "F",
        [FORMAT_INT] = "I",  [FORMAT_UINT] = "UI",
    };
    if (strncmp(name, "GL_R", 4) != 0)
        return false;

    unsigned channels = 1;
    while (channels < 4 && name[3 + channels] == "RGBA"[channels])
        channels++;
    char *suffix;
    unsigned long bits = strtoul(name + 3 + channels, &suffix, 10) ?: 8;
    if (bits != 8 && bits != 16 && bits != 32)
        return false;

    for (size_t kind = 0; kind < ARRAY_LENGTH(suffixes); kind++) {
        if (!strcmp(suffix, suffixes[kind])) {
            *format = (struct format){kind, channels, bits};
            return true;
        }
    }
    return false;
}

bool
format_is_integer(struct format format)
{
    return format.kind == FORMAT_INT || format.kind == FORMAT_UINT;
}

float
saturate(float value)
{
    return value > 0 ? MIN(value, 1.0f) : 0.0f;
}

static uint32_t
round_to_steps(float value, uint32_t steps)
{
    return float_to_bits(rintf(value * (float)steps) / (float)steps);
}

static uint32_t
store_channel(struct format format, uint32_t word)
{
    uint32_t largest = UINT32_MAX >> (32 - format.bits);
    int32_t largest_signed = (int32_t)(largest >> 1);
    float value = bits_to_float(word);
    switch (format.kind) {
    case FORMAT_UNORM:
        return round_to_steps(saturate(value), largest);
    case FORMAT_SNORM:
        return round_to_steps(copysignf(saturate(fabsf(value)), value), largest_signed);
    case FORMAT_INT:
        return MAX(MIN((int32_t)word, largest_signed), -largest_signed - 1);
    case FORMAT_UINT:
        return MIN(word, largest);
    default:
        return word;
    }
}

struct texel
format_store(struct format format, struct texel value)
{
    struct texel stored = {{0, 0, 0, format_is_integer(format) ? 1 : float_to_bits(1)}};
    for (unsigned channel = 0; channel < format.channels; channel++)
        stored.words[channel] = store_channel(format, value.words[channel]);
    return stored;
}

struct texel
texel_of_floats(const float values[4])
{
    struct texel texel;
    memcpy(texel.words, values, sizeof texel.words);
    return texel;
}

struct position
sample_position(unsigned sample_count, unsigned sample)
{
    /* In sixteenths of a pixel. The pattern for n samples starts at row n - 1. */
    static const uint8_t patterns[15][2] = {
        {8, 8}, {4, 4},  {12, 12}, {6, 2}, {14, 6}, {2, 10},  {10, 14}, {1, 7},
        {5, 3}, {3, 13}, {7, 11},  {9, 5}, {15, 1}, {11, 15}, {13, 9},
    };
    const uint8_t *place = patterns[sample_count - 1 + sample];
    return (struct position){place[0] / 16.0f, place[1] / 16.0f};
}

void
fill_texels(struct texel *texels, size_t count, struct texel value)
{
    for (size_t i = 0; i < count; i++)
        texels[i] = value;
}
