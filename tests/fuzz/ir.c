#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_compile(NV50CC_LANGUAGE_IR, data, size);
    return 0;
}
