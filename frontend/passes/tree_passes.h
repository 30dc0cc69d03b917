/* The passes that ir_run_passes chooses from. Each works on builder->shader, and says whether it
 * changed it. */
#ifndef FRONTEND_PASSES_TREE_PASSES_H
#define FRONTEND_PASSES_TREE_PASSES_H

#include "api/settings.h"
#include "frontend/ir/walk.h"

bool ir_lower_subroutines(struct ir_builder *builder);
bool ir_lower_tess_level(struct ir_builder *builder);
bool ir_lower_discard_flow(struct ir_builder *builder);
bool ir_lower_discard(struct ir_builder *builder);
bool ir_lower_if_to_cond_assign(struct ir_builder *builder);
bool ir_propagate_invariance(struct ir_builder *builder);
bool ir_remove_unread_locals(struct ir_builder *builder);
bool ir_graft_trees(struct ir_builder *builder);
bool ir_distribute_csel(struct ir_builder *builder);
bool ir_vectorize(struct ir_builder *builder);

/* How many ifs may nest; UINT32_MAX if the request sets no limit. */
static inline uint32_t
ir_deepest_if(const struct ir_builder *builder)
{
    const struct settings *settings = builder->context->compilation->settings;
    return settings->option_given[OPTION_MAX_IF_DEPTH] ? settings->options[OPTION_MAX_IF_DEPTH]
                                                       : UINT32_MAX;
}

/* An assignment, or an if that holds nothing else: it always ends, and shows only in variables. */
bool ir_only_assigns(const struct ir_statement *statement);

#endif
