/* What the parts of the translator share.
 *
 * The walk is a partial evaluator. An expression's value is a run of scalars, each a constant or a
 * channel of some register. Every result goes to a new temporary that is never written again.
 *
 * Every variable has home registers, and every assignment is a MOV to them, so no join of two paths
 * needs any code. The walk also remembers what it assigned, for as long as the scope of the
 * assignment is open, and reads that instead. Most of the MOVs are then dead. */
#ifndef FRONTEND_GLSL_TO_TGSI_TRANSLATOR_H
#define FRONTEND_GLSL_TO_TGSI_TRANSLATOR_H

#include "api/settings.h"
#include "frontend/glsl_to_tgsi/glsl_to_tgsi.h"
#include "tgsi/build.h"

/* Keeps a rare or bulky case out of the frame of a function that is hot or recursive. */
#define NOINLINE __attribute__((noinline))

/* ---- Scalars ---- */

enum scalar_flag {
    SCALAR_NEGATE = 1, /* these two only on floats */
    SCALAR_ABSOLUTE = 2,
    SCALAR_AT_HOME = 4, /* in a variable's own register, so good only until the next assignment */
};

/* A sampler is the integer that numbers it. */
struct scalar {
    uint32_t index; /* a constant's bits */
    uint8_t file;   /* TGSI_FILE_NONE for a constant */
    uint8_t dimension;
    uint8_t flags; /* enum scalar_flag */
    uint8_t channel;
};

enum { LARGEST_MATRIX = 16 };

static inline struct scalar
constant_scalar(uint32_t bits)
{
    return (struct scalar){.index = bits};
}

static inline struct scalar
float_scalar(float value)
{
    return constant_scalar(float_to_bits(value));
}

static inline struct scalar
register_scalar(enum tgsi_file file, uint32_t index, unsigned channel)
{
    return (struct scalar){.index = index, .file = file, .channel = channel};
}

static inline bool
is_constant(struct scalar scalar)
{
    return scalar.file == TGSI_FILE_NONE;
}

static inline uint64_t
scalar_word(const struct scalar *scalar)
{
    uint64_t word;
    memcpy(&word, scalar, sizeof word);
    return word;
}

static inline bool
same_scalar(struct scalar a, struct scalar b)
{
    return scalar_word(&a) == scalar_word(&b);
}

static inline unsigned
first_lanes(unsigned count)
{
    return (1u << count) - 1;
}

/* One scalar in four lanes. */
struct splat {
    struct scalar lanes[4];
};

static inline struct splat
splat(struct scalar scalar)
{
    return (struct splat){{scalar, scalar, scalar, scalar}};
}

/* ---- The state of the walk ---- */

/* Scopes are numbered as they open. These three come first. */
enum { SCOPE_UNWRITTEN, SCOPE_FORGOTTEN, SCOPE_MAIN };

/* What is known of one component of a variable. A zeroed cell knows that it is still zero. */
struct cell {
    struct scalar value;
    uint32_t scope;      /* the value holds while this is open, */
    uint32_t generation; /* and this is the storage's */
};

/* A variable that lives in temporaries, or a uniform that is read by an index. */
struct storage {
    uint32_t first_register;
    uint32_t first_output; /* the OUT register that it shadows */
    uint32_t generation;
    uint16_t array; /* an operand's `array`, once it has been indexed */
    bool is_large;  /* so indexed by an address, not by choosing */
    bool keeps_constants;
    const struct place *alias; /* for a parameter that stands for a uniform in this call */
    struct cell table; /* 1 + the position of the constant table that has the same values, or 0 */
    struct cell cells[];
};

enum { MOST_COMPONENTS_TO_CHOOSE_FROM = 16 };
#define NOT_AN_OUTPUT UINT32_MAX

/* One register of a storage. */
struct home {
    struct storage *storage;
    uint32_t slot;
    uint32_t component; /* that of its x */
};

struct pending_home {
    struct home home;
    unsigned mask;
};

/* An index that is not a constant. */
struct term {
    struct term *next;
    struct scalar index;
    uint32_t count;
    uint32_t word_stride;
    uint32_t component_stride;
};

/* A part of a variable or of a value. */
struct place {
    const struct ir_type *type;
    const struct ir_type *whole_type;
    const struct ir_variable *variable; /* one of these three is set */
    const uint32_t *constants;
    const struct scalar *values;

    struct storage *storage; /* for a variable in TEMP */
    uint8_t file;            /* of a variable */
    uint32_t component;      /* from the start of the whole */
    uint32_t word;           /* 4 * register + channel in `file`; from the start, for a constant */
    uint32_t lane_stride;    /* in words */
    const struct member_layout *layout; /* within a uniform block */
    struct term *terms;
    struct scalar vertex; /* of a geometry input */
};

/* A function that is being inlined, or a loop. Only a real loop can be left by BRK. To leave any
 * other region is to clear its flag, and what follows is put under an IF on that flag. */
