/* Which GLSL a shader is written in: its version, profile and extensions, and so its features. */
#ifndef FRONTEND_GLSL_LANGUAGE_H
#define FRONTEND_GLSL_LANGUAGE_H

#include "api/settings.h"
#include "util/text.h"

enum extension {
#define EXTENSION(name, where) EXTENSION_##name,
#include "frontend/glsl/extensions.def"
#undef EXTENSION
    EXTENSION_COUNT
};

enum feature {
#define FEATURE(id, desktop, es, extensions) FEATURE_##id,
#include "frontend/glsl/features.def"
#undef FEATURE
    FEATURE_COUNT
};

struct feature_rule {
    uint16_t since[2]; /* desktop, then ES */
    uint64_t extensions;
};

extern const struct feature_rule feature_rules[FEATURE_COUNT];

struct language {
    const struct settings *settings;
    enum nv50cc_stage stage;
    unsigned version; /* such as 120 */
    bool is_es;
    bool is_compatibility; /* has the fixed-function built-ins */
    /* A bit for each enum extension. */
    uint64_t enabled;
    uint64_t warned;
};

static inline bool
language_option(const struct language *language, enum option_id option)
{
    return language->settings->options[option];
}

/* A version of 0 is never reached. */
static inline bool
language_reaches(const struct language *language, unsigned desktop, unsigned es)
{
    return language->version > (language->is_es ? es : desktop) - 1;
}

static inline bool
feature_is_in_120_subset(enum feature feature)
{
    return feature >= FEATURE_IMPLICIT_CONVERSIONS && feature <= FEATURE_ARRAY_OUT_PARAMETERS;
}

static inline bool
language_meets(const struct language *language, const struct feature_rule *rule)
{
    return language->version > rule->since[language->is_es] - 1u ||
           (rule->extensions & language->enabled);
}

static inline bool
language_has(const struct language *language, enum feature feature)
{
    return language_meets(language, &feature_rules[feature]) ||
           (feature_is_in_120_subset(feature) && !language->is_es &&
            language_option(language, OPTION_GLSL_120_IN_110));
}

static inline bool
language_enables(const struct language *language, enum extension extension)
{
    return language->enabled >> extension & 1;
}

/* By its name with GL_; NV50CC_NONE if it is none of ours. */
int extension_find(const char *name, size_t length);
const char *extension_name(enum extension extension);

/* Whether this chip offers it to this version, in a context of this profile. */
bool extension_is_offered(const struct language *language, enum extension extension,
                          enum nv50cc_profile profile);

uint64_t language_offered_extensions(const struct language *language);

/* Such as "GLSL 1.20" or "GLSL ES 3.00". */
const char *version_name(struct arena *arena, unsigned version, bool is_es);

/* What would meet the rule for this shader, such as "GLSL 1.30 or GL_EXT_gpu_shader4". Empty if
 * nothing would. */
const char *language_remedies(struct arena *arena, const struct language *language,
                              const struct feature_rule *rule, bool is_in_120_subset);

const char *glsl_stage_name(enum nv50cc_stage stage);

#endif
