#include "client/inputs/flags.h"

#include "api/limits.h"
#include "api/settings.h"
#include "client/inputs/program.h"

#include <stdlib.h>

enum {
    FLAG_CHIP = 0x100,
    FLAG_OPTION,
    FLAG_DISABLE_PASS,
    FLAG_NO_CACHE,
    FLAG_STAGE,
    FLAG_PROFILE,
    FLAG_ATTRIBUTE,
    FLAG_FRAGMENT_OUTPUT,
    FLAG_FEEDBACK,
    FLAG_SEPARATE_FEEDBACK,
    FLAG_SEPARABLE,
    FLAG_CLIP_PLANES,
    FLAG_ALPHA_TEST,
};

static const struct argp_option options[] = {
    {.doc = "How to compile:", .group = 10},
    {"chip", FLAG_CHIP, "NAME", 0,
     "g80, g84, gt200, gt215 (the default), or a chipset such as nv96"},
    {"option", FLAG_OPTION, "NAME[=VALUE]", 0,
     "set an option; `nv50cc compile --list-options` shows them"},
    {"disable-pass", FLAG_DISABLE_PASS, "NAME", 0,
     "skip a pass; `nv50cc compile --list-passes` shows them"},
    {"no-cache", FLAG_NO_CACHE, 0, 0, "reuse nothing from any earlier request"},
    {"stage", FLAG_STAGE, "NAME", 0,
     "vertex, geometry or fragment, for a file whose name does not tell"},

    {.doc = "The GL state to compile for:", .group = 11},
    {"profile", FLAG_PROFILE, "NAME", 0, "the context: compatibility (the default), core or es"},
    {"attribute", FLAG_ATTRIBUTE, "NAME=LOCATION", 0, "bind a vertex attribute"},
    {"fragment-output", FLAG_FRAGMENT_OUTPUT, "NAME=LOCATION[,INDEX]", 0, "bind a fragment output"},
    {"feedback", FLAG_FEEDBACK, "NAME", 0, "capture a varying in transform feedback"},
    {"separate-feedback", FLAG_SEPARATE_FEEDBACK, 0, 0, "capture each in a buffer of its own"},
    {"separable", FLAG_SEPARABLE, 0, 0, "link a separable program"},
    {"clip-planes", FLAG_CLIP_PLANES, "COUNT", 0, "compute this many user clip planes"},
    {"alpha-test", FLAG_ALPHA_TEST, 0, 0, "add the alpha test"},
    {0},
};

uint32_t
flag_number(struct argp_state *state, const char *text, uint32_t least, uint32_t most)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        argp_error(state, "'%s' is not a number from %u to %u", text, least, most);
    return number;
}

/* Gives what stands before the separator, and leaves `text` after it, or NULL if there is none. */
static const char *
split(struct arena *arena, const char **text, char separator)
{
    const char *start = *text, *end = strchrnul(start, separator);
    *text = *end ? end + 1 : NULL;
    return arena_copy_string(arena, start, end - start);
}

static struct nv50cc_binding
parse_binding(struct argp_state *state, struct arena *arena, const char *text, uint32_t locations)
{
    struct nv50cc_binding binding = {split(arena, &text, '=')};
    if (!text) {
        argp_error(state, "the binding of '%s' needs a location, as in %s=0", binding.name,
                   binding.name);
        return binding;
    }
    binding.location = flag_number(state, split(arena, &text, ','), 0, locations - 1);
    binding.index = text ? flag_number(state, text, 0, 1) : 0;
    return binding;
}

static enum nv50cc_profile
parse_profile(struct argp_state *state, const char *name)
{
    if (!strcmp(name, "core"))
        return NV50CC_PROFILE_CORE;
    if (!strcmp(name, "es"))
        return NV50CC_PROFILE_ES;
    if (strcmp(name, "compatibility") != 0 && strcmp(name, "compat") != 0)
        argp_error(state, "unknown profile '%s': choose compatibility, core or es", name);
    return NV50CC_PROFILE_COMPATIBILITY;
}

static void
add_chip(struct argp_state *state, struct request_flags *flags, const char *name)
{
    int chip = chip_of_name(name);
    if (chip == NV50CC_NONE) {
        argp_error(state, "'%s' is not a Tesla chip: choose g80, g84, gt200 or gt215", name);
        return;
    }
    flags->request.chip = chip;
    flags->chips |= 1u << chip;
}

static void
finish_request(struct argp_state *state, struct request_flags *flags)
{
    struct nv50cc_request *request = &flags->request;
    request->options = flags->options.items;
    request->option_count = flags->options.count;
    request->disabled_passes = flags->disabled_passes.items;
    request->disabled_pass_count = flags->disabled_passes.count;
    request->attribute_bindings = flags->attribute_bindings.items;
    request->attribute_binding_count = flags->attribute_bindings.count;
    request->output_bindings = flags->output_bindings.items;
    request->output_binding_count = flags->output_bindings.count;
    request->feedback_names = flags->feedback_names.items;
    request->feedback_name_count = flags->feedback_names.count;

    struct settings settings;
    struct program empty = program_start(flags->arena, request);
    char error[256];
    if (!settings_from_request(&settings, &empty.request, error, sizeof error))
        argp_error(state, "%s", error);
}

static error_t
parse_flag(int key, char *argument, struct argp_state *state)
{
    struct request_flags *flags = state->input;
    const char *text = argument;

    switch (key) {
    case ARGP_KEY_INIT:
        argp_err_exit_status = EXIT_USAGE;
        flags->request.profile = PROFILE_FROM_FILES;
        flags->stage = NV50CC_NONE;
        break;
    case FLAG_CHIP:
        add_chip(state, flags, text);
        break;
    case FLAG_OPTION: {
        const char *name = split(flags->arena, &text, '=');
        VECTOR_PUSH(flags->arena, &flags->options, (struct nv50cc_option){name, text});
        break;
    }
    case FLAG_DISABLE_PASS:
        VECTOR_PUSH(flags->arena, &flags->disabled_passes, text);
        break;
    case FLAG_NO_CACHE:
        flags->call.no_cache = true;
        break;
    case FLAG_STAGE:
        flags->stage = stage_of_name(text);
        if (flags->stage == NV50CC_NONE)
            argp_error(state, "unknown stage '%s': choose vertex, geometry or fragment", text);
        break;
    case FLAG_PROFILE:
        flags->request.profile = parse_profile(state, text);
        break;
    case FLAG_ATTRIBUTE:
        VECTOR_PUSH(flags->arena, &flags->attribute_bindings,
                    parse_binding(state, flags->arena, text, LIMIT_ATTRIBUTES));
        break;
    case FLAG_FRAGMENT_OUTPUT:
        VECTOR_PUSH(flags->arena, &flags->output_bindings,
                    parse_binding(state, flags->arena, text, LIMIT_DRAW_BUFFERS));
        break;
    case FLAG_FEEDBACK:
        VECTOR_PUSH(flags->arena, &flags->feedback_names, text);
        break;
    case FLAG_SEPARATE_FEEDBACK:
        flags->request.separate_feedback = true;
        break;
    case FLAG_SEPARABLE:
        flags->request.separable = true;
        break;
    case FLAG_CLIP_PLANES:
        flags->request.variant.clip_plane_count = flag_number(state, text, 0, LIMIT_CLIP_DISTANCES);
        break;
    case FLAG_ALPHA_TEST:
        flags->request.variant.alpha_test = true;
        break;
    case ARGP_KEY_SUCCESS:
        finish_request(state, flags);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp request_flags_parser = {options, parse_flag};