enum region_kind { REGION_FUNCTION, REGION_UNROLLED_LOOP, REGION_REAL_LOOP };

struct region {
    enum region_kind kind;
    struct region *outer;
    const struct ir_statement *statement; /* the loop or call; NULL for main */
    uint32_t scope;                       /* at its start */
    bool has_flag;
    uint32_t running; /* the flag's temporary */
};

/* The ways in which a statement can end. */
enum outcome { FALLS_THROUGH = 1, BREAKS = 2, CONTINUES = 4, RETURNS = 8 };

struct gathered {
    struct scalar lanes[4];
    unsigned mask;
    uint32_t temporary;
};

struct translator {
    struct compilation *compilation;
    struct arena *arena;
    struct translation *translation;
    struct tgsi_program *program;
    bool propagates_constants;
    bool propagates_copies;
    bool applies_identities;
    bool makes_tables;

    uint32_t line;
    bool is_exact;
    uint32_t steps_left;
    uint32_t cost; /* scalar operations so far, for judging an unrolled loop */

    struct storage **storages; /* by variable id */
    VECTOR(struct pending_home) pending_homes;
    VECTOR(bool) is_open; /* by scope */
    VECTOR(uint32_t) outer_scopes;
    uint32_t scope;
    struct gathered gathered[4]; /* the latest vectors put together in this scope */
    unsigned gather_count;

    struct region *region;
    uint32_t block_depth;
    uint32_t unrolling_depth;
    uint32_t unrolling_steps_end; /* the `steps_left` at which unrolling gives up */
    uint32_t wasted_steps;        /* on copies that were dropped */
    bool unrolling_failed;        /* the walk is on its way back to the outermost unrolled loop */
    uint32_t computed_indices;    /* counts those into arrays that Tesla cannot index cheaply */
    uint32_t *function_scans;     /* by function id: the last scan for writes that saw it */
    uint32_t scan_count;
    VECTOR(uint32_t) table_scratch;
    VECTOR(const struct ir_variable *) outputs;
};

/* ---- emit.c ---- */

_Noreturn void refuse_growth(struct translator *translator);

/* Counts work that emits nothing, so that no shader takes long to refuse. */
static inline void
spend_steps(struct translator *translator, uint32_t steps)
{
    if (UNLIKELY(__builtin_sub_overflow(translator->steps_left, steps, &translator->steps_left)))
        refuse_growth(translator);
}

static inline struct tgsi_instruction *
emit_instruction(struct translator *translator, enum tgsi_opcode opcode)
{
    if (UNLIKELY(translator->program->instructions.count >= TGSI_MOST_INSTRUCTIONS))
        refuse_growth(translator);
    struct tgsi_instruction *instruction =
        tgsi_append(translator->arena, translator->program, opcode);
    instruction->line = translator->line;
    instruction->precise = translator->is_exact && opcode < TGSI_KILL;
    return instruction;
}

/* Emits an opcode that works lane by lane, or on scalars, as few times as the registers of its
 * sources allow. Each source is an array that is indexed by lane. */
void emit_lanes_to(struct translator *translator, enum tgsi_opcode opcode,
                   struct tgsi_operand destination, unsigned mask,
                   const struct scalar *const *sources);

/* The same into a new temporary. It sets only the lanes of `result` that are in the mask. */
void emit_lanes(struct translator *translator, enum tgsi_opcode opcode, unsigned mask,
                const struct scalar *const *sources, struct scalar *result);

/* A list of sources, padded so that it has at least three. */
#define LANES(...) ((const struct scalar *const[]){__VA_ARGS__, no_lanes, no_lanes})
static const struct scalar no_lanes[4];

/* Gives an instruction a new temporary to write, and `result` its channels. */
void give_result(struct translator *translator, struct tgsi_instruction *instruction, unsigned mask,
                 struct scalar *result);

/* One source with these lanes, put together by MOVs if need be. */
struct tgsi_operand gather(struct translator *translator, const struct scalar *lanes,
                           unsigned mask);

void emit_if(struct translator *translator, struct scalar condition);
void emit_flow(struct translator *translator, enum tgsi_opcode opcode); /* follows the scopes */

/* ---- arithmetic.c ---- */

/* A lane-wise operator on `count` lanes, at most four. `base` is the first operand's. The result
 * may be one of the operands. */
void compute(struct translator *translator, enum ir_op op, enum ir_base base, unsigned count,
             const struct scalar *const *operands, struct scalar *result);
struct scalar compute_scalar(struct translator *translator, enum ir_op op, enum ir_base base,
                             struct scalar a, struct scalar b);
struct scalar compute_dot(struct translator *translator, unsigned count, const struct scalar *a,
                          const struct scalar *b);

/* ---- expressions.c, textures.c ---- */

/* `result` takes one scalar for each component of the expression's type. */
void evaluate(struct translator *translator, const struct ir_expr *expr, struct scalar *result);
void evaluate_texture(struct translator *translator, const struct ir_expr *expr,
                      struct scalar *result);

