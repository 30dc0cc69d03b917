#include "daemon/support/channel.h"

#include "proto/descriptor.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    INPUT_BYTES = 128 << 10, /* a larger frame gets a buffer to itself */
    READ_LIMIT = 256 << 10,  /* in one turn, so that others get theirs */
    COPY_LIMIT = 16 << 10,   /* a larger body is sent from where it lies */
    SEND_BUFFER_BYTES = 1 << 20,
    PIPE_BYTES = 256 << 10, /* all of a user's pipes share 64 MiB */
};

void
channel_fail(struct channel *channel, int error)
{
    if (!channel->error)
        channel->error = error;
    event_active(&channel->writable, EV_WRITE, 0);
}

size_t
channel_unsent_bytes(const struct channel *channel)
{
    return evbuffer_get_length(channel->output);
}

bool
channel_has_unread_output(const struct channel *channel)
{
    int in_pipe = 0;
    ioctl(channel->sink, FIONREAD, &in_pipe);
    return in_pipe > 0 || channel_unsent_bytes(channel) > 0;
}

size_t
channel_held_bytes(const struct channel *channel)
{
    size_t input = channel->input ? channel->input->size : 0;
    return (input > INPUT_BYTES ? input : 0) + channel_unsent_bytes(channel);
}

static void
flush_output(struct channel *channel)
{
    if (channel->tls || channel->error || channel_unsent_bytes(channel) == 0)
        return;
    bool failed = evbuffer_write(channel->output, channel->sink) < 0 && errno != EAGAIN;
    if (failed || (channel_unsent_bytes(channel) && event_add(&channel->writable, NULL) != 0))
        channel_fail(channel, errno);
}

static void
release_sent_body(const void *data, size_t size, void *blob)
{
    (void)data;
    (void)size;
    blob_release(blob);
}

static bool
append_body(struct evbuffer *output, struct blob *body)
{
    if (evbuffer_add_reference(output, body->data, body->size, release_sent_body, body) != 0)
        return false;
    blob_retain(body);
    return true;
}

/* Gives how many bytes went straight out. Whatever stops the write will stop the next one too. */
static size_t
write_at_once(struct channel *channel, const uint8_t *bytes, size_t size)
{
    if (channel->tls || channel->corked || channel_unsent_bytes(channel))
        return 0;
    ssize_t count = write(channel->sink, bytes, size);
    return MAX(count, 0);
}

void
channel_send(struct channel *channel, const ProtobufCMessage *envelope, struct blob *body)
{
    if (channel->error)
        return;
    /* In one piece, a small frame is one plain write, or one TLS record. */
    uint8_t start[FRAME_HEAD_LIMIT + COPY_LIMIT];
    size_t body_size = body ? body->size : 0;
    size_t size = frame_write_head(start, envelope, body_size);
    bool is_small = body_size <= COPY_LIMIT;
    if (body && is_small)
        size = (uint8_t *)mempcpy(start + size, body->data, body_size) - start;
    size_t sent = is_small ? write_at_once(channel, start, size) : 0;
    if (sent == size)
        return;

    if (evbuffer_add(channel->output, start + sent, size - sent) != 0 ||
        (!is_small && !append_body(channel->output, body)))
        channel_fail(channel, ENOMEM);
    else if (!channel->corked)
        flush_output(channel);
}

struct blob *
channel_keep_body(struct channel *channel, const struct frame *frame)
{
    if (frame->size <= INPUT_BYTES)
        return blob_copy(frame->body, frame->body_size);
    struct blob *body = channel->input;
    channel->input = NULL;
    body->data += frame->size - frame->body_size;
    body->size = frame->body_size;
    return body;
}

int
channel_take_descriptor(struct channel *channel)
{
    int descriptor = channel->passed_descriptor;
    channel->passed_descriptor = -1;
    return descriptor;
}

static void
drop_input(struct channel *channel)
{
    blob_release(channel->input);
    channel->input = NULL;
    channel->input_start = channel->input_end = 0;
}

