#include "tests/mesa/capture.h"

#include <dlfcn.h>
#include <err.h>
#include <libdrm/nouveau_drm.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

enum { SUBCHANNEL_3D = 3, SUBCHANNEL_2D = 4, SUBCHANNEL_COPY = 5, SUBCHANNEL_COUNT = 8 };

enum {
    TWOD_LINEAR = 0x204,
    TWOD_ADDRESS = 0x220,
    TWOD_WIDTH = 0x838,
    TWOD_HEIGHT = 0x83c,
    TWOD_X = 0x854,
    TWOD_Y = 0x85c,
    TWOD_DATA = 0x860,

    COPY_LINEAR_IN = 0x200,
    COPY_LINEAR_OUT = 0x21c,
    COPY_IN_HIGH = 0x238,
    COPY_OUT_HIGH = 0x23c,
    COPY_IN = 0x30c,
    COPY_OUT = 0x310,
    COPY_LENGTH = 0x31c,
    COPY_LINES = 0x320,
    COPY_GO = 0x328,

    ARRAY_FETCH = 0x900,
    ARRAY_START = 0x904,
    CB_ADDR = 0xf00,
    CB_DATA = 0xf04,
    CB_DATA_LAST = 0xf40,
    CB_DEF_ADDRESS = 0x1280,
    CB_DEF_SET = 0x1288,
    SET_PROGRAM_CB = 0x1694,
    ARRAY_ATTRIB = 0x1ac0,
};

enum { CB_SLOTS = 128 };

static const struct {
    unsigned segment, start, program;
} stage_methods[NV50CC_STAGE_COUNT] = {{0xf7c, 0x140c, 0}, {0xf70, 0x1410, 2}, {0xfa4, 0x1414, 3}};

static struct buffer {
    struct buffer *next;
    int fd;
    struct drm_nouveau_gem_info info;
    uint8_t *map;
} * buffers;

/* The driver never tells the card how long a program is, so the upload's length stands in. */
static struct upload {
    struct upload *next;
    uint64_t address;
    uint32_t size;
} * uploads;

static struct {
    uint32_t methods[SUBCHANNEL_COUNT][METHOD_COUNT];
    struct {
        uint64_t address;
        uint32_t size;
    } slots[CB_SLOTS];
    uint32_t bindings[4][SIM_CONSTANT_BUFFERS]; /* the words sent to SET_PROGRAM_CB */
    uint32_t constant_cursor;
    uint64_t upload_cursor, upload_end;
} card;

static struct {
    struct arena *arena;
    const struct captured_draw **draw;
} wanted;

void
capture_next_draw(struct arena *arena, const struct captured_draw **draw)
{
    *draw = NULL;
    wanted.arena = arena;
    wanted.draw = draw;
}

static uint32_t
get(unsigned subchannel, unsigned method)
{
    return card.methods[subchannel][method / 4];
}

static uint64_t
get_address(unsigned subchannel, unsigned method)
{
    return (uint64_t)get(subchannel, method) << 32 | get(subchannel, method + 4);
}

static uint8_t *
map_buffer(struct buffer *buffer)
{
    if (!buffer->map)
        buffer->map = mmap64(NULL, buffer->info.size, PROT_READ | PROT_WRITE, MAP_SHARED,
                             buffer->fd, buffer->info.map_handle);
    if (buffer->map == MAP_FAILED)
        err(2, "cannot map a buffer of the shim");
    return buffer->map;
}

/* Shortens `size` to what the buffer holds. */
static uint8_t *
card_memory(uint64_t address, size_t *size)
{
    for (struct buffer *buffer = buffers; buffer; buffer = buffer->next) {
        uint64_t offset = address - buffer->info.offset;
        if (offset < buffer->info.size) {
            *size = MIN(*size, buffer->info.size - offset);
            return map_buffer(buffer) + offset;
        }
    }
    *size = 0;
    return NULL;
}

static void
store(uint64_t address, const void *bytes, size_t size)
{
    uint8_t *to = card_memory(address, &size);
    if (to && bytes)
        memmove(to, bytes, size);
}

static struct sim_buffer
snapshot(uint64_t address, size_t size)
{
    const uint8_t *bytes = card_memory(address, &size);
    return (struct sim_buffer){arena_copy(wanted.arena, bytes, size), size / 4};
}

static struct upload *
find_upload(uint64_t address)
{
    struct upload *upload = uploads;
    while (upload && upload->address != address)
        upload = upload->next;
    return upload;
}

