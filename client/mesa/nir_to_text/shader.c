/* The walk over a shader: its control flow, its phis, and which file writes each instruction. */
#include "client/mesa/adapter.h"
#include "client/mesa/nir_to_text/writer.h"

static void write_list(struct writer *writer, const struct exec_list *list);

static void
write_flow(struct writer *writer, const char *opcode)
{
    write_instruction(writer, opcode, (struct operand){0}, 0, NULL, 0);
}

static void
write_effect(struct writer *writer, const char *opcode, struct operand source)
{
    write_instruction(writer, opcode, (struct operand){0}, 0, SOURCES(channel_of(source, 0)));
}

static void
write_discard(struct writer *writer, const nir_intrinsic_instr *discard, const char *opcode)
{
    bool is_conditional = nir_intrinsic_infos[discard->intrinsic].num_srcs;
    if (is_conditional)
        write_effect(writer, "UIF", operand_of(writer, discard->src[0].ssa));
    write_flow(writer, opcode);
    if (is_conditional)
        write_flow(writer, "ENDIF");
}

static void
write_statement(struct writer *writer, const nir_intrinsic_instr *instruction)
{
    switch (instruction->intrinsic) {
    case nir_intrinsic_store_deref:
        write_store(writer, instruction);
        break;
    case nir_intrinsic_demote:
    case nir_intrinsic_demote_if:
        write_discard(writer, instruction, "DEMOTE");
        break;
    case nir_intrinsic_terminate:
    case nir_intrinsic_terminate_if:
        write_discard(writer, instruction, "KILL");
        break;
    case nir_intrinsic_emit_vertex:
        write_effect(writer, "EMIT", immediate(writer, 0));
        break;
    case nir_intrinsic_end_primitive:
        write_effect(writer, "ENDPRIM", immediate(writer, 0));
        break;
    default:
        writer_refuse(writer, nir_intrinsic_infos[instruction->intrinsic].name);
    }
}

static struct operand
write_intrinsic(struct writer *writer, const nir_intrinsic_instr *instruction)
{
    static const char *const opcodes[nir_num_intrinsics] = {
        [nir_intrinsic_ddx] = "DDX",
        [nir_intrinsic_ddx_coarse] = "DDX",
        [nir_intrinsic_ddx_fine] = "DDX_FINE",
        [nir_intrinsic_ddy] = "DDY",
        [nir_intrinsic_ddy_coarse] = "DDY",
        [nir_intrinsic_ddy_fine] = "DDY_FINE",
        [nir_intrinsic_is_helper_invocation] = "READ_HELPER",
        [nir_intrinsic_shader_clock] = "CLOCK",
    };
    nir_intrinsic_op op = instruction->intrinsic;
    if (op == nir_intrinsic_load_ubo)
        return write_uniform_load(writer, instruction);
    if (op == nir_intrinsic_load_deref)
        return write_load(writer, instruction);
    if (opcodes[op]) {
        unsigned count = nir_intrinsic_infos[op].num_srcs;
        struct operand source =
            count ? operand_of(writer, instruction->src[0].ssa) : (struct operand){0};
        return compute(writer, opcodes[op], mask_of(&instruction->def), &source, count);
    }

    struct operand value = system_value_of(writer, op);
    if (value.file == FILE_NONE)
        writer_refuse(writer, nir_intrinsic_infos[op].name);
    return value;
}

/* ---- Phis ---- */

static bool
heads_loop(const nir_block *block)
{
    return block->cf_node.parent->type == nir_cf_node_loop &&
           exec_node_is_head_sentinel(block->cf_node.node.prev);
}

/* The TEMP that the edges into a phi write. At the top of a loop, the phi's value is a copy of it
 * in the next TEMP, so that an edge may still read each phi's old value. */
static struct operand
phi_entrance(struct writer *writer, const nir_phi_instr *phi)
{
    struct operand *value = &writer->values[phi->def.index];
    bool is_copied = heads_loop(phi->instr.block);
    if (value->file == FILE_NONE) {
        writer->temporary_count += is_copied;
        *value = new_temporary(writer);
    }
    return whole_register(FILE_TEMP, value->index - is_copied);
}

static struct operand
write_phi(struct writer *writer, const nir_phi_instr *phi)
{
    struct operand entrance = phi_entrance(writer, phi);
    struct operand value = writer->values[phi->def.index];
    if (value.index != entrance.index)
        write_instruction(writer, "MOV", value, mask_of(&phi->def), &entrance, 1);
    return value;
}

static void
write_edges(struct writer *writer, nir_block *block)
{
    for (unsigned i = 0; i < 2 && block->successors[i]; i++) {
        nir_foreach_phi (phi, block->successors[i]) {
            struct operand value =
                operand_of(writer, nir_phi_get_src_from_block(phi, block)->src.ssa);
            write_instruction(writer, "MOV", phi_entrance(writer, phi), mask_of(&phi->def), &value,
                              1);
        }
    }
}

/* ---- Control flow ---- */

