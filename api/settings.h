/* A request's chip, options and passes, checked and indexed for the compiler. */
#ifndef API_SETTINGS_H
#define API_SETTINGS_H

#include "api/chips.h"

enum option_id {
#define OPTION(id, name, values, help) OPTION_##id,
#include "api/options.def"
#undef OPTION
    OPTION_COUNT
};

enum pass_id {
#define PASS(id, name, need, help) PASS_##id,
#include "api/passes.def"
#undef PASS
    PASS_COUNT
};

struct option_info {
    const char *name;
    const char *help;
    uint32_t largest;           /* 1 for a switch, 0 for text or a choice */
    const char *const *choices; /* ends with NULL; NULL for a switch or a number */
};

struct pass_info {
    const char *name;
    const char *help;
    bool required;
};

extern const struct option_info option_table[OPTION_COUNT];
extern const struct pass_info pass_table[PASS_COUNT];

struct settings {
    const struct chip *chip;
    enum nv50cc_profile profile;
    enum nv50cc_listing listing;
    uint32_t options[OPTION_COUNT];
    const char *option_texts[OPTION_COUNT]; /* in the request; NULL unless given */
    bool option_given[OPTION_COUNT];
    bool disabled[PASS_COUNT];
};

/* False, with the cause in `error`, for an unknown name or a value out of range. */
bool settings_from_request(struct settings *settings, const struct nv50cc_request *request,
                           char *error, size_t error_size);

#endif
