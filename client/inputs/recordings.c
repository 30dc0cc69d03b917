#include "client/inputs/recordings.h"

#include "proto/body.h"
#include "proto/recording.h"
#include "util/text.h"

#include <sys/stat.h>
#include <unistd.h>

bool
recording_open(struct recording *recording, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *recording = (struct recording){fopen(path, "re"), path};
    if (!recording->stream)
        return false;

    char head[RECORDING_HEAD_BYTES];
    ssize_t size = pread(fileno(recording->stream), head, sizeof head, 0);
    if (size > 0 && is_recording((struct nv50cc_bytes){head, size}))
        return true;
    recording_close(recording);
    return false;
}

void
recording_close(struct recording *recording)
{
    fclose(recording->stream);
    recording->stream = NULL;
}

static const char *
read_body(FILE *stream, struct arena *arena, size_t size, struct nv50cc_request *request)
{
    char *body = arena_take(arena, size, 1);
    if (fread(body, 1, size, stream) < size)
        return "is cut short";
    return body_unpack_request(arena, (struct nv50cc_bytes){body, size}, request) ? NULL
                                                                                  : "is damaged";
}

bool
recording_read(struct recording *recording, struct arena *arena, struct nv50cc_request *request)
{
    uint8_t head[RECORDING_HEAD_BYTES];
    size_t size = fread(head, 1, sizeof head, recording->stream);
    if (!size && feof(recording->stream))
        return false;

    const char *fault = size < sizeof head ? "is cut short" : recording_read_head(head, &size);
    fault = fault ?: read_body(recording->stream, arena, size, request);
    if (fault)
        recording->error =
            arena_printf(arena, "%s: request %zu %s", recording->path, recording->count + 1, fault);
    recording->count += !fault;
    return !fault;
}
