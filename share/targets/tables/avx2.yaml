# AVX2's part of the x86 tables.

tables:
  float:
    compare: ${mm}_cmp_${s}($0, $1, $2)
    load first: ~
    masked load: ${mm}_maskload_${s}($0, ${mask bits}($1))
    masked store: ${mm}_maskstore_${s}($0, ${mask bits}($1), $2)
    store first: ${store bytes}($0, ${to bits}($1), ${element bytes} * $2)

  wide:
    load first: ~
    masked load: ${mm}_maskload_${s}((void *)$0, ${mask bits}($1))
    masked store: ${mm}_maskstore_${s}((void *)$0, ${mask bits}($1), $2)
    store first: ${store bytes}($0, $1, ${element bytes} * $2)
    gather *: ${mm}_mask_i${scalar:bits}gather_${$*:s}($3, (const void *)$0, $1,
      ${$*:from mask}($2), ${$*:element bytes})

  128:
    store bytes: |
      /* Masked stores are slow on some processors. */
      void ir_store_bytes_128(void *to, __m128i v, int64_t bytes)
      {
          char *rest = to;
          if (bytes >= 16) {
              _mm_storeu_si128(to, v);
              return;
          }
          if (bytes >= 8) {
              _mm_storel_epi64(to, v);
              v = _mm_unpackhi_epi64(v, v);
              rest += 8;
          }
          if (bytes > 0 && bytes % 8) {
              const int32_t word = _mm_cvtsi128_si32(v);
              memcpy(rest, &word, 4);
          }
      }
  256:
    store bytes: |
      void ir_store_bytes_256(void *to, __m256i v, int64_t bytes)
      {
          ${half:store bytes}(to, _mm256_castsi256_si128(v), bytes);
          if (bytes > 16)
              ${half:store bytes}((char *)to + 16, _mm256_extracti128_si256(v, 1), bytes - 16);
      }

  i32:
    pick: ${mm}_blend_epi32($0, $1, $2)
  i64:
    arith.shrsi: ${flipped if negative}(${arith.shrui}(${flipped if negative}($0, $0), $1), $0)

  f32x4:
    permute: _mm_permutevar_ps($0, $1)
  f32x8:
    permute: _mm256_permutevar8x32_ps($0, $1)
    shuffle 0 8 1 9 4 12 5 13: _mm256_unpacklo_ps($0, $1)
    shuffle 2 10 3 11 6 14 7 15: _mm256_unpackhi_ps($0, $1)
    shuffle 0 1 8 9 4 5 12 13: _mm256_shuffle_ps($0, $1, 0x44)
    shuffle 2 3 10 11 6 7 14 15: _mm256_shuffle_ps($0, $1, 0xee)
    shuffle 0 2 8 10 4 6 12 14: _mm256_shuffle_ps($0, $1, 0x88)
    shuffle 1 3 9 11 5 7 13 15: _mm256_shuffle_ps($0, $1, 0xdd)
    shuffle 0 1 2 3 8 9 10 11: _mm256_permute2f128_ps($0, $1, 0x20)
    shuffle 4 5 6 7 12 13 14 15: _mm256_permute2f128_ps($0, $1, 0x31)
  f64x4:
    shuffle 0 4 2 6: _mm256_unpacklo_pd($0, $1)
    shuffle 1 5 3 7: _mm256_unpackhi_pd($0, $1)
    shuffle 0 1 4 5: _mm256_permute2f128_pd($0, $1, 0x20)
    shuffle 2 3 6 7: _mm256_permute2f128_pd($0, $1, 0x31)
  i32x4:
    permute: ${f32:to bits}(${f32:permute}(${f32:from bits}($0), $1))
  i32x8:
    permute: _mm256_permutevar8x32_epi32($0, $1)
  i64x4:
    permute words: _mm256_permutevar8x32_epi32($0, $1)
    arith.trunci to i32: ${low half}(${permute words}($0, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0)))
