#include "api/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct option_info option_table[OPTION_COUNT] = {
#define SWITCH 1, NULL
#define TEXT 0, NULL
#define NUMBER(largest) largest, NULL
#define CHOICE(...) 0, ((const char *const[]){__VA_ARGS__, NULL})
#define OPTION(id, name, values, help) {name, help, values},
#include "api/options.def"
};

const struct pass_info pass_table[PASS_COUNT] = {
#define OPTIONAL false
#define REQUIRED true
#define PASS(id, name, need, help) {name, help, need},
#include "api/passes.def"
};

static bool
parse_value(const struct option_info *option, const char *text, uint32_t *value)
{
    if (option->choices) {
        for (*value = 1; option->choices[*value - 1]; ++*value)
            if (!strcmp(text, option->choices[*value - 1]))
                return true;
        return false;
    }
    if (!option->largest)
        return true;
    if (option->largest == 1 && (!*text || !strcmp(text, "true") || !strcmp(text, "false"))) {
        *value = *text != 'f';
        return true;
    }

    char *end;
    unsigned long number = strtoul(text, &end, 10);
    *value = number;
    return *text >= '0' && *text <= '9' && !*end && number <= option->largest;
}

static void
describe_values(const struct option_info *option, char *error, size_t size)
{
    size_t length = snprintf(error, size, "option '%s' takes", option->name);
    if (!option->choices && length < size)
        snprintf(error + length, size - length, " a number from 0 to %u", option->largest);
    for (size_t i = 0; option->choices && option->choices[i] && length < size; i++)
        length += snprintf(error + length, size - length, "%s %s", i ? "," : " one of",
                           option->choices[i]);
}

static bool
set_option(struct settings *settings, const struct nv50cc_option *given, char *error, size_t size)
{
    for (unsigned id = 0; id < OPTION_COUNT; id++) {
        if (strcmp(given->name, option_table[id].name) != 0)
            continue;
        settings->option_given[id] = true;
        settings->option_texts[id] = given->value ? given->value : "";
        if (parse_value(&option_table[id], settings->option_texts[id], &settings->options[id]))
            return true;
        describe_values(&option_table[id], error, size);
        return false;
    }
    snprintf(error, size, "unknown option '%s'", given->name);
    return false;
}

static bool
disable_pass(struct settings *settings, const char *name, char *error, size_t size)
{
    for (unsigned id = 0; id < PASS_COUNT; id++) {
        if (strcmp(name, pass_table[id].name) != 0)
            continue;
        if (pass_table[id].required) {
            snprintf(error, size, "pass '%s' cannot be disabled: later stages need it", name);
            return false;
        }
        settings->disabled[id] = true;
        return true;
    }
    snprintf(error, size, "unknown pass '%s'", name);
    return false;
}

bool
settings_from_request(struct settings *settings, const struct nv50cc_request *request, char *error,
                      size_t error_size)
{
    if (request->chip >= CHIP_COUNT || request->profile > NV50CC_PROFILE_ES ||
        request->listing > NV50CC_LISTING_PASSES || request->action > NV50CC_ACTION_CHECK) {
        snprintf(error, error_size,
                 "the request names an unknown chip, profile, listing or action");
        return false;
    }
    *settings = (struct settings){
        .chip = &chips[request->chip],
        .profile = request->profile,
        .listing = request->listing,
    };

    for (size_t i = 0; i < request->option_count; i++)
        if (!set_option(settings, &request->options[i], error, error_size))
            return false;
    for (size_t i = 0; i < request->disabled_pass_count; i++)
        if (!disable_pass(settings, request->disabled_passes[i], error, error_size))
            return false;
    return true;
}
