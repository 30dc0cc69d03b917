#include "tests/support/tree.h"

#include "frontend/glsl/glsl.h"
#include "tests/support/test.h"

struct tree *
tree_start(const struct nv50cc_option *options)
{
    struct tree *tree = ARENA_NEW(test_arena(), struct tree);
    tree->request.listing = NV50CC_LISTING_IR;
    tree->request.options = options;
    while (options && options[tree->request.option_count].name)
        tree->request.option_count++;
    char error[200];
    if (!settings_from_request(&tree->settings, &tree->request, error, sizeof error))
        fail_msg("%s", error);
    compilation_start(&tree->compilation, test_arena(), &tree->settings);
    test_arena()->exhausted = NULL;
    tree->context = ir_context_start(&tree->compilation);
    tree->context.request = &tree->request;
    return tree;
}

static void
read_shaders(struct tree *tree)
{
    for (size_t i = 0; i < tree->request.shader_count; i++) {
        const struct nv50cc_shader *shader = &tree->request.shaders[i];
        if (shader->language == NV50CC_LANGUAGE_IR)
            ir_read(&tree->context, shader, &tree->list);
        else
            VECTOR_PUSH(test_arena(), &tree->list.shaders,
                        glsl_compile(&tree->context, &tree->request, shader));
    }
    for_each_item (shader, &tree->list.shaders)
        ir_validate(&tree->context, *shader);
}

void
tree_read(struct tree *tree, const struct nv50cc_shader *shaders, size_t count)
{
    tree->request.shaders = arena_copy(test_arena(), shaders, count * sizeof *shaders);
    tree->request.shader_count = count;
    if (setjmp(tree->compilation.unwind))
        tree->is_refused = true;
    else
        read_shaders(tree);
}

struct tree *
tree_from_text(const char *text, const struct nv50cc_option *options)
{
    struct tree *tree = tree_start(options);
    struct nv50cc_shader shader = {
        NV50CC_STAGE_FROM_TEXT, NV50CC_LANGUAGE_IR, {text, strlen(text)}};
    if (text[0] == '#')
        shader = (struct nv50cc_shader){NV50CC_STAGE_FRAGMENT, NV50CC_LANGUAGE_GLSL, shader.source};
    tree_read(tree, &shader, 1);
    return tree;
}

const char *
tree_log(const struct tree *tree)
{
    return text_string(&tree->compilation.log);
}

const char *
tree_print(struct tree *tree)
{
    if (tree->is_refused)
        fail_msg("%s", tree_log(tree));
    if (setjmp(tree->compilation.unwind))
        fail_msg("%s", tree_log(tree));

    struct text text = {.arena = test_arena()};
    for_each_item (shader, &tree->list.shaders) {
        ir_validate(&tree->context, *shader);
        ir_print(&tree->context, *shader, &text);
    }
    return text_string(&text);
}
