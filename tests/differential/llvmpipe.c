#include "tests/differential/llvmpipe.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdlib.h>

enum { LONGEST_NAME = 256, LONGEST_LOG = 2048 };

struct drawing {
    struct scene *scene;
    struct arena *arena;
    GLuint program;
    struct reference reference;
    uint8_t **blocks;
    VECTOR(GLuint) buffers;
    VECTOR(GLuint) textures;
};

const char *
llvmpipe_start(void)
{
    /* Optimising is most of LLVM's time. The other flags turn off shortcuts in sampling. */
    setenv("GALLIVM_PERF", "nopt,no_quad_lod,no_rho_approx,no_aos_sampling", false);
    setenv("GALLIUM_DRIVER", "llvmpipe", false);
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", true);
    setenv("MESA_EXTENSION_OVERRIDE", "-GL_ARB_gpu_shader5", true); /* games test its macro */
    setenv("LP_NUM_THREADS", "0", true);
    setenv("LP_NATIVE_VECTOR_WIDTH", "128", false); /* quicker to compile for */
    setenv("MESA_SHADER_CACHE_DISABLE", "true", false);

    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return NULL;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return NULL;
    return (const char *)glGetString(GL_RENDERER);
}

static bool
link_program(struct drawing *drawing)
{
    static const GLenum kinds[] = {GL_VERTEX_SHADER, GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER};
    const struct scene *scene = drawing->scene;
    char log[LONGEST_LOG] = "";
    GLint succeeded = true;
    for (size_t index = 0; index < scene->shader_count && succeeded; index++) {
        const struct nv50cc_shader *given = &scene->shaders[index];
        GLuint shader = glCreateShader(kinds[given->stage]);
        glShaderSource(shader, 1, &given->source.data, &(GLint){given->source.size});
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &succeeded);
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        glAttachShader(drawing->program, shader);
        glDeleteShader(shader);
    }
    for_each_item (output, &scene->outputs)
        glBindFragDataLocationIndexed(drawing->program, output->location, output->index,
                                      output->name);
    if (succeeded) {
        glTransformFeedbackVaryings(drawing->program, scene->captured_count, scene->captured,
                                    GL_INTERLEAVED_ATTRIBS);
        glLinkProgram(drawing->program);
        glGetProgramiv(drawing->program, GL_LINK_STATUS, &succeeded);
        glGetProgramInfoLog(drawing->program, sizeof log, NULL, log);
    }
    if (!succeeded)
        drawing->reference.error = arena_printf(drawing->arena, "%s", log);
    return succeeded;
}

static GLint
program_number(const struct drawing *drawing, GLenum name)
{
    GLint number = 0;
    glGetProgramiv(drawing->program, name, &number);
    return number;
}

static GLuint
new_buffer(struct drawing *drawing, const void *bytes, size_t size)
{
    GLuint *buffer = VECTOR_APPEND(drawing->arena, &drawing->buffers);
    glCreateBuffers(1, buffer);
    glNamedBufferData(*buffer, size, bytes, GL_STATIC_DRAW);
    return *buffer;
}

/* ---- Uniforms ---- */

static GLint
uniform_number(const struct drawing *drawing, GLuint index, GLenum name)
{
    GLint number = 0;
    glGetActiveUniformsiv(drawing->program, 1, &index, name, &number);
    return number;
}

static void
set_plain_uniform(GLint location, const struct gl_type *type, const void *words)
{
    static const PFNGLUNIFORM1FVPROC floats[] = {glUniform1fv, glUniform2fv, glUniform3fv,
                                                 glUniform4fv};
    static const PFNGLUNIFORM1IVPROC ints[] = {glUniform1iv, glUniform2iv, glUniform3iv,
                                               glUniform4iv};
    static const PFNGLUNIFORM1UIVPROC uints[] = {glUniform1uiv, glUniform2uiv, glUniform3uiv,
                                                 glUniform4uiv};
    static const PFNGLUNIFORMMATRIX2FVPROC matrices[3][3] = {
        {glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv},
        {glUniformMatrix3x2fv, glUniformMatrix3fv, glUniformMatrix3x4fv},
        {glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv},
    };
    if (type->columns > 1)
        matrices[type->columns - 2][type->rows - 2](location, 1, false, words);
    else if (type->base == BASE_FLOAT)
        floats[type->rows - 1](location, 1, words);
    else if (type->base == BASE_UINT)
        uints[type->rows - 1](location, 1, words);
    else
        ints[type->rows - 1](location, 1, words);
}

