#include "tests/runner/trial.h"

#include <ctype.h>
#include <stdio.h>

static PRINTF_LIKE(3, 0) void set_verdict(struct trial *trial, enum outcome outcome,
                                          const char *format, va_list arguments)
{
    struct verdict *verdict = &trial->verdict;
    if (verdict->outcome == OUTCOME_FAIL)
        return;

    verdict->outcome = outcome;
    char *reason = verdict->reason;
    int used = trial->line ? snprintf(reason, sizeof verdict->reason, "line %u: ", trial->line) : 0;
    vsnprintf(reason + used, sizeof verdict->reason - used, format, arguments);

    /* The reason is the last column of one line, and may quote the test's own text. */
    reason[strcspn(reason, "\n")] = '\0';
    for (; *reason; reason++)
        if (!isprint((unsigned char)*reason))
            *reason = ' ';
}

void
trial_note(struct trial *trial, enum outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_verdict(trial, outcome, format, arguments);
    va_end(arguments);
}

void
trial_fail(struct trial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_verdict(trial, OUTCOME_FAIL, format, arguments);
    va_end(arguments);
    longjmp(trial->unwind, 1);
}

void
trial_skip(struct trial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_verdict(trial, OUTCOME_SKIP, format, arguments);
    va_end(arguments);
    longjmp(trial->unwind, 1);
}

const struct nv50cc_reply *
trial_compile(struct trial *trial, const struct nv50cc_request *request)
{
    VECTOR_RESERVE(trial->arena, &trial->results, 1); /* so that no result can be lost */
    const struct nv50cc_result *result =
        nv50cc_compile(trial->options->client, request, &trial->options->call);
    VECTOR_PUSH(trial->arena, &trial->results, result);

    trial->verdict.service_failed = result->status == NV50CC_ERROR_UNREACHABLE;
    if (result->status != NV50CC_OK)
        trial_fail(trial, "no reply: %s", result->message);
    return &result->reply;
}

const struct nv50cc_reply *
trial_link(struct trial *trial, const struct nv50cc_request *request)
{
    if (!trial->options->through_tgsi)
        return trial_compile(trial, request);

    struct nv50cc_request printing = *request;
    printing.listing = NV50CC_LISTING_TGSI;
    const struct nv50cc_reply *interface = trial_compile(trial, &printing);
    if (!interface->compiled)
        return interface;
    if (interface->feedback_varying_count)
        trial_skip(trial, "TGSI text does not say what feedback records");

    struct nv50cc_shader text = {NV50CC_STAGE_FROM_TEXT,
                                 NV50CC_LANGUAGE_TGSI,
                                 {interface->listing, strlen(interface->listing)}};
    struct nv50cc_request reading = *request;
    reading.shaders = &text;
    reading.shader_count = 1;
    const struct nv50cc_reply *code = trial_compile(trial, &reading);
    require_compiled_shaders(trial, code);
    if (!code->compiled)
        trial_fail(trial, "the printed TGSI is refused: %s", log_from_error(code->log));

    struct nv50cc_reply *joined = arena_copy(trial->arena, interface, sizeof *interface);
    joined->stages = code->stages;
    joined->stage_count = code->stage_count;
    return joined;
}

void
require_compiled_shaders(struct trial *trial, const struct nv50cc_reply *reply)
{
    for (size_t i = 0; i < reply->shader_count; i++) {
        const char *log = *reply->shaders[i].log ? reply->shaders[i].log : reply->log;
        if (!reply->shaders[i].compiled)
            trial_fail(trial, "shader %zu does not compile: %s", i + 1, log_from_error(log));
    }
}

const char *
log_from_error(const char *log)
{
    const char *error = strstr(log, "error");
    const char *newline = error ? memrchr(log, '\n', error - log) : NULL;
    return newline ? newline + 1 : log;
}
