/* Calls each sum on operands of every short length that end at a page that may not be touched. */
#define _DEFAULT_SOURCE
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sums.h"

static char *guarded_end(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(start, 1, page);
    return mprotect(start + page, page, PROT_NONE) ? 0 : start + page;
}

#define SUM(element, T)                                                                            \
    (sum_##element((T *)in - n, n, (T *)out - n, n) || fixed_##element((T *)in - 7, (T *)out - 7))

int main(void)
{
    void *in = guarded_end(), *out = guarded_end();
    for (int64_t n = 0; n < 140; n++)
        if (SUM(i8, int8_t) || SUM(i16, int16_t) || SUM(f16, uint16_t) || SUM(f32, float) ||
            SUM(i64, int64_t))
            return 1;
    return ((int8_t *)out)[-8] != 2;
}