static void
set_block_member(struct drawing *drawing, GLuint index, const struct gl_type *type,
                 unsigned element, const uint32_t *words)
{
    uint8_t *start = drawing->blocks[uniform_number(drawing, index, GL_UNIFORM_BLOCK_INDEX)] +
                     uniform_number(drawing, index, GL_UNIFORM_OFFSET) +
                     element * uniform_number(drawing, index, GL_UNIFORM_ARRAY_STRIDE);
    size_t stride = uniform_number(drawing, index, GL_UNIFORM_MATRIX_STRIDE);
    bool row_major = uniform_number(drawing, index, GL_UNIFORM_IS_ROW_MAJOR);
    for (size_t column = 0; column < type->columns; column++)
        for (size_t row = 0; row < type->rows; row++)
            memcpy(start + (row_major ? row * stride + 4 * column : column * stride + 4 * row),
                   words++, sizeof *words);
}

/* Gives whether there was one. */
static bool
cut_final_index(char *name)
{
    size_t length = strlen(name), suffix = strlen("[0]");
    bool has_index = length > suffix && !strcmp(name + length - suffix, "[0]");
    name[has_index ? length - suffix : length] = '\0';
    return has_index;
}

static void
set_uniform(struct drawing *drawing, GLuint index)
{
    char *name = ARENA_ARRAY(drawing->arena, char, LONGEST_NAME);
    GLint size;
    GLenum number;
    glGetActiveUniform(drawing->program, index, LONGEST_NAME, NULL, &size, &number, name);
    const struct gl_type *type = gl_type_of_number(number);
    if (!type || !strncmp(name, "gl_", strlen("gl_")))
        return;
    bool is_array = cut_final_index(name);
    VECTOR_PUSH(drawing->arena, &drawing->reference.uniforms,
                (struct active_uniform){name, type, is_array ? size : 0});

    for (GLint element = 0; element < size; element++) {
        uint32_t words[SCENE_MOST_WORDS];
        if (type->base == BASE_SAMPLER)
            words[0] = scene_texture_unit(drawing->scene, name, type);
        else
            scene_value(drawing->scene, name, element, type, words);

        const char *whole = is_array ? arena_printf(drawing->arena, "%s[%d]", name, element) : name;
        if (uniform_number(drawing, index, GL_UNIFORM_BLOCK_INDEX) >= 0)
            set_block_member(drawing, index, type, element, words);
        else
            set_plain_uniform(glGetUniformLocation(drawing->program, whole), type, words);
    }
}

static void
set_uniforms(struct drawing *drawing)
{
    GLint block_count = program_number(drawing, GL_ACTIVE_UNIFORM_BLOCKS);
    GLint *sizes = ARENA_ARRAY(drawing->arena, GLint, block_count);
    drawing->blocks = ARENA_ARRAY(drawing->arena, uint8_t *, block_count);
    for (GLint block = 0; block < block_count; block++) {
        glGetActiveUniformBlockiv(drawing->program, block, GL_UNIFORM_BLOCK_DATA_SIZE,
                                  &sizes[block]);
        drawing->blocks[block] = ARENA_ARRAY(drawing->arena, uint8_t, sizes[block]);
    }

    for (GLint index = 0; index < program_number(drawing, GL_ACTIVE_UNIFORMS); index++)
        set_uniform(drawing, index);

    for (GLint block = 0; block < block_count; block++) {
        glUniformBlockBinding(drawing->program, block, block);
        glBindBufferBase(GL_UNIFORM_BUFFER, block,
                         new_buffer(drawing, drawing->blocks[block], sizes[block]));
    }
}

/* ---- Attributes ---- */

