/* A whole shader: its interface, its functions and main. */
#include "tests/differential/generator/generator.h"

#define VERSION "#version 330\n"
#define OUTPUTS "out vec4 out_exact;\nflat out ivec4 out_bits;\nout vec4 out_rough;\n"

static const char uniforms[] = "struct S { vec3 f; int i[2]; bool b; };\n"
                               "uniform vec4 u;\n"
                               "uniform float uf;\n"
                               "uniform vec2 ua[40];\n"
                               "uniform ivec4 k;\n"
                               "uniform uvec3 ku[2];\n"
                               "uniform bvec2 kb;\n"
                               "uniform mat3 m3;\n"
                               "uniform mat4 m4;\n"
                               "uniform S us[2];\n"
                               "layout(std140) uniform Block { vec3 ba[4]; int bk; };\n"
                               "const float table[5] = float[5](1.0, -2.5, 0.25, 7.0, 0.0);\n";

static const char samplers[] = "uniform sampler2D quarters, levels;\n"
                               "uniform sampler2DArray layers;\n"
                               "uniform samplerCube cube;\n"
                               "uniform sampler2DShadow shadow;\n";

/* Mesa drops the swizzle in ba[1].zyxx[i], so the block's vectors are read negated. */
static const struct variable uniform_variables[] = {
    {"table", {KIND_FLOAT, 1}, 5}, {"(-ba[$i & 3])", {KIND_FLOAT, 3}},
    {"(-ba[1])", {KIND_FLOAT, 3}}, {"m3", {KIND_FLOAT, 3}, 3},
    {"ua", {KIND_FLOAT, 2}, 40},   {"u", {KIND_FLOAT, 4}},
    {"uf", {KIND_FLOAT, 1}},       {"bk", {KIND_INT, 1}},
    {"k", {KIND_INT, 4}},          {"ku", {KIND_UINT, 3}, 2},
    {"kb", {KIND_BOOL, 2}},        {"us", {KIND_STRUCT, 1}, 2},
};

/* The three results are the outputs themselves, except in a geometry shader. */
struct stage_frame {
    const char *vertex_outputs, *vertex_body; /* of the shader that feeds a later stage */
    const char *interface;
    const char *prologue, *epilogue;
    struct variable inputs[6];
};

static const struct stage_frame frames[NV50CC_STAGE_COUNT] = {
    [NV50CC_STAGE_VERTEX] =
        {
            .interface = "in vec4 x;\nin vec2 y;\nin ivec4 n;\n"
                         "out vec4 exact;\nflat out ivec4 bits;\nout vec4 rough;\n",
            .prologue = "gl_Position = x + y.xyxy + vec4(n);\n",
            .epilogue = "",
            .inputs = {{"gl_VertexID", {KIND_INT, 1}},
                       {"y", {KIND_FLOAT, 2}},
                       {"x", {KIND_FLOAT, 4}},
                       {"n", {KIND_INT, 4}},
                       {"uvec4(n)", {KIND_UINT, 4}},
                       {"lessThan(x, y.xyxy)", {KIND_BOOL, 4}}},
        },
    [NV50CC_STAGE_GEOMETRY] =
        {
            .vertex_outputs = "out Vertex { vec4 x; vec4 y[2]; flat ivec4 n; };\n",
            .vertex_body = "    x = feed[gl_VertexID];\n"
                           "    y[0] = feed[gl_VertexID + 12];\n"
                           "    y[1] = -x.wzyx;\n"
                           "    n = feed_bits[gl_VertexID];\n",
            .interface = "layout(triangles) in;\n"
                         "layout(points, max_vertices = 4) out;\n"
                         "in Vertex { vec4 x; vec4 y[2]; flat ivec4 n; } v[];\n" OUTPUTS
                         "vec4 exact, rough;\nivec4 bits;\nint emitted = 0;\n"
                         "void emit() {\n"
                         "out_exact = exact; out_bits = bits; out_rough = rough;\n"
                         "EmitVertex();\n"
                         "emitted++;\n"
                         "}\n",
            .prologue = "",
            .epilogue = "emit();\n",
            .inputs = {{"gl_PrimitiveIDIn", {KIND_INT, 1}},
                       {"v[clamp($i, 0, 2)].x", {KIND_FLOAT, 4}},
                       {"v[$i & 1].y", {KIND_FLOAT, 4}, 2},
                       {"v[2].x", {KIND_FLOAT, 4}},
                       {"v[1].n", {KIND_INT, 4}},
                       {"uvec4(v[2].n)", {KIND_UINT, 4}}},
        },
    /* One triangle covers the picture. What is interpolated is rounded well clear of a tie. */
    [NV50CC_STAGE_FRAGMENT] =
        {
            .vertex_outputs = "out vec4 smooth_x;\nflat out vec4 y;\nflat out ivec4 flat_n;\n",
            .vertex_body = "    gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0.25, 0.5) "
                           "* 4.0 - 1.0;\n"
                           "    smooth_x = feed[gl_VertexID] * 0.5;\n"
                           "    y = feed[gl_VertexID + 12];\n"
                           "    flat_n = feed_bits[gl_VertexID];\n",
            .interface = "in vec4 smooth_x;\nflat in vec4 y;\nflat in ivec4 flat_n;\n"
                         "layout(location = 0) out vec4 exact;\n"
                         "layout(location = 1) out ivec4 bits;\n"
                         "layout(location = 2) out vec4 rough;\n"
                         "vec4 x;\nivec4 n;\n",
            .prologue = "x = floor(smooth_x * 4.0 + 0.0078125) * 0.25;\n"
                        "n = flat_n ^ ivec4(x * 4.0);\n",
            .epilogue = "",
            .inputs = {{"y", {KIND_FLOAT, 4}},
                       {"gl_FragCoord.xy", {KIND_FLOAT, 2}},
                       {"x", {KIND_FLOAT, 4}},
                       {"n", {KIND_INT, 4}},
                       {"uvec4(n)", {KIND_UINT, 4}},
                       {"lessThan(x, y)", {KIND_BOOL, 4}}},
        },
};

