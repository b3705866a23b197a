# The intrinsics that SSE4, AVX2 and AVX-512 share.

tables:
  128:
    mm: _mm
    width: 128
    low half: $0
    high half: $0
    from half: $0
    reduce *: |
      ${scalar:type} ir_reduce_$*_${name}(${type} v)
      {
          v = ${arith.$*}(v, ${from bits}(_mm_shuffle_epi32(${to bits}(v), 0x4e)));
          return ${lane 0}(${last pair $*}(v));
      }

  any:
    vector.broadcast: ${mm}_set1_${s}($0)
    elements: ${mm}_setr_${s}($@)
    zero: ${mm}_setzero_${whole}()
    stream: |
      /* Past the cache, which only an aligned store can go. */
      void ir_stream_${name}(void *to, ${type} v)
      {
          if ((uintptr_t)to % sizeof v)
              ${store}(to, v);
          else
              ${mm}_stream_${whole}(to, v);
      }
    stream fence: _mm_sfence()
    low half: ${mm}_cast${whole part}${width}_${whole part}${half:width}($0)
    from half: ${mm}_zext${whole part}${half:width}_${whole part}${width}($0)
    reduce *: |
      ${scalar:type} ir_reduce_$*_${name}(${type} v)
      {
          const ${half:type} low = ${low half}(v), high = ${high half}(v);
          return ${half:reduce $*}(${half:arith.$*}(low, high));
      }

  float:
    whole: ${s}
    whole part: ${s}
    to bits: ${mm}_cast${s}_si${width}($0)
    from bits: ${mm}_castsi${width}_${s}($0)
    load: ${mm}_loadu_${s}($0)
    shared factor: |
      /* Without the empty asm, gcc loads it again for each product. */
      ${type} ir_keep_${name}(${type} loaded)
      {
          __asm__("" : "+v"(loaded));
          return loaded;
      }
    store: ${mm}_storeu_${s}($0, $1)
    high half: ${mm}_extractf128_${s}($0, 1)

    arith.addf: ${mm}_add_${s}($0, $1)
    arith.subf: ${mm}_sub_${s}($0, $1)
    arith.mulf: ${mm}_mul_${s}($0, $1)
    arith.divf: ${mm}_div_${s}($0, $1)
    # Unlike an xor, this merges with a multiply-add.
    arith.negf: -$0
    math.absf: ${mm}_andnot_${s}(${sign}, $0)
    math.copysign: ${mm}_or_${s}(${math.absf}($0), ${mm}_and_${s}(${sign}, $1))
    math.sqrt: ${mm}_sqrt_${s}($0)
    round: ${mm}_round_${s}($0, $1 | _MM_FROUND_NO_EXC)
    math.floor: ${round}($0, _MM_FROUND_TO_NEG_INF)
    math.ceil: ${round}($0, _MM_FROUND_TO_POS_INF)
    math.trunc: ${round}($0, _MM_FROUND_TO_ZERO)
    math.roundeven: ${round}($0, _MM_FROUND_TO_NEAREST_INT)

    # The instructions give their second operand if either is NaN.
    tame arith.maximumf: ${mm}_max_${s}($1, $0)
    tame arith.minimumf: ${mm}_min_${s}($1, $0)
    tame arith.maxnumf: ${mm}_max_${s}($0, $1)
    tame arith.minnumf: ${mm}_min_${s}($0, $1)
    arith.maximumf: ${keeping nan max}($0, $1)
    arith.minimumf: ${keeping nan min}($0, $1)
    arith.maxnumf: ${skipping nan max}($0, $1)
    arith.minnumf: ${skipping nan min}($0, $1)
    keeping nan *: |
      /* NaN where either is. */
      ${type} ir_$*imum_${name}(${type} a, ${type} b)
      {
          return ${blend}(${compare uno}(a, a), a, ${mm}_$*_${s}(a, b));
      }
    skipping nan *: |
      /* NaN only where both are. */
      ${type} ir_$*num_${name}(${type} a, ${type} b)
      {
          return ${blend}(${compare uno}(b, b), a, ${mm}_$*_${s}(a, b));
      }
    strict arith.maximumf: ${ordering zeros maximumf}($0, $1)
    strict arith.minimumf: ${ordering zeros minimumf}($0, $1)
    strict arith.maxnumf: ${ordering zeros maxnumf}($0, $1)
    strict arith.minnumf: ${ordering zeros minnumf}($0, $1)
    tie maximumf: and
    tie maxnumf: and
    tie minimumf: or
    tie minnumf: or
    ordering zeros *: |
      /* -0 is below +0. */
      ${type} ir_strict_$*_${name}(${type} a, ${type} b)
      {
          const ${type} tie = ${mm}_${tie $*}_${s}(a, b);
          return ${blend}(${compare oeq}(a, b), tie, ${arith.$*}(a, b));
      }

    arith.sitofp from i32: ${mm}_cvtepi32_${s}($0)
    arith.fptosi to i32: |
      /* Saturates, and gives 0 for NaN. */
      ${i32:type} ir_i32_from_${name}(${type} v)
      {
          const ${i1:type} is_large = ${arith.cmpf oge}(v, ${vector.broadcast}(0x1p31));
          const ${type} number = ${blend}(${compare ord}(v, v), v, ${zero});
          return ${i32:arith.select}(is_large, ${i32:vector.broadcast}(INT32_MAX), ${mm}_cvtt${s}_epi32(number));
      }

  f32:
    element bytes: 4
    type: __m${width}
    s: ps
    lane 0: ${mm}_cvtss_f32($0)
    last pair *: ${arith.$*}($0, _mm_movehdup_ps($0))

  f64:
    element bytes: 8
    type: __m${width}d
    s: pd
    lane 0: ${mm}_cvtsd_f64($0)
    last pair *: $0
    arith.extf from f32: ${mm}_cvtps_pd($0)
    arith.truncf to f32: ${mm}_cvtpd_ps($0)

  integer:
    type: __m${width}i
    s: epi${scalar:bits}
    u: epu${scalar:bits}
    whole: si${width}
    whole part: si
    load: ${mm}_loadu_${whole}((const void *)$0)
    store: ${mm}_storeu_${whole}((void *)$0, $1)
    high half: ${mm}_extracti128_si256($0, 1)

    arith.addi: ${mm}_add_${s}($0, $1)
    arith.subi: ${mm}_sub_${s}($0, $1)
    arith.andi: ${mm}_and_${whole}($0, $1)
    arith.ori: ${mm}_or_${whole}($0, $1)
    arith.xori: ${mm}_xor_${whole}($0, $1)
    arith.muli: ${mm}_mullo_${s}($0, $1)
    arith.maxsi: ${mm}_max_${s}($0, $1)
    arith.minsi: ${mm}_min_${s}($0, $1)
    arith.maxui: ${mm}_max_${u}($0, $1)
    arith.minui: ${mm}_min_${u}($0, $1)
    math.absi: ${mm}_abs_${s}($0)
    shift left: ${mm}_slli_${s}($0, $1)
    shift right: ${mm}_srli_${s}($0, $1)
    signed shift right: ${mm}_srai_${s}($0, $1)
    tame arith.shli: ${shift left}($0, (int)${lane 0}($1))
    tame arith.shrui: ${shift right}($0, (int)${lane 0}($1))
    tame arith.shrsi: ${signed shift right}($0, (int)${lane 0}($1))
    arith.extsi from i8: ${mm}_cvtepi8_${s}($0)
    arith.extui from i8: ${mm}_cvtepu8_${s}($0)

  wide:
    arith.extsi from i16: ${mm}_cvtepi16_${s}($0)
    arith.extui from i16: ${mm}_cvtepu16_${s}($0)

  i32:
    element bytes: 4
    last pair *: ${arith.$*}($0, _mm_shuffle_epi32($0, 0xb1))
    carried arith.addi: |
      /* Without the empty asm, gcc keeps each sum twice and runs out of registers. */
      ${type} ir_accumulate_${name}(${type} sum, ${type} term)
      {
          sum = ${arith.addi}(sum, term);
          __asm__("" : "+v"(sum));
          return sum;
      }
    pair products: ${mm}_madd_epi16($0, $1)
    # That adds the products of both halves of each lane, so one upper half must be zero.
    short arith.muli: ${pair products}($0, ${arith.andi}($1, ${vector.broadcast}(0xffff)))

  i64:
    element bytes: 8
    last pair *: $0
    vector.broadcast: ${mm}_set1_epi64x($0)
    elements: ${mm}_setr_epi64x($@)
    arith.extsi from i32: ${mm}_cvtepi32_epi64($0)
    arith.extui from i32: ${mm}_cvtepu32_epi64($0)
  i64x2:
    elements: ${loaded elements}

  narrow:
    elements: ${loaded elements}
    reduce *: ${widened reduce $*}
  part:
    stream: ~
    load: |
      __m128i ir_load_${name}(const void *from)
      {
          int${bits}_t word;
          memcpy(&word, from, sizeof word);
          return _mm_cvtsi${bits}_si128(word);
      }
    store: |
      void ir_store_${name}(void *to, __m128i v)
      {
          const int${bits}_t word = _mm_cvtsi128_si${bits}(v);
          memcpy(to, &word, sizeof word);
      }

  # Bytes are multiplied and shifted in pairs.
  i8:
    arith.muli: |
      ${type} ir_multiply_${name}(${type} a, ${type} b)
      {
          const ${type} even = ${arith.andi}(${mm}_mullo_epi16(a, b), ${mm}_set1_epi16(0xff));
          const ${type} odd = ${mm}_mullo_epi16(${mm}_srli_epi16(a, 8), ${mm}_srli_epi16(b, 8));
          return ${arith.ori}(even, ${mm}_slli_epi16(odd, 8));
      }
    shift left: ${arith.andi}(${mm}_slli_epi16($0, $1), ${vector.broadcast}((char)(0xff << $1)))
    shift right: ${arith.andi}(${mm}_srli_epi16($0, $1), ${vector.broadcast}((char)(0xff >> $1)))
    signed shift right: |
      ${type} ir_shift_right_${name}(${type} v, int count)
      {
          const ${type} sign = ${vector.broadcast}((char)(0x80 >> count));
          return ${arith.subi}(${arith.xori}(${shift right}(v, count), sign), sign);
      }
  i16x8:
    indices: i16
    byte indices: _mm_add_epi16(_mm_mullo_epi16($0, _mm_set1_epi16(0x202)), _mm_set1_epi16(0x100))
    permute: _mm_shuffle_epi8($0, ${byte indices}($1))
    shuffle: _mm_blend_epi16(${permute}($0, $2), ${permute}($1, $2), $3)
  i8x8:
    indices: i8
    shuffle: _mm_shuffle_epi8(_mm_unpacklo_epi64($0, $1), $2)
  i8x16:
    indices: i8
    permute: _mm_shuffle_epi8($0, $1)
    shuffle: _mm_blendv_epi8(${permute}($0, $2), ${permute}($1, $2), _mm_slli_epi16($2, 3))
