/* Exits with the line of the first check that fails. net.weights is linked in. */
#include <stdlib.h>
#include <string.h>

#include "net.h"

#define CHECK(condition)                                                                           \
    if (!(condition))                                                                              \
    return __LINE__

__asm__(".pushsection .rodata; .balign 64;"
        "weights: .incbin \"net.weights\"; weights_end: .popsection;"
        ".pushsection .rodata; .balign 64; other: .incbin \"other.weights\"; .popsection");
extern const char weights[], weights_end[], other[];

static int run(const void *bytes, size_t size, float *result)
{
    const float x[67] = {1, 2, 3}, more[1] = {0};
    float copy[1];
    return net(bytes, size, x, more, 1, result, copy);
}

int main(void)
{
    static _Alignas(64) char copy[4096];
    size_t size = (size_t)(weights_end - weights);
    float linked[67], copied[67];
    CHECK(net_check_weights(weights, size) == 0 && run(weights, size, linked) == 0);
    memcpy(copy, weights, size);
    CHECK(run(copy, size, copied) == 0 && !memcmp(linked, copied, sizeof linked));

    CHECK(run(other, size, copied) == IR_BAD_WEIGHTS);
    CHECK(run(NULL, size, copied) == IR_BAD_WEIGHTS);
    CHECK(run(weights, size - 64, copied) == IR_BAD_WEIGHTS);
    CHECK(net_check_weights(weights, 0) == IR_BAD_WEIGHTS);
    for (size_t i = 0; i < size; i++) {
        copy[i] ^= 1;
        CHECK(net_check_weights(copy, size) == IR_BAD_WEIGHTS);
        copy[i] ^= 1;
    }
    memcpy(copy + 1, weights, size);
    CHECK(run(copy + 1, size, copied) == IR_BAD_WEIGHTS);
    return 0;
}