const char *
new_name(struct generator *generator, char letter)
{
    return arena_printf(generator->arena, "%c%u", letter, ++generator->name_count);
}

struct node *
new_list(struct generator *generator)
{
    struct node *list = ARENA_NEW(generator->arena, struct node);
    list->type.kind = KIND_LIST;
    return list;
}

struct type
pick_type(struct generator *generator)
{
    static const enum kind kinds[] = {KIND_FLOAT, KIND_FLOAT, KIND_FLOAT, KIND_FLOAT,
                                      KIND_INT,   KIND_INT,   KIND_UINT,  KIND_BOOL};
    if (chance(generator, 3))
        return (struct type){KIND_STRUCT, 1};
    enum kind kind = PICK(generator, kinds);
    return (struct type){
        kind, chance(generator, generator->scalar_percent) ? 1 : 2 + below(generator, 3)};
}

bool
admit_call(struct generator *generator, const struct function *function)
{
    /* Calls are inlined, so each counts against the size as well. */
    unsigned repeats = generator->place.repeats * function->repeats;
    if (repeats > MOST_REPEATS || generator->statements_left < -4)
        return false;
    generator->statements_left -= 2;

    struct function *caller = generator->function;
    if (caller) {
        caller->repeats = MAX(caller->repeats, repeats);
        caller->may_discard |= function->may_discard;
    } else {
        generator->has_left_early |= function->may_discard;
    }
    return true;
}

static void
declare_all(struct generator *generator, const struct variable *variables, size_t count)
{
    for (size_t index = 0; index < count; index++)
        VECTOR_PUSH(generator->arena, &generator->variables, variables[index]);
}

static const char *
declare_parameter(struct generator *generator, struct type type)
{
    struct variable parameter = {new_name(generator, 'p'), type, 0, true};
    declare_all(generator, &parameter, 1);
    return arena_printf(generator->arena, "%s %s", type_name(type), parameter.name);
}

/* Gives the text from the name to the opening of the body. */
static const char *
make_signature(struct generator *generator, struct function *function)
{
    struct text signature = {.arena = generator->arena}, arguments = {.arena = generator->arena};
    text_printf(&signature, "%s %s(", type_name(function->result), function->name);
    for (unsigned index = 0, count = 1 + below(generator, 3); index < count; index++) {
        struct type type = pick_type(generator);
        text_printf(&signature, "%s%s", index ? ", " : "", declare_parameter(generator, type));
        text_printf(&arguments, "%s%s", index ? ", " : "", value_pattern(generator, type));
    }
    function->arguments = text_string(&arguments);

    if (function->written.kind == KIND_STATEMENT) {
        text_append_string(&signature, ") {\n");
    } else if (function->written.kind == KIND_STRUCT || chance(generator, 60)) {
        text_printf(&signature, ", inout %s) {\n", declare_parameter(generator, function->written));
    } else {
        text_printf(&signature, ", out %s) {\n", declare_parameter(generator, function->written));
        text_printf(&signature, "p%u = %s(1);\n", generator->name_count,
                    type_name(function->written));
    }
    return text_string(&signature);
}