static void
capture_stage(struct captured_stage *stage, enum nv50cc_stage kind)
{
    stage->address = get(SUBCHANNEL_3D, stage_methods[kind].start);
    uint64_t address = get_address(SUBCHANNEL_3D, stage_methods[kind].segment) + stage->address;
    const struct upload *upload = find_upload(address);
    stage->code = snapshot(address, upload ? upload->size : 0);

    for (unsigned index = 0; index < SIM_CONSTANT_BUFFERS; index++) {
        uint32_t binding = card.bindings[stage_methods[kind].program][index];
        unsigned slot = binding >> 12 & (CB_SLOTS - 1);
        if (binding & 1)
            stage->constants[index] = snapshot(card.slots[slot].address, card.slots[slot].size);
    }
}

static void
capture_attribute(struct captured_draw *draw, unsigned index)
{
    uint32_t first = get(SUBCHANNEL_3D, METHOD_FIRST_VERTEX),
             count = get(SUBCHANNEL_3D, METHOD_VERTEX_COUNT);
    uint32_t attribute = get(SUBCHANNEL_3D, ARRAY_ATTRIB + 4 * index);
    unsigned array = attribute & 15, stride = get(SUBCHANNEL_3D, ARRAY_FETCH + 16 * array) & 0xfff;
    uint64_t start =
        get_address(SUBCHANNEL_3D, ARRAY_START + 16 * array) + (attribute >> 5 & 0x3fff);
    bool is_constant = attribute & 0x10;

    draw->attributes[index] = arena_take_zeroed(wanted.arena, count, sizeof **draw->attributes);
    for (unsigned vertex = 0; vertex < count && !is_constant; vertex++) {
        struct sim_buffer value =
            snapshot(start + (uint64_t)(first + vertex) * stride, sizeof **draw->attributes);
        memcpy(draw->attributes[index][vertex], value.words, 4 * value.word_count);
    }
}

static void
capture_draw(void)
{
    struct captured_draw *draw = ARENA_NEW(wanted.arena, struct captured_draw);
    memcpy(draw->methods, card.methods[SUBCHANNEL_3D], sizeof draw->methods);
    for (unsigned stage = 0; stage < NV50CC_STAGE_COUNT; stage++)
        capture_stage(&draw->stages[stage], stage);
    for (unsigned index = 0; index < CAPTURED_ATTRIBUTES; index++)
        capture_attribute(draw, index);
    *wanted.draw = draw;
    wanted.draw = NULL;
}

static void
run_3d(unsigned method, uint32_t value)
{
    if (method == CB_ADDR) {
        card.constant_cursor = (value >> 8) * 4;
    } else if (method >= CB_DATA && method <= CB_DATA_LAST) {
        unsigned slot = get(SUBCHANNEL_3D, CB_ADDR) & (CB_SLOTS - 1);
        store(card.slots[slot].address + card.constant_cursor, &value, 4);
        card.constant_cursor += 4;
    } else if (method == CB_DEF_SET) {
        unsigned slot = value >> 16 & (CB_SLOTS - 1);
        card.slots[slot].address = get_address(SUBCHANNEL_3D, CB_DEF_ADDRESS);
        card.slots[slot].size = value & 0xffff ?: 0x10000;
    } else if (method == SET_PROGRAM_CB) {
        card.bindings[value >> 4 & 3][value >> 8 & 15] = value;
    } else if (method == METHOD_VERTEX_COUNT && wanted.draw) {
        capture_draw();
    }
}

static void
begin_upload(void)
{
    card.upload_cursor = card.upload_end = 0;
    if (!get(SUBCHANNEL_2D, TWOD_LINEAR) || get(SUBCHANNEL_2D, TWOD_HEIGHT) != 1)
        return;
    card.upload_cursor = get_address(SUBCHANNEL_2D, TWOD_ADDRESS) + get(SUBCHANNEL_2D, TWOD_X);
    card.upload_end = card.upload_cursor + get(SUBCHANNEL_2D, TWOD_WIDTH);

    struct upload *upload = find_upload(card.upload_cursor);
    if (!upload) {
        upload = malloc(sizeof *upload);
        if (!upload)
            err(2, "cannot note an upload");
        *upload = (struct upload){uploads, card.upload_cursor};
        uploads = upload;
    }
    upload->size = card.upload_end - card.upload_cursor;
}

