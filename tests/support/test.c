#include "tests/support/test.h"

#include "api/limits.h"

struct arena *
test_arena(void)
{
    static struct arena arena;
    if (!arena.start)
        assert_true(arena_create(&arena, LIMIT_COMPILE_BYTES));
    return &arena;
}

void
assert_contains_at(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) == wanted)
        return;
    print_error("\"%s\" is %s:\n%s\n", part, wanted ? "missing from" : "unwanted in", text);
    _fail(file, line);
}
