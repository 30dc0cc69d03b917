/* The SSA as text, and its control-flow graph for Graphviz. */
#include "nv50/ir/ssa.h"

static const char *const pseudo_names[] = {
    [OP_TEXLOD_DIVERGENT - ISA_OP_COUNT] = "texlod_divergent",
    [OP_LANE_MERGE - ISA_OP_COUNT] = "lane_merge",
    [OP_LEAVE_QUAD - ISA_OP_COUNT] = "leave_quad",
    [OP_PHI - ISA_OP_COUNT] = "phi",
    [OP_PHI_SOURCE - ISA_OP_COUNT] = "phi_source",
    [OP_RESULT - ISA_OP_COUNT] = "result",
    [OP_IF - ISA_OP_COUNT] = "if",
    [OP_ELSE - ISA_OP_COUNT] = "else",
    [OP_ENDIF - ISA_OP_COUNT] = "endif",
    [OP_LOOP - ISA_OP_COUNT] = "loop",
    [OP_ENDLOOP - ISA_OP_COUNT] = "endloop",
    [OP_BREAK - ISA_OP_COUNT] = "break",
    [OP_CONTINUE - ISA_OP_COUNT] = "continue",
    [OP_EXIT - ISA_OP_COUNT] = "exit",
};

static const char *const condition_names[] = {"never", "l",   "e",   "le",    "g",  "lg",
                                              "ge",    "lge", "u",   "lu",    "eu", "leu",
                                              "gu",    "lgu", "geu", "always"};

enum { DEEPEST_INDEX = 4 }; /* of operands printed within each other */

static void
print_immediate(struct text *text, uint32_t bits)
{
    unsigned exponent = bits >> 23 & 0xff;
    if (exponent && exponent < 0xff)
        text_printf(text, "%.9gf", bits_to_float(bits));
    else
        text_printf(text, "%d", (int32_t)bits);
}

static void
print_value(struct text *text, const struct insn *def, unsigned depth)
{
    if (def->op == OP_IMMEDIATE) {
        print_immediate(text, def->value);
    } else if (def->op == OP_COMPONENT) {
        text_printf(text, "%%%u.%c", def->operands[0].def->id, "xyzw"[def->mode]);
    } else if (!is_memory_or_immediate(def) || depth > DEEPEST_INDEX) {
        text_printf(text, "%%%u", def->id);
    } else {
        if (def->op == OP_UNIFORM)
            text_printf(text, "c%u[", def->bank);
        else
            text_append_string(text, def->op == OP_ATTRIBUTE ? "a[" : "p[");
        if (def->source_count) {
            print_value(text, def->operands[0].def, depth + 1);
            text_printf(text, "<<%u + ", def->mode);
        }
        text_printf(text, "0x%x]", def->value);
    }
}

static void
print_operand(struct text *text, const char *before, const struct use *use)
{
    const char *bar = use->modifiers & MOD_ABS ? "|" : "";
    const char *sign = use->modifiers & (MOD_NEG | MOD_INT_NEG) ? "-"
                       : use->modifiers & MOD_NOT               ? "~"
                                                                : "";
    text_printf(text, "%s%s%s", before, sign, bar);
    print_value(text, use->def, 0);
    text_append_string(text, bar);
}

static void
print_details(struct text *text, const struct insn *insn)
{
    if (insn->op == ISA_FSET || insn->op == ISA_ISET)
        text_printf(text, ".%s", condition_names[insn->mode]);
    else if (insn->mode && insn->op < OP_PHI)
        text_printf(text, ".%u", insn->mode);
    if (insn->options & ISA_SIGNED)
        text_append_string(text, ".signed");
    if (insn->options & ISA_SATURATE)
        text_append_string(text, ".sat");

    if (has_trait(insn, TRAIT_TEXTURE))
        text_printf(text, " $t%u", insn->texture.unit);
    else if (insn->op == OP_PHI_SOURCE)
        text_printf(text, " %%%u =", insn->phi->id);
    else if (insn->op == OP_RESULT)
        text_printf(text, " $r%u =", insn->value);
    else if ((insn->op >= ISA_LOAD_INPUT && insn->op <= ISA_STORE_LOCAL) ||
             (insn->op >= ISA_INTERP && insn->op <= ISA_INTERP_FLAT))
        text_printf(text, " [0x%x]", insn->value);
}

