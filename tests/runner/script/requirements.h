/* What a test needs of the implementation. One that Tesla cannot meet skips the test. */
#ifndef TESTS_RUNNER_SCRIPT_REQUIREMENTS_H
#define TESTS_RUNNER_SCRIPT_REQUIREMENTS_H

#include "tests/runner/trial.h"

struct language {
    unsigned version; /* such as 130 */
    enum nv50cc_profile profile;
};

struct requirements {
    struct language language;
    uint32_t width, height;
    bool depth_buffer;
    bool separate_programs; /* one for each stage */
    bool ignores_missing_uniforms;
};

/* Reads the [require] section. */
struct requirements check_requirements(struct trial *trial, enum nv50cc_profile profile);

void require_language(struct trial *trial, struct language language);

/* `name` starts with '!' for an extension that must be absent. */
void require_extension(struct trial *trial, struct language language, const char *name);

/* A shader of that language: its #version line, then `body`. */
struct nv50cc_shader make_shader(struct arena *arena, enum nv50cc_stage stage,
                                 struct language language, const char *body);

#endif
