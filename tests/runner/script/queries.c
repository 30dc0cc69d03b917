/* Commands that ask GL about the program. */
#include "tests/runner/script/script.h"

static void
expect_link(struct script *script, UNUSED struct scanner *arguments, int should_link)
{
    script->expects_link_error = !should_link;
    if (should_link)
        script_program(script);
    else if (!script->link_error)
        trial_fail(script->trial, "the program links, but should not");
}

/* A number, or the name of a type, a primitive or a truth value. */
static int64_t
read_enum(struct scanner *arguments)
{
    static const struct {
        const char *name;
        int value;
    } names[] = {
        {"GL_FALSE", false},
        {"GL_TRUE", true},
        {"GL_POINTS", MODE_POINTS},
        {"GL_LINES", MODE_LINES},
        {"GL_LINE_STRIP", MODE_LINE_STRIP},
        {"GL_LINES_ADJACENCY", MODE_LINES_ADJACENCY},
        {"GL_TRIANGLES", MODE_TRIANGLES},
        {"GL_TRIANGLE_STRIP", MODE_TRIANGLE_STRIP},
        {"GL_TRIANGLES_ADJACENCY", MODE_TRIANGLES_ADJACENCY},
    };
    int64_t number;
    if (accept_integer(arguments, &number))
        return number;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (accept_words(arguments, names[i].name))
            return names[i].value;

    const char *word = read_word(arguments);
    const struct gl_type *type = gl_type_of_name(word);
    if (!type)
        trial_skip(arguments->trial, "'%s' is not known here", word);
    return type->number;
}

struct answer {
    const char *query;
    int64_t value;
};

static void
check_answer(struct scanner *arguments, const char *subject, const struct answer *answers,
             size_t count)
{
    const char *query = read_word(arguments);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(query, answers[i].query) != 0)
            continue;
        int64_t wanted = read_enum(arguments);
        if (answers[i].value != wanted)
            trial_fail(arguments->trial, "%s of %s is %lld, not %lld", query, subject,
                       (long long)answers[i].value, (long long)wanted);
        return;
    }
    trial_skip(arguments->trial, "the query %s is not known", query);
}

/* With its terminator. GL names an array by its first element. */
static int64_t
name_size(const char *name, uint32_t array_size)
{
    return (int64_t)(strlen(name) + (array_size ? strlen("[0]") : 0) + 1);
}

/* ---- Resources: the variables and blocks of the program's interfaces ---- */

enum interface { UNIFORMS, BLOCKS, INPUTS, OUTPUTS, FEEDBACK_VARYINGS };

/* What does not apply is -1. */
struct resource {
    const char *name;
    uint32_t type, array_size;
    int64_t location, location_index, component;
    int64_t block, offset, array_stride, matrix_stride, row_major;
    int64_t binding, size;
};

struct resources {
    VECTOR(struct resource) all;
};

static struct resource
plain_resource(const char *name, uint32_t type, uint32_t array_size)
{
    return (struct resource){name, type, array_size, -1, -1, -1, -1, -1, -1, -1, 0, -1, -1};
}

static struct resource
uniform_resource(const struct nv50cc_uniform *uniform)
{
    struct resource resource = plain_resource(uniform->name, uniform->type, uniform->array_size);
    resource.location = uniform->location;
    resource.row_major = uniform->row_major;
    resource.block = uniform->block;
    if (uniform->block != NV50CC_NONE) {
        resource.offset = uniform->offset;
        resource.array_stride = uniform->array_stride;
        resource.matrix_stride = uniform->matrix_stride;
    }
    return resource;
}

static struct resource
block_resource(const struct nv50cc_block *block)
{
    struct resource resource = plain_resource(block->name, 0, 0);
    resource.binding = block->binding;
    resource.size = block->size;
    return resource;
}

static struct resource
port_resource(const struct nv50cc_port *port)
{
    struct resource resource = plain_resource(port->name, port->type, port->array_size);
    resource.location = port->location;
    resource.location_index = port->location == NV50CC_NONE ? -1 : (int64_t)port->index;
    resource.component = port->component;
    return resource;
}

static struct resource
feedback_resource(const struct nv50cc_feedback_varying *varying)
{
    struct resource resource = plain_resource(varying->name, varying->type, varying->array_size);
    resource.offset = varying->offset;
    return resource;
}

static struct resources
list_resources(struct arena *arena, const struct nv50cc_reply *reply, enum interface interface)
{
    struct resources list = {0};
    for (size_t i = 0; interface == UNIFORMS && i < reply->uniform_count; i++)
        if (!reply->uniforms[i].hidden)
            VECTOR_PUSH(arena, &list.all, uniform_resource(&reply->uniforms[i]));
    for (size_t i = 0; interface == BLOCKS && i < reply->block_count; i++)
        VECTOR_PUSH(arena, &list.all, block_resource(&reply->blocks[i]));
    for (size_t i = 0; interface == INPUTS && i < reply->attribute_count; i++)
        VECTOR_PUSH(arena, &list.all, port_resource(&reply->attributes[i]));
    for (size_t i = 0; interface == OUTPUTS && i < reply->output_count; i++)
        VECTOR_PUSH(arena, &list.all, port_resource(&reply->outputs[i]));
    for (size_t i = 0; interface == FEEDBACK_VARYINGS && i < reply->feedback_varying_count; i++)
        VECTOR_PUSH(arena, &list.all, feedback_resource(&reply->feedback_varyings[i]));
    return list;
}

static int64_t
longest_name(struct resources *list)
{
    int64_t longest = 0;
    for_each_item (resource, &list->all)
        longest = MAX(longest, name_size(resource->name, resource->array_size));
    return longest;
}

