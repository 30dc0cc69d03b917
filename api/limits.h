/* The stated limits: the service's, then the hardware's. */
#ifndef API_LIMITS_H
#define API_LIMITS_H

enum {
    LIMIT_REQUEST_BYTES = 16 << 20,
    LIMIT_NESTING = 256,
    LIMIT_OPERATIONS = 1 << 19, /* live scalar ones in a stage: 4 for each instruction that fits */
    LIMIT_COMPILE_SECONDS = 10,
    LIMIT_COMPILE_BYTES = 512 << 20,
};

enum {
    LIMIT_CODE_BYTES = 512 << 10,
    LIMIT_LOCAL_BYTES = 64 << 10,
    LIMIT_REGISTERS = 128,
    LIMIT_CONSTANT_BUFFERS = 14, /* the default block, then uniform blocks */
    LIMIT_CONSTANT_BUFFER_BYTES = 64 << 10,
    LIMIT_TEXTURES = 16, /* in one stage */
    LIMIT_ATTRIBUTES = 16,
    LIMIT_OUTPUTS = 16,         /* vectors, of a vertex or geometry shader */
    LIMIT_FRAGMENT_INPUTS = 15, /* vectors */
    LIMIT_DRAW_BUFFERS = 8,
    LIMIT_CLIP_DISTANCES = 8,
    LIMIT_GEOMETRY_VERTICES = 1024,
};

#endif
