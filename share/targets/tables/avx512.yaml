# AVX-512's part of the x86 tables. A vector of i1 is held in a mask register.

vectors:
  f32x16: [f32x16, 512, f32, float, any]
  f64x8: [f64x8, 512, f64, float, any]
  i32x16: [i32x16, 512, i32, wide, integer, any]
  i64x8: [i64x8, 512, i64, wide, integer, any]
  i16x32: [i16x32, i16, narrow, 512, integer, any]
  i8x64: [i8x64, i8, narrow, 512, integer, any]
  f16x16: [f16x16, f16, half]
  bf16x16: [bf16, half]
  i1x16: [i1]

tables:
  512:
    mm: _mm512
    width: 512
    masked prefix: _mm512_mask
    round: _mm512_roundscale_${s}($0, $1 | _MM_FROUND_NO_EXC)
    vector.broadcast: _mm512_set1_${s}($0)
    elements: _mm512_setr_${s}($@)
  f32x16:
    high half: _mm512_extractf32x8_ps($0, 1)
    permute: _mm512_permutexvar_ps($1, $0)
    shuffle 0 16 1 17 4 20 5 21 8 24 9 25 12 28 13 29: _mm512_unpacklo_ps($0, $1)
    shuffle 2 18 3 19 6 22 7 23 10 26 11 27 14 30 15 31: _mm512_unpackhi_ps($0, $1)
    shuffle 0 1 16 17 4 5 20 21 8 9 24 25 12 13 28 29: _mm512_shuffle_ps($0, $1, 0x44)
    shuffle 2 3 18 19 6 7 22 23 10 11 26 27 14 15 30 31: _mm512_shuffle_ps($0, $1, 0xee)
    shuffle 0 1 2 3 4 5 6 7 16 17 18 19 20 21 22 23: _mm512_shuffle_f32x4($0, $1, 0x44)
    shuffle 8 9 10 11 12 13 14 15 24 25 26 27 28 29 30 31: _mm512_shuffle_f32x4($0, $1, 0xee)
    shuffle 0 1 2 3 4 5 6 7 0 1 2 3 4 5 6 7: _mm512_broadcast_f32x8(${low half}($0))
  f64x8:
    high half: _mm512_extractf64x4_pd($0, 1)
  i32x16:
    high half: _mm512_extracti32x8_epi32($0, 1)
  i64x8:
    high half: _mm512_extracti64x4_epi64($0, 1)

  i1:
    type: __mmask${lanes}
    zero: "0"
    from number: $0
    vector.broadcast: "$0 ? (${type})-1 : 0"
    not: (${type})~$0
    arith.andi: $0 & $1
    arith.ori: $0 | $1
    arith.xori: $0 ^ $1
    masked reduce ori: ($0 & $1) != 0
    first: |
      ${type} ir_first_${name}(int64_t count)
      {
          return (${type})(count < 0 ? 0 : count < ${lanes} ? (1 << count) - 1 : -1);
      }
    load first: |
      ${type} ir_load_${name}(const bool *from, int64_t count)
      {
          const __m128i bytes = _mm_maskz_loadu_epi8(${first}(count), from);
          return (${type})_mm_cmpneq_epi8_mask(bytes, _mm_setzero_si128());
      }
    store first: |
      void ir_store_${name}(bool *to, ${type} mask, int64_t count)
      {
          _mm_mask_storeu_epi8(to, ${first}(count), _mm_maskz_mov_epi8(mask, _mm_set1_epi8(1)));
      }

  any:
    masked prefix: ${mm}_mmask
    to mask: $0
    from mask: $0
    blend: ${mm}_mask_blend_${s}($0, $2, $1)
    masked load: ${mm}_maskz_loadu_${s}($1, $0)
    masked store: ${mm}_mask_storeu_${s}($0, $1, $2)

  float:
    shuffle: ${mm}_permutex2var_${s}($0, $2, $1)
    compare: ${mm}_cmp_${s}_mask($0, $1, $2)
    pick: ${blend}($2, $1, $0)
    keeping nan *: |
      /* NaN where either is. */
      ${type} ir_$*imum_${name}(${type} a, ${type} b)
      {
          return ${mm}_mask_$*_${s}(a, ${compare ord}(a, a), a, b);
      }
    skipping nan *: |
      /* NaN only where both are. */
      ${type} ir_$*num_${name}(${type} a, ${type} b)
      {
          return ${mm}_mask_$*_${s}(a, ${compare ord}(b, b), a, b);
      }

  integer:
    compare eq: ${mm}_cmpeq_${s}_mask($0, $1)
    compare ne: ${mm}_cmpneq_${s}_mask($0, $1)
    compare slt: ${mm}_cmplt_${s}_mask($0, $1)
    compare sle: ${mm}_cmple_${s}_mask($0, $1)
    compare sgt: ${mm}_cmpgt_${s}_mask($0, $1)
    compare sge: ${mm}_cmpge_${s}_mask($0, $1)
    compare ult: ${mm}_cmplt_${u}_mask($0, $1)
    compare ule: ${mm}_cmple_${u}_mask($0, $1)
    compare ugt: ${mm}_cmpgt_${u}_mask($0, $1)
    compare uge: ${mm}_cmpge_${u}_mask($0, $1)

  wide:
    shuffle: ${mm}_permutex2var_${s}($0, $2, $1)
    gather *: ${masked prefix}_i${scalar:bits}gather_${$*:s}($3, $2, $1, $0, ${$*:element bytes})

  part:
    has spare lanes: yes
  narrow:
    elements: ${loaded elements}
    first bits: UINT64_MAX >> (64 - $0)
    load first: ${mm}_maskz_loadu_${s}(${first bits}($1), $0)
    store first: |
      void ir_store_first_${name}(void *to, ${type} v, int64_t count)
      {
          if (count > 0)
              ${mm}_mask_storeu_${s}(to, ${first bits}(count), v);
      }
  i16:
    arith.shli: ${mm}_sllv_epi16($0, $1)
    arith.shrui: ${mm}_srlv_epi16($0, $1)
    arith.shrsi: ${mm}_srav_epi16($0, $1)
    arith.trunci to i8: ${mm}_cvtepi16_epi8($0)
  i32:
    arith.trunci to i8: ${mm}_cvtepi32_epi8($0)
    arith.trunci to i16: ${mm}_cvtepi32_epi16($0)
  f32:
    scaled arith.mulf: ${mm}_scalef_ps($0, $1)
    math.rsqrt: |
      /* One Newton step from 14 bits. Its error is NaN at 0 and infinity, where those are exact. */
      ${type} ir_rsqrt_${name}(${type} v)
      {
          const ${type} guess = ${mm}_rsqrt14_ps(v);
          const ${type} error = ${vector.fma}(${arith.mulf}(v, guess), guess, ${vector.broadcast}(-1));
          const ${type} step = ${arith.mulf}(guess, ${vector.broadcast}(-0.5f));
          return ${blend}(${compare ord}(error, error), ${vector.fma}(step, error, guess), guess);
      }
  f64:
    arith.fptosi to i64: |
      /* Saturates, and gives 0 for NaN. */
      ${i64:type} ir_i64_from_${name}(${type} v)
      {
          const ${i1:type} is_large = ${compare oge}(v, ${vector.broadcast}(0x1p63));
          const ${i64:type} number = ${mm}_maskz_cvttpd_epi64(${compare ord}(v, v), v);
          return ${i64:blend}(is_large, ${i64:vector.broadcast}(INT64_MAX), number);
      }
    arith.fptoui to i64: ${mm}_cvttpd_epu64(${mm}_max_pd($0, ${zero}))
    arith.sitofp from i64: ${mm}_cvtepi64_pd($0)
    arith.uitofp from i64: ${mm}_cvtepu64_pd($0)
  i64:
    arith.trunci to i32: ${mm}_cvtepi64_epi32($0)
    arith.sitofp to f32: ${mm}_cvtepi64_ps($0)
    arith.uitofp to f32: ${mm}_cvtepu64_ps($0)
