#include "client/cli/load.h"

#include "client/cli/print.h"
#include "client/inputs/recordings.h"
#include "util/sort.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <unistd.h>

/* The order of shaders is in the cache key, and "sky.*" must hit what `warm` has compiled. */
static bool
is_of_earlier_stage(const void *path, const void *other)
{
    return stage_of_path(path) < stage_of_path(other);
}

struct load_error
load_program(struct arena *arena, const struct request_flags *flags, struct operands paths,
             struct program *program)
{
    *program = program_start(arena, &flags->request);
    sort_pointers(*arena, (void **)paths.items, paths.count, is_of_earlier_stage);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        struct input_file file;
        const char *error = input_file_read(arena, path, &file);
        if (error)
            return (struct load_error){error, access(path, R_OK) ? EXIT_USAGE : EXIT_REFUSED};
        error = program_add_file(program, &file, flags->stage);
        if (error)
            return (struct load_error){error, file.is_shader_test ? EXIT_REFUSED : EXIT_USAGE};
    }
    return (struct load_error){0};
}

/* Hidden files include editors' and archivers' leftovers, such as "._a.frag". */
static bool
is_shader_file(const char *path, bool with_recordings)
{
    const char *name = basename(path);
    if (*name == '.')
        return false;
    if (has_extension(name, "shader_test") || has_extension(name, "ir") ||
        has_extension(name, "tgsi"))
        return true;
    const char *dot = strrchr(name, '.');
    if (has_extension(name, "glsl") ? stage_of_path(name) != NV50CC_NONE
                                    : dot && stage_of_name(dot + 1) != NV50CC_NONE)
        return true;

    struct recording recording;
    if (!with_recordings || !recording_open(&recording, path))
        return false;
    recording_close(&recording);
    return true;
}

bool
holds_shaders(const char *path)
{
    return access(path, F_OK) == 0 && is_shader_file(path, true);
}

static int
compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

struct operands
find_shader_files(struct arena *arena, struct operands paths, bool with_recordings, bool *complete)
{
    VECTOR(char *) found = {0};
    for (size_t i = 0; i < paths.count; i++) {
        char *roots[] = {paths.items[i], NULL};
        FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
        if (!walk)
            VECTOR_PUSH(arena, &found, roots[0]);

        for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
            bool named = entry->fts_level == FTS_ROOTLEVEL;
            int kind = entry->fts_info;
            if (kind == FTS_DNR || kind == FTS_ERR || (kind == FTS_NS && !named)) {
                complain("%s: %s", entry->fts_path, strerror(entry->fts_errno));
                *complete = false;
            } else if (named ? kind != FTS_D && kind != FTS_DP
                             : kind == FTS_F && is_shader_file(entry->fts_path, with_recordings)) {
                VECTOR_PUSH(arena, &found,
                            arena_copy_string(arena, entry->fts_path, entry->fts_pathlen));
            }
        }
        if (walk)
            fts_close(walk);
    }
    return (struct operands){found.items, found.count};
}

/* Stage files with the same stem make one program. */
struct shader_file {
    char *path;
    const char *stem; /* the whole path, for a file that is a program by itself */
    int stage;
};

/* "sky.vert" and "sky.frag" give "sky."; "sky.vert.ir" gives "sky..ir". */
static const char *
stem_of(struct arena *arena, const char *path)
{
    const char *last = strrchr(path, '.');
    if (stage_of_name(last + 1) != NV50CC_NONE)
        return arena_copy_string(arena, path, last + 1 - path);
    const char *dot = memrchr(path, '.', last - path);
    return arena_printf(arena, "%.*s%s", (int)(dot + 1 - path), path, last);
}

static int
compare_files(const void *left, const void *right)
{
    const struct shader_file *a = left, *b = right;
    return strcmp(a->stem, b->stem) ?: a->stage - b->stage ?: strcmp(a->path, b->path);
}

/* TGSI has been linked already, and a driver sends it a stage at a time. */
static struct shader_file *
sort_files(struct arena *arena, struct operands paths)
{
    struct shader_file *files = ARENA_ARRAY(arena, struct shader_file, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        char *path = paths.items[i];
        int stage = stage_of_path(path);
        bool alone = stage == NV50CC_NONE || has_extension(path, "tgsi") ||
                     has_extension(path, "shader_test");
        files[i] = (struct shader_file){path, alone ? path : stem_of(arena, path), stage};
    }
    qsort(files, paths.count, sizeof *files, compare_files);
    return files;
}

struct groups
group_into_programs(struct arena *arena, struct operands paths)
{
    const struct shader_file *files = sort_files(arena, paths);
    char **sorted = ARENA_ARRAY(arena, char *, paths.count);
    struct groups groups = {ARENA_ARRAY(arena, struct operands, paths.count)};

    for (size_t i = 0; i < paths.count; i++) {
        if (i && !strcmp(files[i].path, files[i - 1].path))
            continue;
        if (!i || strcmp(files[i].stem, files[i - 1].stem) != 0)
            groups.items[groups.count++].items = sorted;
        *sorted++ = files[i].path;
        groups.items[groups.count - 1].count++;
    }
    return groups;
}
