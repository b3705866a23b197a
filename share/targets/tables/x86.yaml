# The intrinsics that AVX2 and AVX-512 share. ir-target(5) describes the rows.
#
# Each of the two says how its masks work: `compare` gives the kind of mask that `blend` takes,
# and `to mask` and `from mask` convert that to and from a vector of i1.

vectors:
  f32x4: [f32x4, 128, own f32, f32, own float, float, own, any]
  f32x8: [f32x8, 256, own f32, f32, own float, float, own, any]
  f64x2: [f64x2, 128, own f64, f64, own float, float, own, any]
  f64x4: [f64x4, 256, own f64, f64, own float, float, own, any]
  i32x4: [i32x4, 128, own i32, i32, own integer, integer, own, any]
  i32x8: [i32x8, 256, own i32, i32, own integer, integer, own, any]
  i64x2: [i64x2, 128, own i64, i64, own integer, integer, own, any]
  i64x4: [i64x4, 256, own i64, i64, own integer, integer, own, any]

tables:
  128:
    mm: _mm
    low half: ~
    reduce *: |
      ${scalar:type} ir_reduce_$*_${name}(${type} v)
      {
          v = ${arith.$*}(v, ${from bits}(_mm_shuffle_epi32(${to bits}(v), 0x4e)));
          return ${lane 0}(${last pair $*}(v));
      }
  256:
    mm: _mm256

  any:
    arith.select: ${blend}(${from mask}($0), $1, $2)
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
    lane: |
      ${scalar:type} ir_lane_${name}(${type} v, int64_t lane)
      {
          ${scalar:type} lanes[${lanes}];
          ${store}(lanes, v);
          return lanes[(uint64_t)lane % ${lanes}];
      }
    low half: ${mm}_cast${whole part}${bits}_${whole part}${half:bits}($0)
    from half: ${mm}_zext${whole part}${half:bits}_${whole part}${bits}($0)
    reduce *: |
      ${scalar:type} ir_reduce_$*_${name}(${type} v)
      {
          const ${half:type} low = ${low half}(v), high = ${high half}(v);
          return ${half:reduce $*}(${half:arith.$*}(low, high));
      }
    arith.extui from i1: ${arith.select}($0, ${vector.broadcast}(1), ${zero})
    arith.uitofp from i1: ${arith.extui from i1}
    arith.extsi from i1: ${arith.select}($0, ${vector.broadcast}(-1), ${zero})
    arith.sitofp from i1: ${arith.extsi from i1}

  float:
    whole: ${s}
    whole part: ${s}
    to bits: ${mm}_cast${s}_si${bits}($0)
    from bits: ${mm}_castsi${bits}_${s}($0)
    load: ${mm}_loadu_${s}($0)
    store: ${mm}_storeu_${s}($0, $1)
    high half: ${mm}_extractf128_${s}($0, 1)
    sign: ${vector.broadcast}(-0.0${scalar:f})

    arith.addf: ${mm}_add_${s}($0, $1)
    arith.subf: ${mm}_sub_${s}($0, $1)
    arith.mulf: ${mm}_mul_${s}($0, $1)
    arith.divf: ${mm}_div_${s}($0, $1)
    arith.negf: ${mm}_xor_${s}($0, ${sign})
    vector.fma: ${mm}_fmadd_${s}($0, $1, $2)
    math.fma: ${vector.fma}
    math.absf: ${mm}_andnot_${s}(${sign}, $0)
    math.copysign: ${mm}_or_${s}(${math.absf}($0), ${mm}_and_${s}(${sign}, $1))
    math.sqrt: ${mm}_sqrt_${s}($0)
    math.rsqrt: ${arith.divf}(${vector.broadcast}(1), ${math.sqrt}($0))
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
          return ${blend}(${compare}(a, a, _CMP_UNORD_Q), a, ${mm}_$*_${s}(a, b));
      }
    skipping nan *: |
      /* NaN only where both are. */
      ${type} ir_$*num_${name}(${type} a, ${type} b)
      {
          return ${blend}(${compare}(b, b, _CMP_UNORD_Q), a, ${mm}_$*_${s}(a, b));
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
          return ${blend}(${compare}(a, b, _CMP_EQ_OQ), tie, ${arith.$*}(a, b));
      }
    math.clampf: ${arith.maximumf}(${arith.minimumf}($0, $2), $1)
    strict math.clampf: ${strict arith.maximumf}(${strict arith.minimumf}($0, $2), $1)

    arith.cmpf *: ${to mask}(${compare}($0, $1, _CMP_${predicate $*}))
    predicate false: FALSE_OQ
    predicate oeq: EQ_OQ
    predicate ogt: GT_OQ
    predicate oge: GE_OQ
    predicate olt: LT_OQ
    predicate ole: LE_OQ
    predicate one: NEQ_OQ
    predicate ord: ORD_Q
    predicate ueq: EQ_UQ
    predicate ugt: NLE_UQ
    predicate uge: NLT_UQ
    predicate ult: NGE_UQ
    predicate ule: NGT_UQ
    predicate une: NEQ_UQ
    predicate uno: UNORD_Q
    predicate true: TRUE_UQ
    math.isnan: ${arith.cmpf uno}($0, $0)
    math.isinf: ${arith.cmpf oeq}(${math.absf}($0), ${vector.broadcast}(INFINITY))
    math.isfinite: ${arith.cmpf olt}(${math.absf}($0), ${vector.broadcast}(INFINITY))

    arith.sitofp from i32: ${mm}_cvtepi32_${s}($0)
    arith.fptosi to i32: |
      /* Saturates, and gives 0 for NaN. */
      ${i32:type} ir_i32_from_${name}(${type} v)
      {
          const ${i1:type} is_large = ${arith.cmpf oge}(v, ${vector.broadcast}(0x1p31));
          const ${type} number = ${blend}(${compare}(v, v, _CMP_ORD_Q), v, ${zero});
          return ${i32:arith.select}(is_large, ${i32:vector.broadcast}(INT32_MAX), ${mm}_cvtt${s}_epi32(number));
      }

  f32:
    type: __m${bits}
    s: ps
    indices: i32
    lane 0: ${mm}_cvtss_f32($0)
    last pair *: ${arith.$*}($0, _mm_movehdup_ps($0))
    arith.bitcast to i32: ${to bits}

  f64:
    type: __m${bits}d
    s: pd
    indices: i64
    lane 0: ${mm}_cvtsd_f64($0)
    last pair *: $0
    arith.extf from f32: ${mm}_cvtps_pd($0)
    arith.truncf to f32: ${mm}_cvtpd_ps($0)
    arith.bitcast to i64: ${to bits}

  integer:
    type: __m${bits}i
    whole: si${bits}
    whole part: si
    to bits: $0
    from bits: $0
    load: ${mm}_loadu_${whole}((const void *)$0)
    store: ${mm}_storeu_${whole}((void *)$0, $1)
    high half: ${mm}_extracti128_si256($0, 1)
    lane 0: ${lane}($0, 0)

    arith.addi: ${mm}_add_${s}($0, $1)
    arith.subi: ${mm}_sub_${s}($0, $1)
    arith.andi: ${mm}_and_${whole}($0, $1)
    arith.ori: ${mm}_or_${whole}($0, $1)
    arith.xori: ${mm}_xor_${whole}($0, $1)
    arith.shli: ${mm}_sllv_${s}($0, $1)
    arith.shrui: ${mm}_srlv_${s}($0, $1)
    arith.shrsi: ${mm}_srav_${s}($0, $1)
    arith.muli: ${mm}_mullo_${s}($0, $1)
    arith.maxsi: ${mm}_max_${s}($0, $1)
    arith.minsi: ${mm}_min_${s}($0, $1)
    arith.maxui: ${mm}_max_${u}($0, $1)
    arith.minui: ${mm}_min_${u}($0, $1)
    math.absi: ${mm}_abs_${s}($0)

  i32:
    s: epi32
    u: epu32
    indices: i32
    last pair *: ${arith.$*}($0, _mm_shuffle_epi32($0, 0xb1))
    arith.sitofp to f32: ${f32:arith.sitofp from i32}
    arith.bitcast to f32: ${f32:from bits}

  i64:
    s: epi64
    u: epu64
    indices: i64
    last pair *: $0
    vector.broadcast: ${mm}_set1_epi64x($0)
    elements: ${mm}_setr_epi64x($@)
    arith.extsi from i32: ${mm}_cvtepi32_epi64($0)
    arith.extui from i32: ${mm}_cvtepu32_epi64($0)
    arith.index_cast from i32: ${arith.extsi from i32}
    arith.index_castui from i32: ${arith.extui from i32}
    arith.index_cast to i32: ${arith.trunci to i32}
    arith.index_castui to i32: ${arith.trunci to i32}
    arith.index_cast to i64: $0
    arith.index_castui to i64: $0
    arith.bitcast to f64: ${f64:from bits}

  i64x2:
    elements: |
      __m128i ir_i64x2(int64_t first, int64_t second)
      {
          return _mm_set_epi64x(second, first);
      }

  # In memory a mask is an array of bool.
  i1:
    load first: |
      ${type} ir_load_${name}(const bool *from, int64_t count)
      {
          int32_t lanes[${lanes}] = {0};
          for (int64_t i = 0; i < count; i++)
              lanes[i] = from[i];
          return ${i32:arith.cmpi sgt}(${i32:load}(lanes), ${i32:zero});
      }
    store first: |
      void ir_store_${name}(bool *to, ${type} mask, int64_t count)
      {
          int32_t lanes[${lanes}];
          ${i32:store}(lanes, ${i32:arith.extsi from i1}(mask));
          for (int64_t i = 0; i < count; i++)
              to[i] = lanes[i];
      }
    lane: ${i32:lane}(${i32:arith.extsi from i1}($0), $1) != 0
    lane 0: ${lane}($0, 0)
    arith.select: ${arith.ori}(${arith.andi}($0, $1), ${arith.andi}(${not}($0), $2))
