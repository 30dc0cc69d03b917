/* The [test] section of a .shader_test: its commands, and the state that they share. */
#ifndef TESTS_RUNNER_SCRIPT_SCRIPT_H
#define TESTS_RUNNER_SCRIPT_SCRIPT_H

#include "tests/runner/gl/context.h"
#include "tests/runner/script/requirements.h"
#include "tests/runner/script/scanner.h"

#define UNUSED __attribute__((unused))

struct script;

/* `form` tells apart the commands that share a function. */
typedef void command_function(struct script *script, struct scanner *arguments, int form);

struct command {
    const char *words;
    command_function *run;
    int form;
    /* Runs before the program is linked, to say what the command will need. */
    command_function *survey;
};

/* Each ends with an empty row. The first row that matches is taken. */
extern const struct command draw_commands[], framebuffer_commands[], probe_commands[],
    query_commands[], state_commands[], texture_commands[], uniform_commands[];

struct step {
    const struct command *command;
    struct line arguments;
    bool is_listable; /* in a display list; probes and queries are not */
};

struct script {
    struct trial *trial;
    struct requirements requirements;
    struct context *context;

    const char *link_error; /* NULL if every program linked */
    bool expects_link_error;
    struct gl_program *active_program; /* the one that `uniform` writes to */
    uint32_t block_element;

    uint32_t vertex_count; /* of [vertex data]; 0 without it */
    VECTOR(uint32_t) elements;

    float tolerance[4];
    struct texel clear_color;
    float clear_depth;
    bool clears_color, clears_depth;

    uint8_t *watched_quads; /* of the window; NULL once every pixel may matter */

    VECTOR(struct step) list; /* the one display list */
    bool records_list, only_records;
};

/* Fails if the link did. */
struct gl_program *script_program(struct script *script);

/* A format that we lack skips the test. */
struct format read_format(struct scanner *arguments);

/* Reads [vertex data] and [elements]. */
void read_vertex_data(struct script *script);

/* A survey for a command that may read any pixel. */
void watch_every_pixel(struct script *script, struct scanner *arguments, int form);

/* Writes the first colour of the framebuffer that probes read. */
void write_png(struct script *script, const char *path);

#endif
