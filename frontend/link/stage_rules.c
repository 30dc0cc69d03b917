/* What GL asks of each stage once all its shaders are together. */
#include "frontend/link/linker.h"

bool
uses_per_vertex(const struct ir_shader *shader, enum ir_mode mode)
{
    for_each_item (item, &shader->variables) {
        const struct ir_variable *variable = *item;
        if (variable->is_used && variable->mode == mode &&
            ir_builtins[variable->builtin].per_vertex)
            return true;
    }
    return false;
}

static void
refuse_both(struct linker *linker, const struct ir_shader *shader, const bool *written,
            enum ir_builtin_id a, enum ir_builtin_id b)
{
    if (written[a] && written[b])
        link_error(linker, "the %s shader writes both %s and %s", link_stage_name(shader->stage),
                   ir_builtins[a].name, ir_builtins[b].name);
}

static void
check_position(struct linker *linker, const bool *written)
{
    if (written[IR_BUILTIN_POSITION] || !linker->version)
        return;
    if (!linker->is_es && linker->version < 140)
        link_error(linker, "the vertex shader does not write gl_Position");
    else if (linker->is_es && linker->version < 300)
        link_warning(linker, "the vertex shader does not write gl_Position");
}

static void
check_geometry_layout(struct linker *linker, const struct ir_shader *shader)
{
    if (!shader->input_primitive)
        link_error(linker, "no geometry shader declares the input primitive");
    if (!shader->output_primitive)
        link_error(linker, "no geometry shader declares the output primitive");
    if (shader->max_vertices < 0)
        link_error(linker, "no geometry shader declares max_vertices");
    if (shader->max_vertices > LIMIT_GEOMETRY_VERTICES)
        link_error(linker, "max_vertices is %d, and the limit is %d", shader->max_vertices,
                   LIMIT_GEOMETRY_VERTICES);
    if (shader->invocations > 1)
        link_error(linker, "Tesla cannot run several invocations of a geometry shader");
}

void
check_stage(struct linker *linker, const struct ir_shader *shader)
{
    bool written[IR_BUILTIN_COUNT] = {0};
    const struct ir_variable *own_output = NULL;
    for_each_item (item, &shader->variables) {
        const struct ir_variable *variable = *item;
        written[variable->builtin] |= variable->is_written;
        if (variable->mode == IR_MODE_OUTPUT && variable->is_written && !variable->builtin)
            own_output = variable;
    }

    refuse_both(linker, shader, written, IR_BUILTIN_CLIP_VERTEX, IR_BUILTIN_CLIP_DISTANCE);
    refuse_both(linker, shader, written, IR_BUILTIN_CLIP_VERTEX, IR_BUILTIN_CULL_DISTANCE);
    refuse_both(linker, shader, written, IR_BUILTIN_FRAG_COLOR, IR_BUILTIN_FRAG_DATA);
    if (own_output && (written[IR_BUILTIN_FRAG_COLOR] || written[IR_BUILTIN_FRAG_DATA]))
        link_error(linker, "the fragment shader writes both '%s' and gl_FragColor or gl_FragData",
                   own_output->name);

    if (shader->stage == NV50CC_STAGE_VERTEX)
        check_position(linker, written);
    else if (shader->stage == NV50CC_STAGE_GEOMETRY)
        check_geometry_layout(linker, shader);
    stop_on_errors(linker->compilation);
}
