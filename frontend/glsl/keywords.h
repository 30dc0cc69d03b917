#ifndef FRONTEND_GLSL_KEYWORDS_H
#define FRONTEND_GLSL_KEYWORDS_H

#include "frontend/glsl/language.h"
#include "frontend/glsl/words.h"

/* What the word is in this language: a keyword, type, reserved word or identifier. Also sets its
 * `type` and `keyword_feature`. */
enum token_kind classify_word(const struct language *language, struct word *word);

#endif
