/* Where each channel of each temporary is used, and the renaming of channels. */
#ifndef TGSI_PASSES_USAGE_H
#define TGSI_PASSES_USAGE_H

#include "tgsi/passes/passes.h"

/* Positions count from 1 here, so that 0 is "never". */
struct tgsi_channel_usage {
    uint32_t first_access;
    uint32_t last_read;
    uint32_t last_write;
    uint32_t read_count;
    uint8_t group; /* the channels that must share a register, since operands span them */
    bool starts_by_write;
    bool is_fixed; /* cannot move to another channel */
};

struct tgsi_usage {
    struct tgsi_channel_usage (*temporaries)[4]; /* blank for those in arrays */
    uint32_t *scope_start;                       /* by position: what opened its scope, or 0 */
    uint32_t *scope_end; /* by `scope_start`; past the last instruction for 0 */
};

struct tgsi_usage tgsi_find_usage(struct arena *arena, struct tgsi_program *program);

/* Makes one group of all those that have a channel in the mask. */
void tgsi_join_groups(struct tgsi_channel_usage *channels, unsigned mask);

static inline uint32_t
tgsi_last_access(const struct tgsi_channel_usage *channel)
{
    return MAX(channel->last_read, channel->last_write);
}

/* Whether the first write comes before every other use on every path. */
static inline bool
tgsi_first_write_dominates(const struct tgsi_usage *usage, const struct tgsi_channel_usage *channel)
{
    return channel->starts_by_write &&
           tgsi_last_access(channel) < usage->scope_end[usage->scope_start[channel->first_access]];
}

struct tgsi_channel_name {
    uint32_t index;
    uint8_t file; /* TGSI_FILE_NONE to stay */
    uint8_t channel;
};

/* Gives each channel of the plain temporaries its new name, and drops MOVs that no longer move
 * anything. A group must go to one register. */
void tgsi_rename_channels(struct tgsi_program *program, struct tgsi_channel_name (*names)[4]);

#endif
