# AVX2's part of the x86 tables. A vector of i1 is held as 32-bit lanes of all ones or zeros.

vectors:
  i1x4: [own i1, i1]
  i1x8: [own i1, i1]

tables:
  own i1:
    type: ${i32:type}
    zero: ${i32:zero}
    "true": "-1"
    elements: ${i32:elements}
    vector.broadcast: ${i32:vector.broadcast}(-(int)$0)
    not: ${arith.xori}($0, ${i32:vector.broadcast}(-1))
    arith.andi: ${i32:arith.andi}
    arith.ori: ${i32:arith.ori}
    arith.xori: ${i32:arith.xori}
    first: |
      ${type} ir_first_${name}(int64_t count)
      {
          const int limit = count < 0 ? 0 : count > ${lanes} ? ${lanes} : (int)count;
          return ${i32:arith.cmpi sgt}(${i32:vector.broadcast}(limit), ${elements}(${positions}));
      }

  own:
    mask bits: $0
    bits mask: $0
    to mask: ${bits mask}(${to bits}($0))
    from mask: ${from bits}(${mask bits}($0))
    masked load: ${mm}_maskload_${s}(${pointer}($0), ${mask bits}($1))
    masked store: ${mm}_maskstore_${s}(${pointer}($0), ${mask bits}($1), $2)
    store first: ${store bytes}($0, ${to bits}($1), ${element bytes} * $2)
    shuffle: ${pick}(${permute}($0, $2), ${permute}($1, $2), $3)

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

  own float:
    pointer: $0
    compare: ${mm}_cmp_${s}($0, $1, $2)
    blend: ${mm}_blendv_${s}($2, $1, $0)
    pick: ${mm}_blend_${s}($0, $1, $2)

  own integer:
    pointer: (void *)$0
    blend: ${mm}_blendv_epi8($2, $1, $0)
    unsigned: ${arith.xori}($0, ${vector.broadcast}(INT${scalar:bits}_MIN))
    arith.cmpi eq: ${to mask}(${mm}_cmpeq_${s}($0, $1))
    arith.cmpi sgt: ${to mask}(${mm}_cmpgt_${s}($0, $1))
    arith.cmpi slt: ${arith.cmpi sgt}($1, $0)
    arith.cmpi ne: ${i1:not}(${arith.cmpi eq}($0, $1))
    arith.cmpi sle: ${i1:not}(${arith.cmpi sgt}($0, $1))
    arith.cmpi sge: ${i1:not}(${arith.cmpi slt}($0, $1))
    arith.cmpi ugt: ${arith.cmpi sgt}(${unsigned}($0), ${unsigned}($1))
    arith.cmpi ult: ${arith.cmpi slt}(${unsigned}($0), ${unsigned}($1))
    arith.cmpi ule: ${arith.cmpi sle}(${unsigned}($0), ${unsigned}($1))
    arith.cmpi uge: ${arith.cmpi sge}(${unsigned}($0), ${unsigned}($1))

  own f32:
    element bytes: 4
  own i32:
    element bytes: 4
    pick: ${mm}_blend_epi32($0, $1, $2)
  own f64:
    element bytes: 8
    mask bits: ${i64:mask bits}
    bits mask: ${i64:bits mask}
    permute: ${from bits}(${i64:permute}(${to bits}($0), $1))
  own i64:
    element bytes: 8
    mask bits: ${arith.extsi from i32}
    bits mask: ${arith.trunci to i32}
    pick: ${f64:to bits}(${f64:pick}(${f64:from bits}($0), ${f64:from bits}($1), $2))
    permute: |
      ${type} ir_permute_${name}(${type} v, ${type} lanes)
      {
          const ${type} low = ${mm}_slli_epi64(lanes, 1);
          const ${type} high = ${mm}_slli_epi64(${arith.addi}(low, ${vector.broadcast}(1)), 32);
          return ${permute words}(v, ${arith.ori}(low, high));
      }
    arith.shrsi: ~
    arith.muli: ~
    arith.maxsi: ~
    arith.minsi: ~
    arith.maxui: ~
    arith.minui: ~
    math.absi: ~

  f32x4:
    permute: _mm_permutevar_ps($0, $1)
    shuffle 0 4 1 5: _mm_unpacklo_ps($0, $1)
    shuffle 2 6 3 7: _mm_unpackhi_ps($0, $1)
    shuffle 0 1 4 5: _mm_movelh_ps($0, $1)
    shuffle 2 3 6 7: _mm_movehl_ps($1, $0)
    shuffle 0 2 4 6: _mm_shuffle_ps($0, $1, 0x88)
    shuffle 1 3 5 7: _mm_shuffle_ps($0, $1, 0xdd)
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
  f64x2:
    shuffle 0 2: _mm_unpacklo_pd($0, $1)
    shuffle 1 3: _mm_unpackhi_pd($0, $1)
  f64x4:
    shuffle 0 4 2 6: _mm256_unpacklo_pd($0, $1)
    shuffle 1 5 3 7: _mm256_unpackhi_pd($0, $1)
    shuffle 0 1 4 5: _mm256_permute2f128_pd($0, $1, 0x20)
    shuffle 2 3 6 7: _mm256_permute2f128_pd($0, $1, 0x31)
  i32x4:
    permute: ${f32:to bits}(${f32:permute}(${f32:from bits}($0), $1))
  i32x8:
    permute: _mm256_permutevar8x32_epi32($0, $1)
  i64x2:
    permute words: ${i32:permute}
    arith.trunci to i32: _mm_shuffle_epi32($0, 0x08)
  i64x4:
    permute words: _mm256_permutevar8x32_epi32($0, $1)
    arith.trunci to i32: ${low half}(${permute words}($0, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0)))
