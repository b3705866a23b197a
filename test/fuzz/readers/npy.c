/* Fuzzes the .npy reader against many types: what it accepts survives being written and read. */
#include "run/npy.h"
#include "ir/syntax.h"
#include "reader.h"

static const char *const type_texts[] = {
    "f32",
    "i16",
    "tensor<?xi1>",
    "tensor<?xi3>",
    "tensor<?xui8>",
    "tensor<?xsi12>",
    "tensor<?xbf16>",
    "tensor<2x3xf16>",
    "tensor<?x?xf32>",
    "tensor<?x?x?xf64>",
    "tensor<?xindex>",
    "tensor<*xi32>",
    "vector<2x3xi32>",
    "memref<?xvector<3xf32>>",
    "memref<2x3xi64, strided<[8, -2], offset: 5>>",
    "memref<?x?xi16, strided<[?, 2], offset: ?>>",
};

static Array *read_bytes(const void *bytes, size_t size, Type *type, Diagnostic *error)
{
    FILE *file = checked_memory(fmemopen((void *)bytes, size, "rb"));
    Array *array = read_npy_stream(file, "input", type, "argument 0", error);
    fclose(file);
    return array;
}

static void try_type(const uint8_t *bytes, size_t size, Type *type)
{
    Diagnostic error = {0};
    Array *array = read_bytes(bytes, size, type, &error);
    if (!array) {
        render_refusal(&error);
        return;
    }
    Text first = {0}, second = {0};
    write_npy(&first, array);
    array_release(array);
    array = read_bytes(first.bytes, first.length, type, &error);
    require(array, "a written array can be read", error.message);
    write_npy(&second, array);
    array_release(array);
    require_same(&first, &second, "a written array is a fixed point");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static Type *types[COUNT_OF(type_texts)];
    retire_when_large();
    for (int i = 0; size && i < COUNT_OF(types); i++) {
        if (!types[i])
            types[i] = read_type(source_from_text("type", type_texts[i], strlen(type_texts[i])),
                                 &(Diagnostic){0});
        try_type(bytes, size, types[i]);
    }
    return 0;
}
