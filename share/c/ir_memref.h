/* A memref of any rank. `data` points to its first element. */
struct ir_memref {
    void *data;
    int rank;
    int64_t offset, sizes[32], strides[32];
};
