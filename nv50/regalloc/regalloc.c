#include "nv50/regalloc/regalloc.h"

/* Reloads, aligned groups and quadon need room beyond the live values. Each failure leaves more. */
enum { FIRST_HEADROOM = 4, HEADROOM_STEP = 12 };

static bool
fits(struct machine_code *code, struct liveness *liveness, unsigned limit)
{
    find_liveness(code, liveness);
    return liveness->most_live <= limit && color_registers(code, liveness, limit);
}

bool
nv50_allocate_registers(struct machine_code *code)
{
    struct liveness liveness;
    if (fits(code, &liveness, code->is_wide ? WIDE_REGISTERS : NARROW_REGISTERS))
        return true;
    if (!code->is_wide)
        return false;

    for (int limit = WIDE_REGISTERS - FIRST_HEADROOM; limit > 0; limit -= HEADROOM_STEP) {
        struct machine_code spilled;
        struct liveness after;
        spill_registers(code, &liveness, limit, &spilled);
        if (fits(&spilled, &after, WIDE_REGISTERS)) {
            *code = spilled;
            return true;
        }
    }
    report_fatal(code->compilation, NO_LOCATION, "internal error: registers cannot be allocated");
}
