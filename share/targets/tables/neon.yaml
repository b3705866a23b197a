# NEON. Integers are held as unsigned, since C compilers take signed overflow in a lane as undefined.

tables:
  i1:
    number: vaddvq_u32(vandq_u32($0, ${i32:elements}(1, 2, 4, 8)))

  any:
    u: u${scalar:bits}
    to mask: ${bits mask}
    from mask: ${mask bits}
    blend: vbslq_${s}($0, $1, $2)
    vector.broadcast: vdupq_n_${s}($0)
    load: vld1q_${s}((const void *)$0)
    store: vst1q_${s}((void *)$0, $1)
    lane 0: (${scalar:type})vgetq_lane_${s}($0, 0)
    bytes: vreinterpretq_u8_${s}($0)
    from bytes: vreinterpretq_${s}_u8($0)
    table: vqtbl2q_u8(((uint8x16x2_t){{$0, $1}}), $2)
    any shuffle: ${from bytes}(${table}(${bytes}($0), ${bytes}($1), ${byte indices}($2)))
    folded *: |
      ${scalar:type} ir_reduce_$*_${name}(${type} v)
      {
          for (int half = ${lanes} / 2; half; half /= 2)
              v = ${arith.$*}(v, half == 1 ? vextq_${s}(v, v, 1) : vextq_${s}(v, v, ${lanes} / 2));
          return ${lane 0}(v);
      }

  float:
    s: f${scalar:bits}
    to bits: vreinterpretq_${u}_${s}($0)
    from bits: vreinterpretq_${s}_${u}($0)
    shuffle: ${any shuffle}
    arith.addf: vaddq_${s}($0, $1)
    arith.subf: vsubq_${s}($0, $1)
    arith.mulf: vmulq_${s}($0, $1)
    arith.divf: vdivq_${s}($0, $1)
    arith.negf: vnegq_${s}($0)
    vector.fma: vfmaq_${s}($2, $0, $1)
    math.absf: vabsq_${s}($0)
    math.copysign: ${blend}(${to bits}(${sign}), $1, $0)
    math.sqrt: vsqrtq_${s}($0)
    math.floor: vrndmq_${s}($0)
    math.ceil: vrndpq_${s}($0)
    math.trunc: vrndq_${s}($0)
    math.roundeven: vrndnq_${s}($0)
    arith.maximumf: vmaxq_${s}($0, $1)
    arith.minimumf: vminq_${s}($0, $1)
    arith.maxnumf: vmaxnmq_${s}($0, $1)
    arith.minnumf: vminnmq_${s}($0, $1)
    reduce addf: vaddvq_${s}($0)
    reduce maximumf: vmaxvq_${s}($0)
    reduce minimumf: vminvq_${s}($0)
    reduce *: ${folded $*}

    not: veorq_${u}($0, vdupq_n_${u}(-1))
    compare oeq: vceqq_${s}($0, $1)
    compare ogt: vcgtq_${s}($0, $1)
    compare oge: vcgeq_${s}($0, $1)
    compare olt: vcltq_${s}($0, $1)
    compare ole: vcleq_${s}($0, $1)
    compare one: vorrq_${u}(${compare olt}($0, $1), ${compare ogt}($0, $1))
    compare ord: vorrq_${u}(${compare olt}($0, $1), ${compare oge}($0, $1))
    compare false: vandq_${u}(${compare olt}($0, $1), ${compare ogt}($0, $1))

  f32:
    type: float32x4_t
    byte indices: ${i32:byte indices}
    arith.sitofp from i32: vcvtq_f32_s32(${i32:signed}($0))
    arith.uitofp from i32: vcvtq_f32_u32($0)
    arith.fptosi to i32: ${i32:unsigned}(vcvtq_s32_f32($0))
    arith.fptoui to i32: vcvtq_u32_f32($0)
    shuffle 0 4 1 5: vzip1q_f32($0, $1)
    shuffle 2 6 3 7: vzip2q_f32($0, $1)
    shuffle 0 2 4 6: vuzp1q_f32($0, $1)
    shuffle 1 3 5 7: vuzp2q_f32($0, $1)
    shuffle 0 4 2 6: vtrn1q_f32($0, $1)
    shuffle 1 5 3 7: vtrn2q_f32($0, $1)
    shuffle 0 1 4 5: vcombine_f32(vget_low_f32($0), vget_low_f32($1))
    shuffle 2 3 6 7: vcombine_f32(vget_high_f32($0), vget_high_f32($1))
  f64:
    type: float64x2_t
    byte indices: ${i64:byte indices}
    arith.extf from f32: vcvt_f64_f32(vget_low_f32($0))
    arith.truncf to f32: vcombine_f32(vcvt_f32_f64($0), vdup_n_f32(0))
    arith.sitofp from i64: vcvtq_f64_s64(${i64:signed}($0))
    arith.uitofp from i64: vcvtq_f64_u64($0)
    arith.sitofp from i32: ${arith.sitofp from i64}(${i64:arith.extsi from i32}($0))
    arith.fptosi to i64: ${i64:unsigned}(vcvtq_s64_f64($0))
    arith.fptoui to i64: vcvtq_u64_f64($0)
    arith.fptosi to i32: ${i32:padded}(vreinterpret_u32_s32(vqmovn_s64(vcvtq_s64_f64($0))))
    shuffle 0 2: vzip1q_f64($0, $1)
    shuffle 1 3: vzip2q_f64($0, $1)
  f16:
    widened: vcvt_f32_f16(vreinterpret_f16_u16(vget_low_u16($0)))
    narrowed: ${i16:padded}(vreinterpret_u16_f16(vcvt_f16_f32($0)))

  integer:
    s: ${u}
    i: s${scalar:bits}
    signed: vreinterpretq_${i}_${u}($0)
    unsigned: vreinterpretq_${u}_${i}($0)
    padded: vcombine_${u}($0, vdup_n_${u}(0))
    arith.addi: vaddq_${u}($0, $1)
    arith.subi: vsubq_${u}($0, $1)
    arith.muli: vmulq_${u}($0, $1)
    arith.andi: vandq_${u}($0, $1)
    arith.ori: vorrq_${u}($0, $1)
    arith.xori: veorq_${u}($0, $1)
    arith.maxui: vmaxq_${u}($0, $1)
    arith.minui: vminq_${u}($0, $1)
    arith.maxsi: ${unsigned}(vmaxq_${i}(${signed}($0), ${signed}($1)))
    arith.minsi: ${unsigned}(vminq_${i}(${signed}($0), ${signed}($1)))
    math.absi: ${unsigned}(vabsq_${i}(${signed}($0)))
    compare eq: vceqq_${u}($0, $1)
    compare ugt: vcgtq_${u}($0, $1)
    compare sgt: vcgtq_${i}(${signed}($0), ${signed}($1))
    shift left: vshlq_n_${u}($0, $1)
    shift right: vshrq_n_${u}($0, $1)
    # A negative count shifts to the right, and only its low byte counts.
    count: ${signed}(${arith.minui}($0, ${vector.broadcast}(${scalar:bits})))
    arith.shli: vshlq_${u}($0, ${count}($1))
    arith.shrui: vshlq_${u}($0, vnegq_${i}(${count}($1)))
    arith.shrsi: ${unsigned}(vshlq_${i}(${signed}($0), vnegq_${i}(${count}($1))))
    tame arith.shli: vshlq_${u}($0, ${signed}($1))
    tame arith.shrui: vshlq_${u}($0, vnegq_${i}(${signed}($1)))
    tame arith.shrsi: ${unsigned}(vshlq_${i}(${signed}($0), vnegq_${i}(${signed}($1))))
    signed from *: ${unsigned}(vmovl_${$*:i}(vget_low_${$*:i}(${$*:signed}($0))))
    unsigned from *: vmovl_${$*:u}(vget_low_${$*:u}($0))
    truncated to *: ${$*:padded}(vmovn_${u}($0))

  wide:
    shuffle: ${any shuffle}
    reduce addi: (${scalar:type})vaddvq_${u}($0)
    reduce *: ${folded $*}
  i64:
    type: uint64x2_t
    byte indices: ${bytes}($0 * 0x0808080808080808u + 0x0706050403020100u)
    arith.muli: ~
    arith.maxsi: ${compared maxsi}
    arith.minsi: ${compared minsi}
    arith.maxui: ${compared maxui}
    arith.minui: ${compared minui}
    arith.extsi from i32: ${signed from i32}
    arith.extui from i32: ${unsigned from i32}
    arith.trunci to i32: ${truncated to i32}
  i32:
    type: uint32x4_t
    byte indices: ${bytes}($0 * 0x04040404u + 0x03020100u)
    short: vmovn_s32(${signed}($0))
    short arith.muli: ${unsigned}(vmull_s16(${short}($0), ${short}($1)))
    arith.extsi from i16: ${signed from i16}
    arith.extui from i16: ${unsigned from i16}
    arith.trunci to i16: ${truncated to i16}
  i16:
    type: uint16x8_t
    arith.extsi from i8: ${signed from i8}
    arith.extui from i8: ${unsigned from i8}
    arith.trunci to i8: ${truncated to i8}
  i8:
    type: uint8x16_t
  i16x8:
    indices: i16
    byte indices: ${bytes}($0 * 0x0202 + 0x0100)
    shuffle: ${any shuffle}
  i8x8:
    indices: i8
    shuffle: vqtbl1q_u8(vcombine_u8(vget_low_u8($0), vget_low_u8($1)), $2)
  i8x16:
    indices: i8
    shuffle: ${table}($0, $1, $2)

  part:
    load: |
      ${type} ir_load_${name}(const void *from)
      {
          uint${bits}_t word;
          memcpy(&word, from, sizeof word);
          return vreinterpretq_${u}_u${bits}(vdupq_n_u${bits}(word));
      }
    store: |
      void ir_store_${name}(void *to, ${type} v)
      {
          const uint${bits}_t word = vgetq_lane_u${bits}(vreinterpretq_u${bits}_${u}(v), 0);
          memcpy(to, &word, sizeof word);
      }