static void
point_at_builtin(const char *name)
{
    static const char coordinates[] = "gl_MultiTexCoord";
    enum { STRIDE = 16 };
    if (!strcmp(name, "gl_Vertex")) {
        glVertexPointer(4, GL_FLOAT, STRIDE, NULL);
        glEnableClientState(GL_VERTEX_ARRAY);
    } else if (!strcmp(name, "gl_Normal")) {
        glNormalPointer(GL_FLOAT, STRIDE, NULL);
        glEnableClientState(GL_NORMAL_ARRAY);
    } else if (!strcmp(name, "gl_Color")) {
        glColorPointer(4, GL_FLOAT, STRIDE, NULL);
        glEnableClientState(GL_COLOR_ARRAY);
    } else if (!strncmp(name, coordinates, strlen(coordinates))) {
        glClientActiveTexture(GL_TEXTURE0 + name[strlen(coordinates)] - '0');
        glTexCoordPointer(4, GL_FLOAT, STRIDE, NULL);
        glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    }
}

static void
set_attribute(struct drawing *drawing, GLuint index)
{
    const struct scene *scene = drawing->scene;
    char name[LONGEST_NAME];
    GLint size;
    GLenum number;
    glGetActiveAttrib(drawing->program, index, sizeof name, NULL, &size, &number, name);
    const struct gl_type *type = gl_type_of_number(number);
    GLint location = glGetAttribLocation(drawing->program, name);

    for (unsigned column = 0; type && column < type->columns; column++) {
        uint32_t *words = ARENA_ARRAY(drawing->arena, uint32_t, 4 * scene->vertex_count);
        for (unsigned vertex = 0; vertex < scene->vertex_count; vertex++)
            scene_attribute(scene, name, vertex, type, column, words + 4 * vertex);
        glBindBuffer(GL_ARRAY_BUFFER, new_buffer(drawing, words, (size_t)16 * scene->vertex_count));
        if (location < 0) {
            point_at_builtin(name);
            continue;
        }
        glEnableVertexAttribArray(location + column);
        if (type->base == BASE_FLOAT)
            glVertexAttribPointer(location + column, 4, GL_FLOAT, false, 0, NULL);
        else
            glVertexAttribIPointer(location + column, 4, GL_INT, 0, NULL);
    }
}

/* ---- Textures ---- */

static void
upload_level(struct drawing *drawing, GLenum target, const struct sim_texture *texture,
             unsigned number)
{
    const struct sim_level *level = &texture->levels[number];
    size_t face_size = (size_t)level->width * level->height, texel_words = 4;
    GLenum stored = texture->integer ? GL_RGBA32I : GL_RGBA32F;
    GLenum format = texture->integer ? GL_RGBA_INTEGER : GL_RGBA;
    GLenum type = texture->integer ? GL_INT : GL_FLOAT;
    const uint32_t *words = level->texels;
    if (texture->compares) {
        uint32_t *depths = ARENA_JUNK_ARRAY(drawing->arena, uint32_t, face_size * level->depth);
        for (size_t texel = 0; texel < face_size * level->depth; texel++)
            depths[texel] = words[4 * texel];
        words = depths;
        texel_words = 1;
        stored = GL_DEPTH_COMPONENT32F;
        format = GL_DEPTH_COMPONENT;
    }

    if (target == GL_TEXTURE_1D)
        glTexImage1D(target, number, stored, level->width, 0, format, type, words);
    else if (target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY)
        glTexImage3D(target, number, stored, level->width, level->height, level->depth, 0, format,
                     type, words);
    else
        for (unsigned face = 0; face < level->depth; face++)
            glTexImage2D(level->depth > 1 ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, number,
                         stored, level->width, level->height, 0, format, type,
                         words + face * face_size * texel_words);
}

/* Takes only the state that scenes use: one filter, and one wrap, to repeat or to the edge. */
static GLuint
bind_texture(struct drawing *drawing, unsigned unit, const struct sim_texture *texture)
{
    static const GLenum targets[TARGET_COUNT] = {
        [TARGET_1D] = GL_TEXTURE_1D,         [TARGET_2D] = GL_TEXTURE_2D,
        [TARGET_3D] = GL_TEXTURE_3D,         [TARGET_RECT] = GL_TEXTURE_RECTANGLE,
        [TARGET_CUBE] = GL_TEXTURE_CUBE_MAP, [TARGET_2D_ARRAY] = GL_TEXTURE_2D_ARRAY,
    };
    GLenum target = targets[texture->target];
    GLuint *name = VECTOR_APPEND(drawing->arena, &drawing->textures);
    glGenTextures(1, name);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, *name);
    for (unsigned level = 0; level < texture->level_count; level++)
        upload_level(drawing, target, texture, level);

    GLenum filter = texture->mag_filter == SIM_FILTER_LINEAR ? GL_LINEAR : GL_NEAREST;
    bool repeats = texture->wrap[0] == SIM_WRAP_REPEAT && target != GL_TEXTURE_CUBE_MAP;
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER,
                    texture->mip_filter ? GL_NEAREST_MIPMAP_NEAREST : filter);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, repeats ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, repeats ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_WRAP_R, repeats ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_COMPARE_MODE,
                    texture->compares ? GL_COMPARE_REF_TO_TEXTURE : GL_NONE);
    glTexParameteri(target, GL_TEXTURE_COMPARE_FUNC, GL_NEVER + texture->comparison);
    return *name;
}

