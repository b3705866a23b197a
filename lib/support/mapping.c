#define _DEFAULT_SOURCE
#include "support/mapping.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_MAPPED = 4 << 20, HUGE_PAGE = 2 << 20 };

static Pieces mappings;

Piece map_large_file(FILE *file)
{
    struct stat status;
    int descriptor = fileno(file);
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode) ||
        status.st_size < SMALLEST_MAPPED || lseek(descriptor, 0, SEEK_CUR))
        return (Piece){0};
    size_t size = (size_t)status.st_size;
    /* The file goes over zeros, of which one is left even if it ends at the end of a page. */
    void *start = mmap(NULL, size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return (Piece){0};
    if (mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
        munmap(start, size + 1);
        return (Piece){0};
    }
    PUSH(mappings, (Piece){start, size});
    return LAST(mappings);
}

void release_mapping(const char *text)
{
    for (int i = 0; i < mappings.count; i++)
        if ((uintptr_t)text - (uintptr_t)mappings.at[i].bytes < mappings.at[i].size)
            madvise((void *)mappings.at[i].bytes, mappings.at[i].size, MADV_DONTNEED);
}

static void advise_whole_pages(Piece memory, size_t page, int advice)
{
    size_t skipped = -(uintptr_t)memory.bytes % page;
    if (memory.size >= skipped + page)
        madvise((char *)memory.bytes + skipped, (memory.size - skipped) / page * page, advice);
}

void discard_pages(Piece memory)
{
    advise_whole_pages(memory, (size_t)sysconf(_SC_PAGESIZE), MADV_DONTNEED);
}

void prefer_huge_pages(Piece memory)
{
    advise_whole_pages(memory, HUGE_PAGE, MADV_HUGEPAGE);
}
