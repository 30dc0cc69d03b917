/* A recording is a file of requests, which `nv50cc warm` and `nv50cc compile` replay. Each is
 *
 *     "NV50REC" | format version (1 byte) | body size (4 bytes, little-endian) | a Request
 *
 * The file has no header, so processes can append to it at once, and `cat` joins recordings. */
#ifndef PROTO_RECORDING_H
#define PROTO_RECORDING_H

#include "api/nv50cc.h"

enum { RECORDING_VERSION = 1, RECORDING_HEAD_BYTES = 12 };

void recording_write_head(uint8_t head[RECORDING_HEAD_BYTES], size_t body_size);

bool is_recording(struct nv50cc_bytes start);

/* Gives NULL and the size of the body that follows, or what is wrong with the head. */
const char *recording_read_head(const uint8_t head[RECORDING_HEAD_BYTES], size_t *body_size);

#endif
