/* Scalar SSA over structured control flow.
 *
 * A function is one list of instructions in which markers (IF, ELSE, LOOP...) bracket the blocks.
 * An instruction is also the ValueDef of its one result: it heads the chain of that value's uses.
 * A `value_ref` names a value through modifiers, and a `use` is such a reference on a chain.
 *
 * Immediates, uniforms, attributes and the components of a texture's result are in no list. They
 * cost nothing until instruction selection finds that a user cannot read them in place. */
#ifndef NV50_IR_SSA_H
#define NV50_IR_SSA_H

#include "api/limits.h"
#include "api/settings.h"
#include "nv50/isa/isa.h"
#include "util/compilation.h"

/* These continue enum isa_op. */
enum ssa_op {
    /* In no list. A memory operand lies at `value`, plus source 0 shifted left by `mode`. */
    OP_IMMEDIATE = ISA_OP_COUNT, /* the bits are `value` */
    OP_UNIFORM,                  /* c[] */
    OP_ATTRIBUTE,                /* a[], never indexed */
    OP_VERTEX_INPUT,             /* p[] */
    OP_COMPONENT,                /* component `mode` of the texture instruction in source 0 */

    OP_TEXLOD_DIVERGENT, /* a texlod whose level may differ within a quad */
    OP_LANE_MERGE,       /* source 0 in lane `mode` of each quad, source 1 in the others */
    OP_LEAVE_QUAD,       /* a copy of a value made under quadon */
    OP_PHI,              /* follows ENDIF, LOOP or ENDLOOP */

    /* Neighbouring copies happen at once, and are followed by the marker that takes the edge. */
    OP_PHI_SOURCE, /* the value of `phi` along this edge */
    OP_ARGUMENT,   /* in machine code only: into a texture's registers */
    OP_RESULT,     /* a fragment output, in register `value` */

    /* Markers. Each IF has an ELSE. */
    OP_IF,
    OP_ELSE,
    OP_ENDIF,
    OP_LOOP,
    OP_ENDLOOP,
    OP_BREAK,
    OP_CONTINUE,
    OP_EXIT,
    OP_COUNT
};

/* NEG and ABS (applied first) are a float's. The two integer ones mix with no other. */
enum modifier { MOD_NEG = ISA_NEG, MOD_ABS = ISA_ABS, MOD_NOT = ISA_NOT, MOD_INT_NEG = 8 };
enum { MOD_FLOAT = MOD_NEG | MOD_ABS, MOD_INEXPRESSIBLE = 0xff };

struct value_ref {
    struct insn *def;
    uint8_t modifiers;
};

struct use {
    struct insn *def;
    uint8_t modifiers;
    uint8_t index; /* among its user's operands */
    struct use *next;
    struct use **link; /* whatever points to this use */
};

/* The whole function, an arm of an if, a loop's body, or what runs under quadon. */
struct scope {
    struct scope *parent;
    struct insn *head;  /* its IF, LOOP or QUADON */
    struct scope *loop; /* the innermost loop or quadon scope around, or itself, or the function */
    bool closed;        /* the walk under way has left it */
    bool flattened;     /* its instructions now belong to the parent */
    uint32_t mark;      /* this and the next are for the pass under way */
    uint32_t deferred_base;
};

/* What an IF or LOOP marker needs of the warp's stack. */
enum flow_mode {
    FLOW_DIVERGES = 1, /* lanes may take different arms */
    FLOW_REJOINS = 2,  /* they meet again at ENDIF; in a loop with a continue, at each turn's end */
    FLOW_BREAKS = 4,   /* the loop has a way out */
};

struct insn {
    uint8_t op;   /* enum isa_op or ssa_op */
    uint8_t mode; /* as in struct isa_insn; for sources that are halves, a bit for each high one */
    uint16_t options; /* enum isa_option */
    uint8_t source_count;
    /* After the sources, a conditional instruction has the value whose flags it tests and, if it
     * has a result, the value that the result takes where the condition fails. */
    uint8_t operand_count;
    uint8_t condition; /* enum isa_condition */
    uint8_t bank;
    union {
        uint64_t payload; /* any of these, for comparing and copying */
        uint32_t value;
        struct isa_texture texture;
        uint8_t quad_operations;
        struct insn *phi;   /* of a PHI_SOURCE */
        struct scope *body; /* of a marker that opens a scope */
    };

