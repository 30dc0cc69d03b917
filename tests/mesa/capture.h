/* Follows what Mesa's nv50 driver submits to the no-op DRM shim, by standing in for ioctl().
 * Uploads and copies are replayed into the shim's buffers. It expects one context on one thread. */
#ifndef TESTS_MESA_CAPTURE_H
#define TESTS_MESA_CAPTURE_H

#include "tests/sim/sim.h"

enum { METHOD_COUNT = 0x800, CAPTURED_ATTRIBUTES = 16 };

/* The 3D methods that both the capture and the replay read. */
enum { METHOD_FIRST_VERTEX = 0xd74, METHOD_VERTEX_COUNT = 0xd78, METHOD_VP_ATTR_EN = 0x1650 };

struct captured_stage {
    uint32_t address;
    struct sim_buffer code;
    struct sim_buffer constants[SIM_CONSTANT_BUFFERS];
};

struct captured_draw {
    uint32_t methods[METHOD_COUNT]; /* the last word sent to each, by address / 4 */
    struct captured_stage stages[NV50CC_STAGE_COUNT];
    uint32_t (*attributes[CAPTURED_ATTRIBUTES])[4]; /* the raw 16 bytes of each vertex */
};

/* The next array draw that is submitted is copied into the arena, and `draw` set to it. */
void capture_next_draw(struct arena *arena, const struct captured_draw **draw);

/* What the card would have drawn: the words of the stream buffer, or of each target's pixels.
 * False, with the fault, on a hazard. */
struct replay {
    struct arena *arena;
    const struct captured_draw *draw;
    const struct chip *chip;
    const struct sim_texture *textures[SIM_TEXTURES];
    unsigned side; /* of the targets; 0 to stream out instead */
    unsigned target_count;
    uint32_t *words;
    size_t word_count;
    struct sim_fault fault;
};

bool replay_draw(struct replay *replay);

#endif
