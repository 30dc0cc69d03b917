/* Printing and shrinking. */
#include "tests/differential/generator/tree.h"

const char *
type_name(struct type type)
{
    static const char *const names[][4] = {
        {"float", "vec2", "vec3", "vec4"},
        {"int", "ivec2", "ivec3", "ivec4"},
        {"uint", "uvec2", "uvec3", "uvec4"},
        {"bool", "bvec2", "bvec3", "bvec4"},
        {"S"},
    };
    return type.kind <= KIND_STRUCT ? names[type.kind][type.width - 1] : "void";
}

static void
print_node(struct text *text, const struct node *node)
{
    if (node->type.kind == KIND_LIST) {
        for_each_item (child, &node->children)
            print_node(text, *child);
        return;
    }

    const char *rest = node->text;
    for_each_item (child, &node->children) {
        size_t length = strcspn(rest, "$");
        text_append(text, rest, length);
        print_node(text, *child);
        rest += length + 1;
    }
    text_append_string(text, rest);
}

const char *
tree_text(struct arena *arena, const struct node *root)
{
    struct text flat = {.arena = arena}, indented = {.arena = arena};
    print_node(&flat, root);

    int depth = 0;
    for (const char *line = text_string(&flat); *line;) {
        int length = strcspn(line, "\n");
        depth -= line[0] == '}';
        text_printf(&indented, "%*s%.*s\n", 4 * depth, "", length, line);
        depth += length > 0 && line[length - 1] == '{';
        line += length + (line[length] == '\n');
    }
    return text_string(&indented);
}

struct shrinker {
    struct arena *arena;
    bool (*still_fails)(void *context);
    void *context;
    bool progressed;
};

static bool
try_replacing(struct shrinker *shrinker, struct node *node, struct node replacement)
{
    struct node original = *node;
    *node = replacement;
    if (!shrinker->still_fails(shrinker->context)) {
        *node = original;
        return false;
    }
    shrinker->progressed = true;
    return true;
}

/* From the end, since a declaration can go only after its uses; long runs first. */
static void
drop_statements(struct shrinker *shrinker, struct node *list)
{
    for (uint32_t run = list->children.count; run > 0; run /= 2) {
        for (uint32_t end = list->children.count; end >= run; end -= run) {
            struct node shorter = {.type = list->type};
            for (uint32_t index = 0; index < list->children.count; index++)
                if (index < end - run || index >= end)
                    VECTOR_PUSH(shrinker->arena, &shorter.children, list->children.items[index]);
            try_replacing(shrinker, list, shorter);
        }
    }
}

static bool
can_stand_for(const struct node *part, const struct node *whole)
{
    if (whole->type.kind == KIND_STATEMENT)
        return part->type.kind == KIND_LIST;
    return same_type(part->type, whole->type) && range_within(part->range, whole->range);
}

/* Tries each of the nearest descendants that would fit. */
static bool
try_hoisting(struct shrinker *shrinker, struct node *node, const struct node *from)
{
    for_each_item (child, &from->children)
        if (can_stand_for(*child, node) ? try_replacing(shrinker, node, **child)
                                        : try_hoisting(shrinker, node, *child))
            return true;
    return false;
}

static bool
try_constants(struct shrinker *shrinker, struct node *node)
{
    const char *name = type_name(node->type);
    struct node zero = {arena_printf(shrinker->arena, "%s(0)", name), node->type, {1, 0}};
    struct node one = {arena_printf(shrinker->arena, "%s(1)", name), node->type, {1, 0}};
    if (node->type.kind > KIND_BOOL || !strcmp(node->text, zero.text) ||
        !strcmp(node->text, one.text))
        return false;
    return try_replacing(shrinker, node, zero) || try_replacing(shrinker, node, one);
}

static void
shrink_node(struct shrinker *shrinker, struct node *node, bool expressions_too)
{
    if (node->type.kind < KIND_STATEMENT && (!expressions_too || try_constants(shrinker, node)))
        return;
    while (node->type.kind != KIND_LIST && try_hoisting(shrinker, node, node))
        continue;
    if (node->type.kind == KIND_LIST)
        drop_statements(shrinker, node);
    for (uint32_t index = node->children.count; index-- > 0;)
        shrink_node(shrinker, node->children.items[index], expressions_too);
}

void
tree_shrink(struct arena *arena, struct node *root, bool (*still_fails)(void *context),
            void *context)
{
    struct shrinker shrinker = {arena, still_fails, context, true};
    for (unsigned round = 0; round < 2 || shrinker.progressed; round++) {
        shrinker.progressed = false;
        for (uint32_t index = root->children.count; index-- > 0;)
            shrink_node(&shrinker, root->children.items[index], round > 0);
    }
}
