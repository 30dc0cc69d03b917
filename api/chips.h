#ifndef API_CHIPS_H
#define API_CHIPS_H

#include "api/nv50cc.h"

enum { CHIP_COUNT = 4 };

struct chip {
    const char *name;
    uint8_t chipset;             /* the first of its kind, as nouveau numbers them */
    bool has_saturated_multiply; /* mul sat */
    bool has_gather;             /* texgather, texprep, texquerylod and $sampleid */
};

extern const struct chip chips[CHIP_COUNT]; /* by enum nv50cc_chip */

/* Both give an enum nv50cc_chip, or NV50CC_NONE for what is not a Tesla. */
int chip_of_chipset(unsigned chipset);
int chip_of_name(const char *name); /* "gt215", "g96", "nvac", in either case */

#endif
