/*
 * Runs the compiled model and compares its result with PyTorch's:
 *
 *   main WEIGHTS INPUT.npy... OUTPUT.npy
 *
 * INPUTS, which is 1 or 2, is the number of the model's arguments.
 */
#define _POSIX_C_SOURCE 200809L
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model.h"

static const float tolerance = 1e-4F;

typedef struct {
    const void *data;
    size_t size;
} Bytes;

static Bytes map_file(const char *path)
{
    int file = open(path, O_RDONLY);
    size_t size = file < 0 ? 0 : (size_t)lseek(file, 0, SEEK_END);
    const void *data = file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (data == MAP_FAILED)
        err(1, "%s", path);
    close(file);
    return (Bytes){data, size};
}

/* The elements. Their type and shape are not read, since export.py wrote them for this model. */
static Bytes map_array(const char *path)
{
    Bytes file = map_file(path);
    const unsigned char *bytes = file.data;
    size_t start = file.size < 10 ? 10 : 10 + (size_t)(bytes[8] | bytes[9] << 8);
    if (start > file.size || memcmp(bytes, "\x93NUMPY\x01", 7) != 0)
        errx(1, "%s is not a .npy file", path);
    return (Bytes){bytes + start, file.size - start};
}

/* The largest difference over the largest element; NaN if the result has one. */
static float relative_error(const float *result, const float *expected, size_t count)
{
    float worst = 0, largest = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(result[i]))
            return NAN;
        worst = fmaxf(worst, fabsf(result[i] - expected[i]));
        largest = fmaxf(largest, fabsf(expected[i]));
    }
    return worst / largest;
}

int main(int argc, char **argv)
{
    if (argc != INPUTS + 3)
        errx(2, "give the weights, %d input files and the expected output", INPUTS);
    Bytes weights = map_file(argv[1]), expected = map_array(argv[argc - 1]);
    if (model_check_weights(weights.data, weights.size))
        errx(1, "%s is damaged or from another build", argv[1]);

    /* The model itself allocates nothing, and one workspace serves any number of calls. */
    void *workspace = malloc(model_workspace_size() + 1);
    float *result = malloc(expected.size);
    if (!workspace || !result)
        errx(1, "out of memory");
    int status = model_with_workspace(weights.data, weights.size, map_array(argv[2]).data,
#if INPUTS == 2
                                      map_array(argv[3]).data,
#endif
                                      result, workspace);
    if (status)
        errx(1, "the model failed with status %d", status);

    float error = relative_error(result, expected.data, expected.size / sizeof *result);
    printf("%s: relative error %.1e, %s\n", argv[argc - 1], error,
           error <= tolerance ? "right" : "WRONG");
    free(result);
    free(workspace);
    return !(error <= tolerance);
}
