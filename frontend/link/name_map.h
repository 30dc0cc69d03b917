/* A map from interned names to pointers. A zeroed one is empty. */
#ifndef FRONTEND_LINK_NAME_MAP_H
#define FRONTEND_LINK_NAME_MAP_H

#include "frontend/ir/context.h"

struct name_map {
    VECTOR(void *) values; /* by the name's id */
};

static inline void *
name_map_get(const struct name_map *map, const char *name)
{
    uint32_t id = ir_name_id(name);
    return id < map->values.count ? map->values.items[id] : NULL;
}

static inline void
name_map_put(struct ir_context *context, struct name_map *map, const char *name, void *value)
{
    if (ir_name_id(name) >= map->values.count) {
        uint32_t extra = context->name_count - map->values.count;
        VECTOR_RESERVE(context->arena, &map->values, extra);
        memset(map->values.items + map->values.count, 0, extra * sizeof(void *));
        map->values.count += extra;
    }
    map->values.items[ir_name_id(name)] = value;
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