static void
run_2d(unsigned method, uint32_t value)
{
    if (method == TWOD_Y) {
        begin_upload();
    } else if (method == TWOD_DATA && card.upload_cursor < card.upload_end) {
        store(card.upload_cursor, &value, MIN(card.upload_end - card.upload_cursor, 4));
        card.upload_cursor += 4;
    }
}

static void
run_copy(unsigned method)
{
    const uint32_t *copy = card.methods[SUBCHANNEL_COPY];
    if (method != COPY_GO || !copy[COPY_LINEAR_IN / 4] || !copy[COPY_LINEAR_OUT / 4] ||
        copy[COPY_LINES / 4] != 1)
        return;
    size_t size = copy[COPY_LENGTH / 4];
    const uint8_t *from =
        card_memory((uint64_t)copy[COPY_IN_HIGH / 4] << 32 | copy[COPY_IN / 4], &size);
    store((uint64_t)copy[COPY_OUT_HIGH / 4] << 32 | copy[COPY_OUT / 4], from, size);
}

/* A packet's data may continue in the next push entry, so its state outlives the call. */
static void
run_word(uint32_t word)
{
    static unsigned subchannel, method, left;
    static bool increments;
    if (!left) {
        method = word & 0x1ffc;
        subchannel = word >> 13 & 7;
        left = word >> 18 & 0x7ff;
        increments = !(word & 0x40000000);
        return;
    }
    card.methods[subchannel][method / 4] = word;
    if (subchannel == SUBCHANNEL_3D)
        run_3d(method, word);
    else if (subchannel == SUBCHANNEL_2D)
        run_2d(method, word);
    else if (subchannel == SUBCHANNEL_COPY)
        run_copy(method);
    method = (method + 4 * increments) & 0x1ffc;
    left--;
}

static struct buffer **
find_buffer(int fd, uint32_t handle)
{
    struct buffer **link = &buffers;
    while (*link && ((*link)->fd != fd || (*link)->info.handle != handle))
        link = &(*link)->next;
    return link;
}

static const void *
pointer_of(uint64_t number)
{
    const void *pointer;
    memcpy(&pointer, &(uintptr_t){number}, sizeof pointer);
    return pointer;
}

static void
run_submission(int fd, const struct drm_nouveau_gem_pushbuf *submission)
{
    const struct drm_nouveau_gem_pushbuf_bo *listed = pointer_of(submission->buffers);
    const struct drm_nouveau_gem_pushbuf_push *pushes = pointer_of(submission->push);

    for (unsigned i = 0; i < submission->nr_push; i++) {
        struct buffer *buffer = *find_buffer(fd, listed[pushes[i].bo_index].handle);
        if (!buffer)
            errx(2, "a push buffer is unknown");
        const uint32_t *words = (const uint32_t *)(map_buffer(buffer) + pushes[i].offset);
        size_t count = (pushes[i].length & 0x7fffff) / 4; /* bit 23 is a flag */
        for (size_t word = 0; word < count; word++)
            run_word(words[word]);
    }
}

static void
add_buffer(int fd, const struct drm_nouveau_gem_info *info)
{
    struct buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        err(2, "cannot note a buffer");
    *buffer = (struct buffer){buffers, fd, *info};
    buffers = buffer;
}

static void
remove_buffer(int fd, uint32_t handle)
{
    struct buffer **link = find_buffer(fd, handle), *buffer = *link;
    if (!buffer)
        return;
    if (buffer->map)
        munmap(buffer->map, buffer->info.size);
    *link = buffer->next;
    free(buffer);
}

__attribute__((visibility("default"))) int
ioctl(int fd, unsigned long request, ...)
{
    static int (*next_ioctl)(int, unsigned long, ...);
    if (!next_ioctl)
        next_ioctl = dlsym(RTLD_NEXT, "ioctl");

    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    int result = next_ioctl(fd, request, argument);
    if (result || _IOC_TYPE(request) != DRM_IOCTL_BASE)
        return result;

    if (_IOC_NR(request) == DRM_COMMAND_BASE + DRM_NOUVEAU_GEM_NEW)
        add_buffer(fd, argument);
    else if (_IOC_NR(request) == DRM_COMMAND_BASE + DRM_NOUVEAU_GEM_PUSHBUF)
        run_submission(fd, argument);
    else if (_IOC_NR(request) == _IOC_NR(DRM_IOCTL_GEM_CLOSE))
        remove_buffer(fd, ((struct drm_gem_close *)argument)->handle);
    return result;
}
