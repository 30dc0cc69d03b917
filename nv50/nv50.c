#include "nv50/nv50.h"

#include "nv50/from_tgsi/from_tgsi.h"
#include "nv50/passes/passes.h"
#include "nv50/regalloc/regalloc.h"

static const char *const stage_names[] = {"vertex", "geometry", "fragment"};

static void
list_function(struct function *function, const char *after)
{
    struct text *listing = &function->compilation->listing;
    text_printf(listing, "# %s shader%s%s\n", stage_names[function->stage],
                *after ? ", after " : "", after);
    ssa_print(listing, function);
}

static void
run_pass(struct function *function, bool (*pass)(struct function *), const char *name)
{
    if (pass(function) && function->compilation->settings->listing == NV50CC_LISTING_PASSES)
        list_function(function, name);
}

static void
run_optional_pass(struct function *function, bool (*pass)(struct function *), enum pass_id id)
{
    if (pass_runs(function, id))
        run_pass(function, pass, pass_table[id].name);
}

/* Once combined, each of these operations is sure to take a word of its own. */
static void
refuse_too_much_code(struct function *function)
{
    if (4 * (size_t)function->insn_count <= LIMIT_CODE_BYTES)
        return;
    size_t bytes = 0;
    for_each_insn (insn, function)
        bytes +=
            insn->op < ISA_OP_COUNT && insn->op != ISA_MOV && insn->op != ISA_STORE_OUTPUT ? 4 : 0;
    if (bytes > LIMIT_CODE_BYTES)
        report_fatal(function->compilation, NO_LOCATION,
                     "the code takes at least %zu bytes; the limit for a stage is %d", bytes,
                     LIMIT_CODE_BYTES);
}

static void
optimise(struct function *function)
{
    enum nv50cc_listing listing = function->compilation->settings->listing;
    if (listing == NV50CC_LISTING_PASSES)
        list_function(function, "building the SSA");

    run_pass(function, nv50_remove_dead_code, pass_table[PASS_SSA_DEAD_CODE].name);
    run_optional_pass(function, nv50_forward_memory, PASS_MEMORY_OPT);
    run_optional_pass(function, nv50_reassociate, PASS_REASSOCIATION);
    run_pass(function, nv50_combine, "multiply_add, modifier_folding and predication");
    refuse_too_much_code(function);
    run_optional_pass(function, nv50_sink, PASS_SCHEDULING);
    run_optional_pass(function, nv50_hoist, PASS_SCHEDULING);

    if (listing == NV50CC_LISTING_SSA)
        list_function(function, "");
    if (listing == NV50CC_LISTING_DOT) {
        struct text *text = &function->compilation->listing;
        text_printf(text, "  subgraph cluster_%s {\n    label=\"%s\";\n",
                    stage_names[function->stage], stage_names[function->stage]);
        ssa_print_graph(text, function);
        text_append_string(text, "  }\n");
    }
}

/* Finding that such a shader's code does not fit would take seconds. */
static void
refuse_hopeless_size(struct compilation *compilation, const struct tgsi_program *program)
{
    if (4 * program->instructions.count <= LIMIT_OPERATIONS)
        return;
    unsigned operations = 0;
    for_each_item (instruction, &program->instructions)
        operations += __builtin_popcount(instruction->write_mask);
    if (operations > LIMIT_OPERATIONS)
        report_fatal(compilation, NO_LOCATION,
                     "the shader has %u scalar operations; the limit for a stage is %d", operations,
                     LIMIT_OPERATIONS);
}

void
nv50_compile(struct compilation *compilation, const struct tgsi_program *program,
             const struct nv50cc_variant *variant, struct nv50cc_binary *binary)
{
    refuse_hopeless_size(compilation, program);
    *binary = (struct nv50cc_binary){.stage = program->stage};
    struct slots slots;
    slots_start(&slots, compilation, program, variant, binary);

    struct function function;
    function_start(&function, compilation, program->stage);
    nv50_from_tgsi(&function, &slots);
    optimise(&function);

    struct machine_code code;
    for (bool is_wide = false;; is_wide = true) {
        nv50_select_instructions(&function, is_wide, &code);
        if (nv50_allocate_registers(&code))
            break;
    }
    nv50_emit(&code);
    nv50_assemble(&code, binary);
}