static void
print_insn(struct text *text, const struct insn *insn)
{
    if (!has_trait(insn, TRAIT_EFFECT | TRAIT_COPY))
        text_printf(text, "%%%u = ", insn->id);
    text_append_string(text, insn->op < ISA_OP_COUNT ? isa_op_name(insn->op)
                                                     : pseudo_names[insn->op - ISA_OP_COUNT]);
    print_details(text, insn);

    for (unsigned i = 0; i < insn->source_count; i++)
        print_operand(text, i ? ", " : " ", &insn->operands[i]);
    if (is_conditional(insn)) {
        print_operand(text, " where ", &insn->operands[insn->source_count]);
        text_printf(text, " %s 0", condition_names[insn->condition]);
    }
    if (insn->operand_count > insn->source_count + 1)
        print_operand(text, " else ", &insn->operands[insn->source_count + 1]);
}

void
ssa_print(struct text *text, struct function *function)
{
    int depth = 0;
    for_each_insn (insn, function) {
        depth -= insn->closed_scope != NULL;
        text_printf(text, "%*s", 2 * depth + 2, "");
        print_insn(text, insn);
        text_append_string(text, "\n");
        depth += opens_scope(insn);
    }
}

/* ---- The graph. A block is named for the marker that it follows. ---- */

/* An open `if` or loop, and the blocks that wait for the one after it. */
struct construct {
    uint32_t entry; /* the block before an `if`; the first of a loop */
    VECTOR(uint32_t) leavers;
    struct construct *outer;
};

struct graph {
    struct text *text;
    unsigned stage;
    uint32_t block;
    struct construct *branch;
    struct construct *loop;
};

static void
print_edge(const struct graph *graph, uint32_t from, uint32_t to)
{
    text_printf(graph->text, "    s%u_%u -> s%u_%u;\n", graph->stage, from, graph->stage, to);
}

static void
enter(struct graph *graph, struct construct **innermost, uint32_t entry)
{
    struct construct *construct = ARENA_NEW(graph->text->arena, struct construct);
    *construct = (struct construct){.entry = entry, .outer = *innermost};
    *innermost = construct;
}

static void
follow_marker(struct graph *graph, const struct insn *marker, bool is_reached)
{
    bool is_of_branch = marker->op <= OP_ENDIF;
    struct construct **innermost = is_of_branch ? &graph->branch : &graph->loop;
    if (marker->op == OP_IF || marker->op == OP_LOOP) {
        print_edge(graph, graph->block, marker->id);
        enter(graph, innermost, is_of_branch ? graph->block : marker->id);
        return;
    }

    struct construct *construct = *innermost;
    if (!construct || marker->op == OP_EXIT)
        return;
    if (is_reached && (is_of_branch || marker->op == OP_BREAK))
        VECTOR_PUSH(graph->text->arena, &construct->leavers, graph->block);
    else if (is_reached)
        print_edge(graph, graph->block, construct->entry);

    if (marker->op == OP_ELSE)
        print_edge(graph, construct->entry, marker->id);
    if (marker->op == OP_ENDIF || marker->op == OP_ENDLOOP) {
        for_each_item (leaver, &construct->leavers)
            print_edge(graph, *leaver, marker->id);
        *innermost = construct->outer;
    }
}

void
ssa_print_graph(struct text *text, struct function *function)
{
    struct graph graph = {text, function->stage};
    bool is_reached = true;
    bool is_open = false;
    for_each_insn (insn, function) {
        if (is_reached && !is_open)
            text_printf(text, "    s%u_%u [shape=box, label=\"", graph.stage, graph.block);
        is_open = is_reached;
        if (is_open) {
            print_insn(text, insn);
            text_append_string(text, insn->op < OP_IF ? "\\l" : "\\l\"];\n");
        }
        if (insn->op < OP_IF)
            continue;

        follow_marker(&graph, insn, is_reached);
        graph.block = insn->id;
        is_reached = insn->op < OP_BREAK;
        is_open = false;
    }
}
