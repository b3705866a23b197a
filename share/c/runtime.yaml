# What generated C needs whatever its element types, in the row language of ir-target(5).
# Each function goes into the files that use it. Each struct is in a file of its name.

memref: struct ir_memref

address: |
  /* Unlike &base[i], this may lie outside the array, as when every lane of a mask is off. */
  uintptr_t ir_address(const void *base, int64_t bytes)
  {
      return (uintptr_t)base + (uintptr_t)bytes;
  }
divide: |
  /* Defined for all operands: INT64_MIN / -1 wraps, and dividing by 0 gives 0. */
  int64_t ir_divide(int64_t a, int64_t b)
  {
      return b == 0 ? 0 : b == -1 ? (int64_t)-(uint64_t)a : a / b;
  }
remainder: |
  int64_t ir_remainder(int64_t a, int64_t b)
  {
      return b == 0 || b == -1 ? 0 : a % b;
  }
floor divide: |
  int64_t ir_floor_divide(int64_t a, int64_t b)
  {
      return ${divide}(a, b) - (${remainder}(a, b) && (a < 0) != (b < 0));
  }
ceil divide: |
  int64_t ir_ceil_divide(int64_t a, int64_t b)
  {
      return ${divide}(a, b) + (${remainder}(a, b) && (a < 0) == (b < 0));
  }
modulo: |
  /* Has the sign of b. */
  int64_t ir_modulo(int64_t a, int64_t b)
  {
      const int64_t rest = ${remainder}(a, b);
      return rest && (rest < 0) != (b < 0) ? rest + b : rest;
  }
unsigned divide: |
  uint64_t ir_unsigned_divide(uint64_t a, uint64_t b)
  {
      return b ? a / b : 0;
  }
unsigned remainder: |
  uint64_t ir_unsigned_remainder(uint64_t a, uint64_t b)
  {
      return b ? a % b : 0;
  }
unsigned ceil divide: |
  uint64_t ir_unsigned_ceil_divide(uint64_t a, uint64_t b)
  {
      return b ? a / b + (a % b != 0) : 0;
  }
high product: |
  /* The bits of a * b from `width` up. */
  uint64_t ir_high_product(uint64_t a, uint64_t b, int width)
  {
      const uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
      const uint64_t first = a_high * b_low + (a_low * b_low >> 32);
      const uint64_t second = a_low * b_high + (uint32_t)first;
      const uint64_t above_64 = a_high * b_high + (first >> 32) + (second >> 32);
      return above_64 << (64 - width) | a * b >> (width - 1) >> 1;
  }
bit length: |
  int ir_bit_length(uint64_t bits)
  {
      return bits ? 64 - __builtin_clzll(bits) : 0;
  }
trailing zeros: |
  int ir_trailing_zeros(uint64_t bits, int width)
  {
      return bits ? __builtin_ctzll(bits) : width;
  }
count ones: __builtin_popcountll($0)
integer power: |
  uint64_t ir_integer_power(int64_t base, int64_t exponent)
  {
      if (exponent < 0 && base != 1 && base != -1)
          return 0;
      uint64_t power = 1, square = (uint64_t)base;
      for (exponent &= INT64_MAX; exponent; exponent /= 2, square *= square)
          if (exponent % 2)
              power *= square;
      return power;
  }
exact enough: |
  /* Gathers the bits that a double has no room for into one, so that it can be rounded again. */
  double ir_exact_enough(uint64_t value)
  {
      return (double)(value >> 53 && value & 0x7ff ? (value & ~(uint64_t)0x7ff) | 0x800 : value);
  }

times: |
  /* A product of sizes, or -1 if one is negative or it overflows. */
  int64_t ir_times(int64_t a, int64_t b)
  {
      return a < 0 || b < 0 || (b && a > INT64_MAX / b) ? -1 : a * b;
  }
align: |
  int8_t *ir_align(void *memory)
  {
      return (int8_t *)memory + -(uintptr_t)memory % 64;
  }
allocate: |
  /* Adds a block, aligned to 64 bytes, to the heap's ring. NULL if there is no room. */
  void *ir_allocate(struct ir_block *heap, int64_t bytes)
  {
      if (bytes < 0 || bytes > PTRDIFF_MAX - 128)
          return NULL;
      struct ir_block *block = aligned_alloc(64, 64 + ((size_t)bytes + 63) / 64 * 64);
      if (!block)
          return NULL;
      *block = (struct ir_block){heap, heap->next};
      heap->next->previous = block;
      heap->next = block;
      return (char *)block + 64;
  }
