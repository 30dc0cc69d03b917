/* Finds the shaders in a text: one or more forms, or a whole MESA_GLSL=dump log. */
#ifndef FRONTEND_IR_READER_LOG_H
#define FRONTEND_IR_READER_LOG_H

#include "api/nv50cc.h"
#include "frontend/ir/reader/scanner.h"

struct form {
    struct scanner start;
    const char *end;
    enum nv50cc_stage stage; /* NV50CC_STAGE_FROM_TEXT if nothing tells */
    uint32_t shader_number;  /* from its heading; or 0 */
    bool is_own;
    bool is_linked;
    bool is_chosen;
};

struct forms {
    VECTOR(struct form) list;
};

/* The forms that make up the one program to compile. `scanner` is at the start of the text. */
struct forms ir_find_program(struct scanner scanner);

#endif
