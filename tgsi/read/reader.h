/* What the parts of the TGSI reader share. */
#ifndef TGSI_READ_READER_H
#define TGSI_READ_READER_H

#include "tgsi/build.h"
#include "tgsi/read/scanner.h"

enum { MOST_TEMPORARIES = 1 << 20, MOST_VARYINGS = 80 };

/* Opcodes that only the text has. They are numbered on from enum tgsi_opcode. */
enum text_opcode {
    TEXT_CAL = TGSI_OPCODE_COUNT,
    TEXT_BGNSUB, /* this and CAL keep an instruction's number as `destination.index` */
    TEXT_ENDSUB,
    TEXT_SWITCH,
    TEXT_CASE,
    TEXT_DEFAULT,
    TEXT_ENDSWITCH,

    TEXT_SUB, /* from here on, expanded as soon as they are read */
    TEXT_ABS,
    TEXT_ARR,
    TEXT_DPH,
    TEXT_XPD,
    TEXT_SCS,
    TEXT_DST,
    TEXT_LIT,
    TEXT_EXP,
    TEXT_LOG,
    TEXT_TEX_LZ,
    TEXT_TXF_LZ,
    TEXT_OPCODE_END
};

struct reader {
    struct scanner scanner;
    struct compilation *compilation;
    struct arena *arena;
    struct tgsi_program *program;
    uint32_t properties_given;             /* a bit for each */
    VECTOR(uint16_t) temporary_arrays;     /* by the text's ARRAY number: an operand's `array` */
    uint16_t whole_files[TGSI_FILE_COUNT]; /* likewise, for indexing that names no array */
    uint32_t instructions_read;
    VECTOR(uint8_t) open_constructs; /* the opcode that began each */
    uint32_t open_loops;
    uint32_t open_switches;
    bool has_ended;
    bool needs_structuring; /* has a subroutine or a switch */
};

#define READER_FAIL(reader, where, ...) report_fatal((reader)->compilation, where, __VA_ARGS__)

/* Each reads what follows the word that begins a statement. */
void tgsi_read_property(struct reader *reader);
void tgsi_read_declaration(struct reader *reader);
void tgsi_read_immediate(struct reader *reader, struct location where);
void tgsi_read_instruction(struct reader *reader, struct word *name);

enum tgsi_texture_target tgsi_read_texture_target(struct reader *reader);
unsigned tgsi_read_mask(struct reader *reader); /* with its dot; all channels if there is none */
struct tgsi_operand tgsi_read_register(struct reader *reader);
struct tgsi_operand tgsi_read_source(struct reader *reader);

/* Gives an operand's `array`. */
unsigned tgsi_add_array(struct reader *reader, enum tgsi_file file, uint32_t first, uint32_t count);

/* Appends what an opcode from TEXT_SUB on stands for. */
void tgsi_expand_old_opcode(struct reader *reader, struct tgsi_instruction instruction);

/* Replaces subroutines and switches by loops and IFs. */
void tgsi_structure(struct reader *reader);

#endif
