/* Gives variables their registers, and declares what the instructions have used. Varyings are named
 * as Mesa's own back end names them, so that stages from the two compilers link. */
#include "client/mesa/nir_to_text/writer.h"

#include "tgsi/tgsi_from_mesa.h"
#include "tgsi/tgsi_strings.h"

/* By SV register. */
static const struct {
    nir_intrinsic_op intrinsic;
    enum tgsi_semantic semantic;
} system_values[] = {
    {nir_intrinsic_load_vertex_id, TGSI_SEMANTIC_VERTEXID},
    {nir_intrinsic_load_instance_id, TGSI_SEMANTIC_INSTANCEID},
    {nir_intrinsic_load_primitive_id, TGSI_SEMANTIC_PRIMID},
    {nir_intrinsic_load_invocation_id, TGSI_SEMANTIC_INVOCATIONID},
    {nir_intrinsic_load_front_face, TGSI_SEMANTIC_FACE},
    {nir_intrinsic_load_sample_id, TGSI_SEMANTIC_SAMPLEID},
    {nir_intrinsic_load_sample_pos, TGSI_SEMANTIC_SAMPLEPOS},
};

/* ---- Placing ---- */

struct operand
system_value_of(struct writer *writer, nir_intrinsic_op intrinsic)
{
    for (unsigned i = 0; i < ARRAY_SIZE(system_values); i++) {
        if (system_values[i].intrinsic == intrinsic) {
            writer->system_values |= 1U << i;
            return whole_register(FILE_SV, i);
        }
    }
    return (struct operand){0};
}

static void
place_varying(struct writer *writer, const nir_variable *variable, struct varying *registers)
{
    gl_shader_stage stage = writer->shader->info.stage;
    const struct glsl_type *type = nir_is_arrayed_io(variable, stage)
                                       ? glsl_get_array_element(variable->type)
                                       : variable->type;
    unsigned first = variable->data.driver_location;
    unsigned count = glsl_count_vec4_slots(type, false, true);
    bool is_face = stage == MESA_SHADER_FRAGMENT && registers == writer->inputs &&
                   variable->data.location == VARYING_SLOT_FACE;
    if (first >= MOST_REGISTERS || count > MOST_REGISTERS - first || variable->data.compact ||
        is_face)
        writer_refuse(writer, "an input or output");

    unsigned width = glsl_get_vector_elements(glsl_without_array(type));
    bool is_whole = !width || (stage == MESA_SHADER_FRAGMENT && registers == writer->outputs);
    for (unsigned i = 0; i < count; i++) {
        struct varying *varying = &registers[first + i];
        varying->variable = varying->variable ?: variable;
        varying->location = variable->data.location + i;
        varying->mask |= is_whole ? MASK_XYZW : BITFIELD_RANGE(variable->data.location_frac, width);
        varying->continues_array |= i > 0;
    }
}

void
place_varyings(struct writer *writer)
{
    nir_foreach_shader_in_variable (variable, writer->shader)
        place_varying(writer, variable, writer->inputs);
    nir_foreach_shader_out_variable (variable, writer->shader)
        place_varying(writer, variable, writer->outputs);
}

/* An array of varyings is numbered after its first register. */
static struct operand
varying_register(const struct varying *registers, enum file file, unsigned index)
{
    struct operand operand = whole_register(file, index);
    while (registers[index].continues_array)
        index--;
    operand.array = index + 1;
    return operand;
}

static struct local *
add_local(struct writer *writer, const nir_variable *variable)
{
    struct local *local = ralloc(writer->locals_by_variable, struct local);
    if (!local || !_mesa_hash_table_insert(writer->locals_by_variable, variable, local))
        writer_refuse(writer, "out of memory");
    *local = (struct local){
        .earlier = writer->last_local,
        .number = writer->last_local ? writer->last_local->number + 1 : 1,
        .first = writer->temporary_count,
        .count = glsl_count_vec4_slots(variable->type, false, true),
    };
    writer->temporary_count += local->count;
    return writer->last_local = local;
}

static struct operand
local_register(struct writer *writer, const nir_variable *variable)
{
    struct hash_entry *entry = _mesa_hash_table_search(writer->locals_by_variable, variable);
    const struct local *local = entry ? entry->data : add_local(writer, variable);
    struct operand operand = whole_register(FILE_TEMP, local->first);
    operand.array = local->number;
    return operand;
}

struct operand
place_variable(struct writer *writer, const nir_variable *variable)
{
    struct operand operand;
    switch (variable->data.mode) {
    case nir_var_shader_in:
        operand = varying_register(writer->inputs, FILE_IN, variable->data.driver_location);
        operand.has_dimension = nir_is_arrayed_io(variable, writer->shader->info.stage);
        return operand;
    case nir_var_shader_out:
        return varying_register(writer->outputs, FILE_OUT, variable->data.driver_location);
    case nir_var_function_temp:
    case nir_var_shader_temp:
        return local_register(writer, variable);
    default:
        writer_refuse(writer, "a kind of variable");
    }
}

/* ---- Declaring ---- */

static void
write_properties(struct writer *writer)
{
    const shader_info *info = &writer->shader->info;
    if (info->stage == MESA_SHADER_GEOMETRY) {
        write_format(writer, "\nPROPERTY GS_INPUT_PRIMITIVE %s",
                     tgsi_primitive_names[info->gs.input_primitive]);
        write_format(writer, "\nPROPERTY GS_OUTPUT_PRIMITIVE %s",
                     tgsi_primitive_names[info->gs.output_primitive]);
        write_format(writer, "\nPROPERTY GS_MAX_OUTPUT_VERTICES %u", info->gs.vertices_out);
    }
    if (info->stage != MESA_SHADER_FRAGMENT && info->clip_distance_array_size)
        write_format(writer, "\nPROPERTY NUM_CLIPDIST_ENABLED %u", info->clip_distance_array_size);
    if (info->stage != MESA_SHADER_FRAGMENT && info->cull_distance_array_size)
        write_format(writer, "\nPROPERTY NUM_CULLDIST_ENABLED %u", info->cull_distance_array_size);
    if (info->stage == MESA_SHADER_FRAGMENT &&
        info->outputs_written & BITFIELD64_BIT(FRAG_RESULT_COLOR))
        write_string(writer, "\nPROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1");
    if (info->use_legacy_math_rules)
        write_string(writer, "\nPROPERTY LEGACY_MATH_RULES 1");
}