static inline struct scalar
evaluate_scalar(struct translator *translator, const struct ir_expr *expr)
{
    struct scalar result;
    evaluate(translator, expr, &result);
    return result;
}

/* Room for a value: `small`, which has LARGEST_MATRIX scalars, if that will do. */
static inline struct scalar *
room_for(struct translator *translator, const struct ir_type *type, struct scalar *small)
{
    if (type->component_count <= LARGEST_MATRIX)
        return small;
    spend_steps(translator, type->component_count);
    return ARENA_JUNK_ARRAY(translator->arena, struct scalar, type->component_count);
}

/* ---- storage.c ---- */

struct storage *new_storage(struct translator *translator, const struct ir_variable *variable,
                            uint32_t cell_count);

static inline struct storage *
storage_of(struct translator *translator, const struct ir_variable *variable)
{
    struct storage *storage = translator->storages[variable->id];
    return storage ? storage : new_storage(translator, variable, variable->type->component_count);
}

static inline bool
cell_is_known(const struct translator *translator, const struct storage *storage,
              const struct cell *cell)
{
    return cell->generation == storage->generation && translator->is_open.items[cell->scope];
}

static inline struct home
home_of(const struct place *place)
{
    return (struct home){place->storage, place->word / 4 - place->storage->first_register,
                         place->component - place->word % 4};
}

/* Gives `count` lanes from the channel `first`. */
static inline void
load_lanes(const struct translator *translator, struct home home, unsigned first, unsigned count,
           struct scalar *result)
{
    for (unsigned channel = first; channel < first + count; channel++) {
        const struct cell *cell = &home.storage->cells[home.component + channel];
        if (LIKELY(cell_is_known(translator, home.storage, cell)))
            *result++ = cell->value;
        else
            *result++ =
                (struct scalar){home.storage->first_register + home.slot, TGSI_FILE_TEMPORARY,
                                .flags = SCALAR_AT_HOME, .channel = channel};
    }
}

/* `lanes` is indexed by channel. */
void store_vector(struct translator *translator, const struct home *home, unsigned mask,
                  const struct scalar *lanes);

/* Outside all control flow, the MOVs to homes wait until some begins. Most shaders have none. */
void write_pending_homes(struct translator *translator);

/* Notes that some path writes these channels, in case they shadow an output. */
void note_write(struct translator *translator, const struct home *home, unsigned mask);

/* Forgets what is known of each variable that the block, or anything that it calls, may write. */
void forget_writes(struct translator *translator, const struct ir_block *block);

/* ---- places.c, access.c, arrays.c ---- */

/* The words between two buffers of an array of blocks, in a place's `word`. */
enum { BUFFER_WORDS = 1 << 22 };

void find_variable(struct translator *translator, const struct ir_variable *variable,
                   struct place *place);
void find_place(struct translator *translator, const struct ir_expr *expr, struct place *place);

/* Whether the place is a whole geometry input, whose index is a vertex. */
static inline bool
is_per_vertex(const struct translator *translator, const struct place *place)
{
    return place->file == TGSI_FILE_INPUT && place->type == place->whole_type &&
           translator->program->stage == NV50CC_STAGE_GEOMETRY && place->type->base == IR_ARRAY;
}

/* Narrows a place to one element, column, lane or field. */
void enter_part(struct place *place, uint32_t part);

static inline uint32_t
part_count(const struct ir_type *type)
{
    return ir_is_record(type) ? type->length : ir_element_count(type);
}

/* Of a variable, an element or a field. */
void read_expr(struct translator *translator, const struct ir_expr *expr, struct scalar *result);

/* `mask` and `value` are as in an assignment. It may change `value`. */
void write_expr(struct translator *translator, const struct ir_expr *target, unsigned mask,
                struct scalar *value);

/* These give an operand's `array`. The first is for the whole of a TEMP or CONST variable. The
 * second moves the place to a constant table, and gives 0 if its whole is not constant. */
unsigned array_of_variable(struct translator *translator, const struct place *place);
unsigned move_to_table(struct translator *translator, struct place *place);

/* ---- statements.c, loops.c, interface.c ---- */

/* These give a mask of enum outcome. */
unsigned translate_block(struct translator *translator, const struct ir_block *block);
unsigned translate_loop(struct translator *translator, const struct ir_statement *loop);

void inline_body(struct translator *translator, const struct ir_block *body,
                 const struct ir_statement *call);

void enter_region(struct translator *translator, struct region *region, enum region_kind kind,
                  const struct ir_statement *statement, bool needs_flag);
void set_running(struct translator *translator, const struct region *region, bool is_running);

/* Gives the built-in inputs that need computing their values. */
void start_interface(struct translator *translator);
void write_outputs(struct translator *translator);

/* A channel of gl_WindowTransform. */
static inline struct scalar
window_transform(const struct translator *translator, unsigned channel)
{
    return register_scalar(TGSI_FILE_CONSTANT, translator->translation->window_transform, channel);
}

#endif
