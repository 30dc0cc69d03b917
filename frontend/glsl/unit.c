#include "frontend/glsl/unit.h"

#include "api/limits.h"

enum { MOST_WARNINGS = 100 };

/* The text of the enclosing function's `format` and arguments. */
#define FORMATTED(unit, format)                                                                    \
    ({                                                                                             \
        struct text formatted = {.arena = (unit)->arena};                                          \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        text_vprintf(&formatted, format, arguments);                                               \
        va_end(arguments);                                                                         \
        text_string(&formatted);                                                                   \
    })

void
glsl_warning(struct unit *unit, uint32_t position, const char *format, ...)
{
    if (unit->warning_count++ < MOST_WARNINGS)
        report_warning(unit->compilation, sources_locate(&unit->sources, position), "%s",
                       FORMATTED(unit, format));
}

void
glsl_error(struct unit *unit, uint32_t position, const char *format, ...)
{
    report_error(unit->compilation, sources_locate(&unit->sources, position), "%s",
                 FORMATTED(unit, format));
}

void
glsl_fatal(struct unit *unit, uint32_t position, const char *format, ...)
{
    report_fatal(unit->compilation, sources_locate(&unit->sources, position), "%s",
                 FORMATTED(unit, format));
}

void
glsl_error_unless(struct unit *unit, enum option_id option, uint32_t position, const char *format,
                  ...)
{
    if (!language_option(&unit->language, option))
        glsl_error(unit, position, "%s (the option %s accepts this)", FORMATTED(unit, format),
                   option_table[option].name);
}

void
glsl_too_deep(struct unit *unit, uint32_t position, const char *what)
{
    glsl_fatal(unit, position, "%s nest deeper than the limit of %d levels", what, LIMIT_NESTING);
}

void
glsl_report_lack(struct unit *unit, uint32_t position, const struct feature_rule *rule,
                 bool is_in_120_subset, const char *what)
{
    const struct language *language = &unit->language;
    const char *version = version_name(unit->arena, language->version, language->is_es);
    const char *remedies = language_remedies(unit->arena, language, rule, is_in_120_subset);
    if (*remedies)
        glsl_error(unit, position, "%s is not in %s: it needs %s", what, version, remedies);
    else
        glsl_error(unit, position, "%s is not in %s on %s", what, version,
                   language->settings->chip->name);
}

bool
glsl_report_feature(struct unit *unit, uint32_t position, enum feature feature, const char *what)
{
    const struct language *language = &unit->language;
    if (language_has(language, feature)) {
        struct language unwarned = *language;
        unwarned.enabled &= ~language->warned;
        if (!language_has(&unwarned, feature)) {
            uint64_t givers = feature_rules[feature].extensions & language->warned;
            glsl_warning(unit, position, "%s uses %s", what,
                         extension_name(__builtin_ctzll(givers)));
        }
        return true;
    }

    glsl_report_lack(unit, position, &feature_rules[feature], feature_is_in_120_subset(feature),
                     what);
    return false;
}
