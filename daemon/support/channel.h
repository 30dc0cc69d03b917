/* Frames over a client's socket or a worker's pipes. A frame that arrives whole costs one read,
 * and its answer one write, made at once; the set of watched events changes only under pressure.
 *
 * No function here calls back: handlers run only from the channel's own events, so an owner is
 * never freed under its caller. */
#ifndef DAEMON_SUPPORT_CHANNEL_H
#define DAEMON_SUPPORT_CHANNEL_H

#include "daemon/support/blob.h"
#include "proto/frame.h"

#include <event2/event.h>
#include <event2/event_struct.h>

/* All but `receive` and `closed` may be NULL. */
struct channel_handlers {
    /* Asked before each frame is taken on. False pauses the channel until channel_resume. */
    bool (*admit)(void *owner);
    /* Part of a large frame: its envelope, and `arrived` bytes of the body. */
    void (*progress)(void *owner, const struct frame *frame, size_t arrived);
    /* Any state but FRAME_COMPLETE is the end of the input, at byte `consumed` of the stream. */
    void (*receive)(void *owner, enum frame_state state, const struct frame *frame);
    /* The channel has read or written what it can for now. */
    void (*settle)(void *owner);
    /* The owner must call channel_close. `error` is an errno, or 0 after an orderly end. */
    void (*closed)(void *owner, int error);
};

struct channel {
    const struct channel_handlers *handlers;
    void *owner;
    size_t body_limit;
    int source;
    int sink;                /* the same as `source`, for a socket */
    struct bufferevent *tls; /* if set, it does the reading and writing */
    struct event readable;
    struct event writable;

    struct blob *input; /* held only while bytes wait in it */
    size_t input_start;
    size_t input_end;
    uint64_t consumed;
    int passed_descriptor; /* the last one received and not taken, or -1 */
    struct evbuffer *output;

    bool paused;
    bool corked;    /* more frames wait, so their answers will share one write */
    bool ended;     /* nothing more will be read */
    bool finishing; /* closes once the output is written */
    int error;
};

/* Takes over the socket, and `tls` if given, on success only. */
bool channel_open(struct channel *channel, struct event_base *base, int socket,
                  struct bufferevent *tls);

/* Takes over both descriptors, on success only. */
bool channel_open_pipes(struct channel *channel, struct event_base *base, int source, int sink);
void channel_close(struct channel *channel);

/* `envelope` and `body` may be NULL. A failure is reported later, through `closed`. */
void channel_send(struct channel *channel, const ProtobufCMessage *envelope, struct blob *body);

/* Inside `receive`: the frame's body, to keep. NULL when out of memory. */
struct blob *channel_keep_body(struct channel *channel, const struct frame *frame);

/* The descriptor that the peer passed last, or -1. */
int channel_take_descriptor(struct channel *channel);

void channel_resume(struct channel *channel);
void channel_end_input(struct channel *channel);
void channel_finish(struct channel *channel);
void channel_fail(struct channel *channel, int error);

/* A channel that is not reading cannot see its peer leave: this looks. */
void channel_check_peer(struct channel *channel);

size_t channel_unsent_bytes(const struct channel *channel);

/* Whether the peer of a pair of pipes has yet to read anything that was sent. */
bool channel_has_unread_output(const struct channel *channel);

/* The memory that the peer is making us hold. */
size_t channel_held_bytes(const struct channel *channel);

#endif
