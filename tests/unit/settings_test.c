#include "api/settings.h"
#include "tests/support/test.h"

static char error[200];

static bool
parse_option(struct settings *settings, const char *name, const char *value)
{
    struct nv50cc_request request = {.options = &(struct nv50cc_option){name, value},
                                     .option_count = 1};
    return settings_from_request(settings, &request, error, sizeof error);
}

TEST(chipset_names_map_to_their_chip)
{
    assert_int_equal(chip_of_name("nv96"), NV50CC_CHIP_G84);
    assert_int_equal(chip_of_name("NVAC"), NV50CC_CHIP_GT200);
    assert_int_equal(chip_of_name("gt218"), NV50CC_CHIP_GT215);
    assert_int_equal(chip_of_name("nvc0"), NV50CC_NONE);
}

TEST(a_switch_takes_no_value_or_a_truth)
{
    struct settings settings;
    assert_true(parse_option(&settings, "no_constant_pool", NULL));
    assert_int_equal(settings.options[OPTION_NO_CONSTANT_POOL], 1);
    assert_true(parse_option(&settings, "no_constant_pool", "false"));
    assert_int_equal(settings.options[OPTION_NO_CONSTANT_POOL], 0);
    assert_false(parse_option(&settings, "no_constant_pool", "2"));
    assert_contains(error, "from 0 to 1");
}

TEST(an_unknown_option_is_named)
{
    struct settings settings;
    assert_false(parse_option(&settings, "fast", NULL));
    assert_contains(error, "unknown option 'fast'");
}
