/* Runs the front end alone on GLSL, and looks things up in what it gives. */
#ifndef TESTS_SUPPORT_LINKING_H
#define TESTS_SUPPORT_LINKING_H

#include "frontend/frontend.h"
#include "tests/support/test.h"
#include "tgsi/tgsi.h"

#define GLSL_SHADER(stage, text)                                                                   \
    {                                                                                              \
        stage, NV50CC_LANGUAGE_GLSL,                                                               \
        {                                                                                          \
            text, strlen(text)                                                                     \
        }                                                                                          \
    }
#define VERTEX(text) GLSL_SHADER(NV50CC_STAGE_VERTEX, text)
#define GEOMETRY(text) GLSL_SHADER(NV50CC_STAGE_GEOMETRY, text)
#define FRAGMENT(text) GLSL_SHADER(NV50CC_STAGE_FRAGMENT, text)

/* Fields of a request, for LINK and TRY_LINK. */
#define SHADERS(...)                                                                               \
    .shaders = (struct nv50cc_shader[]){__VA_ARGS__},                                              \
    .shader_count = ARRAY_LENGTH(((struct nv50cc_shader[]){__VA_ARGS__}))
#define WITHOUT_PASS(name) .disabled_passes = (const char *[]){name}, .disabled_pass_count = 1
#define TRY_LINK(...) try_link(&(struct nv50cc_request){__VA_ARGS__})
#define LINK(...) must_link(&(struct nv50cc_request){__VA_ARGS__})

#define assert_link_error(part, ...) assert_contains(link_errors(TRY_LINK(__VA_ARGS__)), part)

struct link_result {
    struct nv50cc_reply reply;
    struct linked_program program;
};

const struct link_result *try_link(const struct nv50cc_request *request);
/* Fails the test, showing the logs, if the program is refused. */
const struct link_result *must_link(const struct nv50cc_request *request);
/* Fails the test unless every shader compiled and the link did not. */
const char *link_errors(const struct link_result *result);

/* Among uniforms and state references; NULL if absent. */
const struct nv50cc_uniform *find_linked_uniform(const struct link_result *result,
                                                 const char *name);
/* These fail the test if the name is absent. */
const struct nv50cc_uniform *linked_uniform(const struct link_result *result, const char *name);
const struct nv50cc_port *linked_port(const struct link_result *result, const char *name);

/* The channels of a stage's input or output with that semantic; 0 if there is none. */
unsigned linked_input_mask(const struct link_result *result, enum nv50cc_stage stage,
                           enum nv50cc_semantic semantic, unsigned index);
unsigned linked_output_mask(const struct link_result *result, enum nv50cc_stage stage,
                            enum nv50cc_semantic semantic, unsigned index);

#endif