static void
check_resource(struct scanner *arguments, const struct resource *resource)
{
    int64_t length = name_size(resource->name, resource->array_size);
    const struct answer answers[] = {
        {"GL_TYPE", resource->type},
        {"GL_UNIFORM_TYPE", resource->type},
        {"GL_ARRAY_SIZE", MAX(resource->array_size, 1)},
        {"GL_UNIFORM_SIZE", MAX(resource->array_size, 1)},
        {"GL_NAME_LENGTH", length},
        {"GL_UNIFORM_NAME_LENGTH", length},
        {"GL_BLOCK_INDEX", resource->block},
        {"GL_UNIFORM_BLOCK_INDEX", resource->block},
        {"GL_OFFSET", resource->offset},
        {"GL_UNIFORM_OFFSET", resource->offset},
        {"GL_ARRAY_STRIDE", resource->array_stride},
        {"GL_UNIFORM_ARRAY_STRIDE", resource->array_stride},
        {"GL_MATRIX_STRIDE", resource->matrix_stride},
        {"GL_UNIFORM_MATRIX_STRIDE", resource->matrix_stride},
        {"GL_IS_ROW_MAJOR", resource->row_major},
        {"GL_UNIFORM_IS_ROW_MAJOR", resource->row_major},
        {"GL_ATOMIC_COUNTER_BUFFER_INDEX", -1},
        {"GL_UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX", -1},
        {"GL_LOCATION", resource->location},
        {"GL_LOCATION_INDEX", resource->location_index},
        {"GL_LOCATION_COMPONENT", resource->component},
        {"GL_BUFFER_BINDING", resource->binding},
        {"GL_BUFFER_DATA_SIZE", resource->size},
    };
    check_answer(arguments, resource->name, answers, ARRAY_LENGTH(answers));
}

static void
query_uniform(struct script *script, struct scanner *arguments, UNUSED int form)
{
    const char *name = read_word(arguments);
    struct uniform_element place = find_uniform(script_program(script), name, false);
    if (!place.uniform || place.element)
        trial_fail(script->trial, "the program has no active uniform '%s'", name);
    struct resource resource = uniform_resource(place.uniform);
    check_resource(arguments, &resource);
}

static struct resources
read_interface(struct script *script, struct scanner *arguments)
{
    static const char *const names[] = {"GL_UNIFORM", "GL_UNIFORM_BLOCK", "GL_PROGRAM_INPUT",
                                        "GL_PROGRAM_OUTPUT", "GL_TRANSFORM_FEEDBACK_VARYING"};
    const struct gl_program *program = script_program(script);
    enum interface interface = READ_CHOICE(arguments, names);
    if ((interface == INPUTS && !program->stages[NV50CC_STAGE_VERTEX].binary) ||
        (interface == OUTPUTS && !program->stages[NV50CC_STAGE_FRAGMENT].binary))
        trial_skip(script->trial, "a reply does not name the varyings between stages");
    return list_resources(script->trial->arena, program->reply, interface);
}

static void
query_interface(struct script *script, struct scanner *arguments, UNUSED int form)
{
    struct resources list = read_interface(script, arguments);
    const struct answer answers[] = {
        {"GL_ACTIVE_RESOURCES", list.all.count},
        {"GL_MAX_NAME_LENGTH", longest_name(&list)},
    };
    check_answer(arguments, "the interface", answers, ARRAY_LENGTH(answers));
}

static void
query_resource(struct script *script, struct scanner *arguments, UNUSED int form)
{
    struct resources list = read_interface(script, arguments);
    const char *name = read_word(arguments);
    for_each_item (resource, &list.all) {
        if (named_element(name, resource->name, resource->array_size) == 0) {
            check_resource(arguments, resource);
            return;
        }
    }
    trial_fail(script->trial, "the program has no active resource '%s'", name);
}

/* ---- The whole program ---- */

static void
query_program(struct script *script, struct scanner *arguments, UNUSED int form)
{
    static const struct nv50cc_reply unlinked;
    const struct nv50cc_reply *reply =
        script->link_error ? &unlinked : script->active_program->reply;
    struct resources uniforms = list_resources(script->trial->arena, reply, UNIFORMS);
    const struct answer answers[] = {
        {"GL_LINK_STATUS", reply->compiled},
        {"GL_ACTIVE_ATTRIBUTES", (int64_t)reply->attribute_count},
        {"GL_ACTIVE_UNIFORMS", uniforms.all.count},
        {"GL_ACTIVE_UNIFORM_MAX_LENGTH", longest_name(&uniforms)},
        {"GL_ACTIVE_UNIFORM_BLOCKS", (int64_t)reply->block_count},
        {"GL_TRANSFORM_FEEDBACK_VARYINGS", (int64_t)reply->feedback_varying_count},
        {"GL_GEOMETRY_VERTICES_OUT", reply->geometry_max_vertices},
        {"GL_GEOMETRY_INPUT_TYPE", reply->geometry_input},
        {"GL_GEOMETRY_OUTPUT_TYPE", reply->geometry_output},
    };
    check_answer(arguments, "the program", answers, ARRAY_LENGTH(answers));
}

static void
query_feedback(struct script *script, struct scanner *arguments, UNUSED int form)
{
    const struct feedback *feedback = &script->context->gpu.feedback;
    const struct answer answers[] = {
        {"GL_PRIMITIVES_GENERATED", feedback->primitives_generated},
        {"GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN", feedback->primitives_written},
    };
    check_answer(arguments, "the last capture", answers, ARRAY_LENGTH(answers));
}

const struct command query_commands[] = {
    {"active uniform", query_uniform},
    {"link success", expect_link, true},
    {"link error", expect_link, false},
    {"verify program_query", query_program},
    {"verify program_interface_query interface", query_interface},
    {"verify program_interface_query", query_resource},
    {"verify query_object", query_feedback},
    {0},
};
