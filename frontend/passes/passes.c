#include "frontend/passes/passes.h"

#include "frontend/ir/spelling.h"
#include "frontend/ir/text.h"
#include "frontend/passes/tree_passes.h"

static void
run(struct ir_builder *builder, enum pass_id id, bool pass(struct ir_builder *), bool is_needed)
{
    struct compilation *compilation = builder->context->compilation;
    if (!is_needed || compilation->settings->disabled[id] || !pass(builder))
        return;
    if (compilation->settings->listing == NV50CC_LISTING_PASSES) {
        ir_validate(builder->context, builder->shader);
        text_printf(&compilation->listing, "# %s shader, after %s\n",
                    ir_stage_words.words[builder->shader->stage], pass_table[id].name);
        ir_print(builder->context, builder->shader, &compilation->listing);
    }
}

static bool
has_all(const struct ir_shader *stage, uint32_t constructs)
{
    return (stage->constructs & constructs) == constructs;
}

void
ir_run_passes(struct ir_context *context, struct ir_shader *stage)
{
    const struct settings *settings = context->compilation->settings;
    struct ir_builder builder = ir_builder_start(context, stage);
    bool is_tessellation =
        stage->stage == NV50CC_STAGE_TESS_CONTROL || stage->stage == NV50CC_STAGE_TESS_EVALUATION;
    /* The back end sees through temporaries and works lane by lane, so these gain it nothing. */
    bool is_for_tgsi = settings->listing == NV50CC_LISTING_TGSI;

    run(&builder, PASS_LOWER_SUBROUTINES, ir_lower_subroutines, true);
    run(&builder, PASS_LOWER_TESS_LEVEL, ir_lower_tess_level, is_tessellation);
    run(&builder, PASS_LOWER_DISCARD_FLOW, ir_lower_discard_flow,
        settings->options[OPTION_DERIVATIVES_AFTER_DISCARD] &&
            has_all(stage, IR_HAS_DISCARD | IR_HAS_DERIVATIVE));
    run(&builder, PASS_LOWER_DISCARD, ir_lower_discard, has_all(stage, IR_HAS_DISCARD | IR_HAS_IF));
    run(&builder, PASS_LOWER_IF_TO_COND_ASSIGN, ir_lower_if_to_cond_assign,
        settings->option_given[OPTION_MAX_IF_DEPTH] && has_all(stage, IR_HAS_IF));
    run(&builder, PASS_PROPAGATE_INVARIANCE, ir_propagate_invariance, true);
    run(&builder, PASS_VARIABLE_REFCOUNT, ir_remove_unread_locals, is_for_tgsi);
    run(&builder, PASS_TREE_GRAFTING, ir_graft_trees, is_for_tgsi);
    run(&builder, PASS_DISTRIBUTE_CSEL, ir_distribute_csel, has_all(stage, IR_HAS_CONSTANT_CSEL));
    run(&builder, PASS_VECTORIZE, ir_vectorize, is_for_tgsi);

    if (settings->listing == NV50CC_LISTING_IR)
        ir_validate(context, stage);
}
