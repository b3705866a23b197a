# The 128-bit register types, and the rows that any target can make from its other rows.
# ir-target(5) describes them. Each target says how its masks work: `compare` gives the kind of mask
# that `blend` takes, and `to mask` and `from mask` convert that to and from a vector of i1.

vectors:
  f32x4: [f32x4, 128, f32, float, any]
  f64x2: [f64x2, 128, f64, float, any]
  i32x4: [i32x4, 128, i32, wide, integer, any]
  i64x2: [i64x2, 128, i64, wide, integer, any]
  # A `part` fills only the start of its register, and so has as many lanes as its mask.
  i16x4: [i16x4, part, i16, narrow, 128, integer, any]
  i16x8: [i16x8, i16, narrow, 128, integer, any]
  i8x4: [i8x4, part, i8, narrow, 128, integer, any]
  i8x8: [i8x8, part, i8, narrow, 128, integer, any]
  i8x16: [i8x16, i8, narrow, 128, integer, any]
  f16x4: [f16x4, f16, half]
  bf16x4: [bf16, half]

tables:
  128:
    low half: $0
    from half: $0

  any:
    arith.select: ${blend}(${from mask}($0), $1, $2)
    zero: ${vector.broadcast}(0)
    elements: ${loaded elements}
    loaded elements: ${load}(((const ${scalar:type}[]){$@}))
    lane 0: ${lane}($0, 0)
    lane: |
      ${scalar:type} ir_lane_${name}(${type} v, int64_t lane)
      {
          ${scalar:type} lanes[${lanes}];
          ${store}(lanes, v);
          return lanes[(uint64_t)lane % ${lanes}];
      }
    arith.extui from i1: ${arith.select}($0, ${vector.broadcast}(1), ${zero})
    arith.extsi from i1: ${arith.select}($0, ${vector.broadcast}(-1), ${zero})

    # For types that have no masked instructions.
    copied load: |
      ${type} ir_load_first_${name}(const ${scalar:type} *from, int64_t count)
      {
          ${scalar:type} lanes[${lanes}] = {0};
          memcpy(lanes, from, (size_t)count * sizeof *from);
          return ${load}(lanes);
      }
    copied store: |
      void ir_store_first_${name}(${scalar:type} *to, ${type} v, int64_t count)
      {
          ${scalar:type} lanes[${lanes}];
          if (count >= ${lanes}) {
              ${store}(to, v);
          } else if (count > 0) {
              ${store}(lanes, v);
              memcpy(to, lanes, (size_t)count * sizeof *to);
          }
      }
    lanewise load: |
      ${type} ir_masked_load_${name}(const ${scalar:type} *from, ${i1:type} mask)
      {
          const unsigned on = ${i1:number}(mask), all = (1u << ${lanes}) - 1;
          if ((on & all) == all)
              return ${load}(from);
          ${scalar:type} lanes[${lanes}] = {0};
          for (int i = 0; i < ${lanes}; i++)
              if (on >> i & 1)
                  lanes[i] = from[i];
          return ${load}(lanes);
      }
    lanewise store: |
      void ir_masked_store_${name}(${scalar:type} *to, ${i1:type} mask, ${type} v)
      {
          const unsigned on = ${i1:number}(mask);
          ${scalar:type} lanes[${lanes}];
          ${store}(lanes, v);
          for (int i = 0; i < ${lanes}; i++)
              if (on >> i & 1)
                  to[i] = lanes[i];
      }

  float:
    sign: ${vector.broadcast}(-0.0${scalar:f})
    math.fma: ${vector.fma}
    math.rsqrt: ${strict math.rsqrt}
    strict math.rsqrt: ${arith.divf}(${vector.broadcast}(1), ${math.sqrt}($0))
    math.clampf: ${arith.maximumf}(${arith.minimumf}($0, $2), $1)
    strict math.clampf: ${strict arith.maximumf}(${strict arith.minimumf}($0, $2), $1)
    compare true: ${not}(${compare false}($0, $1))
    compare ueq: ${not}(${compare one}($0, $1))
    compare ugt: ${not}(${compare ole}($0, $1))
    compare uge: ${not}(${compare olt}($0, $1))
    compare ult: ${not}(${compare oge}($0, $1))
    compare ule: ${not}(${compare ogt}($0, $1))
    compare une: ${not}(${compare oeq}($0, $1))
    compare uno: ${not}(${compare ord}($0, $1))
    arith.cmpf *: ${to mask}(${compare $*}($0, $1))
    math.isnan: ${arith.cmpf uno}($0, $0)
    math.isinf: ${arith.cmpf oeq}(${math.absf}($0), ${vector.broadcast}(INFINITY))
    math.isfinite: ${arith.cmpf olt}(${math.absf}($0), ${vector.broadcast}(INFINITY))

    arith.sitofp from *: ${arith.sitofp from i32}(${i32:arith.extsi from $*}($0))
    arith.uitofp from *: ${arith.sitofp from i32}(${i32:arith.extui from $*}($0))
    arith.uitofp from i32: |
      ${type} ir_${name}_from_unsigned(${i32:type} v)
      {
          const ${type} high = ${arith.sitofp from i32}(${i32:shift right}(v, 16));
          const ${type} low = ${arith.sitofp from i32}(${i32:arith.andi}(v, ${i32:vector.broadcast}(0xffff)));
          return ${arith.addf}(${arith.mulf}(high, ${vector.broadcast}(0x1p16)), low);
      }
    arith.fptosi to *: ${i32:signed clamp $*}(${arith.fptosi to i32}($0))
    arith.fptoui to *: ${i32:unsigned clamp $*}(${arith.fptosi to i32}($0))
    arith.fptoui to i32: |
      /* Saturates, and gives 0 for NaN. */
      ${i32:type} ir_unsigned_i32_from_${name}(${type} v)
      {
          const ${i32:type} low = ${arith.fptosi to i32}(v);
          const ${i32:type} excess = ${arith.fptosi to i32}(${arith.subf}(v, ${vector.broadcast}(0x1p31)));
          const ${i32:type} high = ${i32:arith.xori}(excess, ${i32:vector.broadcast}(INT32_MIN));
          const ${i1:type} is_large = ${arith.cmpf oge}(v, ${vector.broadcast}(0x1p31));
          return ${i32:arith.select}(is_large, high, ${i32:arith.maxsi}(low, ${i32:zero}));
      }

  f32:
    indices: i32
    arith.bitcast to i32: ${to bits}
  f64:
    indices: i64
    arith.bitcast to i64: ${to bits}
    arith.extf from *: ${arith.extf from f32}(${$*:arith.extf to f32}($0))
    arith.sitofp from i64: ${from words}(${arith.sitofp from i32}(${i64:high word}($0)), $0)
    arith.uitofp from i64: ${from words}(${arith.uitofp from i32}(${i64:high word}($0)), $0)
    from words: |
      ${type} ir_${name}_from_words(${type} high, ${i64:type} v)
      {
          const ${type} low = ${arith.uitofp from i32}(${i64:arith.trunci to i32}(v));
          return ${arith.addf}(${arith.mulf}(high, ${vector.broadcast}(0x1p32)), low);
      }

  integer:
    to bits: $0
    from bits: $0
    arith.cmpi *: ${to mask}(${compare $*}($0, $1))
    compared maxsi: ${blend}(${compare sgt}($0, $1), $0, $1)
    compared minsi: ${blend}(${compare sgt}($0, $1), $1, $0)
    compared maxui: ${blend}(${compare ugt}($0, $1), $0, $1)
    compared minui: ${blend}(${compare ugt}($0, $1), $1, $0)
    arith.trunci to i1: ${arith.cmpi ne}(${arith.andi}($0, ${vector.broadcast}(1)), ${zero})

  i32:
    indices: i32
    arith.bitcast to f32: ${f32:from bits}
    arith.extsi from i8: ${arith.extsi from i16}(${i16:arith.extsi from i8}($0))
    arith.extui from i8: ${arith.extui from i16}(${i16:arith.extui from i8}($0))
    arith.trunci to i8: ${i16:arith.trunci to i8}(${arith.trunci to i16}($0))
    clamp: ${arith.minsi}(${arith.maxsi}($0, ${vector.broadcast}($1)), ${vector.broadcast}($2))
    signed clamp *: ${arith.trunci to $*}(${clamp}($0, ${$*:smallest}, ${$*:largest}))
    unsigned clamp *: ${arith.trunci to $*}(${clamp}($0, 0, ${$*:largest unsigned}))

  i64:
    indices: i64
    high word: ${arith.trunci to i32}(${shift right}($0, 32))
    arith.bitcast to f64: ${f64:from bits}
    arith.extsi from *: ${arith.extsi from i32}(${i32:arith.extsi from $*}($0))
    arith.extui from *: ${arith.extui from i32}(${i32:arith.extui from $*}($0))
    arith.trunci to *: ${i32:arith.trunci to $*}(${arith.trunci to i32}($0))
    arith.index_cast from *: ${arith.extsi from $*}
    arith.index_castui from *: ${arith.extui from $*}
    arith.index_cast to *: ${arith.trunci to $*}
    arith.index_castui to *: ${arith.trunci to $*}
    arith.index_cast to i64: $0
    arith.index_castui to i64: $0
    arith.fptosi from f32: ${f64:arith.fptosi to i64}(${f64:arith.extf from f32}($0))
    arith.fptoui from f32: ${f64:arith.fptoui to i64}(${f64:arith.extf from f32}($0))

  # What a target cannot do on i8 or i16, it does on as many lanes of i32.
  narrow:
    reduce *: ${widened reduce $*}
    widened reduce *: (${scalar:type})${i32:reduce $*}(${widened}($0))
    indices: i32
    shuffle: ${narrowed}(${i32:shuffle}(${widened}($0), ${widened}($1), $2, $3))
    arith.shli: ${narrowed}(${i32:arith.shli}(${zero extended}($0), ${zero extended}($1)))
    arith.shrui: ${narrowed}(${i32:arith.shrui}(${zero extended}($0), ${zero extended}($1)))
    arith.shrsi: ${narrowed}(${i32:arith.shrsi}(${widened}($0), ${zero extended}($1)))
    load first: ${copied load}
    store first: ${copied store}
  i8:
    widened: ${i32:arith.extsi from i8}
    zero extended: ${i32:arith.extui from i8}
    narrowed: ${i32:arith.trunci to i8}
    smallest: -128
    largest: 127
    largest unsigned: 255
  i16:
    widened: ${i32:arith.extsi from i16}
    zero extended: ${i32:arith.extui from i16}
    narrowed: ${i32:arith.trunci to i16}
    smallest: -32768
    largest: 32767
    largest unsigned: 65535
    arith.bitcast to *: $0

  # f16 and bf16 are held as their bits, and computed on as f32.
  half:
    type: ${i16:type}
    zero: ${i16:zero}
    has spare lanes: ${i16:has spare lanes}
    load: ${i16:load}((const int16_t *)$0)
    store: ${i16:store}((int16_t *)$0, $1)
    load first: ${i16:load first}((const int16_t *)$0, $1)
    store first: ${i16:store first}((int16_t *)$0, $1, $2)
    masked load: ${i16:masked load}((const int16_t *)$0, $1)
    masked store: ${i16:masked store}((int16_t *)$0, $1, $2)
    vector.broadcast: ${i16:vector.broadcast}((int16_t)$0)
    elements: ${load}(((const uint16_t[]){$@}))
    lane: (uint16_t)${i16:lane}($0, $1)
    lane 0: ${lane}($0, 0)
    low half: ${i16:low half}
    from half: ${i16:from half}
    indices: ${i16:indices}
    shuffle: ${i16:shuffle}
    arith.select: ${i16:arith.select}
    arith.bitcast to *: $0

    arith.negf: ${i16:arith.xori}($0, ${vector.broadcast}(0x8000))
    math.absf: ${i16:arith.andi}($0, ${vector.broadcast}(0x7fff))
    math.copysign:
      ${i16:arith.ori}(${math.absf}($0), ${i16:arith.andi}($1, ${vector.broadcast}(0x8000)))
    unary *: ${narrowed}(${f32:$*}(${widened}($0)))
    binary *: ${narrowed}(${f32:$*}(${widened}($0), ${widened}($1)))
    ternary *: ${narrowed}(${f32:$*}(${widened}($0), ${widened}($1), ${widened}($2)))
    arith.addf: ${binary arith.addf}
    arith.subf: ${binary arith.subf}
    arith.mulf: ${binary arith.mulf}
    arith.divf: ${binary arith.divf}
    arith.maximumf: ${binary arith.maximumf}
    arith.minimumf: ${binary arith.minimumf}
    arith.maxnumf: ${binary arith.maxnumf}
    arith.minnumf: ${binary arith.minnumf}
    strict *: ${narrowed}(${f32:strict $*}(${widened}($0), ${widened}($1)))
    strict math.clampf: ${strict arith.maximumf}(${strict arith.minimumf}($0, $2), $1)
    math.clampf: ${ternary math.clampf}
    vector.fma: ${ternary vector.fma}
    math.fma: ${vector.fma}
    math.sqrt: ${unary math.sqrt}
    math.rsqrt: ${unary math.rsqrt}
    strict math.rsqrt: ${unary strict math.rsqrt}
    math.floor: ${unary math.floor}
    math.ceil: ${unary math.ceil}
    math.trunc: ${unary math.trunc}
    math.roundeven: ${unary math.roundeven}
    arith.cmpf *: ${f32:arith.cmpf $*}(${widened}($0), ${widened}($1))
    math.isnan: ${f32:math.isnan}(${widened}($0))
    math.isinf: ${f32:math.isinf}(${widened}($0))
    math.isfinite: ${f32:math.isfinite}(${widened}($0))
    reduce *: ${scalar:round}(${f32:reduce $*}(${widened}($0)))

    arith.extf to f32: ${widened}
    arith.truncf from f32: ${narrowed}
    arith.fptosi to *: ${f32:arith.fptosi to $*}(${widened}($0))
    arith.fptoui to *: ${f32:arith.fptoui to $*}(${widened}($0))
    arith.sitofp from *: ${narrowed}(${f32:arith.sitofp from $*}($0))
    arith.uitofp from *: ${narrowed}(${f32:arith.uitofp from $*}($0))

  bf16:
    # These would round twice.
    arith.sitofp from i32: ~
    arith.uitofp from i32: ~
    widened: ${f32:from bits}(${i32:shift left}(${i16:zero extended}($0), 16))
    narrowed: |
      /* Rounds to nearest, with ties to even. */
      ${type} ir_round_${name}(${f32:type} v)
      {
          const ${i32:type} bits = ${f32:to bits}(v);
          const ${i32:type} odd = ${i32:arith.andi}(${i32:shift right}(bits, 16), ${i32:vector.broadcast}(1));
          const ${i32:type} rounded = ${i32:arith.addi}(bits, ${i32:arith.addi}(odd, ${i32:vector.broadcast}(0x7fff)));
          const ${i32:type} quiet = ${i32:arith.ori}(bits, ${i32:vector.broadcast}(0x400000));
          const ${i32:type} chosen = ${i32:arith.select}(${f32:math.isnan}(v), quiet, rounded);
          return ${i16:narrowed}(${i32:shift right}(chosen, 16));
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
