#include "tests/support/test.h"

#include <stdlib.h>

static struct CMUnitTest tests[1024];
static size_t test_count;

static int
empty_the_arena(__attribute__((unused)) void **state)
{
    arena_reset(test_arena());
    test_arena()->exhausted = NULL;
    return 0;
}

void
test_register(const char *name, CMUnitTestFunction function)
{
    if (test_count == ARRAY_LENGTH(tests))
        abort();
    tests[test_count++] =
        (struct CMUnitTest){.name = name, .test_func = function, .setup_func = empty_the_arena};
}

int
main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL) != 0;
}
