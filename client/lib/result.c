#include "client/lib/result.h"

#include "client/lib/block.h"
#include "client/lib/bounds.h"
#include "proto/body.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* What a reply usually takes when unpacked, and the most that an honest one can. */
enum { FIXED_BYTES = 8 << 10, USUAL_GROWTH = 4, MOST_GROWTH = 16 };

const struct result result_out_of_memory = {{NV50CC_ERROR_MEMORY, .message = "out of memory"}};

struct answer {
    const Nv50cc__ReplyEnvelope *envelope;
    struct nv50cc_bytes body;
    bool holds_reply;
    bool malformed;
};

struct result *
result_of_error(enum nv50cc_status status, const char *message)
{
    size_t size = strlen(message) + 1;
    struct result *result = malloc(sizeof *result + size);
    if (result)
        *result = (struct result){{status, .message = memcpy(result + 1, message, size)}};
    return result;
}

static enum nv50cc_status
status_of(Nv50cc__ReplyEnvelope__Outcome outcome)
{
    switch (outcome) {
    case NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_REQUEST:
    case NV50CC__REPLY_ENVELOPE__OUTCOME__TOO_LARGE:
    case NV50CC__REPLY_ENVELOPE__OUTCOME__DENIED:
        return NV50CC_ERROR_REQUEST;
    case NV50CC__REPLY_ENVELOPE__OUTCOME__BAD_VERSION:
        return NV50CC_ERROR_PROTOCOL;
    case NV50CC__REPLY_ENVELOPE__OUTCOME__DEADLINE_MISSED:
        return NV50CC_ERROR_DEADLINE;
    default:
        return NV50CC_ERROR_SERVICE;
    }
}

static enum nv50cc_tier
tier_of(Nv50cc__ReplyEnvelope__Tier tier)
{
    switch (tier) {
    case NV50CC__REPLY_ENVELOPE__TIER__MEMORY:
        return NV50CC_TIER_MEMORY;
    case NV50CC__REPLY_ENVELOPE__TIER__PACK:
        return NV50CC_TIER_PACK;
    case NV50CC__REPLY_ENVELOPE__TIER__DISK:
        return NV50CC_TIER_DISK;
    case NV50CC__REPLY_ENVELOPE__TIER__REDIS:
        return NV50CC_TIER_REDIS;
    default:
        return NV50CC_TIER_COMPILER;
    }
}

static void *
fill_result(struct arena *arena, void *context)
{
    struct answer *answer = context;
    struct result *result = ARENA_NEW(arena, struct result);
    const char *message = answer->envelope->message;

    result->public.tier = tier_of(answer->envelope->tier);
    result->public.message = message ? arena_copy_string(arena, message, strlen(message)) : "";
    if (answer->holds_reply)
        answer->malformed = !body_unpack_reply(arena, answer->body, &result->public.reply);
    else
        result->body = (struct nv50cc_bytes){
            arena_copy(arena, answer->body.data, answer->body.size), answer->body.size};
    return result;
}

struct result *
result_of_answer(const Nv50cc__ReplyEnvelope *envelope, struct nv50cc_bytes body, bool holds_reply)
{
    if (envelope->outcome != NV50CC__REPLY_ENVELOPE__OUTCOME__DONE)
        return result_of_error(status_of(envelope->outcome),
                               envelope->message ?: "the daemon gave no cause");

    struct answer answer = {envelope, body, holds_reply};
    struct result *result =
        block_build(FIXED_BYTES + USUAL_GROWTH * body.size, MOST_GROWTH * (FIXED_BYTES + body.size),
                    fill_result, &answer);
    if (!result && errno == ENOMEM)
        return NULL;

    const char *fault =
        !result || answer.malformed ? "the encoding" : reply_out_of_bounds(&result->public.reply);
    if (!fault)
        return result;
    free(result);
    char message[128];
    snprintf(message, sizeof message, "the daemon's reply has a fault in %s", fault);
    return result_of_error(NV50CC_ERROR_PROTOCOL, message);
}

void
nv50cc_result_free(const struct nv50cc_result *result)
{
    if (result != &result_out_of_memory.public)
        free((void *)result);
}

void
nv50cc_relocate(const struct nv50cc_binary *binary, uint32_t address, uint32_t *code)
{
    for (size_t i = 0; i < binary->relocation_count; i++) {
        const struct nv50cc_relocation *place = &binary->relocations[i];
        uint32_t target = address + place->value;
        target = place->shift < 0 ? target >> -place->shift : target << place->shift;
        code[place->word] = (code[place->word] & ~place->mask) | (target & place->mask);
    }
}
