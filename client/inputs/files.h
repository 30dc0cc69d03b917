/* Input files as text, and the sections of a .shader_test. */
#ifndef CLIENT_INPUTS_FILES_H
#define CLIENT_INPUTS_FILES_H

#include "api/nv50cc.h"
#include "util/text.h"

struct section {
    const char *name; /* what is between the brackets, such as "vertex shader" or "test" */
    const char *text; /* the lines below the heading */
    size_t size;
    uint32_t first_line; /* of `text` in its file, from 1 */
};

/* All text is terminated, lacks a byte order mark, and ends its lines in '\n' alone. */
struct input_file {
    const char *path; /* as given */
    const char *text;
    size_t size;
    bool is_shader_test; /* by its name, or else by its first heading */
    VECTOR(struct section) sections;
};

/* Reads a file, or standard input for "-". Gives NULL, or the cause of the failure, which names
 * the file. */
const char *input_file_read(struct arena *arena, const char *path, struct input_file *file);

/* The same for text that is at hand; `path` only names it and tells its kind. */
const char *input_file_from_text(struct arena *arena, const char *path, const char *bytes,
                                 size_t size, struct input_file *file);

/* The first section of that name, or NULL. */
const struct section *input_file_section(const struct input_file *file, const char *name);

/* A file's bytes as they are, terminated. Gives what input_file_read does. */
const char *read_bytes(struct arena *arena, const char *path, size_t limit,
                       struct nv50cc_bytes *bytes);

/* In either case. */
bool has_extension(const char *path, const char *extension);

#endif
