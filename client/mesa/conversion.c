/* A private copy of Mesa's nir_to_tgsi, compiled from its own source with two changes.
 *
 * It optimises as if no compiler came after it, which is most of its time. Here those passes run
 * only for a shader that holds an operation which they must lower first.
 *
 * It treats an operation that it does not know as unreachable, which in a release build is a
 * crash. Here that abandons the conversion. */
#include "client/mesa/adapter.h"

#include "compiler/nir/nir.h"
#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_deref.h"
#include "compiler/nir/nir_legacy.h"
#include "compiler/nir/nir_worklist.h"
#include "tgsi/tgsi_dump.h"
#include "tgsi/tgsi_from_mesa.h"
#include "tgsi/tgsi_info.h"
#include "tgsi/tgsi_parse.h"
#include "tgsi/tgsi_ureg.h"

#include <setjmp.h>

static _Thread_local struct {
    bool optimises;
    jmp_buf abandon;
    struct ureg_program *output;
    void *memory;
} attempt;

#define OPTIONAL(call) (attempt.optimises && (call))
#define nir_opt_algebraic(...) OPTIONAL(nir_opt_algebraic(__VA_ARGS__))
#define nir_opt_algebraic_late(...) OPTIONAL(nir_opt_algebraic_late(__VA_ARGS__))
#define nir_opt_conditional_discard(...) OPTIONAL(nir_opt_conditional_discard(__VA_ARGS__))
#define nir_opt_copy_prop_vars(...) OPTIONAL(nir_opt_copy_prop_vars(__VA_ARGS__))
#define nir_opt_cse(...) OPTIONAL(nir_opt_cse(__VA_ARGS__))
#define nir_opt_dead_cf(...) OPTIONAL(nir_opt_dead_cf(__VA_ARGS__))
#define nir_opt_dead_write_vars(...) OPTIONAL(nir_opt_dead_write_vars(__VA_ARGS__))
#define nir_opt_find_array_copies(...) OPTIONAL(nir_opt_find_array_copies(__VA_ARGS__))
#define nir_opt_if(...) OPTIONAL(nir_opt_if(__VA_ARGS__))
#define nir_opt_load_store_vectorize(...) OPTIONAL(nir_opt_load_store_vectorize(__VA_ARGS__))
#define nir_opt_loop(...) OPTIONAL(nir_opt_loop(__VA_ARGS__))
#define nir_opt_loop_unroll(...) OPTIONAL(nir_opt_loop_unroll(__VA_ARGS__))
#define nir_opt_move(...) OPTIONAL(nir_opt_move(__VA_ARGS__))
#define nir_opt_peephole_select(...) OPTIONAL(nir_opt_peephole_select(__VA_ARGS__))
#define nir_opt_remove_phis(...) OPTIONAL(nir_opt_remove_phis(__VA_ARGS__))
#define nir_opt_shrink_stores(...) OPTIONAL(nir_opt_shrink_stores(__VA_ARGS__))
#define nir_opt_shrink_vectors(...) OPTIONAL(nir_opt_shrink_vectors(__VA_ARGS__))
#define nir_opt_undef(...) OPTIONAL(nir_opt_undef(__VA_ARGS__))
#define nir_opt_vectorize(...) OPTIONAL(nir_opt_vectorize(__VA_ARGS__))

#undef unreachable
#define unreachable(cause) longjmp(attempt.abandon, 1)
#define fprintf(...) longjmp(attempt.abandon, 1)
#define ureg_create(stage) (attempt.memory = c, attempt.output = ureg_create(stage))

#define nir_to_tgsi private_nir_to_tgsi
#define nir_to_tgsi_options private_nir_to_tgsi_options
#define nir_to_tgsi_get_compiler_options private_nir_to_tgsi_get_compiler_options
#define pipe_shader_state_to_tgsi_tokens private_pipe_shader_state_to_tgsi_tokens
#undef NIR_TO_TGSI_H
#include "nir/nir_to_tgsi.c" // NOLINT(bugprone-suspicious-include)

static int
shader_capability(struct pipe_screen *screen, enum pipe_shader_type stage,
                  enum pipe_shader_cap capability)
{
    return capability == PIPE_SHADER_CAP_INTEGERS ||
           capability == PIPE_SHADER_CAP_TGSI_SQRT_SUPPORTED ||
           capability == PIPE_SHADER_CAP_INDIRECT_TEMP_ADDR ||
           capability == PIPE_SHADER_CAP_MAX_CONTROL_FLOW_DEPTH;
}

/* What the conversion asks about whoever will read its output. With `tgsi_texcoord` it names
 * varyings as Mesa's own back end does, so that stages from the two compilers link. */
static struct pipe_screen reader_of_tgsi = {
    .caps = {.glsl_feature_level = 330,
             .legacy_math_rules = true,
             .tgsi_tex_txf_lz = true,
             .tgsi_texcoord = true},
    .get_shader_param = shader_capability,
};

static const struct tgsi_token *
convert(const nir_shader *shader, bool optimises)
{
    static const struct nir_to_tgsi_options options = {.unoptimized_ra = true};
    nir_shader *copy = nir_shader_clone(NULL, shader); /* a conversion that succeeds frees it */
    attempt.optimises = optimises;
    attempt.output = NULL;
    attempt.memory = NULL;
    if (!setjmp(attempt.abandon))
        return nir_to_tgsi_options(copy, &reader_of_tgsi, &options);

    if (attempt.output)
        ureg_destroy(attempt.output);
    ralloc_free(attempt.memory);
    ralloc_free(copy);
    return NULL;
}

const struct tgsi_token *
tokens_of_nir(const nir_shader *shader)
{
    return convert(shader, false) ?: convert(shader, true);
}
