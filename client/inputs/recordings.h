/* Reads the requests of a recording (proto/recording.h) one at a time. */
#ifndef CLIENT_INPUTS_RECORDINGS_H
#define CLIENT_INPUTS_RECORDINGS_H

#include "api/nv50cc.h"
#include "util/arena.h"

#include <stdio.h>

struct recording {
    FILE *stream;
    const char *path;
    size_t count;      /* of the requests read so far */
    const char *error; /* what ended the reading early; it names the file */
};

/* False if the path is not a regular file that starts as a recording. */
bool recording_open(struct recording *recording, const char *path);
void recording_close(struct recording *recording);

/* False at the end, or on an error. */
bool recording_read(struct recording *recording, struct arena *arena,
                    struct nv50cc_request *request);

#endif
