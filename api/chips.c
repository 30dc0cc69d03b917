#include "api/chips.h"

#include <stdio.h>
#include <strings.h>

const struct chip chips[CHIP_COUNT] = {
    [NV50CC_CHIP_G80] = {"g80", 0x50},
    [NV50CC_CHIP_G84] = {"g84", 0x84},
    [NV50CC_CHIP_GT200] = {"gt200", 0xa0, .has_saturated_multiply = true},
    [NV50CC_CHIP_GT215] = {"gt215", 0xa3, .has_saturated_multiply = true, .has_gather = true},
};

static const struct chipset {
    const char *name;
    unsigned number;
    enum nv50cc_chip chip;
} chipsets[] = {
    {"g80", 0x50, NV50CC_CHIP_G80},
    {"g84", 0x84, NV50CC_CHIP_G84},
    {"g86", 0x86, NV50CC_CHIP_G84},
    {"g92", 0x92, NV50CC_CHIP_G84},
    {"g94", 0x94, NV50CC_CHIP_G84},
    {"g96", 0x96, NV50CC_CHIP_G84},
    {"g98", 0x98, NV50CC_CHIP_G84},
    {"gt200", 0xa0, NV50CC_CHIP_GT200},
    {"mcp77", 0xaa, NV50CC_CHIP_GT200},
    {"mcp79", 0xac, NV50CC_CHIP_GT200},
    {"gt215", 0xa3, NV50CC_CHIP_GT215},
    {"gt216", 0xa5, NV50CC_CHIP_GT215},
    {"gt218", 0xa8, NV50CC_CHIP_GT215},
    {"mcp89", 0xaf, NV50CC_CHIP_GT215},
    {0},
};

int
chip_of_chipset(unsigned chipset)
{
    for (const struct chipset *row = chipsets; row->name; row++)
        if (row->number == chipset)
            return row->chip;
    return NV50CC_NONE;
}

int
chip_of_name(const char *name)
{
    for (const struct chipset *row = chipsets; row->name; row++) {
        char nouveau_name[16];
        snprintf(nouveau_name, sizeof nouveau_name, "nv%02x", row->number);
        if (!strcasecmp(name, row->name) || !strcasecmp(name, nouveau_name))
            return row->chip;
    }
    return NV50CC_NONE;
}
