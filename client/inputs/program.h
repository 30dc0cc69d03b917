/* Turns input files into one request:
 *
 *     struct program program = program_start(arena, &flags.request);
 *     input_file_read(arena, path, &file) ?: program_add_file(&program, &file, flags.stage);
 *     nv50cc_compile(client, &program.request, &flags.call);
 */
#ifndef CLIENT_INPUTS_PROGRAM_H
#define CLIENT_INPUTS_PROGRAM_H

#include "client/inputs/files.h"

/* The profile of a base request that leaves the choice to the files. */
enum { PROFILE_FROM_FILES = 0xff };

/* Where a shader came from, for diagnostics. */
struct origin {
    const char *path;
    uint32_t first_line;  /* of the shader's own text in that file */
    uint32_t added_lines; /* that we put before it: 1 for the #version that [require] implies */
};

struct program {
    struct arena *arena;
    struct nv50cc_request request; /* whole after each call, and the caller's to change */
    bool profile_given;
    VECTOR(struct nv50cc_shader) shaders;
    VECTOR(struct origin) origins; /* one for each shader */
    VECTOR(struct nv50cc_include) includes;
    VECTOR(const char *) include_paths;
};

/* `base` gives every field but the shaders and includes. */
struct program program_start(struct arena *arena, const struct nv50cc_request *base);

/* Adds the shaders of a stage file, a .shader_test, IR, a log or TGSI. `stage` is an enum
 * nv50cc_stage for a file whose name does not tell, or NV50CC_NONE. Gives NULL, or the cause of
 * the failure, which names the file.
 *
 * In a .shader_test, [require] gives the #version of shaders that lack one, SSO ENABLED makes the
 * program separable, and the profile is ES, core or compatibility as piglit would choose. One
 * without a [test] section is a capture, and gets a core profile only by GL CORE. */
const char *program_add_file(struct program *program, const struct input_file *file, int stage);

/* The stage that a file's name tells ("a.frag", "a.vs", "a.vert.ir"), or NV50CC_NONE. */
int stage_of_path(const char *path);

/* The stage of "fragment", "frag" or "fs" and the like, or NV50CC_NONE. */
int stage_of_name(const char *name);

/* "vertex", "geometry", "fragment", "tessellation control" and so on. */
const char *stage_name(enum nv50cc_stage stage);

#endif