/* Moves the waiting bytes to the start of a buffer that will hold their frame. */
static bool
make_room(struct channel *channel, size_t frame_size)
{
    if (channel->input && channel->input_start + frame_size <= channel->input->size)
        return true;
    struct blob *input = blob_create(MAX(frame_size, INPUT_BYTES));
    if (!input) {
        channel_fail(channel, ENOMEM);
        return false;
    }
    size_t waiting = channel->input_end - channel->input_start;
    if (channel->input)
        memcpy(input->data, channel->input->data + channel->input_start, waiting);
    drop_input(channel);
    channel->input = input;
    channel->input_end = waiting;
    return true;
}

static enum frame_state
parse_input(const struct channel *channel, struct frame *frame)
{
    return frame_parse(channel->input->data + channel->input_start,
                       channel->input_end - channel->input_start, channel->body_limit, frame);
}

static bool
admit_frame(struct channel *channel)
{
    bool under_way = channel->input->size > INPUT_BYTES;
    channel->paused =
        !under_way && channel->handlers->admit && !channel->handlers->admit(channel->owner);
    return !channel->paused;
}

static void
await_rest(struct channel *channel, const struct frame *frame)
{
    if (frame->size > INPUT_BYTES && frame->envelope && channel->handlers->progress)
        channel->handlers->progress(channel->owner, frame,
                                    channel->input->data + channel->input_end - frame->body);
    make_room(channel, frame->size);
}

static void
deliver_frames(struct channel *channel)
{
    while (channel->input_start < channel->input_end && !channel->ended && !channel->error &&
           admit_frame(channel)) {
        struct frame frame;
        enum frame_state state = parse_input(channel, &frame);
        if (state == FRAME_INCOMPLETE) {
            await_rest(channel, &frame);
            break;
        }
        channel->input_start += frame.size;
        channel->corked = channel->input_start < channel->input_end;
        channel->handlers->receive(channel->owner, state, &frame);
        channel->consumed += frame.size;
        if (state != FRAME_COMPLETE)
            channel_end_input(channel);
    }
    channel->corked = false;
    if (channel->input_start >= channel->input_end)
        drop_input(channel);
}

static ssize_t
read_some(struct channel *channel, void *bytes, size_t size)
{
    if (channel->tls) {
        errno = EAGAIN;
        size_t count = bufferevent_read(channel->tls, bytes, size);
        return count ? (ssize_t)count : -1;
    }
    if (channel->source != channel->sink)
        return read(channel->source, bytes, size);

    int descriptor;
    ssize_t count = descriptors_receive(channel->source, bytes, size, &descriptor, 1);
    if (descriptor >= 0) {
        if (channel->passed_descriptor >= 0)
            close(channel->passed_descriptor);
        channel->passed_descriptor = descriptor;
    }
    return count;
}

static void
reach_end_of_stream(struct channel *channel)
{
    struct frame frame;
    if (channel->input_start < channel->input_end)
        channel->handlers->receive(channel->owner, parse_input(channel, &frame), &frame);
    channel_end_input(channel);
    channel_check_peer(channel);
}

static void
read_frames(struct channel *channel)
{
    if (!channel->input && !make_room(channel, 0))
        return;
    size_t room = MIN(channel->input->size - channel->input_end, READ_LIMIT);
    ssize_t count = read_some(channel, channel->input->data + channel->input_end, room);
    if (count > 0)
        channel->input_end += count;
    else if (count == 0)
        reach_end_of_stream(channel);
    else if (errno != EAGAIN)
        channel_fail(channel, errno);
    deliver_frames(channel);
}

static void
end_turn(struct channel *channel)
{
    flush_output(channel);
    if (!channel->error && channel->handlers->settle)
        channel->handlers->settle(channel->owner);
    if (channel->error || (channel->finishing && channel_unsent_bytes(channel) == 0))
        channel->handlers->closed(channel->owner, channel->error);
}

static bool
is_reading(const struct channel *channel)
{
    return !channel->paused && !channel->ended && !channel->error;
}

static void
on_readable(evutil_socket_t socket, short events, void *context)
{
    (void)socket;
    struct channel *channel = context;
    if (!is_reading(channel)) {
        event_del(&channel->readable);
        return;
    }
    bool resumed = events & EV_TIMEOUT;
    if (resumed)
        deliver_frames(channel);
    if (is_reading(channel) && (channel->tls || !resumed))
        read_frames(channel);
    /* A bufferevent tells of its bytes only once. */
    if (channel->tls && is_reading(channel) &&
        evbuffer_get_length(bufferevent_get_input(channel->tls)))
        event_active(&channel->readable, EV_READ, 0);
    end_turn(channel);
}

