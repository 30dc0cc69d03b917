/* The rules about paths. One lane is followed down both sides of every branch, with the entries
 * that it would have pushed on the stack. */
#include "tests/sim/program.h"

/* Equal stacks share one frame, so they compare by address. */
struct frame {
    const struct step *pusher;
    const struct frame *below;
    struct frame *next_of_pusher;
};

struct visit {
    const struct step *step;
    const struct frame *top;
    struct visit *next_at_step;
};

struct walk {
    struct referee *referee;
    const struct sim_program *program;
    struct arena *arena;
    struct visit **visits; /* by step */
    struct frame **frames; /* by pusher */
    VECTOR(const struct visit *) pending;
};

static void
reach(struct walk *walk, const struct step *step, const struct frame *top)
{
    size_t index = step - walk->program->steps;
    if (index == walk->program->step_count)
        sim_refuse(walk->referee, RULE_ENDING, step - 1, "a path runs off the end");
    for (const struct visit *visit = walk->visits[index]; visit; visit = visit->next_at_step)
        if (visit->top == top)
            return;

    struct visit *visit = ARENA_NEW(walk->arena, struct visit);
    *visit = (struct visit){step, top, walk->visits[index]};
    walk->visits[index] = visit;
    VECTOR_PUSH(walk->arena, &walk->pending, visit);
}

static const struct frame *
push(struct walk *walk, const struct step *pusher, const struct frame *below)
{
    for (const struct frame *frame = below; frame; frame = frame->below)
        if (frame->pusher == pusher)
            sim_refuse(walk->referee, RULE_STACK, pusher,
                       "a loop pushes this again before it is popped");

    struct frame **first = &walk->frames[pusher - walk->program->steps];
    for (const struct frame *frame = *first; frame; frame = frame->next_of_pusher)
        if (frame->below == below)
            return frame;

    struct frame *frame = ARENA_NEW(walk->arena, struct frame);
    *frame = (struct frame){pusher, below, *first};
    return *first = frame;
}

static bool
was_pushed_by(const struct frame *frame, enum isa_op op)
{
    return frame && frame->pusher->insn.op == op;
}

/* A break or a ret drops whatever lies above its own entry. */
static const struct frame *
find_frame(struct walk *walk, const struct step *step, const struct frame *top, enum isa_op op)
{
    while (top && !was_pushed_by(top, op))
        top = top->below;
    if (!top)
        sim_refuse(walk->referee, RULE_NESTING, step, "no %s leads here", isa_op_name(op));
    return top;
}

static void
follow_control(struct walk *walk, const struct step *step, const struct frame *top)
{
    if (was_pushed_by(top, ISA_QUADON) && step->insn.op != ISA_QUADPOP)
        sim_refuse(walk->referee, RULE_CONDITION, step, "control flow under quadon");
    if (step->insn.options & ISA_CONDITIONAL)
        reach(walk, step + 1, top);

    switch (step->insn.op) {
    case ISA_BRA:
        /* A continue may skip a join. What that leaves on the stack is checked as it runs. */
        while (was_pushed_by(top, ISA_JOINAT) && top->pusher >= step->target)
            top = top->below;
        reach(walk, step->target, top);
        break;
    case ISA_BREAK:
        top = find_frame(walk, step, top, ISA_BREAKADDR);
        reach(walk, top->pusher->target, top->below);
        break;
    case ISA_RET:
        top = find_frame(walk, step, top, ISA_CALL);
        reach(walk, top->pusher + 1, top->below);
        break;
    case ISA_CALL:
        reach(walk, step->target, push(walk, step, top));
        break;
    case ISA_QUADPOP:
        if (!was_pushed_by(top, ISA_QUADON))
            sim_refuse(walk->referee, RULE_NESTING, step, "no quadon leads here");
        reach(walk, step + 1, top->below);
        break;
    case ISA_DISCARD: /* the lane may run on */
        reach(walk, step + 1, top);
        break;
    default:
        reach(walk, step + 1, push(walk, step, top));
    }
}

static void
follow(struct walk *walk, const struct step *step, const struct frame *top)
{
    if (is_control(&step->insn)) {
        follow_control(walk, step, top);
    } else if (step->insn.options & ISA_JOIN) {
        if (!was_pushed_by(top, ISA_JOINAT) || top->pusher->target != step)
            sim_refuse(walk->referee, RULE_NESTING, step,
                       "this is not the target of the innermost joinat");
        reach(walk, step + 1, top->below);
    } else if (!(step->insn.options & ISA_EXIT)) {
        reach(walk, step + 1, top);
    } else if (was_pushed_by(top, ISA_QUADON)) {
        sim_refuse(walk->referee, RULE_CONDITION, step, "an exit under quadon");
    }
}

void
sim_validate_flow(struct referee *referee, const struct sim_program *program, struct arena scratch)
{
    struct walk walk = {.referee = referee, .program = program, .arena = &scratch};
    walk.visits = ARENA_ARRAY(&scratch, struct visit *, program->step_count);
    walk.frames = ARENA_ARRAY(&scratch, struct frame *, program->step_count);

    reach(&walk, program->steps, NULL);
    while (walk.pending.count) {
        const struct visit *visit = walk.pending.items[--walk.pending.count];
        follow(&walk, visit->step, visit->top);
    }
}
