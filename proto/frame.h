/* Frames, the same in both directions:
 *
 *     "N5" | envelope size (2 bytes) | body size (4 bytes) | envelope | body
 *
 * Sizes are little-endian. The envelope is a RequestEnvelope or a ReplyEnvelope. Nothing here
 * allocates or does I/O. */
#ifndef PROTO_FRAME_H
#define PROTO_FRAME_H

#include "proto/envelope.pb-c.h"
#include "util/macros.h"

enum {
    PROTOCOL_VERSION = 1,
    FRAME_HEADER_BYTES = 8,
    FRAME_ENVELOPE_LIMIT = 1024,
    FRAME_HEAD_LIMIT = FRAME_HEADER_BYTES + FRAME_ENVELOPE_LIMIT,
    FRAME_REPLY_LIMIT = 64 << 20, /* of a reply's body; a request's is LIMIT_REQUEST_BYTES */
    APP_ID_LIMIT = 128,
};

struct frame {
    const uint8_t *envelope; /* NULL, like `body`, until the envelope has arrived */
    size_t envelope_size;
    const uint8_t *body;
    size_t body_size;
    size_t size; /* of the whole frame, or of the header while even that is incomplete */
};

enum frame_state {
    FRAME_COMPLETE,
    FRAME_INCOMPLETE, /* read until `size` bytes are at hand, then parse again */
    FRAME_MALFORMED,
    FRAME_TOO_LARGE, /* the envelope is at hand, but the body is over the limit */
};

/* Finds the frame that starts at `bytes`, of which `available` have arrived. */
enum frame_state frame_parse(const uint8_t *bytes, size_t available, size_t body_limit,
                             struct frame *frame);

/* Writes the header and the envelope (if any; it must fit its limit), and gives their size. The
 * body goes out after them, as a second iovec. */
size_t frame_write_head(uint8_t head[FRAME_HEAD_LIMIT], const ProtobufCMessage *envelope,
                        size_t body_size);

/* Holds one unpacked envelope. It needs neither initialising nor freeing. */
struct envelope_storage {
    size_t used;
    _Alignas(8) uint8_t bytes[4 * FRAME_ENVELOPE_LIMIT];
};

/* NULL if the envelope is malformed. */
Nv50cc__RequestEnvelope *frame_request_envelope(const struct frame *frame,
                                                struct envelope_storage *storage);
Nv50cc__ReplyEnvelope *frame_reply_envelope(const struct frame *frame,
                                            struct envelope_storage *storage);

bool app_id_is_valid(const char *app);

#endif
