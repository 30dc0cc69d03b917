/* Translates one linked stage from the tree IR to TGSI, in a single walk from `main`.
 *
 * Inputs, outputs, uniforms and samplers are at provisional places, which the caller chooses and
 * later renames. A variable takes type->slot_count registers, one for each scalar, vector, column
 * or sampler, each used from x. A geometry input's outer dimension is the operand's `dimension`.
 *
 * In the result:
 * - IN and OUT are never indexed, but for a geometry input's vertex, and OUT is never read.
 * - OUT is written only by a run of MOVs right before END (in a geometry shader, before each EMIT),
 *   from what the value is known to be: an IMM, an IN, a CONST or a TEMP. There is no RET.
 * - An indexed CONST in buffer 0 has `array` set, to an entry that spans its whole variable.
 * - `system_values` and the properties of the shader's own layout are filled in. `inputs` and
 *   `outputs` have one entry for each provisional register. They are blank, except that the
 *   `declared_mask` of an output has the channels that the shader may write. */
#ifndef FRONTEND_GLSL_TO_TGSI_H
#define FRONTEND_GLSL_TO_TGSI_H

#include "frontend/ir/block_layout.h"
#include "frontend/ir/ir.h"
#include "tgsi/tgsi.h"

struct placement {
    /* In IN, OUT or CONST[0]. A sampler has no register: the number that it would have had is its
     * instruction's `sampler`, and must be below 65,536. */
    uint32_t first_register;
    /* For a uniform in a block. An array of blocks takes buffers from `buffer` on (1 to 255, row by
     * row), and its `layout` is that of one block. */
    uint32_t buffer;
    const struct member_layout *layout;
};

/* A constant array that the shader indexes. The caller makes it a hidden uniform. */
struct constant_table {
    uint32_t first_register; /* in CONST[0], after the caller's own */
    uint32_t array;          /* as operands name it */
    const struct ir_type *type;
    const uint32_t *components; /* packed */
};

struct translation {
    /* From the caller. Only variables with `is_used` need a placement. */
    const struct ir_shader *shader;
    const struct placement *placements; /* by variable id */
    uint32_t input_count;               /* provisional registers */
    uint32_t output_count;
    uint32_t constant_count;   /* grows by the tables */
    uint32_t window_transform; /* in a fragment shader, the CONST register of gl_WindowTransform */

    /* The result, not yet optimised. */
    struct tgsi_program *program;
    VECTOR(struct constant_table) tables;
};

/* The shader has a main, every function that it calls has a definition, none is recursive, every
 * array has a size, and ir_run_passes has run. Unwinds if the code grows past a limit. */
void glsl_to_tgsi(struct ir_context *context, struct translation *translation);

#endif