static void
write_value(struct writer *writer, nir_instr *instruction, const nir_def *result)
{
    if ((result->bit_size != 32 && result->bit_size != 1) || result->num_components > 4)
        writer_refuse(writer, "a value's size");

    struct operand *value = &writer->values[result->index];
    if (instruction->type == nir_instr_type_alu)
        *value = write_arithmetic(writer, nir_instr_as_alu(instruction));
    else if (instruction->type == nir_instr_type_intrinsic)
        *value = write_intrinsic(writer, nir_instr_as_intrinsic(instruction));
    else if (instruction->type == nir_instr_type_tex)
        *value = write_texture(writer, nir_instr_as_tex(instruction));
    else if (instruction->type == nir_instr_type_phi)
        *value = write_phi(writer, nir_instr_as_phi(instruction));
    writer->is_precise = false;
}

/* Constants and derefs are written where they are used. */
static void
write_block(struct writer *writer, nir_block *block)
{
    const char *jump = NULL;
    nir_foreach_instr (instruction, block) {
        const nir_def *result = nir_instr_def(instruction);
        if (result) {
            write_value(writer, instruction, result);
        } else if (instruction->type == nir_instr_type_intrinsic) {
            write_statement(writer, nir_instr_as_intrinsic(instruction));
        } else if (instruction->type == nir_instr_type_jump) {
            nir_jump_type type = nir_instr_as_jump(instruction)->type;
            jump = type == nir_jump_break ? "BRK" : type == nir_jump_continue ? "CONT" : "RET";
        } else {
            writer_refuse(writer, "a call");
        }
    }
    write_edges(writer, block);
    if (jump)
        write_flow(writer, jump);
}

static void
write_if(struct writer *writer, const nir_if *branch)
{
    write_effect(writer, "UIF", operand_of(writer, branch->condition.ssa));
    write_list(writer, &branch->then_list);
    write_flow(writer, "ELSE");
    write_list(writer, &branch->else_list);
    write_flow(writer, "ENDIF");
}

static void
write_loop(struct writer *writer, const nir_loop *loop)
{
    if (nir_loop_has_continue_construct(loop))
        writer_refuse(writer, "a loop's continue construct");
    write_flow(writer, "BGNLOOP");
    write_list(writer, &loop->body);
    write_flow(writer, "ENDLOOP");
}

static void
write_list(struct writer *writer, const struct exec_list *list)
{
    foreach_list_typed (nir_cf_node, node, node, list) {
        if (node->type == nir_cf_node_block)
            write_block(writer, nir_cf_node_as_block(node));
        else if (node->type == nir_cf_node_if)
            write_if(writer, nir_cf_node_as_if(node));
        else
            write_loop(writer, nir_cf_node_as_loop(node));
    }
}

/* ---- The whole ---- */

/* The declarations are known only after the instructions, and then go before them. */
static struct nv50cc_bytes
write_shader(struct writer *writer, void *memory)
{
    if (setjmp(writer->abandon))
        return (struct nv50cc_bytes){0};
    const nir_function_impl *main = nir_shader_get_entrypoint(writer->shader);
    writer->values = rzalloc_array(memory, struct operand, main->ssa_alloc + 1);
    writer->locals_by_variable = _mesa_pointer_hash_table_create(memory);
    if (!writer->values || !writer->locals_by_variable)
        writer_refuse(writer, "out of memory");

    place_varyings(writer);
    write_list(writer, &main->body);
    write_string(writer, "\nEND\n");
    size_t body_size = writer->text.size;
    write_declarations(writer);

    const char *body = writer->text.data;
    char *text = malloc(writer->text.size);
    if (!text)
        writer_refuse(writer, "out of memory");
    memcpy(mempcpy(text, body + body_size, writer->text.size - body_size), body, body_size);
    return (struct nv50cc_bytes){text, writer->text.size};
}

static const char *
write_as_it_is(const nir_shader *shader, struct nv50cc_bytes *text)
{
    void *memory = ralloc_context(NULL);
    if (!memory)
        return "out of memory";
    struct writer writer = {.shader = shader};
    util_dynarray_init(&writer.text, memory);
    util_dynarray_init(&writer.immediates, memory);
    *text = write_shader(&writer, memory);
    ralloc_free(memory);
    return writer.refusal;
}

/* Mesa has done most of this to an application's shader, but not to all of its own. */
static void
lower_rare_operations(nir_shader *shader)
{
    nir_lower_var_copies(shader);
    nir_lower_array_deref_of_vec(shader, nir_var_all, NULL,
                                 nir_lower_indirect_array_deref_of_vec_load |
                                     nir_lower_indirect_array_deref_of_vec_store);
    nir_lower_frexp(shader);
    nir_lower_flrp(shader, 32, false);
    nir_lower_alu_to_scalar(shader, NULL, NULL);
    while (nir_opt_algebraic(shader) | nir_opt_constant_folding(shader) | nir_copy_prop(shader) |
           nir_opt_dce(shader))
        continue;
    nir_lower_flrp(shader, 32, false);
}

const char *
tgsi_text_of_nir(const nir_shader *shader, struct nv50cc_bytes *text)
{
    if (!write_as_it_is(shader, text))
        return NULL;
    nir_shader *lowered = nir_shader_clone(NULL, shader);
    lower_rare_operations(lowered);
    const char *refusal = write_as_it_is(lowered, text);
    ralloc_free(lowered);
    return refusal;
}
