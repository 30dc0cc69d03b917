#ifndef FRONTEND_GLSL_PREPROCESS_PREPROCESS_H
#define FRONTEND_GLSL_PREPROCESS_PREPROCESS_H

#include "frontend/glsl/unit.h"

/* What one shader's macros and includes may add to it. */
enum { LIMIT_MACRO_TOKENS = 1 << 22, LIMIT_INCLUDED_BYTES = 16 << 20 };

/* Settles the unit's language, and gives the tokens that the parser is to see, up to a TOKEN_END.
 * It may have logged errors. */
const struct token *glsl_preprocess(struct unit *unit, const struct nv50cc_request *request,
                                    struct nv50cc_bytes source);

#endif
