/* Takes the place of nv50_program_translate in an unpatched Mesa, through the linker's --wrap.
 * These files are compiled with Mesa's own flags, so "util/" here is Mesa's. */
#ifndef CLIENT_MESA_ADAPTER_H
#define CLIENT_MESA_ADAPTER_H

#include "api/nv50cc.h"

#include "nv50/nv50_context.h"

/* Gives NULL, or what in the shader cannot be written. The text, with floats as bits, is for
 * free(). */
const char *tgsi_text_of_nir(const struct nir_shader *shader, struct nv50cc_bytes *text);

/* A request, and what it points to. The shader's source is for free(). */
struct stage_request {
    struct nv50cc_request request;
    struct nv50cc_shader shader;
    struct nv50cc_stream_output stream_outputs[PIPE_MAX_SO_OUTPUTS];
    char refusal[128];
};

/* Gives NULL, or why the daemon cannot be asked. */
const char *request_from_program(struct stage_request *stage, const struct nv50_program *program,
                                 uint16_t chipset);

/* Gives NULL, or why the reply is of no use; the program is then as it was. */
const char *program_from_reply(struct nv50_program *program, const struct nv50cc_reply *reply);

/* A daemon that has failed once is not waited for again until it has answered a probe. */
bool daemon_is_healthy(struct nv50cc_client *client);
void daemon_has_failed(void);

#endif
