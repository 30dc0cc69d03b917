#include "tests/runner/run.h"

#include "tests/runner/script/tests.h"

static void
run_trial(struct trial *trial, const char *path)
{
    const char *error = input_file_read(trial->arena, path, &trial->file);
    if (error)
        trial_fail(trial, "%s", error);

    if (trial->file.is_shader_test)
        run_shader_test(trial);
    else
        run_compiler_test(trial);
}

/* A function of its own, so that nothing that the trial changes is local to the setjmp. */
static void
run_until_verdict(struct trial *trial, const char *path)
{
    trial->arena->exhausted = &trial->unwind;
    switch (setjmp(trial->unwind)) {
    case 0:
        run_trial(trial, path);
        break;
    case ARENA_EXHAUSTED:
        trial_note(trial, OUTCOME_FAIL, "the test needs more memory than nv50run allows");
        break;
    default:
        break;
    }
}

struct verdict
run_file(const struct run_options *options, const char *path, struct arena scratch)
{
    struct trial trial = {.arena = &scratch, .options = options};
    run_until_verdict(&trial, path);
    for_each_item (result, &trial.results)
        nv50cc_result_free(*result);
    return trial.verdict;
}
