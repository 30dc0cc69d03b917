/* Texture lookups and queries. tgsi/opcodes.def says where each argument goes. */
#include "client/mesa/nir_to_text/writer.h"

enum { FIRST_REFERENCE_CHANNEL = 2, LEVEL_CHANNEL = 3 };

void
write_texture_target(struct writer *writer, const nir_tex_instr *instruction)
{
    static const char *const names[][2] = {
        [GLSL_SAMPLER_DIM_1D] = {"1D", "1D_ARRAY"},
        [GLSL_SAMPLER_DIM_2D] = {"2D", "2D_ARRAY"},
        [GLSL_SAMPLER_DIM_3D] = {"3D"},
        [GLSL_SAMPLER_DIM_CUBE] = {"CUBE", "CUBEARRAY"},
        [GLSL_SAMPLER_DIM_RECT] = {"RECT"},
        [GLSL_SAMPLER_DIM_BUF] = {"BUFFER"},
        [GLSL_SAMPLER_DIM_EXTERNAL] = {"2D"},
        [GLSL_SAMPLER_DIM_MS] = {"2D_MSAA", "2D_ARRAY_MSAA"},
    };
    unsigned shape = instruction->sampler_dim;
    if (shape >= ARRAY_SIZE(names) || !names[shape][instruction->is_array])
        writer_refuse(writer, "a kind of texture");
    write_string(writer, instruction->is_shadow ? ", SHADOW" : ", ");
    write_string(writer, names[shape][instruction->is_array]);
}

/* Its file is FILE_NONE if there is none. */
static struct operand
argument(struct writer *writer, const nir_tex_instr *instruction, nir_tex_src_type type)
{
    int index = nir_tex_instr_src_index(instruction, type);
    return index < 0 ? (struct operand){0} : operand_of(writer, instruction->src[index].src.ssa);
}

/* The bias, level or sample; 0 if the instruction takes one but has none. */
static struct operand
level_argument(struct writer *writer, const nir_tex_instr *instruction)
{
    struct operand level = argument(writer, instruction,
                                    instruction->op == nir_texop_txb      ? nir_tex_src_bias
                                    : instruction->op == nir_texop_txf_ms ? nir_tex_src_ms_index
                                                                          : nir_tex_src_lod);
    return level.file ? channel_of(level, 0) : immediate(writer, 0);
}

static struct operand
write_lookup(struct writer *writer, const nir_tex_instr *instruction, const char *opcode,
             const struct operand *sources, size_t source_count)
{
    struct operand result = compute(writer, opcode, MASK_XYZW, sources, source_count);
    write_string(writer, ", SAMP[");
    write_number(writer, instruction->texture_index);
    write_string(writer, "]");
    write_texture_target(writer, instruction);

    struct operand offset = argument(writer, instruction, nir_tex_src_offset);
    if (offset.file) {
        write_string(writer, ",");
        write_source(writer, offset);
    }
    return result;
}

/* Fills in the coordinate and the shadow reference, projected, and gives the channels taken. */
static unsigned
place_coordinate(struct writer *writer, const nir_tex_instr *instruction, struct operand *channels)
{
    struct operand coordinate = argument(writer, instruction, nir_tex_src_coord);
    struct operand reference = argument(writer, instruction, nir_tex_src_comparator);
    struct operand divisor = argument(writer, instruction, nir_tex_src_projector);
    unsigned count = instruction->coord_components;
    unsigned layer = instruction->is_array ? count - 1 : UINT_MAX;

    for (unsigned i = 0; i < count; i++)
        channels[i] = channel_of(coordinate, i);
    if (reference.file) {
        count = MAX2(count, FIRST_REFERENCE_CHANNEL);
        channels[count++] = channel_of(reference, 0);
    }
    for (unsigned i = 0; divisor.file && i < count; i++)
        if (channels[i].file && i != layer)
            channels[i] = compute(writer, "DIV", MASK_X, SOURCES(channels[i], divisor));
    return count;
}