static void
set_globals_writable(struct generator *generator, uint32_t first_global, bool is_writable)
{
    for (uint32_t index = first_global; index < generator->variables.count; index++)
        generator->variables.items[index].is_writable = is_writable;
}

static struct node *
make_function(struct generator *generator, uint32_t first_global)
{
    struct type none = {KIND_STATEMENT, 1};
    struct function function = {new_name(generator, 'f'), .written = none, .repeats = 1};
    function.is_pure = chance(generator, 40);
    function.result = function.is_pure || chance(generator, 60) ? pick_type(generator) : none;
    if (!function.is_pure && chance(generator, 60))
        function.written = pick_type(generator);

    generator->function = &function;
    generator->place = (struct place){.repeats = 1};
    generator->statements_left = 1 + below(generator, 5);
    set_globals_writable(generator, first_global, !function.is_pure);
    uint32_t first_parameter = generator->variables.count;
    const char *signature = make_signature(generator, &function);
    const char *ending = function.result.kind == KIND_STATEMENT
                             ? ""
                             : arena_printf(generator->arena, "return %s;\n",
                                            value_pattern(generator, function.result));

    struct node *node =
        expand(generator, arena_printf(generator->arena, "%s$_%s}\n", signature, ending), none, 2);
    fill_block(generator, node->children.items[0], UINT32_MAX, generator->variables.count);
    generator->variables.count = first_parameter;
    set_globals_writable(generator, first_global, true);
    generator->function = NULL;
    VECTOR_PUSH(generator->arena, &generator->functions, function);
    return node;
}

static struct node *
make_global(struct generator *generator)
{
    struct type type = pick_type(generator);
    type.kind = type.kind == KIND_STRUCT ? KIND_INT : type.kind;
    struct variable global = {new_name(generator, 'g'), type, 0, true};
    declare_all(generator, &global, 1);

    const char *pattern =
        arena_printf(generator->arena, "@T %s = @T(%u);\n", global.name, below(generator, 4));
    struct node *node = expand(generator, pattern, type, 0);
    node->type.kind = KIND_STATEMENT;
    return node;
}

/* Many vectors that are all live at once, at times more than the registers hold. */
static void
add_register_pressure(struct generator *generator, struct node *body)
{
    unsigned depth = generator->expression_depth;
    generator->expression_depth = 1;
    for (unsigned count = 10 + below(generator, 40); count > 0; count--) {
        struct type type = {chance(generator, 60) ? KIND_FLOAT : KIND_INT, 4};
        VECTOR_PUSH(generator->arena, &body->children, make_declaration(generator, type));
    }
    generator->expression_depth = depth;
}

/* More for the linker to prune, pack and see through: some are constant, uniform or repeated. */
struct varyings {
    struct text outputs, assignments, inputs;
};

static const char *
varying_value(struct generator *generator, struct type type)
{
    const char *table = type.kind == KIND_FLOAT ? "feed" : "feed_bits";
    const char *swizzle = &"wxzyx"[below(generator, 2)];
    const char *index = chance(generator, 80) ? "gl_VertexID + " : "";
    const char *vector =
        arena_printf(generator->arena, "%s[%s%u].%.4s", table, index, below(generator, 4), swizzle);
    if (chance(generator, 20))
        vector = arena_printf(generator->arena, "vec4(0, %u, 0, 1)", below(generator, 3));
    return arena_printf(generator->arena, "%s(%s)", type_name(type), vector);
}

