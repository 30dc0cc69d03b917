/* Puts one stage on the card: its code, relocated and patched, its buffers and its textures. */
#include "client/inputs/program.h"
#include "tests/runner/gl/context.h"

/* High enough to need both halves of a branch target, if the code leaves that much room. */
enum { PREFERRED_ADDRESS = 0x412c0, CODE_ALIGNMENT = 64 };

/* A patch key is the alpha test's condition code, and this bit. */
enum { CONDITION_ALWAYS = 15, PATCH_PER_SAMPLE = 1 << 4 };

/* ---- Code ---- */

static unsigned
patch_key(const struct context *context, const struct nv50cc_binary *binary)
{
    bool tests = context->tests_alpha && context->alpha_comparison != COMPARE_ALWAYS;
    bool per_sample = binary->controls.per_sample && context->draw_target->samples > 1;
    return (tests ? context->alpha_comparison : CONDITION_ALWAYS) |
           (per_sample ? PATCH_PER_SAMPLE : 0);
}

static void
apply_patches(const struct nv50cc_binary *binary, unsigned key, uint32_t *code)
{
    for (size_t i = 0; i < binary->patch_count; i++) {
        const struct nv50cc_patch *patch = &binary->patches[i];
        uint32_t *word = &code[patch->word];
        if (patch->kind == NV50CC_PATCH_ALPHA_FUNCTION)
            *word = (*word & ~(0xfu << patch->shift)) | (key & 0xf) << patch->shift;
        else if (key & PATCH_PER_SAMPLE)
            *word |= 1u << patch->shift;
    }
}

static void
corrupt(struct trial *trial, const struct nv50cc_binary *binary, uint32_t *code)
{
    const struct corruption *corruption = &trial->options->corruption;
    if (!corruption->wanted || corruption->stage != binary->stage)
        return;
    if (corruption->bit / 32 >= binary->code_word_count)
        trial_skip(trial, "the %s code has only %zu bits", stage_name(binary->stage),
                   32 * binary->code_word_count);
    code[corruption->bit / 32] ^= 1u << corruption->bit % 32;
}

static struct sim_program *
upload_code(struct trial *trial, const struct nv50cc_binary *binary, unsigned key)
{
    size_t size = 4 * binary->code_word_count;
    if (size > LIMIT_CODE_BYTES)
        trial_fail(trial, "%s code: too large for its heap", stage_name(binary->stage));

    uint32_t *words = arena_copy(trial->arena, binary->code, size);
    struct sim_code code = sim_code_of(binary, &chips[trial->options->request.chip]);
    code.words = words;
    code.address = MIN(PREFERRED_ADDRESS, LIMIT_CODE_BYTES - align_up(size, CODE_ALIGNMENT));
    nv50cc_relocate(binary, code.address, words);
    apply_patches(binary, key, words);
    corrupt(trial, binary, words);

    struct sim_fault fault;
    struct sim_program *loaded = sim_load(trial->arena, &code, &fault);
    if (!loaded)
        trial_fail(trial, "%s code: %s", stage_name(binary->stage), fault.message);
    return loaded;
}

void
validate_code(struct gl_program *program)
{
    for (unsigned i = 0; i < NV50CC_STAGE_COUNT; i++) {
        struct program_stage *stage = &program->stages[i];
        stage->patch_key = CONDITION_ALWAYS;
        if (stage->binary)
            stage->code = upload_code(program->trial, stage->binary, stage->patch_key);
    }
}

/* ---- Buffers and textures ---- */