/* ---- Drawing ---- */

static void
attach_targets(struct drawing *drawing)
{
    const struct scene *scene = drawing->scene;
    unsigned side = MAX(scene->side, 1); /* even a capture needs a complete framebuffer */
    GLenum attachments[SCENE_TARGETS];
    for (unsigned target = 0; target < MAX(scene->target_count, 1); target++) {
        struct sim_texture blank = {SIM_TEXTURE_2D, scene->integer_targets >> target & 1};
        scene_add_level(drawing->arena, &blank, side, side, 1);
        attachments[target] = GL_COLOR_ATTACHMENT0 + target;
        glFramebufferTexture(GL_FRAMEBUFFER, attachments[target],
                             bind_texture(drawing, scene->textures.count, &blank), 0);
    }
    glDrawBuffers(scene->target_count, attachments);
    glViewport(0, 0, side, side);
}

static void
draw_pixels(struct drawing *drawing)
{
    const struct scene *scene = drawing->scene;
    glDrawArrays(GL_TRIANGLES, 0, scene->vertex_count);
    for (unsigned target = 0; target < scene->target_count; target++) {
        bool integer = scene->integer_targets >> target & 1;
        glReadBuffer(GL_COLOR_ATTACHMENT0 + target);
        glReadPixels(0, 0, scene->side, scene->side, integer ? GL_RGBA_INTEGER : GL_RGBA,
                     integer ? GL_INT : GL_FLOAT,
                     drawing->reference.words + 4 * target * scene->side * scene->side);
    }
}

static void
capture_vertices(struct drawing *drawing)
{
    const struct scene *scene = drawing->scene;
    size_t size = 4 * scene_word_count(scene);
    GLuint buffer = new_buffer(drawing, drawing->reference.words, size);
    bool has_geometry = scene->shaders[scene->shader_count - 1].stage == NV50CC_STAGE_GEOMETRY;
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(has_geometry ? GL_TRIANGLES : GL_POINTS, 0, scene->vertex_count);
    glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD);
    glGetNamedBufferSubData(buffer, 0, size, drawing->reference.words);
}

static void
draw(struct drawing *drawing)
{
    const struct scene *scene = drawing->scene;
    GLuint arrays, framebuffer;
    glGenVertexArrays(1, &arrays);
    glBindVertexArray(arrays);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glUseProgram(drawing->program);

    set_uniforms(drawing);
    for (GLint index = 0; index < program_number(drawing, GL_ACTIVE_ATTRIBUTES); index++)
        set_attribute(drawing, index);
    for (unsigned unit = 0; unit < scene->textures.count; unit++)
        bind_texture(drawing, unit, &scene->textures.items[unit].texture);
    attach_targets(drawing);

    drawing->reference.words = ARENA_ARRAY(drawing->arena, uint32_t, scene_word_count(scene));
    if (scene->captured_count)
        capture_vertices(drawing);
    else
        draw_pixels(drawing);

    glUseProgram(0);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteVertexArrays(1, &arrays);
    glDeleteBuffers(drawing->buffers.count, drawing->buffers.items);
    glDeleteTextures(drawing->textures.count, drawing->textures.items);
}

struct reference
llvmpipe_draw(struct scene *scene)
{
    struct drawing drawing = {scene, scene->arena, glCreateProgram()};
    if (link_program(&drawing))
        draw(&drawing);
    glDeleteProgram(drawing.program);

    GLenum error = glGetError();
    if (error)
        drawing.reference.error = arena_printf(scene->arena, "GL error 0x%x", error);
    return drawing.reference;
}
