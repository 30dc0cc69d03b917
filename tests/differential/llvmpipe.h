/* The reference: Mesa's software renderer, through EGL. */
#ifndef TESTS_DIFFERENTIAL_LLVMPIPE_H
#define TESTS_DIFFERENTIAL_LLVMPIPE_H

#include "tests/differential/scene.h"

struct active_uniform {
    const char *name; /* without a final index */
    const struct gl_type *type;
    unsigned array_size; /* 0 if not an array */
};

struct reference {
    const char *error; /* the compiler's log, if the program did not link */
    uint32_t *words;   /* scene_word_count of them */
    VECTOR(struct active_uniform) uniforms;
};

/* Makes a context for the rest of the process. Gives the renderer's name, or NULL. */
const char *llvmpipe_start(void);

struct reference llvmpipe_draw(struct scene *scene);

#endif