    bool tests_float : 1;    /* the condition is of the tested value as a float */
    bool is_exact : 1;       /* `precise` or `invariant`: computed as written */
    bool is_uniform : 1;     /* the same in every lane */
    bool is_boolean : 1;     /* 0 or all ones */
    bool is_nonnegative : 1; /* as a float */
    bool is_alpha_test : 1;  /* its comparison is patched at upload */
    bool was_read : 1;       /* by some instruction that the builder has made */
    bool is_needed : 1;
    uint8_t significant_bits; /* as an unsigned integer it fits in so many bits */
    uint32_t id;              /* in order of making; passes keep what they learn in arrays by it */
    uint32_t line;

    uint32_t order; /* until scheduling, it never falls along the list */
    uint32_t use_count;
    uint32_t region; /* instructions between the same two barriers share it */
    struct use *first_use;
    struct insn *previous;
    struct insn *next;
    struct scope *scope;
    struct scope *closed_scope; /* the one that a marker ends */
    struct insn *
        chain; /* the builder's hash chain; from a PHI through its sources, from a LOOP its jumps */

    struct use operands[];
};

struct function {
    struct compilation *compilation;
    struct arena *arena;
    enum nv50cc_stage stage;
    struct insn *ends; /* the list is a ring through this instruction */
    struct scope *scope;
    struct insn *zero;
    uint32_t insn_count;  /* ever made */
    uint32_t array_bytes; /* of l[] */
    uint32_t used_banks;  /* of c[]: those that the driver binds, whether or not they are read */
};

/* The list mostly follows the order of memory, but by strides too uneven for the processor to see.
 * Fetching ahead keeps a walk's cost in step with its length once a function outgrows the cache. */
enum { FETCH_DISTANCE = 2048, CACHE_LINE = 64 };

static inline void
fetch_around(const struct insn *insn, int distance)
{
    for (int line = 0; line < 3; line++)
        __builtin_prefetch((const char *)insn + distance + line * CACHE_LINE);
}

static inline struct insn *
following(const struct insn *insn)
{
    fetch_around(insn, FETCH_DISTANCE);
    return insn->next;
}

