/* A map from interned names to pointers. A zeroed one is empty. */
#ifndef FRONTEND_LINK_NAME_MAP_H
#define FRONTEND_LINK_NAME_MAP_H

#include "frontend/ir/context.h"

struct name_map {
    void **values; /* by the name's id */
    uint32_t count;
};

static inline void *
name_map_get(const struct name_map *map, const char *name)
{
    uint32_t id = ir_name_id(name);
    return id < map->count ? map->values[id] : NULL;
}

static inline void
name_map_put(struct ir_context *context, struct name_map *map, const char *name, void *value)
{
    if (ir_name_id(name) >= map->count) {
        uint32_t count = MAX(context->name_count, 2 * map->count);
        void **values = ARENA_ARRAY(context->arena, void *, count);
        if (map->count)
            memcpy(values, map->values, map->count * sizeof *values);
        *map = (struct name_map){values, count};
    }
    map->values[ir_name_id(name)] = value;
}

/* Gives what the name already stands for; if nothing, it stores `value` and gives NULL. */
static inline void *
name_map_claim(struct ir_context *context, struct name_map *map, const char *name, void *value)
{
    void *earlier = name_map_get(map, name);
    if (!earlier)
        name_map_put(context, map, name, value);
    return earlier;
}

#endif
