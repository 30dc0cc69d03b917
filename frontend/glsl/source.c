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
    file->line_start = text;
    file->first_position = sources->next_position;
    sources->next_position += end - text;
    VECTOR_PUSH(arena, &sources->files, file);
    return file;
}

static void
move_to_line(struct source_file *file, const char *at)
{
    if (!file->line_end)
        file->line_end = rawmemchr(file->text, '\n');
    for (; at > file->line_end; file->lines_before++) {
        file->line_start = file->line_end + 1;
        file->line_end = rawmemchr(file->line_start, '\n');
    }
    for (; at < file->line_start; file->lines_before--) {
        file->line_end = file->line_start - 1;
        const char *before = file->text - 1;
        file->line_start = (const char *)memrchr(before, '\n', file->line_end - before) + 1;
    }
}

/* How many items have a key of at most `key`, given that they are sorted by it. */
#define COUNT_UP_TO(vector, member, key)                                                           \
    ({                                                                                             \
        uint32_t low = 0;                                                                          \
        for (uint32_t high = (vector).count; low < high;) {                                        \
            uint32_t middle = (low + high) / 2;                                                    \
            if ((vector).items[middle] member <= (key))                                            \
                low = middle + 1;                                                                  \
            else                                                                                   \
                high = middle;                                                                     \
        }                                                                                          \
        low;                                                                                       \
    })

/* As an editor would count, without regard to #line. */
static struct location
locate_in_file(struct source_file *file, uint32_t offset)
{
    offset = MIN(offset, file->end - 1 - file->text);
    move_to_line(file, file->text + offset);
    uint32_t joint_count = COUNT_UP_TO(file->joints, , offset);
    uint32_t start = file->line_start - file->text;
    if (joint_count)
        start = MAX(start, file->joints.items[joint_count - 1]);
    return (struct location){
        .line = file->lines_before + joint_count + 1,
        .column = MIN(offset - start + 1, UINT16_MAX),
    };
}

void
source_renumber(struct source_file *file, struct arena *arena, const char *start, uint32_t line,
                uint16_t source_number)
{
    VECTOR_PUSH(arena, &file->marks,
                (struct line_mark){start - file->text, line, .source_number = source_number});
}

struct location
sources_locate(const struct sources *sources, uint32_t position)
{
    uint32_t file_count = COUNT_UP_TO(sources->files, ->first_position, position);
    struct source_file *file = sources->files.items[file_count - 1];
    uint32_t offset = position - file->first_position;
    struct location where = locate_in_file(file, offset);

    uint32_t mark_count = COUNT_UP_TO(file->marks, .offset, offset);
    if (mark_count) {
        struct line_mark *mark = &file->marks.items[mark_count - 1];
        if (!mark->true_line)
            mark->true_line = locate_in_file(file, mark->offset - 1).line + 1;
        where.line += mark->line - mark->true_line;
        where.source = mark->source_number;
    }
    return where;
}
