/* Seeded random TGSI, with all the passes, with some, and under each depth of IF. Products are by
 * powers of two, so results do not depend on what is fused. TGSI_TEST_SEEDS asks for more. */
#include "tests/support/random.h"
#include "tests/support/tgsi_text.h"

#include "api/settings.h"
#include "util/text.h"

#include <stdlib.h>

/* TEMP[7] holds comparisons, TEMP[8] indices, and TEMP[9] loop counters. */
enum { VALUE_TEMPORARIES = 7, DEEPEST = 4 };

struct generator {
    struct random random;
    struct text text;
    unsigned latest; /* the temporary written last */
    unsigned temporaries;
    unsigned loops;
};

#define PICK(generator, ...)                                                                       \
    ((const char *const[]){__VA_ARGS__})[random_below(                                             \
        &(generator)->random, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]

static void
add(struct generator *generator, const char *text)
{
    text_append_string(&generator->text, text);
}

static void
add_swizzle(struct generator *generator)
{
    add(generator,
        PICK(generator, "", "", "", ".xxxx", ".yyyy", ".wwww", ".yxwz", ".zwxy", ".xyxy", ".wzzx"));
}

static void
add_source(struct generator *generator)
{
    struct random *random = &generator->random;
    const char *bar = random_percent(random, 8) ? "|" : "";
    text_printf(&generator->text, "%s%s", random_percent(random, 12) ? "-" : "", bar);
    if (random_percent(random, 65))
        text_printf(&generator->text, "TEMP[%u]",
                    random_percent(random, 50) ? generator->latest
                                               : random_below(random, generator->temporaries));
    else
        add(generator,
            PICK(generator, "IN[0]", "IN[1]", "IN[2]", "IN[0]", "IMM[0]", "IMM[0]", "CONST[0][1]",
                 "CONST[0][ADDR[0].x+2]", "TEMP[13]", "TEMP[ADDR[0].x+12](1)"));
    add_swizzle(generator);
    add(generator, bar);
}

/* In the pattern, %D is a destination, %S a source, %K a constant and %C a comparison's result. */
static void
add_pattern(struct generator *generator, const char *pattern)
{
    unsigned written = generator->latest;
    for (; *pattern; pattern++) {
        if (*pattern != '%') {
            text_append(&generator->text, pattern, 1);
        } else if (*++pattern == 'S') {
            add_source(generator);
        } else if (*pattern == 'K' || *pattern == 'C') {
            add(generator, *pattern == 'K' ? "IMM[0]" : "TEMP[7]");
            add_swizzle(generator);
        } else {
            written = random_below(&generator->random, generator->temporaries);
            if (random_percent(&generator->random, 85))
                text_printf(&generator->text, "TEMP[%u]", written);
            else
                add(generator,
                    PICK(generator, "OUT[0]", "OUT[1]", "TEMP[12]", "TEMP[ADDR[0].x+13](1)"));
            add(generator, PICK(generator, "", "", "", ".x", ".y", ".w", ".xy", ".zw", ".xyz"));
        }
    }
    generator->latest = written;
}

static void add_block(struct generator *generator, unsigned depth);

static void
add_if(struct generator *generator, unsigned depth)
{
    add_pattern(generator, PICK(generator, "FSLT TEMP[7], %S, %S; UIF %C;", "UIF %C;", "IF %S;"));
    add_block(generator, depth + 1);
    if (random_percent(&generator->random, 30))
        add(generator,
            generator->loops ? PICK(generator, "BRK;", "CONT;") : PICK(generator, "RET;", "", ""));
    if (random_percent(&generator->random, 50)) {
        add(generator, "ELSE;");
        add_block(generator, depth + 1);
    }
    add(generator, "ENDIF;");
}

static void
add_loop(struct generator *generator, unsigned depth)
{
    char lane = "xy"[generator->loops++];
    text_printf(&generator->text,
                "MOV TEMP[9].%c, IMM[1].xxxx; BGNLOOP; UADD TEMP[9].%c, TEMP[9], IMM[1].yyyy;"
                "ISLT TEMP[10].x, IMM[1].zzzz, TEMP[9].%c; UIF TEMP[10].xxxx; BRK; ENDIF;",
                lane, lane, lane);
    add_block(generator, depth + 1);
    add(generator, "ENDLOOP;");
    generator->loops--;
}

static void
add_block(struct generator *generator, unsigned depth)
{
    for (int count = random_between(&generator->random, 1, depth ? 4 : 14); count; count--) {
        unsigned choice = depth < DEEPEST ? random_below(&generator->random, 100) : 100;
        if (choice < 16)
            add_if(generator, depth);
        else if (choice < 21 && generator->loops < 2)
            add_loop(generator, depth);
        else
            add_pattern(generator, PICK(generator, "MOV %D, %S;", "MOV %D, %S;", "MOV %D, %S;",
                                        "MOV %D, %K;", "MOV_SAT %D, %S;", "ADD %D, %S, %S;",
                                        "ADD %D, %S, %S;", "MUL %D, %S, %K;", "MUL %D, %K, %S;",
                                        "MAX %D, %S, %K;", "MIN %D, %S, %K;", "DP2 %D, %S, %K;",
                                        "CMP %D, %S, %S, %S;", "UCMP %D, %C, %S, %S;",
                                        "FSLT TEMP[7], %S, %K;", "FSNE TEMP[7].xy, %S, %S;",
                                        "NOT TEMP[7], %C;", "AND %D, %C, IMM[0].yyyy;",
                                        "AND TEMP[8], %C, IMM[1].yyyy; UARL ADDR[0].x, TEMP[8];"));
    }
}

static const char *
random_shader(struct generator *generator)
{
    generator->temporaries = random_between(&generator->random, 2, VALUE_TEMPORARIES);
    add(generator, "MOV TEMP[12], IN[0]; MOV TEMP[13], IN[1]; MOV TEMP[14], IN[2];"
                   "MOV OUT[0], IN[0]; MOV OUT[1], IN[1];");
    add_block(generator, 0);
    add_pattern(generator, "MOV OUT[0].xy, %S; MOV OUT[0].zw, %S; MOV OUT[1].xyz, %S");
    return tgsi_vertex_shader(text_string(&generator->text));
}

static const char *
random_passes(struct random *random)
{
    struct text kept = {.arena = test_arena()};
    for (unsigned pass = 0; pass < PASS_COUNT; pass++)
        if (random_percent(random, 60))
            text_printf(&kept, "%s ", pass_table[pass].name);
    return tgsi_passes_but(text_string(&kept));
}

static int
deepest_if(const char *listing)
{
    int depth = 0;
    int deepest = 0;
    for (const char *next = listing; (next = strstr(next, "IF")); next++) {
        depth += next[-1] == 'D' ? -1 : 1;
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

TEST(random_programs_keep_their_results)
{
    const char *wanted = getenv("TGSI_TEST_SEEDS");
    unsigned long seed_count = wanted ? strtoul(wanted, NULL, 10) : 60;
    for (unsigned long seed = 0; seed < seed_count; seed++) {
        arena_reset(test_arena());
        struct generator generator = {.random = {seed}, .text = {.arena = test_arena()}};
        const char *shader = random_shader(&generator);
        const char *disabled = random_passes(&generator.random);
        int depth = 1 + seed % 2;
        if (wanted)
            print_message("seed %lu, without %s\n", seed, disabled);

        assert_tgsi_keeps_results(shader, NULL, NULL);
        assert_tgsi_keeps_results(shader, "extended_swizzles", disabled);
        const char *options = arena_printf(test_arena(), "max_if_depth=%d lower_saturate", depth);
        assert_in_range(deepest_if(assert_tgsi_keeps_results(shader, options, NULL)), 0, depth);
    }
}
