/* cmocka, with tests that register themselves. Each NAME_test.c is a program of its own, and takes
 * a pattern for the tests to run as its argument. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include "util/arena.h"

#include <stdarg.h>

#include <cmocka.h>

void test_register(const char *name, CMUnitTestFunction function);

/* Emptied before each test. */
struct arena *test_arena(void);

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line);

#define assert_contains(text, part) assert_contains_at(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_contains_at(text, part, false, __FILE__, __LINE__)

#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(#name, name);                                                                \
    }                                                                                              \
    static void name(__attribute__((unused)) void **state)

#endif
