#include "emit/weights.h"

#include <inttypes.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analysis/effects.h"
#include "support/intern.h"
#include "transform/common/symbols.h"

enum { FORMAT_VERSION = 1, ALIGNMENT = 64, SMALLEST_WEIGHT = 256 };

typedef struct {
    uint64_t magic, version, size, hash;
} Header;

static size_t padding_after(size_t size)
{
    return -size % ALIGNMENT;
}

size_t weight_bytes(Attr *attr)
{
    if (!attr || attr->kind != ATTR_ELEMENTS || !attr->data)
        return 0;
    size_t size = (size_t)attr->count * (size_t)storage_bytes(attr->type->element);
    return size < SMALLEST_WEIGHT ? 0 : size;
}

Attr *global_weight(const Op *global)
{
    Attr *initial = op_attr(global, "initial_value");
    return op_attr(global, "constant") && weight_bytes(initial) ? initial : NULL;
}

size_t weight_offset(Weights *weights, Attr *elements)
{
    int64_t offset = map_get_int(&weights->offsets, elements->data);
    if (offset)
        return (size_t)offset;
    /* Resources with different keys may hold the same bytes. */
    Piece blob = {intern_in_place(elements->data, weight_bytes(elements)), weight_bytes(elements)};
    offset = map_get_int(&weights->offsets, blob.bytes);
    if (!offset) {
        offset = (int64_t)(ALIGNMENT + weights->blob_bytes);
        weights->blob_bytes += blob.size + padding_after(blob.size);
        PUSH(weights->blobs, blob);
        map_put_int(&weights->offsets, blob.bytes, offset);
    }
    map_put_int(&weights->offsets, elements->data, offset);
    return (size_t)offset;
}

void add_weights(Weights *weights, Op *module)
{
    Symbols symbols = symbols_of(module);
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++)
        for (int j = 0; !has_trait(ops.at[i], VIEW) && j < ops.at[i]->num_operands; j++) {
            Op *get = defined_by(view_root(operand(ops.at[i], j)), MEMREF_GET_GLOBAL);
            Attr *elements = get ? global_weight(find_symbol(&symbols, get, "name")) : NULL;
            if (elements)
                weight_offset(weights, elements);
        }
}

static Header header_of(const Weights *weights)
{
    Header header = {0, FORMAT_VERSION, ALIGNMENT + weights->blob_bytes, weights->hash};
    memcpy(&header.magic, "IRWEIGHT", sizeof header.magic);
    return header;
}

void write_weights(Weights *weights, Pieces *file)
{
    static const char zeros[ALIGNMENT];
    Header *header = NEW(Header);
    PUSH(*file, (Piece){header, sizeof *header});
    PUSH(*file, (Piece){zeros, ALIGNMENT - sizeof *header});
    for (int i = 0; i < weights->blobs.count; i++) {
        PUSH(*file, weights->blobs.at[i]);
        PUSH(*file, (Piece){zeros, padding_after(weights->blobs.at[i].size)});
    }
    XXH64_state_t state;
    XXH64_reset(&state, 0);
    for (int i = 1; i < file->count; i++)
        XXH64_update(&state, file->at[i].bytes, file->at[i].size);
    weights->hash = XXH64_digest(&state);
    *header = header_of(weights);
}

const char *weights_header_macro(const Weights *weights)
{
    Header header = header_of(weights);
    return formatted("#define IR_WEIGHTS_HEADER {0x%016" PRIx64 "u, %" PRIu64 ", %" PRIu64
                     ", 0x%016" PRIx64 "u}\n",
                     header.magic, header.version, header.size, header.hash);
}