static void
add_varying(struct generator *generator, struct varyings *varyings)
{
    struct arena *arena = generator->arena;
    struct variable variable = {new_name(generator, 'w'), pick_type(generator)};
    bool is_geometry = generator->stage == NV50CC_STAGE_GEOMETRY;
    if (variable.type.kind > KIND_UINT)
        return;
    variable.length = !is_geometry && chance(generator, 20) ? 2 : 0;
    bool is_flat =
        variable.type.kind != KIND_FLOAT || variable.length || is_geometry || chance(generator, 50);
    const char *qualifier = is_flat ? "flat " : chance(generator, 50) ? "noperspective " : "";
    const char *declaration = arena_printf(arena, "%s %s%s", type_name(variable.type),
                                           variable.name, variable.length ? "[2]" : "");
    text_printf(&varyings->outputs, "%sout %s;\n", qualifier, declaration);
    text_printf(&varyings->inputs, "%sin %s%s;\n", qualifier, declaration, is_geometry ? "[]" : "");
    for (unsigned element = 0; element < MAX(variable.length, 1); element++)
        text_printf(&varyings->assignments, "    %s%s = %s;\n", variable.name,
                    variable.length ? arena_printf(arena, "[%u]", element) : "",
                    varying_value(generator, variable.type));

    if (is_geometry)
        variable.length = 3;
    if (!is_flat)
        variable.name = arena_printf(arena, "(floor(%s * 4.0 + 0.0078125) * 0.25)", variable.name);
    declare_all(generator, &variable, 1);
}

/* Gives the vertex shader, and leaves the later stage's declarations in `inputs`. */
static const char *
make_feeder(struct generator *generator, const struct stage_frame *frame, const char **inputs)
{
    struct arena *arena = generator->arena;
    struct varyings varyings = {{.arena = arena}, {.arena = arena}, {.arena = arena}};
    for (unsigned count = chance(generator, 40) ? below(generator, 7) : 0; count > 0; count--)
        add_varying(generator, &varyings);
    *inputs = text_string(&varyings.inputs);
    return arena_printf(
        arena,
        VERSION "uniform vec4 feed[24];\nuniform ivec4 feed_bits[16];\n%s%svoid main() {\n%s%s}\n",
        frame->vertex_outputs, text_string(&varyings.outputs), frame->vertex_body,
        text_string(&varyings.assignments));
}

static void
choose_taste(struct generator *generator)
{
    struct random *random = &generator->random;
    generator->expression_depth = 1 + below(generator, 3);
    generator->scalar_percent = 30 + below(generator, 70);
    generator->uses_textures = chance(generator, 25);
    for (unsigned bit = 0, percent = 15 + below(generator, 85); bit < 64; bit++) {
        generator->liked_rules |= (uint64_t)random_percent(random, percent) << bit;
        generator->liked_statements |= (uint64_t)random_percent(random, 60) << bit;
    }
}

struct random_program
generate_program(struct arena *arena, uint64_t seed)
{
    static const enum nv50cc_stage stages[] = {NV50CC_STAGE_VERTEX, NV50CC_STAGE_VERTEX,
                                               NV50CC_STAGE_FRAGMENT, NV50CC_STAGE_FRAGMENT,
                                               NV50CC_STAGE_GEOMETRY};
    struct generator storage = {.arena = arena, .random = {seed}}, *generator = &storage;
    generator->stage = PICK(generator, stages);
    const struct stage_frame *frame = &frames[generator->stage];
    choose_taste(generator);
    declare_all(generator, uniform_variables, ARRAY_LENGTH(uniform_variables));
    declare_all(generator, frame->inputs, ARRAY_LENGTH(frame->inputs));
    const char *inputs = "";
    const char *vertex_shader = frame->vertex_body ? make_feeder(generator, frame, &inputs) : NULL;

    struct node *globals = new_list(generator), *body = new_list(generator);
    uint32_t first_global = generator->variables.count;
    for (unsigned count = below(generator, 3); count > 0; count--)
        VECTOR_PUSH(arena, &globals->children, make_global(generator));
    for (unsigned count = chance(generator, 40) ? 1 + below(generator, 3) : 0; count > 0; count--)
        VECTOR_PUSH(arena, &globals->children, make_function(generator, first_global));

    generator->place = (struct place){.repeats = 1, .quads_are_whole = true};
    generator->statements_left = 2 + below(generator, chance(generator, 80) ? 16 : 50);
    if (chance(generator, 3))
        add_register_pressure(generator, body);
    fill_block(generator, body, UINT32_MAX, first_global);

    struct node *root = ARENA_NEW(arena, struct node);
    root->type.kind = KIND_STATEMENT;
    root->text = arena_printf(arena,
                              VERSION "%s%s%s%s$void main() {\n%s"
                                      "exact = rough = vec4(0.0);\nbits = ivec4(0);\n$%s}\n",
                              uniforms, generator->uses_textures ? samplers : "", frame->interface,
                              inputs, frame->prologue, frame->epilogue);
    VECTOR_PUSH(arena, &root->children, globals);
    VECTOR_PUSH(arena, &root->children, body);
    return (struct random_program){generator->stage, root, vertex_shader};
}
