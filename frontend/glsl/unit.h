/* One shader on its way through the preprocessor and the parser, and its diagnostics. */
#ifndef FRONTEND_GLSL_UNIT_H
#define FRONTEND_GLSL_UNIT_H

#include "frontend/glsl/language.h"
#include "frontend/glsl/source.h"
#include "frontend/glsl/words.h"

struct unit {
    struct compilation *compilation;
    struct arena *arena;
    struct language language;
    struct sources sources;
    struct words words;
    unsigned warning_count;
    bool all_invariant; /* #pragma STDGL invariant(all) */
};

#define COLD __attribute__((cold))
/* For a large function that would make its caller save registers on the common path. */
#define NOINLINE __attribute__((noinline))

COLD void glsl_warning(struct unit *unit, uint32_t position, const char *format, ...)
    PRINTF_LIKE(3, 4);
COLD void glsl_error(struct unit *unit, uint32_t position, const char *format, ...)
    PRINTF_LIKE(3, 4);
COLD _Noreturn void glsl_fatal(struct unit *unit, uint32_t position, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* An error that names the option which would lift it. With that option, it is nothing. */
void glsl_error_unless(struct unit *unit, enum option_id option, uint32_t position,
                       const char *format, ...) PRINTF_LIKE(4, 5);

/* Refuses the shader for nesting `what` past the limit. */
COLD _Noreturn void glsl_too_deep(struct unit *unit, uint32_t position, const char *what);

/* Reports that the shader does not meet the rule for `what`, and how it could. */
COLD void glsl_report_lack(struct unit *unit, uint32_t position, const struct feature_rule *rule,
                           bool is_in_120_subset, const char *what);

/* Reports that `what` needs the feature, or warns that it uses an extension set to `warn`. */
COLD bool glsl_report_feature(struct unit *unit, uint32_t position, enum feature feature,
                              const char *what);

/* False, after an error that says how to get the feature, if the shader lacks it. */
static inline bool
glsl_require(struct unit *unit, uint32_t position, enum feature feature, const char *what)
{
    if (LIKELY(language_has(&unit->language, feature) && !unit->language.warned))
        return true;
    return glsl_report_feature(unit, position, feature, what);
}

#endif
