#ifndef CLIENT_CLI_JSON_H
#define CLIENT_CLI_JSON_H

#include "api/nv50cc.h"

#include <jansson.h>
#include <stdio.h>

/* Every field, under its name in nv50cc.h. */
json_t *json_of_reply(const struct nv50cc_reply *reply);

/* JSON must be UTF-8, so other text is read as Latin-1. */
json_t *json_of_text(const char *text);

/* Takes the value over. */
void print_json(FILE *stream, json_t *value);

#endif