static void
fill_driver_buffer(struct context *context)
{
    uint32_t *words = context->driver_buffer;
    memcpy(words + NV50CC_DRIVER_CLIP_PLANES / 4, context->clip_planes,
           sizeof context->clip_planes);
    words[NV50CC_DRIVER_ALPHA_REFERENCE / 4] = float_to_bits(context->alpha_reference);

    /* A table of offsets for each of 1, 2, 4 and 8 samples. */
    for (unsigned level = 0; 1u << level <= MAX_SAMPLES; level++) {
        uint32_t *table = words + NV50CC_DRIVER_SAMPLE_OFFSETS / 4 + 2 * MAX_SAMPLES * level;
        for (unsigned sample = 0; sample < 1u << level; sample++) {
            table[2 * sample] = sample_column(sample);
            table[2 * sample + 1] = sample_row(sample);
        }
    }
    unsigned samples = context->draw_target->samples;
    for (unsigned sample = 0; sample < samples; sample++) {
        struct position position = sample_position(samples, sample);
        memcpy(words + NV50CC_DRIVER_SAMPLE_POSITIONS / 4 + 2 * sample, &position, sizeof position);
    }
}

static void
bind_buffer(struct trial *trial, struct sim_environment *environment, uint32_t number,
            struct sim_buffer buffer)
{
    if (number >= SIM_CONSTANT_BUFFERS || environment->constants[number].words)
        trial_fail(trial, "the reply wants constant buffer %u, which is not free", number);
    environment->constants[number] = buffer;
}

static void
bind_buffers(struct context *context, const struct gl_program *program, enum nv50cc_stage stage)
{
    struct sim_environment *environment = &context->gpu.stages[stage].environment;
    const struct nv50cc_binary *binary = program->stages[stage].binary;

    fill_driver_buffer(context);
    environment->constants[0] =
        (struct sim_buffer){program->stages[stage].constants, LIMIT_CONSTANT_BUFFER_BYTES / 4};
    environment->constants[NV50CC_DRIVER_BUFFER] =
        (struct sim_buffer){context->driver_buffer, ARRAY_LENGTH(context->driver_buffer)};
    if (binary->constant_count)
        bind_buffer(context->trial, environment, binary->constant_buffer,
                    (struct sim_buffer){binary->constants, binary->constant_count});

    for (size_t i = 0; i < program->reply->block_count; i++) {
        const struct nv50cc_block *block = &program->reply->blocks[i];
        if (block->stage_buffers[stage] != NV50CC_NONE)
            bind_buffer(context->trial, environment, block->stage_buffers[stage],
                        (struct sim_buffer){program->blocks[i], block->size / 4});
    }
}

static void
bind_textures(struct context *context, const struct gl_program *program, enum nv50cc_stage stage)
{
    for (unsigned slot = 0; slot < LIMIT_TEXTURES; slot++) {
        const struct sampler_slot *sampler = &program->stages[stage].samplers[slot];
        if (!sampler->type || sampler->unit >= TEXTURE_UNITS)
            continue;
        const struct texture *texture = context->units[sampler->unit].bound[sampler->type->target];
        struct sim_texture *view = &context->views[stage][slot];
        if (!texture ||
            !texture_view(texture, sampler->type->shadow, context->scalar_shadows, view))
            continue;

        context->gpu.stages[stage].environment.textures[slot] = view;
        size_t shifts = NV50CC_DRIVER_MULTISAMPLE_SHIFTS / 4 + 2 * (LIMIT_TEXTURES * stage + slot);
        memcpy(&context->driver_buffer[shifts], texture->sample_shifts,
               sizeof texture->sample_shifts);
    }
}

void
bind_stage(struct context *context, struct gl_program *program, enum nv50cc_stage stage)
{
    if (!program) {
        context->gpu.stages[stage].binary = NULL;
        return;
    }
    struct program_stage *source = &program->stages[stage];
    unsigned key = patch_key(context, source->binary);
    if (key != source->patch_key) {
        source->code = upload_code(context->trial, source->binary, key);
        source->patch_key = key;
    }

    const struct run_options *options = context->trial->options;
    context->gpu.stages[stage] = (struct gpu_stage){
        source->binary,
        source->code,
        {.multiply_zero_wins = source->binary->controls.multiply_zero_wins,
         .quirks = options->quirks,
         .tolerances = options->tolerances},
    };
    bind_buffers(context, program, stage);
    bind_textures(context, program, stage);
}
