# SSE4's part of the x86 tables, which AVX2 builds on.

tables:
  i1:
    number: (unsigned)${f32:mm}_movemask_ps(${f32:from bits}($0))

  any:
    to mask: ${bits mask}(${to bits}($0))
    from mask: ${from bits}(${mask bits}($0))

  float:
    blend: ${mm}_blendv_${s}($2, $1, $0)
    pick: ${mm}_blend_${s}($0, $1, $2)
    shuffle: ${pick}(${permute}($0, $2), ${permute}($1, $2), $3)
    compare false: ${mm}_andnot_${s}(${compare oeq}($0, $1), ${zero})
    compare true: _mm_or_${s}(${compare ord}($0, $1), ${compare uno}($0, $1))
    compare one: _mm_or_${s}(${compare olt}($0, $1), ${compare ogt}($0, $1))
    compare ueq: _mm_or_${s}(${compare oeq}($0, $1), ${compare uno}($0, $1))
    compare *: _mm_cmp${test $*}_${s}($0, $1)
    test oeq: eq
    test ogt: gt
    test oge: ge
    test olt: lt
    test ole: le
    test ord: ord
    test ugt: nle
    test uge: nlt
    test ult: nge
    test ule: ngt
    test une: neq
    test uno: unord

  integer:
    blend: ${mm}_blendv_epi8($2, $1, $0)
    unsigned: ${arith.xori}($0, ${vector.broadcast}(INT${scalar:bits}_MIN))
    compare eq: ${mm}_cmpeq_${s}($0, $1)
    compare sgt: ${mm}_cmpgt_${s}($0, $1)
    compare ugt: ${compare sgt}(${unsigned}($0), ${unsigned}($1))
    packed *: |
      __m128i ir_truncate_${name}(${type} v)
      {
          v = ${arith.andi}(v, ${vector.broadcast}(${$*:largest unsigned}));
          return _mm_packus_${s}(${low half}(v), ${high half}(v));
      }
  wide:
    shuffle: ${pick}(${permute}($0, $2), ${permute}($1, $2), $3)

  f32:
    permute: ${from bits}(${i32:permute}(${to bits}($0), $1))
  f64:
    permute: ${from bits}(${i64:permute}(${to bits}($0), $1))
  i16:
    arith.trunci to i8: ${packed i8}
  i32:
    arith.trunci to i16: ${packed i16}
    pick: ${f32:to bits}(${f32:pick}(${f32:from bits}($0), ${f32:from bits}($1), $2))
  i64:
    pick: ${f64:to bits}(${f64:pick}(${f64:from bits}($0), ${f64:from bits}($1), $2))
    permute: |
      ${type} ir_permute_${name}(${type} v, ${type} lanes)
      {
          const ${type} low = ${mm}_slli_epi64(lanes, 1);
          const ${type} high = ${mm}_slli_epi64(${arith.addi}(low, ${vector.broadcast}(1)), 32);
          return ${permute words}(v, ${arith.ori}(low, high));
      }
    arith.muli: |
      ${type} ir_multiply_${name}(${type} a, ${type} b)
      {
          const ${type} one = ${mm}_mul_epu32(${shift right}(a, 32), b);
          const ${type} other = ${mm}_mul_epu32(a, ${shift right}(b, 32));
          return ${arith.addi}(${mm}_mul_epu32(a, b), ${shift left}(${arith.addi}(one, other), 32));
      }
    flipped if negative: ${arith.xori}($0, ${compare sgt}(${zero}, $1))
    signed shift right: ${flipped if negative}(${shift right}(${flipped if negative}($0, $0), $1), $0)
    arith.maxsi: ${compared maxsi}
    arith.minsi: ${compared minsi}
    arith.maxui: ${compared maxui}
    arith.minui: ${compared minui}
    math.absi: ${arith.maxsi}($0, ${arith.subi}(${zero}, $0))

  f32x4:
    vector.fma: |
      __m128 ir_fma_f32x4(__m128 a, __m128 b, __m128 c)
      {
          const __m128 high = ${fma of two}(_mm_movehl_ps(a, a), _mm_movehl_ps(b, b), _mm_movehl_ps(c, c));
          return _mm_movelh_ps(${fma of two}(a, b, c), high);
      }
    fma of two: |
      /* The product is exact in double. A sum that is not becomes odd, so that it rounds right. */
      __m128 ir_fma_f32x2(__m128 a, __m128 b, __m128 c)
      {
          const __m128d product = _mm_mul_pd(_mm_cvtps_pd(a), _mm_cvtps_pd(b)), term = _mm_cvtps_pd(c);
          const __m128d sum = _mm_add_pd(product, term), taken = _mm_sub_pd(sum, product);
          const __m128d lost = _mm_add_pd(_mm_sub_pd(product, _mm_sub_pd(sum, taken)), _mm_sub_pd(term, taken));
          const __m128i odd = _mm_srli_epi64(_mm_castpd_si128(_mm_cmpgt_pd(_mm_mul_pd(lost, lost), _mm_setzero_pd())), 63);
          const __m128i is_beyond = _mm_srli_epi64(_mm_castpd_si128(_mm_xor_pd(sum, lost)), 63);
          const __m128i toward_zero = _mm_sub_epi64(_mm_castpd_si128(sum), _mm_and_si128(odd, is_beyond));
          return _mm_cvtpd_ps(_mm_castsi128_pd(_mm_or_si128(toward_zero, odd)));
      }
    shuffle 0 4 1 5: _mm_unpacklo_ps($0, $1)
    shuffle 2 6 3 7: _mm_unpackhi_ps($0, $1)
    shuffle 0 1 4 5: _mm_movelh_ps($0, $1)
    shuffle 2 3 6 7: _mm_movehl_ps($1, $0)
    shuffle 0 2 4 6: _mm_shuffle_ps($0, $1, 0x88)
    shuffle 1 3 5 7: _mm_shuffle_ps($0, $1, 0xdd)
  f64x2:
    shuffle 0 2: _mm_unpacklo_pd($0, $1)
    shuffle 1 3: _mm_unpackhi_pd($0, $1)
  i32x4:
    permute: |
      __m128i ir_permute_i32x4(__m128i v, __m128i lanes)
      {
          const __m128i starts = _mm_mullo_epi32(lanes, _mm_set1_epi32(0x04040404));
          return _mm_shuffle_epi8(v, _mm_add_epi32(starts, _mm_set1_epi32(0x03020100)));
      }
  i64x2:
    permute words: ${i32:permute}
    arith.trunci to i32: _mm_shuffle_epi32($0, 0x08)

  f16:
    widened: |
      __m128 ir_widen_f16x4(__m128i halves)
      {
          const __m128i bits = _mm_slli_epi32(_mm_cvtepi16_epi32(halves), 13);
          const __m128i size = _mm_and_si128(bits, _mm_set1_epi32(0x0fffe000));
          const __m128i is_special = _mm_cmpgt_epi32(size, _mm_set1_epi32(0x0f7fffff));
          const __m128i top = _mm_or_si128(_mm_and_si128(bits, _mm_set1_epi32(INT32_MIN)), _mm_and_si128(is_special, _mm_set1_epi32(0x7f800000)));
          return _mm_or_ps(_mm_mul_ps(_mm_castsi128_ps(size), _mm_set1_ps(0x1p112f)), _mm_castsi128_ps(top));
      }
    narrowed: |
      /* Rounds to nearest, with ties to even. Adding 0.5 does that for a denormal. */
      __m128i ir_round_f16x4(__m128 v)
      {
          const __m128 size = ${f32:math.absf}(v);
          const __m128i bits = _mm_castps_si128(size);
          const __m128i odd = _mm_and_si128(_mm_srli_epi32(bits, 13), _mm_set1_epi32(1));
          const __m128i rebiased = _mm_add_epi32(bits, _mm_set1_epi32(0xfff - 0x38000000));
          const __m128i normal = _mm_min_epi32(_mm_srli_epi32(_mm_add_epi32(rebiased, odd), 13), _mm_set1_epi32(0x7c00));
          const __m128i denormal = _mm_sub_epi32(_mm_castps_si128(_mm_add_ps(size, _mm_set1_ps(0.5f))), _mm_set1_epi32(0x3f000000));
          const __m128i number = _mm_blendv_epi8(normal, denormal, _mm_cmplt_epi32(bits, _mm_set1_epi32(0x38800000)));
          const __m128i quiet = _mm_and_si128(_mm_castps_si128(_mm_cmpunord_ps(v, v)), _mm_set1_epi32(0x200));
          const __m128i sign = _mm_srli_epi32(_mm_xor_si128(_mm_castps_si128(v), bits), 16);
          return ${i16:narrowed}(_mm_or_si128(_mm_or_si128(number, quiet), sign));
      }
