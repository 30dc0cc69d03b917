#include "tests/support/tgsi_text.h"

#include "api/settings.h"
#include "util/text.h"

const char *
tgsi_vertex_shader(const char *instructions)
{
    struct text text = {.arena = test_arena()};
    text_append_string(&text,
                       "VERT\nDCL IN[0..2]\nDCL OUT[0], POSITION\nDCL OUT[1], GENERIC[0]\n"
                       "DCL CONST[0][0..7]\nDCL TEMP[0..11]\nDCL TEMP[12..14], ARRAY(1)\n"
                       "DCL ADDR[0]\nIMM[0] FLT32 {0, 1, 2, 0.5}\nIMM[1] INT32 {0, 1, 2, 3}\n");
    for (const char *next = instructions; *next; next++)
        text_append(&text, *next == ';' ? "\n" : next, 1);
    text_append_string(&text, strstr(instructions, "END;") ? "\n" : "\nEND\n");
    return text_string(&text);
}

const char *
tgsi_instructions(const char *listing)
{
    struct text text = {.arena = test_arena()};
    for (const char *next = listing; (next = strstr(next, ": "));) {
        next += strspn(next, ": ");
        size_t length = strcspn(next, "\n");
        if (strncmp(next, "END\n", 4) == 0)
            continue;
        text_append_string(&text, text.bytes.count ? "; " : "");
        text_append(&text, next, length);
    }
    return text_string(&text);
}

const char *
tgsi_listing(struct recipe recipe)
{
    recipe.listing = NV50CC_LISTING_TGSI;
    return assert_builds(&recipe)->reply.listing;
}

const char *
assert_tgsi_keeps_results(const char *shader, const char *options, const char *disabled_passes)
{
    const char *listing = tgsi_listing(
        (struct recipe){.vertex = shader, .options = options, .disabled_passes = disabled_passes});
    const char *none = tgsi_passes_but("");
    assert_same_results(BUILD(.vertex = shader, .disabled_passes = none),
                        BUILD(.vertex = listing, .disabled_passes = none), NV50CC_STAGE_VERTEX);
    return listing;
}

const char *
tgsi_passes_but(const char *kept)
{
    struct text text = {.arena = test_arena()};
    for (unsigned pass = PASS_TGSI_DEAD_CODE; pass <= PASS_TGSI_PACK_IMMEDIATES; pass++)
        if (!pass_table[pass].required && !strstr(kept, pass_table[pass].name))
            text_printf(&text, "%s ", pass_table[pass].name);
    return text_string(&text);
}
