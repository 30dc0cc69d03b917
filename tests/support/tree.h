/* The tree IR in unit tests: reading text or GLSL into one, and printing it. */
#ifndef TESTS_SUPPORT_TREE_H
#define TESTS_SUPPORT_TREE_H

#include "api/settings.h"
#include "frontend/ir/build.h"
#include "frontend/ir/text.h"

struct tree {
    struct settings settings;
    struct compilation compilation;
    struct ir_context context;
    struct nv50cc_request request;
    struct ir_shader_list list;
    bool is_refused;
};

/* An empty one, in the test's arena. Options end with a NULL name; `options` may be NULL. */
struct tree *tree_start(const struct nv50cc_option *options);

#define OPTIONS(...) ((const struct nv50cc_option[]){__VA_ARGS__, {NULL, NULL}})

/* Reads the shaders as one request, and validates them. See `is_refused` and tree_log. */
void tree_read(struct tree *tree, const struct nv50cc_shader *shaders, size_t count);

/* IR whose text tells its stages, or with a `#version`, a GLSL fragment shader. */
struct tree *tree_from_text(const char *text, const struct nv50cc_option *options);

const char *tree_log(const struct tree *tree);

/* Fails the test if the tree was refused or is not valid. */
const char *tree_print(struct tree *tree);

#endif
