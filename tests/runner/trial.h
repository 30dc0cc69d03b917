/* One run of one test file: its memory, its way to the daemon, and its verdict. A failure or a
 * skip unwinds to run_file, so no caller checks for either. */
#ifndef TESTS_RUNNER_TRIAL_H
#define TESTS_RUNNER_TRIAL_H

#include "client/inputs/files.h"

enum outcome { OUTCOME_PASS, OUTCOME_FAIL, OUTCOME_SKIP };

struct verdict {
    enum outcome outcome;
    bool service_failed; /* the daemon could not be reached */
    char reason[400];    /* one line */
};

/* Flips one bit of a stage's code, to show that the test would notice. */
struct corruption {
    bool wanted;
    uint32_t stage;
    uint32_t bit;
};

struct run_options {
    struct nv50cc_client *client;
    struct nv50cc_request request; /* the base for program_start */
    struct nv50cc_call call;
    int stage;           /* of a compiler test whose name does not tell, or NV50CC_NONE */
    unsigned quirks;     /* enum sim_quirk */
    unsigned tolerances; /* enum sim_tolerance */
    bool through_tgsi;   /* print the TGSI, and take the code from compiling that text */
    struct corruption corruption;
    const char *png_path;
};

struct trial {
    struct arena *arena;
    const struct run_options *options;
    struct input_file file;
    unsigned line; /* being run, or 0 */
    struct verdict verdict;
    VECTOR(const struct nv50cc_result *) results;
    jmp_buf unwind;
};

_Noreturn void trial_fail(struct trial *trial, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void trial_skip(struct trial *trial, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the outcome and goes on, unless the test has failed already. */
void trial_note(struct trial *trial, enum outcome outcome, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The reply lasts as long as the trial. Anything but an answer is a failure. */
const struct nv50cc_reply *trial_compile(struct trial *trial, const struct nv50cc_request *request);

/* The same for a program that will be run, by the way that the options ask for. */
const struct nv50cc_reply *trial_link(struct trial *trial, const struct nv50cc_request *request);

/* Fails unless every shader compiled, whatever came of the link. */
void require_compiled_shaders(struct trial *trial, const struct nv50cc_reply *reply);

/* A log from its first error on. */
const char *log_from_error(const char *log);

#endif
