/* Sets up the program and the walk. translator.h tells how the walk works. */
#include "frontend/glsl_to_tgsi/translator.h"

enum { MOST_STEPS = 16 * TGSI_MOST_INSTRUCTIONS, USUAL_INSTRUCTIONS = 512, USUAL_IMMEDIATES = 256 };

static struct tgsi_declarations
blank_declarations(struct arena *arena, uint32_t count)
{
    return (struct tgsi_declarations){ARENA_ARRAY(arena, struct tgsi_declaration, count), count,
                                      count};
}

static void
set_properties(struct tgsi_program *program, const struct ir_shader *shader)
{
    static const uint8_t primitives[] = {
        [IR_POINTS] = TGSI_PRIMITIVE_POINTS,
        [IR_LINES] = TGSI_PRIMITIVE_LINES,
        [IR_LINES_ADJACENCY] = TGSI_PRIMITIVE_LINES_ADJACENCY,
        [IR_TRIANGLES] = TGSI_PRIMITIVE_TRIANGLES,
        [IR_TRIANGLES_ADJACENCY] = TGSI_PRIMITIVE_TRIANGLES_ADJACENCY,
        [IR_LINE_STRIP] = TGSI_PRIMITIVE_LINE_STRIP,
        [IR_TRIANGLE_STRIP] = TGSI_PRIMITIVE_TRIANGLE_STRIP,
    };
    uint32_t *properties = program->properties;
    if (shader->stage == NV50CC_STAGE_GEOMETRY) {
        properties[TGSI_PROPERTY_GS_INPUT_PRIMITIVE] = primitives[shader->input_primitive];
        properties[TGSI_PROPERTY_GS_OUTPUT_PRIMITIVE] = primitives[shader->output_primitive];
        properties[TGSI_PROPERTY_GS_MAX_OUTPUT_VERTICES] = MAX(shader->max_vertices, 0);
    }
    properties[TGSI_PROPERTY_FS_EARLY_DEPTH_STENCIL] = shader->early_fragment_tests;
}

static struct tgsi_program *
new_program(struct arena *arena, const struct translation *translation)
{
    struct tgsi_program *program = ARENA_NEW(arena, struct tgsi_program);
    program->stage = translation->shader->stage;
    program->inputs = blank_declarations(arena, translation->input_count);
    program->outputs = blank_declarations(arena, translation->output_count);
    set_properties(program, translation->shader);
    VECTOR_RESERVE(arena, &program->instructions, USUAL_INSTRUCTIONS);
    VECTOR_RESERVE(arena, &program->immediates, USUAL_IMMEDIATES);
    return program;
}

void
glsl_to_tgsi(struct ir_context *context, struct translation *translation)
{
    struct arena *arena = context->arena;
    const struct ir_shader *shader = translation->shader;
    const bool *disabled = context->compilation->settings->disabled;
    translation->program = new_program(arena, translation);

    struct translator translator = {
        .compilation = context->compilation,
        .arena = arena,
        .translation = translation,
        .program = translation->program,
        .propagates_constants = !disabled[PASS_CONSTANT_PROPAGATION],
        .propagates_copies = !disabled[PASS_COPY_PROPAGATION],
        .applies_identities = !disabled[PASS_ALGEBRAIC],
        .makes_tables = !disabled[PASS_CONSTANT_TABLES],
        .steps_left = MOST_STEPS,
        .storages = ARENA_ARRAY(arena, struct storage *, context->variable_count),
        .function_scans = ARENA_ARRAY(arena, uint32_t, context->function_count),
        .scope = SCOPE_MAIN,
    };
    for (uint32_t scope = 0; scope <= SCOPE_MAIN; scope++)
        VECTOR_PUSH(arena, &translator.is_open, scope != SCOPE_FORGOTTEN);

    start_interface(&translator);
    inline_body(&translator, &shader->prologue, NULL);
    inline_body(&translator, &shader->main->body, NULL);
    if (shader->stage != NV50CC_STAGE_GEOMETRY)
        write_outputs(&translator);
    emit_instruction(&translator, TGSI_END);
}
