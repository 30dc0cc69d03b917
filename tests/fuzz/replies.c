/* What the library makes of a daemon's reply, and what a driver then does with it. */
#include "client/lib/result.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void
upload(const struct nv50cc_binary *binary)
{
    uint32_t *code = calloc(binary->code_word_count + 1, sizeof *code);
    if (!code)
        abort();
    nv50cc_relocate(binary, 0x1000, code);
    for (size_t i = 0; i < binary->patch_count; i++)
        code[binary->patches[i].word] |= 1U << binary->patches[i].shift;
    free(code);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame frame;
    struct envelope_storage storage;
    const Nv50cc__ReplyEnvelope *envelope =
        frame_parse(data, size, FRAME_REPLY_LIMIT, &frame) == FRAME_COMPLETE
            ? frame_reply_envelope(&frame, &storage)
            : NULL;
    /* Few mutations leave a frame whole, so anything else is tried as a body. */
    struct result *result =
        envelope
            ? result_of_answer(
                  envelope, (struct nv50cc_bytes){(const char *)frame.body, frame.body_size}, true)
            : result_of_answer(&(Nv50cc__ReplyEnvelope)NV50CC__REPLY_ENVELOPE__INIT,
                               (struct nv50cc_bytes){(const char *)data, size}, true);
    if (!result)
        return 0;
    for (size_t i = 0; result->public.status == NV50CC_OK && i < result->public.reply.stage_count;
         i++)
        upload(&result->public.reply.stages[i]);
    nv50cc_result_free(&result->public);
    return 0;
}