static void
on_writable(evutil_socket_t socket, short events, void *channel)
{
    (void)socket;
    (void)events;
    end_turn(channel);
}

static void
on_tls_input(struct bufferevent *tls, void *context)
{
    (void)tls;
    struct channel *channel = context;
    event_active(&channel->readable, EV_READ, 0);
}

static void
on_tls_drained(struct bufferevent *tls, void *context)
{
    (void)tls;
    struct channel *channel = context;
    event_active(&channel->writable, EV_WRITE, 0);
}

static void
on_tls_event(struct bufferevent *tls, short events, void *channel)
{
    (void)tls;
    if (events & (BEV_EVENT_EOF | BEV_EVENT_ERROR))
        channel_fail(channel, ECONNRESET);
}

void
channel_resume(struct channel *channel)
{
    channel->paused = false;
    if (!channel->tls && event_add(&channel->readable, NULL) != 0)
        channel_fail(channel, errno);
    event_active(&channel->readable, EV_TIMEOUT, 0);
}

void
channel_end_input(struct channel *channel)
{
    channel->ended = true;
    event_active(&channel->writable, EV_WRITE, 0);
}

void
channel_finish(struct channel *channel)
{
    if (!channel->finishing)
        channel_end_input(channel);
    channel->finishing = true;
}

void
channel_check_peer(struct channel *channel)
{
    /* Over TCP, a peer that has left looks like one that has only stopped writing. */
    struct pollfd peer = {.fd = channel->source, .events = channel->tls ? POLLRDHUP : 0};
    if (!is_reading(channel) && poll(&peer, 1, 0) > 0)
        channel_fail(channel, EPIPE);
}

static bool
open_tls(struct channel *channel, struct event_base *base)
{
    channel->output = bufferevent_get_output(channel->tls);
    event_assign(&channel->readable, base, -1, 0, on_readable, channel);
    event_assign(&channel->writable, base, -1, 0, on_writable, channel);
    bufferevent_setwatermark(channel->tls, EV_READ, 0, INPUT_BYTES);
    if (bufferevent_enable(channel->tls, EV_READ | EV_WRITE) != 0)
        return false;
    bufferevent_setcb(channel->tls, on_tls_input, on_tls_drained, on_tls_event, channel);
    channel_resume(channel);
    return true;
}

static bool
open_plain(struct channel *channel, struct event_base *base)
{
    event_assign(&channel->readable, base, channel->source, EV_READ | EV_PERSIST, on_readable,
                 channel);
    event_assign(&channel->writable, base, channel->sink, EV_WRITE, on_writable, channel);
    channel->output = evbuffer_new();
    if (channel->output && event_add(&channel->readable, NULL) == 0)
        return true;
    if (channel->output)
        evbuffer_free(channel->output);
    return false;
}

bool
channel_open(struct channel *channel, struct event_base *base, int socket, struct bufferevent *tls)
{
    channel->source = channel->sink = socket;
    channel->tls = tls;
    channel->passed_descriptor = -1;
    if (tls)
        return open_tls(channel, base);
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    return open_plain(channel, base);
}

bool
channel_open_pipes(struct channel *channel, struct event_base *base, int source, int sink)
{
    channel->source = source;
    channel->sink = sink;
    channel->passed_descriptor = -1;
    fcntl(sink, F_SETPIPE_SZ, PIPE_BYTES);
    return fcntl(source, F_SETFL, O_NONBLOCK) == 0 && fcntl(sink, F_SETFL, O_NONBLOCK) == 0 &&
           open_plain(channel, base);
}

void
channel_close(struct channel *channel)
{
    event_del(&channel->readable);
    event_del(&channel->writable);
    drop_input(channel);
    if (channel->passed_descriptor >= 0)
        close(channel->passed_descriptor);
    if (channel->tls) {
        bufferevent_free(channel->tls);
    } else {
        evbuffer_free(channel->output);
        close(channel->source);
        if (channel->sink != channel->source)
            close(channel->sink);
    }
}