static void
write_interpolation(struct writer *writer, const struct varying *input)
{
    const nir_variable *variable = input->variable;
    bool is_color = input->location == VARYING_SLOT_COL0 || input->location == VARYING_SLOT_COL1;
    unsigned mode = input->location == VARYING_SLOT_POS
                        ? TGSI_INTERPOLATE_LINEAR
                        : tgsi_get_interp_mode(variable->data.interpolation, is_color);
    write_string(writer, ", ");
    write_string(writer, tgsi_interpolate_names[mode]);
    write_string(writer, variable->data.sample     ? ", SAMPLE"
                         : variable->data.centroid ? ", CENTROID"
                                                   : "");
}

static void
write_semantic(struct writer *writer, const struct varying *varying, enum file file)
{
    gl_shader_stage stage = writer->shader->info.stage;
    unsigned name, index;
    if (stage == MESA_SHADER_VERTEX && file == FILE_IN)
        return;
    if (stage == MESA_SHADER_FRAGMENT && file == FILE_OUT) {
        tgsi_get_gl_frag_result_semantic(varying->location, &name, &index);
        index += varying->variable->data.index; /* the second source of a blend */
    } else {
        tgsi_get_gl_varying_semantic(varying->location, true, &name, &index);
    }
    write_format(writer, ", %s[%u]", tgsi_semantic_names[name], index);
    if (stage == MESA_SHADER_FRAGMENT && file == FILE_IN)
        write_interpolation(writer, varying);
    if (file == FILE_OUT && varying->variable->data.invariant)
        write_string(writer, ", INVARIANT");
}

static void
declare_varyings(struct writer *writer, const struct varying *registers, enum file file)
{
    bool is_per_vertex = file == FILE_IN && writer->shader->info.stage == MESA_SHADER_GEOMETRY;
    for (unsigned first = 0, last; first < MOST_REGISTERS; first = last + 1) {
        unsigned mask = registers[first].mask;
        for (last = first; last + 1 < MOST_REGISTERS && registers[last + 1].continues_array; last++)
            mask |= registers[last + 1].mask;
        if (!mask)
            continue;

        write_string(writer, file == FILE_OUT ? "\nDCL OUT"
                             : is_per_vertex  ? "\nDCL IN[]"
                                              : "\nDCL IN");
        write_format(writer, "[%u..%u].%s%s%s%s", first, last, mask & 1 ? "x" : "",
                     mask & 2 ? "y" : "", mask & 4 ? "z" : "", mask & 8 ? "w" : "");
        if (last > first)
            write_format(writer, ", ARRAY(%u)", first + 1);
        write_semantic(writer, &registers[first], file);
    }
}

static void
declare_textures(struct writer *writer)
{
    for (unsigned i = 0; i < LIMIT_TEXTURES; i++) {
        const nir_tex_instr *use = writer->texture_uses[i];
        if (!use)
            continue;
        nir_alu_type type = nir_tex_instr_is_query(use) ? nir_type_float32 : use->dest_type;
        write_format(writer, "\nDCL SAMP[%u]\nDCL SVIEW[%u]", i, i);
        write_texture_target(writer, use);
        write_string(writer, type == nir_type_int32    ? ", SINT"
                             : type == nir_type_uint32 ? ", UINT"
                                                       : ", FLOAT");
    }
}

static void
declare_temporaries(struct writer *writer)
{
    if (writer->temporary_count)
        write_format(writer, "\nDCL TEMP[0..%u]", writer->temporary_count - 1);
    for (const struct local *local = writer->last_local; local; local = local->earlier)
        write_format(writer, "\nDCL TEMP[%u..%u], ARRAY(%u)", local->first,
                     local->first + local->count - 1, local->number);
    write_string(writer, "\nDCL ADDR[0]");
}

static void
declare_immediates(struct writer *writer)
{
    const uint32_t *words = writer->immediates.data;
    unsigned count = util_dynarray_num_elements(&writer->immediates, uint32_t);
    for (unsigned i = 0; i < align(count, 4); i++) {
        write_string(writer, i % 4 ? ", " : "\nIMM UINT32 {");
        write_number(writer, i < count ? words[i] : 0);
        if (i % 4 == 3)
            write_string(writer, "}");
    }
}

void
write_declarations(struct writer *writer)
{
    write_string(writer,
                 tgsi_processor_type_names[pipe_shader_type_from_mesa(writer->shader->info.stage)]);
    write_properties(writer);
    declare_varyings(writer, writer->inputs, FILE_IN);
    declare_varyings(writer, writer->outputs, FILE_OUT);
    u_foreach_bit (i, writer->system_values)
        write_format(writer, "\nDCL SV[%u], %s", i, tgsi_semantic_names[system_values[i].semantic]);
    for (unsigned i = 0; i < LIMIT_CONSTANT_BUFFERS; i++)
        if (writer->constant_counts[i])
            write_format(writer, "\nDCL CONST[%u][0..%u]", i, writer->constant_counts[i] - 1);
    declare_textures(writer);
    declare_temporaries(writer);
    declare_immediates(writer);
}
