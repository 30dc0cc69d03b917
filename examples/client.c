/* Compiles a fragment shader through libnv50cc, and writes its machine code to standard output.
 *
 *     cc client.c $(pkg-config --cflags --libs nv50cc) -o client
 *     ./client <lighting.frag >lighting.bin
 */
#include <nv50cc.h>
#include <stdio.h>

static int
use_reply(const struct nv50cc_reply *reply)
{
    for (size_t i = 0; i < reply->shader_count; i++)
        fputs(reply->shaders[i].log, stderr);
    fputs(reply->log, stderr);
    if (!reply->compiled)
        return 1;

    for (size_t i = 0; i < reply->uniform_count; i++)
        fprintf(stderr, "uniform %s at %d\n", reply->uniforms[i].name,
                reply->uniforms[i].stage_offsets[NV50CC_STAGE_FRAGMENT]);
    for (size_t i = 0; i < reply->stage_count; i++)
        fwrite(reply->stages[i].code, sizeof(uint32_t), reply->stages[i].code_word_count, stdout);
    return 0;
}

int
main(void)
{
    static char source[1 << 20];
    struct nv50cc_shader shader = {
        .stage = NV50CC_STAGE_FRAGMENT,
        .source = {source, fread(source, 1, sizeof source, stdin)},
    };
    struct nv50cc_request request = {
        .chip = NV50CC_CHIP_GT215, .shaders = &shader, .shader_count = 1};
    struct nv50cc_call call = {.deadline_ms = 5000};

    struct nv50cc_client *client = nv50cc_open(NULL);
    if (!client)
        return 3;
    const struct nv50cc_result *result = nv50cc_compile(client, &request, &call);

    int status = 3;
    if (result->status == NV50CC_OK)
        status = use_reply(&result->reply);
    else
        fprintf(stderr, "%s\n", result->message);
    nv50cc_result_free(result);
    nv50cc_close(client);
    return status;
}
