/* Compiles one GLSL shader, without linking it. */
#ifndef TESTS_SUPPORT_GLSL_SOURCE_H
#define TESTS_SUPPORT_GLSL_SOURCE_H

#include "api/nv50cc.h"
#include "tests/support/test.h"

/* A zeroed one is a fragment shader on GT215, in a compatibility context. */
struct glsl_source {
    const char *text;
    const char *error; /* part of the log if it is to be refused; NULL if it is to compile */
    bool is_vertex;
    bool is_geometry;
    size_t size; /* 0 if the text is terminated */
    struct nv50cc_option option;
    struct nv50cc_request request; /* its chip, profile and includes */
};

/* These fail the test unless the source is refused or accepted as it says, and give the log. What
 * is accepted must also be valid IR. */
const char *check_glsl_source(const struct glsl_source *source);
#define CHECK_GLSL(...) check_glsl_source(&(struct glsl_source){__VA_ARGS__})

/* The tokens that the preprocessor leaves, with a space between each two. */
const char *preprocess_glsl_source(const struct glsl_source *source);
#define assert_preprocesses(expected, ...)                                                         \
    assert_string_equal(preprocess_glsl_source(&(struct glsl_source){__VA_ARGS__}), expected)

/* `count` copies of a text, in which each @ is the copy's number and each $ the next one. */
const char *repeat_numbered(const char *format, unsigned count);

#endif
