/* From the paths on a command line to programs. */
#ifndef CLIENT_CLI_LOAD_H
#define CLIENT_CLI_LOAD_H

#include "client/cli/commands.h"
#include "client/inputs/program.h"

struct load_error {
    const char *message; /* NULL on success; it names the file */
    int status;          /* to exit with */
};

/* Reads the files as one program, in the order of their stages. */
struct load_error load_program(struct arena *arena, const struct request_flags *flags,
                               struct operands paths, struct program *program);

/* Replaces each folder by the shader files under it, in the order of their names. Links are
 * followed. What cannot be read is complained of, and clears `complete`. */
struct operands find_shader_files(struct arena *arena, struct operands paths, bool with_recordings,
                                  bool *complete);

/* Whether a shader file or a recording is there, which a forgotten argument must not destroy. */
bool holds_shaders(const char *path);

struct groups {
    struct operands *items;
    size_t count;
};

/* Pairs stage files whose names differ only in the stage. Any other file stands alone. */
struct groups group_into_programs(struct arena *arena, struct operands paths);

#endif
