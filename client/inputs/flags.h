/* The flags that nv50cc and nv50run share, as a child parser for argp:
 *
 *     static const struct argp_child children[] = {{&request_flags_parser}, {0}};
 *     case ARGP_KEY_INIT: state->child_inputs[0] = &flags;      (with flags.arena set)
 *
 * It has --chip, --option, --disable-pass, --no-cache, --stage, --profile, the bindings, feedback
 * and the variant. It checks the names of options and passes, and makes wrong usage exit with 2. */
#ifndef CLIENT_INPUTS_FLAGS_H
#define CLIENT_INPUTS_FLAGS_H

#include "api/nv50cc.h"
#include "util/vector.h"

#include <argp.h>

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2, EXIT_SERVICE = 3 };

struct request_flags {
    struct arena *arena;
    struct nv50cc_request request; /* the base for program_start */
    struct nv50cc_call call;
    int stage;      /* for program_add_file */
    unsigned chips; /* a bit for each --chip; the request has the last */

    VECTOR(struct nv50cc_option) options;
    VECTOR(const char *) disabled_passes;
    VECTOR(struct nv50cc_binding) attribute_bindings;
    VECTOR(struct nv50cc_binding) output_bindings;
    VECTOR(const char *) feedback_names;
};

extern const struct argp request_flags_parser;

/* The argument of a flag as a number in that range; anything else is wrong usage. */
uint32_t flag_number(struct argp_state *state, const char *text, uint32_t least, uint32_t most);

#endif
