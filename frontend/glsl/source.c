#include "frontend/glsl/source.h"

/* Drops a byte order mark, and terminators that the application counted into the length. */
static struct nv50cc_bytes
trim(struct nv50cc_bytes bytes)
{
    if (bytes.size >= 3 && !memcmp(bytes.data, "\xef\xbb\xbf", 3))
        bytes = (struct nv50cc_bytes){bytes.data + 3, bytes.size - 3};
    while (bytes.size && !bytes.data[bytes.size - 1])
        bytes.size--;
    return bytes;
}

/* CR and LF together, in either order, end one line. */
static size_t
line_break_length(const char *at, const char *end)
{
    if (at == end || (*at != '\n' && *at != '\r'))
        return 0;
    return at + 1 < end && at[1] == (*at == '\n' ? '\r' : '\n') ? 2 : 1;
}

/* Gives the end of the copy. */
static char *
copy_joining_lines(struct source_file *file, struct arena *arena, char *to, const char *from,
                   const char *end)
{
    for (const char *backslash; (backslash = memchr(from, '\\', end - from));) {
        size_t break_length = line_break_length(backslash + 1, end);
        to = mempcpy(to, from, backslash - from + !break_length);
        if (break_length)
            VECTOR_PUSH(arena, &file->joints, to - file->text);
        from = backslash + 1 + break_length;
    }
    return mempcpy(to, from, end - from);
}

/* Each CR becomes a space or an LF, so that nothing moves. */
static void
replace_carriage_returns(char *text, const char *end)
{
    const char *untouched = text;
    for (char *at = text; (at = memchr(at, '\r', end - at)); untouched = at) {
        if (at > untouched && at[-1] == '\n') {
            at[-1] = ' ';
        } else if (line_break_length(at, end) == 2) {
            *at++ = ' ';
        }
        *at++ = '\n';
    }
}

struct source_file *
sources_add(struct sources *sources, struct arena *arena, struct nv50cc_bytes bytes,
            bool join_continued_lines)
{
    bytes = trim(bytes);
    const char *data = bytes.size ? bytes.data : "";
    char *text = ARENA_JUNK_ARRAY(arena, char, bytes.size + 2 + SOURCE_PADDING);
    *text++ = '\n';

    struct source_file *file = ARENA_NEW(arena, struct source_file);
    file->text = text;
    char *end = join_continued_lines
                    ? copy_joining_lines(file, arena, text, data, data + bytes.size)
                    : mempcpy(text, data, bytes.size);
    replace_carriage_returns(text, end);
    *end++ = '\n';
    memset(end, 0, SOURCE_PADDING);

    file->end = end;
    file->warned_to = text;

    file->first_position = sources->next_position;
    sources->next_position += end - text;
    VECTOR_PUSH(arena, &sources->files, file);
    return file;
}

typedef uint8_t byte_vector __attribute__((vector_size(16)));

/* The length is under 256, so that the sum fits in a byte. */
static inline unsigned
count_few_newlines(const char *text, uint32_t length)
{
    const byte_vector lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    byte_vector counts = {0};
    byte_vector bytes;
    for (; length >= sizeof bytes; text += sizeof bytes, length -= sizeof bytes) {
        memcpy(&bytes, text, sizeof bytes);
        counts -= bytes == '\n';
    }
    memcpy(&bytes, text, sizeof bytes);
    counts -= (bytes == '\n') & (lanes < (uint8_t)length);

    uint64_t halves[2];
    memcpy(halves, &counts, sizeof halves);
    return (halves[0] + halves[1]) * 0x0101010101010101 >> 56;
}

static inline uint32_t
count_newlines(const char *text, uint32_t length)
{
    enum { STEP = 240 };
    uint32_t count = 0;
    for (; length > STEP; text += STEP, length -= STEP)
        count += count_few_newlines(text, STEP);
    return count + count_few_newlines(text, length);
}

/* How many of the vector's items are at most `key`, as `key_of` ranks and sorts them. */
#define COUNT_UP_TO(vector, key_of, key)                                                           \
    ({                                                                                             \
        uint32_t low = 0;                                                                          \
        for (uint32_t high = (vector).count; low < high;) {                                        \
            uint32_t middle = (low + high) / 2;                                                    \
            if (key_of((vector).items[middle]) <= (key))                                           \
                low = middle + 1;                                                                  \
            else                                                                                   \
                high = middle;                                                                     \
        }                                                                                          \
        low;                                                                                       \
    })
#define ITSELF(joint) (joint)
#define OFFSET(mark) (mark).offset
#define FIRST_POSITION(file) (file)->first_position

/* As an editor would count, without regard to #line. */
static inline uint32_t
true_line_at(struct source_file *file, uint32_t offset)
{
    uint32_t from = MIN(offset, file->counted_to);
    uint32_t between = count_newlines(file->text + from, MAX(offset, file->counted_to) - from);
    file->newline_count += offset == from ? -between : between;
    file->counted_to = offset;
    return file->newline_count + COUNT_UP_TO(file->joints, ITSELF, offset) + 1;
}

bool
source_has_joint(const struct source_file *file, const char *first, const char *last)
{
    return COUNT_UP_TO(file->joints, ITSELF, first - file->text) !=
           COUNT_UP_TO(file->joints, ITSELF, last - 1 - file->text);
}

void
source_renumber(struct source_file *file, struct arena *arena, const char *start, uint32_t line,
                uint16_t source_number)
{
    VECTOR_PUSH(arena, &file->marks,
                (struct line_mark){start - file->text, line, .source_number = source_number});
}

static inline struct source_file *
file_at(const struct sources *sources, uint32_t position)
{
    return sources->files.items[COUNT_UP_TO(sources->files, FIRST_POSITION, position) - 1];
}

struct location
sources_locate_line(const struct sources *sources, uint32_t position)
{
    struct source_file *file =
        sources->files.count == 1 ? *sources->files.items : file_at(sources, position);
    uint32_t offset = position - file->first_position;
    uint32_t mark_count = COUNT_UP_TO(file->marks, OFFSET, offset);
    if (!mark_count)
        return (struct location){true_line_at(file, offset), .column = 1};

    struct line_mark *mark = &file->marks.items[mark_count - 1];
    if (!mark->true_line)
        mark->true_line = true_line_at(file, mark->offset - 1) + 1;
    return (struct location){true_line_at(file, offset) - mark->true_line + mark->line, 1,
                             mark->source_number};
}

struct location
sources_locate(const struct sources *sources, uint32_t position)
{
    const struct source_file *file = file_at(sources, position);
    uint32_t offset = position - file->first_position;
    uint32_t joint_count = COUNT_UP_TO(file->joints, ITSELF, offset);
    uint32_t reach = offset - (joint_count ? file->joints.items[joint_count - 1] : 0);
    reach = MIN(reach, UINT16_MAX - 1);

    const char *at = file->text + offset;
    const char *newline = memrchr(at - reach, '\n', reach);
    struct location where = sources_locate_line(sources, position);
    where.column = newline ? at - newline : reach + 1;
    return where;
}
