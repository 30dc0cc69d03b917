#include "proto/frame.h"

#include <assert.h>
#include <endian.h>

struct header {
    uint8_t magic[2];
    uint16_t envelope_size;
    uint32_t body_size;
};

static_assert(sizeof(struct header) == FRAME_HEADER_BYTES, "the header has no padding");

static const uint8_t magic[2] = {'N', '5'};

enum frame_state
frame_parse(const uint8_t *bytes, size_t available, size_t body_limit, struct frame *frame)
{
    *frame = (struct frame){.size = FRAME_HEADER_BYTES};
    if (available < FRAME_HEADER_BYTES)
        return available && bytes[0] != magic[0] ? FRAME_MALFORMED : FRAME_INCOMPLETE;

    struct header header;
    memcpy(&header, bytes, sizeof header);
    frame->envelope_size = le16toh(header.envelope_size);
    frame->body_size = le32toh(header.body_size);
    if (memcmp(header.magic, magic, sizeof magic) != 0 ||
        frame->envelope_size > FRAME_ENVELOPE_LIMIT)
        return FRAME_MALFORMED;

    bool too_large = frame->body_size > body_limit;
    size_t head_size = FRAME_HEADER_BYTES + frame->envelope_size;
    frame->size = head_size + (too_large ? 0 : frame->body_size);
    if (available >= head_size) {
        frame->envelope = bytes + FRAME_HEADER_BYTES;
        frame->body = bytes + head_size;
    }
    if (available < frame->size)
        return FRAME_INCOMPLETE;
    return too_large ? FRAME_TOO_LARGE : FRAME_COMPLETE;
}

size_t
frame_write_head(uint8_t head[FRAME_HEAD_LIMIT], const ProtobufCMessage *envelope, size_t body_size)
{
    assert(!envelope || protobuf_c_message_get_packed_size(envelope) <= FRAME_ENVELOPE_LIMIT);
    size_t envelope_size =
        envelope ? protobuf_c_message_pack(envelope, head + FRAME_HEADER_BYTES) : 0;
    struct header header = {{magic[0], magic[1]}, htole16(envelope_size), htole32(body_size)};
    memcpy(head, &header, sizeof header);
    return FRAME_HEADER_BYTES + envelope_size;
}

static void *
take_from_storage(void *context, size_t size)
{
    struct envelope_storage *storage = context;
    if (size > sizeof storage->bytes - storage->used)
        return NULL;
    void *memory = storage->bytes + storage->used;
    storage->used += align_up(size, 8);
    return memory;
}

static void
leave_in_storage(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

static void *
unpack_envelope(const ProtobufCMessageDescriptor *descriptor, const struct frame *frame,
                struct envelope_storage *storage)
{
    ProtobufCAllocator allocator = {take_from_storage, leave_in_storage, storage};
    storage->used = 0;
    return protobuf_c_message_unpack(descriptor, &allocator, frame->envelope_size, frame->envelope);
}

Nv50cc__RequestEnvelope *
frame_request_envelope(const struct frame *frame, struct envelope_storage *storage)
{
    return unpack_envelope(&nv50cc__request_envelope__descriptor, frame, storage);
}

Nv50cc__ReplyEnvelope *
frame_reply_envelope(const struct frame *frame, struct envelope_storage *storage)
{
    return unpack_envelope(&nv50cc__reply_envelope__descriptor, frame, storage);
}

bool
app_id_is_valid(const char *app)
{
    size_t length =
        strspn(app, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-");
    return length > 0 && length <= APP_ID_LIMIT && app[length] == '\0';
}
