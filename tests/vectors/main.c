#include "tests/vectors/vectors.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FAILURES_SHOWN = 10 };

struct tally {
    unsigned checked, failed;
};

typedef const char *check_function(struct checker *checker, char *line);

static void
check_file(struct checker *checker, const char *path, check_function *check, struct tally *tally)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        tally->failed++;
        return;
    }

    bool has_header = strstr(path, ".tsv");
    char *line = NULL;
    size_t capacity = 0;
    for (unsigned number = 1; getline(&line, &capacity, file) > 0; number++) {
        if (has_header && number == 1)
            continue;
        arena_reset(&checker->arena);
        const char *problem = check(checker, line);
        tally->checked++;
        if (problem && tally->failed++ < FAILURES_SHOWN)
            printf("%s:%u: %s\n", path, number, problem);
    }
    free(line);
    fclose(file);
}

static bool
check_files(struct checker *checker, const char *pattern, check_function *check)
{
    struct tally tally = {0};
    glob_t paths = {0};
    if (glob(pattern, 0, NULL, &paths) == 0)
        for (size_t index = 0; index < paths.gl_pathc; index++)
            check_file(checker, paths.gl_pathv[index], check, &tally);
    globfree(&paths);

    printf("%s: %u checked, %u failed\n", pattern, tally.checked, tally.failed);
    return tally.checked > 0 && tally.failed == 0;
}

int
main(int argc, char **argv)
{
    static struct sim_warp warp;
    struct checker checker = {.warp = &warp};
    if (argc != 2) {
        fprintf(stderr, "usage: %s FOLDER\n", argv[0]);
        return 2;
    }
    if (chdir(argv[1]) != 0 || !arena_create(&checker.arena, 64 << 20)) {
        perror(argv[1]);
        return 2;
    }

    json_error_t error;
    checker.textures = json_load_file("textures.json", 0, &error);
    if (!checker.textures) {
        fprintf(stderr, "%s\n", error.text);
        return 2;
    }

    bool passed = check_files(&checker, "*.jsonl", check_program);
    passed &= check_files(&checker, "arith.tsv", check_arithmetic);
    passed &= check_files(&checker, "decode.tsv", check_decoding);
    json_decref(checker.textures);
    arena_destroy(&checker.arena);
    return !passed;
}
