#include "client/inputs/files.h"

#include "api/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* A .shader_test or a file with CRLF may be larger than the request that it gives. */
enum { FILE_LIMIT = 2 * LIMIT_REQUEST_BYTES, PIPE_READ_BYTES = 64 << 10 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* Turns CRLF and a lone CR into '\n', in place, and gives the new size. */
static size_t
unify_line_ends(char *text, size_t size)
{
    const char *end = text + size;
    char *to = memchr(text, '\r', size);
    if (!to)
        return size;
    for (const char *from = to; from < end; from++)
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    *to = '\0';
    return to - text;
}

static const char *
next_line(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', end - line);
    return newline ? newline + 1 : end;
}

/* The length of the name in a line such as "[vertex shader]", or 0. GLSL can start a line with an
 * index, so a name of one word must be a known one. */
static size_t
heading_length(const char *line)
{
    if (*line != '[')
        return 0;
    size_t length = strspn(line + 1, "abcdefghijklmnopqrstuvwxyz ");
    bool named = !strncmp(line, "[require]", 9) || !strncmp(line, "[test]", 6) ||
                 !strncmp(line, "[elements]", 10) || memchr(line, ' ', length);
    return named && line[1] != ' ' && line[1 + length] == ']' ? length : 0;
}

static bool
starts_with_heading(const struct input_file *file)
{
    const char *line = file->text, *end = line + file->size;
    while (line < end && (*line == '#' || line[strspn(line, " \t")] == '\n'))
        line = next_line(line, end);
    return heading_length(line) > 0;
}

static void
split_sections(struct arena *arena, struct input_file *file)
{
    const char *end = file->text + file->size;
    struct section *current = NULL;
    uint32_t number = 1;

    for (const char *line = file->text, *next; line < end; line = next, number++) {
        next = next_line(line, end);
        size_t length = heading_length(line);
        if (length) {
            current = VECTOR_APPEND(arena, &file->sections);
            *current =
                (struct section){arena_copy_string(arena, line + 1, length), next, 0, number + 1};
        } else if (current) {
            current->size = next - current->text;
        }
    }
    for_each_item (section, &file->sections)
        section->text = arena_copy_string(arena, section->text, section->size);
}

/* Takes over terminated bytes. */
static const char *
adopt_text(struct arena *arena, const char *path, char *bytes, size_t size, struct input_file *file)
{
    if (!strncmp(bytes, "\xff\xfe", 2) || !strncmp(bytes, "\xfe\xff", 2) ||
        (size >= 4 && (!bytes[0] || !bytes[1])))
        return arena_printf(arena, "%s: this is UTF-16 or binary; save it as UTF-8", path);

    size_t mark = strncmp(bytes, byte_order_mark, 3) ? 0 : 3;
    *file = (struct input_file){path, bytes + mark, unify_line_ends(bytes + mark, size - mark)};
    file->is_shader_test = has_extension(path, "shader_test") || starts_with_heading(file);
    if (file->is_shader_test)
        split_sections(arena, file);
    return NULL;
}

/* False, with errno, on failure. */
static bool
read_all(int fd, size_t limit, struct text *text)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;

    uint64_t expected = S_ISREG(status.st_mode) ? status.st_size : PIPE_READ_BYTES;
    while (text->bytes.count <= limit && expected <= limit) {
        VECTOR_RESERVE(text->arena, &text->bytes, expected + 2);
        char *end = text->bytes.items + text->bytes.count;
        ssize_t length = read(fd, end, text->bytes.capacity - text->bytes.count - 1);
        if (length <= 0) {
            *end = '\0';
            return length == 0;
        }
        text->bytes.count += length;
        expected = 0;
    }
    errno = EFBIG;
    return false;
}

const char *
read_bytes(struct arena *arena, const char *path, size_t limit, struct nv50cc_bytes *bytes)
{
    bool is_input = !strcmp(path, "-");
    int fd = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct text text = {.arena = arena};
    bool whole = fd >= 0 && read_all(fd, limit, &text);
    int error = errno;
    if (fd >= 0 && !is_input)
        close(fd);

    *bytes = (struct nv50cc_bytes){text_string(&text), text.bytes.count};
    if (whole)
        return NULL;
    if (error == EFBIG)
        return arena_printf(arena, "%s: the file is over the limit of %zu MiB", path, limit >> 20);
    return arena_printf(arena, "%s: %s", path, strerror(error));
}

const char *
input_file_read(struct arena *arena, const char *path, struct input_file *file)
{
    struct nv50cc_bytes bytes;
    return read_bytes(arena, path, FILE_LIMIT, &bytes)
               ?: adopt_text(arena, path, (char *)bytes.data, bytes.size, file);
}

const char *
input_file_from_text(struct arena *arena, const char *path, const char *bytes, size_t size,
                     struct input_file *file)
{
    return adopt_text(arena, path, arena_copy_string(arena, bytes, size), size, file);
}

const struct section *
input_file_section(const struct input_file *file, const char *name)
{
    for (size_t i = 0; i < file->sections.count; i++)
        if (!strcmp(file->sections.items[i].name, name))
            return &file->sections.items[i];
    return NULL;
}

bool
has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot + 1, extension);
}
