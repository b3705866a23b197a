/*
 * The fixed part of the program that `--native` builds round a kernel; a `call` function for the
 * module follows it. Usage: driver INPUT WEIGHTS OUTPUT FUNCTION TIMED LIMIT. INPUT holds the
 * arguments in the order of the C parameters. OUTPUT gets the status, then every block with its
 * size. TIMED is the seconds for timing.c, and LIMIT, unless it is 0, those after which the program
 * ends itself.
 *
 * Each operand is a heap block of exactly its size, so that a sanitizer sees any overrun. With
 * -DIR_GUARD_PAGES it ends at a page that cannot be touched, which also catches masked accesses.
 */
#define _DEFAULT_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef IR_GUARD_PAGES
#include <sys/mman.h>
#endif
#include <unistd.h>

/* Repeated, this is a NaN or a huge number in every type: an unwritten result cannot pass. */
enum { POISON = 0x7F };

typedef struct Block {
    int64_t size;
    char *bytes;
    char *original; /* of an argument of a timed function */
    struct Block *next;
} Block;

static Block *blocks, *last_block;
static FILE *input, *output;
static const char *weights_path, *output_path;
static double timed_seconds;
static char *weights;
static size_t weights_size;

static int call(int function);

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "driver: cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

#ifdef IR_GUARD_PAGES
static char *allocate(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), room = (size + page - 1) / page * page;
    char *start =
        mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED || mprotect(start + room, page, PROT_NONE) ? NULL
                                                                          : start + room - size;
}
#define release(bytes) (void)(bytes)
#elif defined(IR_TIMED)
#define allocate(size) aligned_alloc(64, (size) / 64 * 64 + 64)
#define release(bytes) free(bytes)
#else
#define allocate(size) malloc((size) ? (size) : 1)
#define release(bytes) free(bytes)
#endif

/* The product of `count` factors is the size in bytes. */
void *driver_block(int count, const int64_t *factors)
{
    int64_t size = 1;
    for (int i = 0; i < count; i++) {
        require(factors[i] >= 0 && (!factors[i] || size <= INT64_MAX / factors[i]),
                "make a result of this size");
        size *= factors[i];
    }
    Block *block = calloc(1, sizeof *block);
    require(block != NULL, "allocate memory");
    *(last_block ? &last_block->next : &blocks) = block;
    last_block = block;
    block->size = size;
    block->bytes = allocate((size_t)size);
    require(block->bytes != NULL, "allocate an operand");
    return memset(block->bytes, POISON, (size_t)size);
}

int64_t driver_number(void)
{
    int64_t number = 0;
    require(fread(&number, sizeof number, 1, input) == 1, "read the arguments");
    return number;
}

/* Points to the first element, which need not start the block. */
void *driver_argument(void)
{
    int64_t size = driver_number(), first = driver_number();
    char *bytes = driver_block(1, &size);
    require(fread(bytes, 1, (size_t)size, input) == (size_t)size, "read the arguments");
#ifdef IR_TIMED
    last_block->original = malloc((size_t)size + 1);
    require(last_block->original != NULL, "allocate memory");
    memcpy(last_block->original, bytes, (size_t)size);
#endif
    return bytes + first;
}

void driver_load_weights(void)
{
    FILE *file = fopen(weights_path, "rb");
    require(file && !fseek(file, 0, SEEK_END), "open the weights");
    weights_size = (size_t)ftell(file);
    rewind(file);
    weights = aligned_alloc(64, weights_size);
    require(weights && fread(weights, 1, weights_size, file) == weights_size, "read the weights");
    fclose(file);
}

static void write_results(int64_t status)
{
    output = fopen(output_path, "wb");
    require(output != NULL, "write the results");
    fwrite(&status, sizeof status, 1, output);
    for (Block *block = blocks; block; block = block->next) {
        fwrite(&block->size, sizeof block->size, 1, output);
        fwrite(block->bytes, 1, (size_t)block->size, output);
    }
}

int main(int argc, char **argv)
{
    require(argc == 7 && (input = fopen(argv[1], "rb")), "open the arguments");
    weights_path = argv[2];
    output_path = argv[3];
    timed_seconds = atof(argv[5]);
    alarm((unsigned)atoi(argv[6]));
    int64_t status = call(atoi(argv[4]));
    fclose(input);
    free(weights);

    if (!output)
        write_results(status);
    while (blocks) {
        Block *block = blocks;
        blocks = block->next;
        release(block->bytes);
        free(block->original);
        free(block);
    }
    require(!ferror(output) && !fclose(output) && !fflush(stdout), "write the results");
    return 0;
}
