/* The words of IR text, for the reader and the printer. A list is indexed by its enum, and has
 * NULL where there is no word. */
#ifndef FRONTEND_IR_SPELLING_H
#define FRONTEND_IR_SPELLING_H

#include "frontend/ir/ir.h"

enum { IR_TEXT_FORMAT = 1 }; /* the version of our own text */

struct ir_words {
    const char *words[12];
};

extern const struct ir_words ir_stage_words, ir_mode_words, ir_interpolation_words,
    ir_precision_words, ir_matrix_layout_words, ir_packing_words, ir_layout_words,
    ir_primitive_words, ir_depth_layout_words;

/* The word's index, or -1. */
int ir_find_word(const struct ir_words *list, const char *word, size_t length);

/* A bool in a struct, which text shows by its name. A list of them ends with a NULL name. */
struct ir_flag {
    const char *name;
    size_t offset;
};

extern const struct ir_flag ir_qualifier_flags[], ir_variable_flags[], ir_shader_flags[];

/* False if the word is none of the flags. */
bool ir_set_flag(const struct ir_flag *flags, void *owner, const char *word, size_t length);

/* Operands that Mesa has printed since version 22, and that no tree holds. */
enum { IR_TEXTURE_SPARSE = IR_TEXTURE_OPERAND_COUNT, IR_TEXTURE_CLAMP, IR_TEXTURE_SLOT_COUNT };

/* Lists a texture operation's operands in the order printed, and counts them. */
unsigned ir_texture_slots(enum ir_op op, bool is_recent, uint8_t *slots);

/* Mesa's `*` on two matrices is their product, so IR_OP_MUL on them needs a name. */
#define IR_LANEWISE_MUL_NAME "lanewise_mul"

#endif