/* A walk survives the removal of the instruction that it stands on, and of any earlier one. */
#define for_each_insn(name, function)                                                              \
    for (struct insn * (name) = (function)->ends->next, *name##_next = (name)->next;               \
         (name) != (function)->ends; (name) = name##_next, name##_next = following(name))

/* All operands, the conditional ones too. */
#define for_each_source(source, insn)                                                              \
    for (__typeof__((insn)->operands[0]) *(source) = (insn)->operands;                             \
         (source) < (insn)->operands + (insn)->operand_count; (source)++)

#define for_each_use(name, def)                                                                    \
    for (struct use * (name) = (def)->first_use; (name); (name) = (name)->next)

enum op_trait {
    TRAIT_FLOATING = 1 << 0, /* in no list */
    TRAIT_EFFECT = 1 << 1,   /* has no result, and is needed */
    TRAIT_BARRIER = 1 << 2,  /* ends a region */
    TRAIT_PINNED = 1 << 3,   /* stays in its region */
    TRAIT_VARIES = 1 << 4,   /* may differ between lanes whatever its sources */
    TRAIT_FLOAT_RESULT = 1 << 5,
    TRAIT_INTEGER_SOURCES = 1 << 6,
    TRAIT_TEXTURE = 1 << 7,
    TRAIT_COPY = 1 << 8,
    TRAIT_HALF_SOURCES = 1 << 9, /* sources 0 and 1 */
};

extern const uint16_t op_traits[OP_COUNT];

static inline bool
has_trait(const struct insn *insn, unsigned traits)
{
    return op_traits[insn->op] & traits;
}

static inline bool
is_memory_or_immediate(const struct insn *insn)
{
    return insn->op >= OP_IMMEDIATE && insn->op <= OP_VERTEX_INPUT;
}

static inline bool
is_conditional(const struct insn *insn)
{
    return insn->operand_count > insn->source_count;
}

/* The operation with nothing added: no saturation, rounding option or condition. */
static inline bool
is_plain(const struct insn *insn, unsigned op)
{
    return insn->op == op && !insn->options && !is_conditional(insn);
}

/* Whether the instruction can write the flags of its result, taken as a float or an integer. */
static inline bool
gives_flags(const struct insn *def, bool as_float)
{
    return def->op < ISA_OP_COUNT && isa_abilities(def->op, ISA_LONG)->options & ISA_WRITES_FLAGS &&
           !is_conditional(def) && !(def->options & ISA_SATURATE) &&
           has_trait(def, TRAIT_FLOAT_RESULT) == as_float;
}

static inline struct value_ref
ref_to(struct insn *def)
{
    return (struct value_ref){def, 0};
}

static inline struct value_ref
source_of(const struct insn *insn, unsigned index)
{
    return (struct value_ref){insn->operands[index].def, insn->operands[index].modifiers};
}

static inline bool
same_ref(struct value_ref a, struct value_ref b)
{
    return a.def == b.def && a.modifiers == b.modifiers;
}

static inline bool
is_immediate(struct value_ref ref)
{
    return ref.def->op == OP_IMMEDIATE;
}

static inline struct insn *
user_of(struct use *use)
{
    return (struct insn *)((char *)(use - use->index) - offsetof(struct insn, operands));
}

static inline bool
pass_runs(const struct function *function, enum pass_id pass)
{
    return !function->compilation->settings->disabled[pass];
}

/* ---- The list ---- */

void function_start(struct function *function, struct compilation *compilation,
                    enum nv50cc_stage stage);

/* In no list yet, with room for `capacity` operands. */
struct insn *insn_new(struct function *function, unsigned op, unsigned capacity);

/* The same operation with no operands yet, placed just before `next`. */
struct insn *insn_new_like(struct function *function, const struct insn *model, unsigned capacity,
                           struct insn *next);

static inline void
insn_insert_before(struct insn *insn, struct insn *next)
{
    insn->next = next;
    insn->previous = next->previous;
    next->previous->next = insn;
    next->previous = insn;
}

static inline void
insn_unlink(struct insn *insn)
{
    insn->previous->next = insn->next;
    insn->next->previous = insn->previous;
}

static inline void
insn_move_before(struct insn *insn, struct insn *next)
{
    insn_unlink(insn);
    insn_insert_before(insn, next);
}

static inline struct scope *
unflattened(struct scope *scope)
{
    while (scope->flattened)
        scope = scope->parent;
    return scope;
}

static inline bool
opens_scope(const struct insn *insn)
{
    return insn->op == OP_IF || insn->op == OP_ELSE || insn->op == OP_LOOP ||
           insn->op == ISA_QUADON;
}

/* The scope in force after `insn`, given the one before it. */
static inline struct scope *
scope_after(struct scope *scope, const struct insn *insn)
{
    return opens_scope(insn) ? insn->body : insn->closed_scope ? insn->scope : scope;
}

/* ---- Use chains. They are threaded by nv50_remove_dead_code, and kept true from then on. ---- */

static inline void
use_attach(struct use *use)
{
    struct insn *def = use->def;
    use->next = def->first_use;
    use->link = &def->first_use;
    if (use->next)
        use->next->link = &use->next;
    def->first_use = use;
    def->use_count++;
}

/* Gives the instruction these operands for those it had, and deletes what that leaves unused. */
void insn_set_operands(struct insn *insn, const struct value_ref *operands, unsigned source_count,
                       unsigned operand_count);
void insn_set_operand(struct insn *insn, unsigned index, struct value_ref ref);

/* Deletes an unused instruction, and whatever only it used. */
void insn_delete(struct insn *insn);

/* ---- Modifiers ---- */

/* `outer` applied to the result of `inner`, or MOD_INEXPRESSIBLE. */
static inline unsigned
compose_modifiers(unsigned outer, unsigned inner)
{
    if (!outer || !inner)
        return outer | inner;
    if ((outer | inner) & ~MOD_FLOAT)
        return outer == inner ? 0 : MOD_INEXPRESSIBLE;
    return outer & MOD_ABS ? outer : inner ^ MOD_NEG;
}

/* What source `index` of the operation can take, by itself. */
static inline unsigned
accepted_modifiers(unsigned op, unsigned index)
{
    if (op == ISA_IADD)
        return MOD_INT_NEG;
    if (op >= ISA_INTERP || op == ISA_LOAD_INPUT || op == ISA_QUADOP || index > 2 ||
        op_traits[op] & TRAIT_INTEGER_SOURCES)
        return 0;
    return isa_abilities(op, ISA_LONG)->modifiers[index];
}

/* mayReplace: whether every user of `def` could still be encoded if it read `ref` instead. */
bool value_may_replace(const struct insn *def, struct value_ref ref);

/* Points every use of `def` at `ref`, composing modifiers, and deletes `def` unless `ref` is of it.
 * value_may_replace must hold. */
void value_replace(struct insn *def, struct value_ref ref);

/* ---- Listings ---- */

void ssa_print(struct text *text, struct function *function);
void ssa_print_graph(struct text *text, struct function *function);

#endif
