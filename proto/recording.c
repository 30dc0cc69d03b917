#include "proto/recording.h"

#include "api/limits.h"

#include <endian.h>
#include <string.h>

static const char magic[7] = {'N', 'V', '5', '0', 'R', 'E', 'C'};

void
recording_write_head(uint8_t head[RECORDING_HEAD_BYTES], size_t body_size)
{
    uint32_t size = htole32(body_size);
    memcpy(head, magic, sizeof magic);
    head[sizeof magic] = RECORDING_VERSION;
    memcpy(head + sizeof magic + 1, &size, sizeof size);
}

bool
is_recording(struct nv50cc_bytes start)
{
    return start.size >= sizeof magic && !memcmp(start.data, magic, sizeof magic);
}

const char *
recording_read_head(const uint8_t head[RECORDING_HEAD_BYTES], size_t *body_size)
{
    uint32_t size;
    memcpy(&size, head + sizeof magic + 1, sizeof size);
    *body_size = le32toh(size);

    if (memcmp(head, magic, sizeof magic) != 0 || *body_size > LIMIT_REQUEST_BYTES)
        return "is damaged";
    return head[sizeof magic] == RECORDING_VERSION ? NULL : "is from a later release of nv50cc";
}