static struct operand
write_with_level(struct writer *writer, const nir_tex_instr *instruction, struct operand *channels,
                 unsigned count)
{
    struct operand level = level_argument(writer, instruction);
    bool is_bias = instruction->op == nir_texop_txb;
    if (count > LEVEL_CHANNEL)
        return write_lookup(writer, instruction, is_bias ? "TXB2" : "TXL2",
                            SOURCES(gather(writer, channels, 4),
                                    gather(writer, (struct operand[]){level, channels[4]}, 2)));

    channels[LEVEL_CHANNEL] = level;
    const char *opcode = is_bias ? "TXB" : instruction->op == nir_texop_txl ? "TXL" : "TXF";
    struct operand first = gather(writer, channels, 4);
    return write_lookup(writer, instruction, opcode, &first, 1);
}

static struct operand
write_sampling(struct writer *writer, const nir_tex_instr *instruction)
{
    struct operand channels[5] = {0};
    unsigned count = place_coordinate(writer, instruction, channels);
    nir_texop op = instruction->op;
    if (op == nir_texop_txb || op == nir_texop_txl || op == nir_texop_txf || op == nir_texop_txf_ms)
        return write_with_level(writer, instruction, channels, count);

    bool is_bare = count == instruction->coord_components &&
                   nir_tex_instr_src_index(instruction, nir_tex_src_projector) < 0;
    struct operand sources[3] = {
        is_bare ? argument(writer, instruction, nir_tex_src_coord) : gather(writer, channels, 4),
        channels[4],
    };
    switch (op) {
    case nir_texop_tex:
        return write_lookup(writer, instruction, count > 4 ? "TEX2" : "TEX", sources,
                            1 + (count > 4));
    case nir_texop_lod:
        return write_lookup(writer, instruction, "LODQ", sources, 1);
    case nir_texop_tg4:
        if (count <= 4)
            sources[1] = immediate(writer, instruction->component);
        return write_lookup(writer, instruction, "TG4", sources, 2);
    case nir_texop_txd:
        sources[1] = argument(writer, instruction, nir_tex_src_ddx);
        sources[2] = argument(writer, instruction, nir_tex_src_ddy);
        return write_lookup(writer, instruction, "TXD", sources, 3);
    default:
        writer_refuse(writer, "a texture operation");
    }
}

static void
check_texture(struct writer *writer, const nir_tex_instr *instruction)
{
    const unsigned known = 1 << nir_tex_src_coord | 1 << nir_tex_src_projector |
                           1 << nir_tex_src_comparator | 1 << nir_tex_src_offset |
                           1 << nir_tex_src_bias | 1 << nir_tex_src_lod |
                           1 << nir_tex_src_ms_index | 1 << nir_tex_src_ddx | 1 << nir_tex_src_ddy;
    for (unsigned i = 0; i < instruction->num_srcs; i++)
        if (!(known >> instruction->src[i].src_type & 1))
            writer_refuse(writer, "a texture argument");
    if (instruction->texture_index >= LIMIT_TEXTURES ||
        nir_tex_instr_has_explicit_tg4_offsets((nir_tex_instr *)instruction))
        writer_refuse(writer, "a texture's number or offsets");
}

struct operand
write_texture(struct writer *writer, const nir_tex_instr *instruction)
{
    check_texture(writer, instruction);
    const nir_tex_instr **use = &writer->texture_uses[instruction->texture_index];
    if (!*use ||
        !nir_tex_instr_is_query(instruction)) /* a query says nothing of its texels' type */
        *use = instruction;

    struct operand level;
    switch (instruction->op) {
    case nir_texop_txs:
        level = level_argument(writer, instruction);
        return write_lookup(writer, instruction, "TXQ", &level, 1);
    case nir_texop_query_levels:
        level = immediate(writer, 0);
        return channel_of(write_lookup(writer, instruction, "TXQ", &level, 1), 3);
    case nir_texop_texture_samples:
        return write_lookup(writer, instruction, "TXQS", NULL, 0);
    default:
        return write_sampling(writer, instruction);
    }
}
