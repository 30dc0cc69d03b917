/* The bytes of a frame's body, as a worker gets them. */
#include "daemon/worker/worker.h"
#include "tests/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worker_answer(fuzz_arena(), (struct nv50cc_bytes){(const char *)data, size});
    return 0;
}