release: |
  void ir_release(struct ir_block *heap, const void *memory)
  {
      for (struct ir_block *block = heap->next; block != heap; block = block->next) {
          if ((const char *)block + 64 == memory) {
              block->previous->next = block->next;
              block->next->previous = block->previous;
              free(block);
              return;
          }
      }
  }
release all: |
  void ir_release_all(struct ir_block *heap)
  {
      for (struct ir_block *block = heap->next, *next; block != heap; block = next) {
          next = block->next;
          free(block);
      }
  }

has weights: |
  /* The file's header: its magic, its format's version, its size and the hash of the rest. */
  bool ir_has_weights(const void *weights, size_t size)
  {
      const uint64_t header[4] = IR_WEIGHTS_HEADER;
      return weights && (uintptr_t)weights % 8 == 0 && size == header[2] &&
             memcmp(weights, header, sizeof header) == 0;
  }
hash step: |
  uint64_t ir_hash_step(uint64_t state, uint64_t word)
  {
      state += word * 0xc2b2ae3d27d4eb4fu;
      return (state << 31 | state >> 33) * 0x9e3779b185ebca87u;
  }
hash: |
  /* XXH64 with seed 0, of a positive multiple of 32 bytes. */
  uint64_t ir_hash(const char *bytes, size_t size)
  {
      uint64_t lanes[4] = {0x60ea27eeadc0b5d6u, 0xc2b2ae3d27d4eb4fu, 0, 0x61c8864e7a143579u};
      const int turns[4] = {1, 7, 12, 18};
      uint64_t words[4], hash = 0;
      for (size_t at = 0; at < size; at += sizeof words) {
          memcpy(words, bytes + at, sizeof words);
          for (int i = 0; i < 4; i++)
              lanes[i] = ${hash step}(lanes[i], words[i]);
      }
      for (int i = 0; i < 4; i++)
          hash += lanes[i] << turns[i] | lanes[i] >> (64 - turns[i]);
      for (int i = 0; i < 4; i++)
          hash = (hash ^ ${hash step}(0, lanes[i])) * 0x9e3779b185ebca87u + 0x85ebca77c2b2ae63u;
      hash += size;
      hash = (hash ^ hash >> 33) * 0xc2b2ae3d27d4eb4fu;
      hash = (hash ^ hash >> 29) * 0x165667b19e3779f9u;
      return hash ^ hash >> 32;
  }
has intact weights: |
  bool ir_has_intact_weights(const void *weights, size_t size)
  {
      const uint64_t header[4] = IR_WEIGHTS_HEADER;
      return ${has weights}(weights, size) &&
             ${hash}((const char *)weights + sizeof header, size - sizeof header) == header[3];
  }

print layout: |
  void ir_print_layout(const ${memref} *memref)
  {
      printf("base@ = 0x0 rank = %d offset = %lld sizes = [", memref->rank, (long long)memref->offset);
      for (int i = 0; i < memref->rank; i++)
          printf("%s%lld", i ? ", " : "", (long long)memref->sizes[i]);
      printf("] strides = [");
      for (int i = 0; i < memref->rank; i++)
          printf("%s%lld", i ? ", " : "", (long long)memref->strides[i]);
      putchar(']');
  }
flatten: |
  /* A scalar prints as a list of one, and any empty memref as a list of none. */
  void ir_flatten(${memref} *memref)
  {
      bool is_empty = false;
      for (int i = 0; i < memref->rank; i++)
          is_empty |= memref->sizes[i] == 0;
      if (is_empty || !memref->rank)
          *memref = (${memref}){memref->data, 1, 0, {!is_empty}, {1}};
  }

runner printOpen 0 to 0: |
  void printOpen(void)
  {
      printf("( ");
  }
runner printClose 0 to 0: |
  void printClose(void)
  {
      printf(" )");
  }
runner printComma 0 to 0: |
  void printComma(void)
  {
      printf(", ");
  }
runner printNewline 0 to 0: |
  void printNewline(void)
  {
      putchar('\n');
  }
runner printU64 1 to 0: |
  void printU64(int64_t value)
  {
      printf("%llu", (unsigned long long)value);
  }
runner printFlops 1 to 0: |
  void printFlops(double flops)
  {
      fprintf(stderr, "%lf GFLOPS\n", flops / 1e9);
  }
runner rtclock 0 to 1: |
  double rtclock(void)
  {
      struct timespec now;
      timespec_get(&now, TIME_UTC);
      return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
  }
runner nanoTime 0 to 1: |
  int64_t nanoTime(void)
  {
      struct timespec now;
      timespec_get(&now, TIME_UTC);
      return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
  }
runner printI64 1 to 0: |
  void printI64(int64_t value)
  {
      printf("%lld", (long long)value);
  }
