#include "client/cli/operations.h"

#include "client/cli/print.h"

struct nv50cc_bytes
ask_for_bytes(struct arena *arena, struct nv50cc_client *client, struct question question)
{
    struct nv50cc_bytes query = {"", 0};
    if (question.query) {
        uint8_t *bytes = arena_take(arena, protobuf_c_message_get_packed_size(question.query), 1);
        query =
            (struct nv50cc_bytes){(char *)bytes, protobuf_c_message_pack(question.query, bytes)};
    }
    struct nv50cc_call call = {question.operation == OPERATION(STATUS) ? 0 : PATIENT_DEADLINE_MS};
    const struct result *result =
        client_run_job(client, job_of_operation(question.operation, question.app, query, &call));

    struct nv50cc_bytes answer = {0};
    if (result->public.status == NV50CC_OK)
        answer = (struct nv50cc_bytes){arena_copy(arena, result->body.data, result->body.size),
                                       result->body.size};
    else
        complain_of_result(question.subject, &result->public);
    nv50cc_result_free(&result->public);
    return answer;
}

void *
ask_for_message(struct arena scratch, struct nv50cc_client *client, struct question question,
                const ProtobufCMessageDescriptor *type)
{
    struct nv50cc_bytes answer = ask_for_bytes(&scratch, client, question);
    if (!answer.data)
        return NULL;
    void *message =
        protobuf_c_message_unpack(type, NULL, answer.size, (const uint8_t *)answer.data);
    if (!message)
        complain("%s: the daemon's answer is malformed", question.subject);
    return message;
}
