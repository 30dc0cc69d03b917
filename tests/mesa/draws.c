/* Draws random programs twice, and compares:
 *
 *     draws reference FIRST_SEED COUNT >FILE                   on llvmpipe
 *     nv50cc-gl --shim CHIPSET draws replay FIRST_SEED COUNT <FILE
 *
 * The second captures what the driver would have the card do, and does it on the simulator. */
#include "tests/differential/script.h"
#include "tests/mesa/capture.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A random program's three results. */
enum { RESULT_EXACT, RESULT_BITS, RESULT_ROUGH, RESULT_COUNT };

static bool
start_driver(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    return eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
           eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                          eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL));
}

static bool
words_agree(const struct scene *scene, size_t index, uint32_t wanted, uint32_t got)
{
    size_t result = scene->side ? index / 4 / scene->side / scene->side : index / 4 % RESULT_COUNT;
    float a = bits_to_float(wanted), b = bits_to_float(got);
    if (wanted == got || result == RESULT_BITS)
        return wanted == got;
    return fabsf(a - b) <= (result == RESULT_ROUGH ? 0.002F * fmaxf(1, fabsf(a)) : 0);
}

/* Only one stage of a random program has samplers, and Mesa numbers them as GL lists them. */
static void
bind_textures(struct replay *replay, struct scene *scene, const struct reference *drawn)
{
    size_t slot = 0;
    for_each_item (uniform, &drawn->uniforms) {
        if (uniform->type->base != BASE_SAMPLER)
            continue;
        unsigned unit = scene_texture_unit(scene, uniform->name, uniform->type);
        replay->textures[slot++] = &scene->textures.items[unit].texture;
    }
}

/* Gives NULL, or what went wrong. */
static const char *
judge(struct scene *scene, const struct chip *chip)
{
    size_t count = scene_word_count(scene);
    uint32_t *wanted = ARENA_JUNK_ARRAY(scene->arena, uint32_t, count);
    if (fread(wanted, sizeof *wanted, count, stdin) != count)
        errx(2, "the reference is cut short");

    struct replay replay = {scene->arena,
                            .chip = chip,
                            .side = scene->side,
                            .target_count = scene->target_count,
                            .words = ARENA_ARRAY(scene->arena, uint32_t, count),
                            .word_count = count};
    capture_next_draw(scene->arena, &replay.draw);
    struct reference drawn = llvmpipe_draw(scene);
    glFinish();
    if (drawn.error || !replay.draw)
        return drawn.error ?: "the driver drew nothing";

    bind_textures(&replay, scene, &drawn);
    if (!replay_draw(&replay))
        return arena_printf(scene->arena, "%s", replay.fault.message);
    for (size_t i = 0; i < count; i++)
        if (!words_agree(scene, i, wanted[i], replay.words[i]))
            return arena_printf(scene->arena, "word %zu is 0x%x, not 0x%x", i, replay.words[i],
                                wanted[i]);
    return NULL;
}

static const char *
write_reference(struct scene *scene)
{
    struct reference reference = llvmpipe_draw(scene);
    if (!reference.error)
        fwrite(reference.words, sizeof *reference.words, scene_word_count(scene), stdout);
    return reference.error;
}

int
main(int argc, char **argv)
{
    struct arena arena;
    if (argc != 4 || !arena_create(&arena, 1 << 30))
        errx(2, "usage: draws reference|replay FIRST_SEED COUNT");
    bool replays = !strcmp(argv[1], "replay");
    int chip = chip_of_chipset(strtoul(getenv("NOUVEAU_CHIPSET") ?: "a3", NULL, 16));
    if (chip == NV50CC_NONE || (replays ? !start_driver() : !llvmpipe_start()))
        errx(2, "cannot make a GL context");

    unsigned long first = strtoul(argv[2], NULL, 10), count = strtoul(argv[3], NULL, 10),
                  faults = 0;
    for (unsigned long seed = first; seed < first + count; seed++) {
        struct arena scratch = arena;
        struct random_program program = generate_program(&scratch, seed);
        struct scene scene = scene_of_program(&scratch, seed, &program);
        const char *fault = replays ? judge(&scene, &chips[chip]) : write_reference(&scene);
        if (fault)
            warnx("seed %lu: %s", seed, fault);
        faults += fault != NULL;
    }
    if (replays)
        printf("%lu of %lu draws agree with llvmpipe on %s\n", count - faults, count,
               chips[chip].name);
    return faults > 0;
}
