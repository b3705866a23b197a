# AVX-512's part of the x86 tables. A vector of i1 is held in a mask register.

vectors:
  f32x16: [f32x16, 512, own f32, f32, own float, float, own, any]
  f64x8: [f64x8, 512, own f64, f64, own float, float, own, any]
  i32x16: [i32x16, 512, own i32, i32, own integer, integer, own, any]
  i64x8: [i64x8, 512, own i64, i64, own integer, integer, own, any]
  i1x8: [own i1, i1]
  i1x16: [own i1, i1]

tables:
  512:
    mm: _mm512
    round: _mm512_roundscale_${s}($0, $1 | _MM_FROUND_NO_EXC)
    vector.broadcast: _mm512_set1_${s}($0)
    elements: _mm512_setr_${s}($@)
  f32x16:
    high half: _mm512_extractf32x8_ps($0, 1)
  f64x8:
    high half: _mm512_extractf64x4_pd($0, 1)
  i32x16:
    high half: _mm512_extracti32x8_epi32($0, 1)
  i64x8:
    high half: _mm512_extracti64x4_epi64($0, 1)

  own i1:
    type: __mmask${lanes}
    zero: "0"
    from number: $0
    vector.broadcast: "$0 ? (${type})-1 : 0"
    not: (${type})~$0
    arith.andi: $0 & $1
    arith.ori: $0 | $1
    arith.xori: $0 ^ $1
    first: |
      ${type} ir_first_${name}(int64_t count)
      {
          return (${type})(count < 0 ? 0 : count < ${lanes} ? (1 << count) - 1 : -1);
      }

  own:
    to mask: $0
    from mask: $0
    blend: ${mm}_mask_blend_${s}($0, $2, $1)
    masked load: ${mm}_maskz_loadu_${s}($1, $0)
    masked store: ${mm}_mask_storeu_${s}($0, $1, $2)
    shuffle: ${mm}_permutex2var_${s}($0, $2, $1)

  own float:
    compare: ${mm}_cmp_${s}_mask($0, $1, $2)

  own integer:
    arith.cmpi eq: ${mm}_cmpeq_${s}_mask($0, $1)
    arith.cmpi ne: ${mm}_cmpneq_${s}_mask($0, $1)
    arith.cmpi slt: ${mm}_cmplt_${s}_mask($0, $1)
    arith.cmpi sle: ${mm}_cmple_${s}_mask($0, $1)
    arith.cmpi sgt: ${mm}_cmpgt_${s}_mask($0, $1)
    arith.cmpi sge: ${mm}_cmpge_${s}_mask($0, $1)
    arith.cmpi ult: ${mm}_cmplt_${u}_mask($0, $1)
    arith.cmpi ule: ${mm}_cmple_${u}_mask($0, $1)
    arith.cmpi ugt: ${mm}_cmpgt_${u}_mask($0, $1)
    arith.cmpi uge: ${mm}_cmpge_${u}_mask($0, $1)

  own i64:
    arith.trunci to i32: ${mm}_cvtepi64_epi32($0)
    arith.sitofp to f32: ${mm}_cvtepi64_ps($0)
    arith.sitofp to f64: ${mm}_cvtepi64_pd($0)
