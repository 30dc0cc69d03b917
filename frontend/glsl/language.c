#include "frontend/glsl/language.h"

enum offer {
    CORE = 1 << 0,
    COMPATIBILITY = 1 << 1,
    COMPATIBILITY_140 = 1 << 2, /* from GLSL 1.40 on */
    ES = 1 << 3,
    ES_300 = 1 << 4,
    ONLY_GT215 = 1 << 5,
    DESKTOP = CORE | COMPATIBILITY,
};

static const struct {
    const char *name;
    uint8_t length;
    uint8_t offer;
} extensions[EXTENSION_COUNT] = {
#define EXTENSION(name, where) {"GL_" #name, sizeof "GL_" #name - 1, where},
#include "frontend/glsl/extensions.def"
};

_Static_assert(EXTENSION_COUNT <= 64, "a set of extensions is one word");

const struct feature_rule feature_rules[FEATURE_COUNT] = {
#define WITH(name) (UINT64_C(1) << EXTENSION_##name)
#define FEATURE(id, desktop, es, extensions) {{desktop, es}, extensions},
#include "frontend/glsl/features.def"
};

int
extension_find(const char *name, size_t length)
{
    for (int id = 0; id < EXTENSION_COUNT; id++)
        if (extensions[id].length == length && !memcmp(extensions[id].name, name, length))
            return id;
    return NV50CC_NONE;
}

const char *
extension_name(enum extension extension)
{
    return extensions[extension].name;
}

bool
extension_is_offered(const struct language *language, enum extension extension,
                     enum nv50cc_profile profile)
{
    unsigned offer = extensions[extension].offer;
    if ((offer & ONLY_GT215) && !language->settings->chip->has_gather)
        return false;
    if (language->is_es)
        return offer & (language->version >= 300 ? ES | ES_300 : ES);
    if (profile == NV50CC_PROFILE_CORE)
        return offer & CORE;
    return offer & (language->version >= 140 ? COMPATIBILITY | COMPATIBILITY_140 : COMPATIBILITY);
}

uint64_t
language_offered_extensions(const struct language *language)
{
    uint64_t offered = 0;
    for (unsigned id = 0; id < EXTENSION_COUNT; id++)
        offered |= (uint64_t)extension_is_offered(language, id, language->settings->profile) << id;
    return offered;
}

const char *
version_name(struct arena *arena, unsigned version, bool is_es)
{
    return arena_printf(arena, "GLSL %s%u.%02u", is_es ? "ES " : "", version / 100, version % 100);
}

static void
add_alternative(struct text *text, const char *alternative)
{
    text_printf(text, "%s%s", text->bytes.count ? " or " : "", alternative);
}

const char *
language_remedies(struct arena *arena, const struct language *language,
                  const struct feature_rule *rule, bool is_in_120_subset)
{
    struct text remedies = {.arena = arena};
    struct text options = {.arena = arena};
    unsigned version = rule->since[language->is_es];
    if (version)
        add_alternative(&remedies, version_name(arena, version, language->is_es));
    if (version && !language->is_es)
        add_alternative(
            &options,
            option_table[is_in_120_subset ? OPTION_GLSL_120_IN_110 : OPTION_FORCE_GLSL_VERSION]
                .name);

    uint64_t offered = rule->extensions & language_offered_extensions(language);
    for_each_bit (extension, offered)
        add_alternative(&remedies, extensions[extension].name);
    if (offered)
        add_alternative(&options, option_table[OPTION_FORCE_EXTENSIONS_WARN].name);
    if (options.bytes.count)
        text_printf(&remedies, " (or the option %s)", text_string(&options));
    return text_string(&remedies);
}

const char *
glsl_stage_name(enum nv50cc_stage stage)
{
    static const char *const names[] = {
        "vertex",  "geometry", "fragment", "tessellation control", "tessellation evaluation",
        "compute",
    };
    return stage < ARRAY_LENGTH(names) ? names[stage] : "unknown";
}
