/* MemoryOpt: a load of l[] at a known address takes the value last stored or loaded there. Every
 * access is one whole word, so a record covers a load entirely or not at all. */
#include "nv50/passes/passes.h"

struct record {
    struct insn *value;
    uint32_t epoch; /* the record holds only while this is the present one */
};

bool
nv50_forward_memory(struct function *function)
{
    if (!function->array_bytes)
        return false;

    struct arena scratch = *function->arena;
    struct record *records = ARENA_ARRAY(&scratch, struct record, function->array_bytes / 4);
    uint32_t epoch = 1;
    bool changed = false;

    for_each_insn (insn, function) {
        bool is_store = insn->op == ISA_STORE_LOCAL;
        bool is_direct = (is_store || insn->op == ISA_LOAD_LOCAL) && insn->source_count == is_store;
        if (!is_direct) {
            /* An indexed store may be to anywhere, and paths meet at these markers. */
            epoch += is_store || insn->op == OP_ELSE || insn->op == OP_ENDIF ||
                     insn->op == OP_LOOP || insn->op == OP_ENDLOOP;
            continue;
        }

        struct record *record = &records[insn->value / 4];
        if (is_store || record->epoch != epoch) {
            *record = (struct record){is_store ? insn->operands[0].def : insn, epoch};
        } else {
            value_replace(insn, ref_to(record->value));
            changed = true;
        }
    }
    return changed;
}
