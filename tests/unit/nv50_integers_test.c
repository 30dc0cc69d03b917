/* The lowerings of integer operations, against C, with the reciprocal off by an ulp either way. */
#include "tests/support/back_end.h"
#include "tests/support/random.h"

static const uint32_t edges[] = {
    0,          1,          2,          3,          7,          10,         255,
    0x7fff,     0xffff,     0x10000,    0x10001,    0xffffff,   0x1000001,  0x55555555,
    0x7ffffffe, 0x7fffffff, 0x80000000, 0x80000001, 0xffff0000, 0xfffffffd, 0xffffffff,
};

enum { RANDOM_PAIRS = 1500 };

struct operation {
    const char *name;
    uint32_t (*reference)(uint32_t a, uint32_t b);
    bool divides;
};

static uint32_t
product(uint32_t a, uint32_t b)
{
    return a * b;
}
static uint32_t
high_product(uint32_t a, uint32_t b)
{
    return (uint64_t)a * b >> 32;
}
static uint32_t
signed_high_product(uint32_t a, uint32_t b)
{
    return (int64_t)(int32_t)a * (int32_t)b >> 32;
}
static uint32_t
quotient(uint32_t a, uint32_t b)
{
    return a / b;
}
static uint32_t
rest(uint32_t a, uint32_t b)
{
    return a % b;
}
static uint32_t
signed_quotient(uint32_t a, uint32_t b)
{
    return (int64_t)(int32_t)a / (int32_t)b;
}
static uint32_t
signed_rest(uint32_t a, uint32_t b)
{
    return (int64_t)(int32_t)a % (int32_t)b;
}
static uint32_t
shifted(uint32_t a, uint32_t b)
{
    return a << (b & 31);
}

static const struct operation operations[] = {
    {"UMUL", product},          {"UMUL_HI", high_product}, {"IMUL_HI", signed_high_product},
    {"UDIV", quotient, true},   {"UMOD", rest, true},      {"IDIV", signed_quotient, true},
    {"MOD", signed_rest, true}, {"SHL", shifted},
};

static struct program *
build_operation(const struct operation *operation, const char *second, uint32_t constant)
{
    return BUILD(.vertex = arena_printf(
                     test_arena(),
                     "VERT\nDCL IN[0..1]\nDCL OUT[0], PSIZE\nIMM[0] UINT32 {%u, 0, 0, 0}\n"
                     "%s OUT[0].x, IN[0], %s\nEND\n",
                     constant, operation->name, second));
}

static void
check(struct program *program, const struct operation *operation, uint32_t a, uint32_t b)
{
    if (operation->divides && !b)
        return;
    struct arena before = *test_arena();
    uint32_t got = run_vertex(program, (union word[4]){{.u = a}}, (union word[4]){{.u = b}})[0].u;
    if (got != operation->reference(a, b))
        fail_msg("%s of %#x and %#x gave %#x", operation->name, a, b, got);
    *test_arena() = before;
}

TEST(operations_on_variables_agree_with_c)
{
    struct random random = {1};
    for (const struct operation *operation = operations;
         operation < operations + ARRAY_LENGTH(operations); operation++) {
        struct program *program = build_operation(operation, "IN[1]", 0);
        for (unsigned i = 0; i < ARRAY_LENGTH(edges) * ARRAY_LENGTH(edges); i++)
            check(program, operation, edges[i / ARRAY_LENGTH(edges)],
                  edges[i % ARRAY_LENGTH(edges)]);
        for (unsigned i = 0; i < RANDOM_PAIRS; i++) {
            uint32_t b = random_word(&random) >> i % 32;
            uint32_t a = random_word(&random);
            check(program, operation, i % 2 && b ? a / b * b - i / 2 % 2 : a,
                  b); /* near multiples too */
        }
    }
}

TEST(operations_by_constants_agree_with_c)
{
    for (const struct operation *operation = operations;
         operation < operations + ARRAY_LENGTH(operations); operation++) {
        for (unsigned constant = 0; constant < ARRAY_LENGTH(edges); constant++) {
            struct program *program = build_operation(operation, "IMM[0]", edges[constant]);
            for (unsigned i = 0; i < ARRAY_LENGTH(edges); i++)
                check(program, operation, edges[i], edges[constant]);
        }
    }
}
