# Scalar ops as C expressions, in the row language of ir-target(5).
#
# Besides the rows named after ops:
#   strict OP   replaces OP under --fp strict.
#   tame OP     serves where $1 is a constant that needs no guard.
#   result OP   is the second half of a conversion, found among the rows of the result's type.
#   OP 0, OP 1  give each result of an op that has two.
# Each type also has name, bits, stored bits and ones (its bits, all set).

types:
  f16: [f16, half, float, any]
  bf16: [bf16, half, float, any]
  f32: [f32, float, any]
  f64: [f64, float, any]
  i1: [i1, integer, any]
  i8: [short, integer, any]
  i16: [short, integer, any]
  i32: [integer, any]
  i64: [i64, integer, any]
  index: [index, i64, integer, any]
  other integers: [odd, integer, any]

tables:
  any:
    from memory: $0
    to memory: $0
    load bytes: |
      ${type} ir_load_${name}(const void *from)
      {
          ${type} value;
          memcpy(&value, from, sizeof value);
          return value;
      }
    store bytes: |
      void ir_store_${name}(void *to, ${type} value)
      {
          memcpy(to, &value, sizeof value);
      }
    arith.select: "$0 ? $1 : $2"
    print element: ${print}($0)
    print rows: |
      void ir_print_rows_${name}(const ${runtime:memref} *memref, int dim, int64_t at)
      {
          if (dim == memref->rank) {
              ${print element}(${from memory}(((const ${type} *)memref->data)[at]));
              return;
          }
          putchar('[');
          for (int64_t i = 0; i < memref->sizes[dim]; i++) {
              if (i)
                  printf(", %s%*s", dim + 1 < memref->rank ? "\n" : "", dim + 1, "");
              ir_print_rows_${name}(memref, dim + 1, at + i * memref->strides[dim]);
          }
          putchar(']');
      }
    print memref: |
      void ir_print_memref_${name}(${runtime:memref} memref)
      {
          ${runtime:print layout}(&memref);
          printf(" data = \n");
          ${runtime:flatten}(&memref);
          ${print rows}(&memref, 0, 0);
          putchar('\n');
      }
    runner unranked *: |
      void $*(${runtime:memref} memref)
      {
          printf("Unranked Memref ");
          ${print memref}(memref);
      }
    runner ranked *: |
      void $*(${runtime:memref} memref)
      {
          printf("Memref ");
          ${print memref}(memref);
      }
    runner shape *: |
      void $*(${runtime:memref} memref)
      {
          printf("Unranked Memref ");
          ${runtime:print layout}(&memref);
          putchar('\n');
      }
    runner verify *: |
      int64_t $*(${runtime:memref} actual, ${runtime:memref} wanted)
      {
          int64_t count = 1, errors = 0;
          if (actual.rank != wanted.rank)
              return -1;
          for (int dim = 0; dim < actual.rank; count *= actual.sizes[dim++])
              if (actual.sizes[dim] != wanted.sizes[dim])
                  return -1;
          for (int64_t i = 0; i < count; i++) {
              int64_t at = 0, wanted_at = 0;
              for (int64_t dim = actual.rank - 1, rest = i; dim >= 0; rest /= actual.sizes[dim--]) {
                  at += rest % actual.sizes[dim] * actual.strides[dim];
                  wanted_at += rest % actual.sizes[dim] * wanted.strides[dim];
              }
              ${type} a = ${from memory}(((const ${type} *)actual.data)[at]);
              ${type} b = ${from memory}(((const ${type} *)wanted.data)[wanted_at]);
              errors += !(${agree}(a, b));
          }
          return errors;
      }
    agree: $0 == $1
    runner scalar *: |
      void $*(${type} value)
      {
          ${print}(value);
      }

  # An integer is held sign-extended, and computed on unsigned so that it wraps.
  integer:
    type: int${stored bits}_t
    signed: $0
    unsigned: (uint${stored bits}_t)$0
    wrap: (${type})$0
    print: printf("%lld", (long long)$0)
    reshape: |
      ${runtime:memref} ir_reshape_${name}(const void *data, const ${type} *sizes, int64_t rank)
      {
          ${runtime:memref} memref = {(void *)data, rank < 32 ? (int)rank : 32, 0, {0}, {0}};
          for (int64_t i = memref.rank - 1, stride = 1; i >= 0; stride *= sizes[i--]) {
              memref.sizes[i] = sizes[i];
              memref.strides[i] = stride;
          }
          return memref;
      }

    arith.addi: ${wrap}(${unsigned}($0) + ${unsigned}($1))
    arith.subi: ${wrap}(${unsigned}($0) - ${unsigned}($1))
    arith.muli: ${wrap}(${unsigned}($0) * ${unsigned}($1))
    arith.andi: $0 & $1
    arith.ori: $0 | $1
    arith.xori: $0 ^ $1
    arith.maxsi: |
      ${type} ir_max_${name}(${type} a, ${type} b)
      {
          return ${signed}(a) > ${signed}(b) ? a : b;
      }
    arith.minsi: |
      ${type} ir_min_${name}(${type} a, ${type} b)
      {
          return ${signed}(a) < ${signed}(b) ? a : b;
      }
    arith.maxui: |
      ${type} ir_unsigned_max_${name}(${type} a, ${type} b)
      {
          return ${unsigned}(a) > ${unsigned}(b) ? a : b;
      }
    arith.minui: |
      ${type} ir_unsigned_min_${name}(${type} a, ${type} b)
      {
          return ${unsigned}(a) < ${unsigned}(b) ? a : b;
      }

    tame arith.shli: ${wrap}(${unsigned}($0) << $1)
    tame arith.shrui: ${wrap}(${unsigned}($0) >> $1)
    tame arith.shrsi: ${wrap}($0) >> $1
    arith.shli: |
      ${type} ir_shift_left_${name}(${type} a, ${type} count)
      {
          return ${unsigned}(count) < ${bits} ? ${tame arith.shli}(a, count) : 0;
      }
    arith.shrui: |
      ${type} ir_unsigned_shift_right_${name}(${type} a, ${type} count)
      {
          return ${unsigned}(count) < ${bits} ? ${tame arith.shrui}(a, count) : 0;
      }
    arith.shrsi: |
      ${type} ir_shift_right_${name}(${type} a, ${type} count)
      {
          return a >> (${unsigned}(count) < ${bits} ? count : ${bits} - 1);
      }

    tame arith.divsi: $0 / $1
    tame arith.remsi: $0 % $1
    tame arith.divui: ${wrap}(${unsigned}($0) / $1)
    tame arith.remui: ${wrap}(${unsigned}($0) % $1)
    arith.divsi: ${wrap}(${runtime:divide}(${signed}($0), ${signed}($1)))
    arith.remsi: ${wrap}(${runtime:remainder}(${signed}($0), ${signed}($1)))
    arith.floordivsi: ${wrap}(${runtime:floor divide}(${signed}($0), ${signed}($1)))
    arith.ceildivsi: ${wrap}(${runtime:ceil divide}(${signed}($0), ${signed}($1)))
    arith.divui: ${wrap}(${runtime:unsigned divide}(${unsigned}($0), ${unsigned}($1)))
    arith.remui: ${wrap}(${runtime:unsigned remainder}(${unsigned}($0), ${unsigned}($1)))
    arith.ceildivui: ${wrap}(${runtime:unsigned ceil divide}(${unsigned}($0), ${unsigned}($1)))

    arith.addui_extended 0: ${arith.addi}($0, $1)
    arith.addui_extended 1: |
      bool ir_carry_${name}(${type} a, ${type} b)
      {
          const ${type} sum = ${arith.addi}(a, b);
          return ${unsigned}(sum) < ${unsigned}(a);
      }
    arith.mului_extended 0: ${arith.muli}($0, $1)
    arith.mulsi_extended 0: ${arith.muli}($0, $1)
    arith.mului_extended 1:
      ${wrap}(${runtime:high product}(${unsigned}($0), ${unsigned}($1), ${bits}))
    arith.mulsi_extended 1: |
      ${type} ir_signed_high_product_${name}(${type} a, ${type} b)
      {
          const int64_t x = ${signed}(a), y = ${signed}(b);
          const uint64_t excess = (uint64_t)(x < 0 ? y : 0) + (uint64_t)(y < 0 ? x : 0);
          return ${wrap}(${runtime:high product}(${unsigned}(a), ${unsigned}(b), ${bits}) - excess);
      }

    arith.cmpi eq: $0 == $1
    arith.cmpi ne: $0 != $1
    arith.cmpi slt: ${signed}($0) < ${signed}($1)
    arith.cmpi sle: ${signed}($0) <= ${signed}($1)
    arith.cmpi sgt: ${signed}($0) > ${signed}($1)
    arith.cmpi sge: ${signed}($0) >= ${signed}($1)
    arith.cmpi ult: ${unsigned}($0) < ${unsigned}($1)
    arith.cmpi ule: ${unsigned}($0) <= ${unsigned}($1)
    arith.cmpi ugt: ${unsigned}($0) > ${unsigned}($1)
    arith.cmpi uge: ${unsigned}($0) >= ${unsigned}($1)

    math.absi: |
      ${type} ir_abs_${name}(${type} a)
      {
          return a < 0 ? ${wrap}(0u - ${unsigned}(a)) : a;
      }
    math.ctlz: ${wrap}(${bits} - ${runtime:bit length}(${unsigned}($0)))
    math.cttz: ${wrap}(${runtime:trailing zeros}(${unsigned}($0), ${bits}))
    math.ctpop: ${wrap}(${runtime:count ones}(${unsigned}($0)))
    math.ipowi: ${wrap}(${runtime:integer power}(${signed}($0), ${signed}($1)))

    arith.extsi: ${signed}($0)
    arith.extui: ${unsigned}($0)
    arith.trunci: $0
    arith.index_cast: ${signed}($0)
    arith.index_castui: ${unsigned}($0)
    arith.sitofp: ${signed}($0)
    arith.uitofp: ${unsigned}($0)
    arith.bitcast: $0
    result arith.extsi: ${wrap}($0)
    result arith.extui: ${wrap}($0)
    result arith.trunci: ${wrap}($0)
    result arith.index_cast: ${wrap}($0)
    result arith.index_castui: ${wrap}($0)
    result arith.bitcast: ${wrap}($0)
    result arith.fptosi: |
      /* Saturates, and gives 0 for NaN. */
      ${type} ir_${name}_from_float(double value)
      {
          const int64_t largest = ${ones} >> 1;
          if (fabs(value) >= 0x1p${bits} / 2)
              return ${wrap}(value < 0 ? -largest - 1 : largest);
          return isnan(value) ? 0 : ${wrap}((int64_t)value);
      }
    result arith.fptoui: |
      /* Saturates, and gives 0 for NaN. */
      ${type} ir_unsigned_${name}_from_float(double value)
      {
          return ${wrap}(value >= 0x1p${bits} ? ${ones} : value > 0 ? (uint64_t)value : 0);
      }

  # C computes on these as int, where nothing overflows.
  short:
    arith.addi: ${wrap}($0 + $1)
    arith.subi: ${wrap}($0 - $1)
    arith.muli: ${wrap}($0 * $1)
    print element: "${bits} == 8 ? putchar($0) : ${print}($0)"

  i64:
    arith.divsi: ${runtime:divide}($0, $1)
    arith.remsi: ${runtime:remainder}($0, $1)
    arith.floordivsi: ${runtime:floor divide}($0, $1)
    arith.ceildivsi: ${runtime:ceil divide}($0, $1)

  index:
    print: printf("%llu", (unsigned long long)$0)
    arith.minsi: |
      int64_t ir_min(int64_t a, int64_t b)
      {
          return a < b ? a : b;
      }
    arith.maxsi: |
      int64_t ir_max(int64_t a, int64_t b)
      {
          return a > b ? a : b;
      }

  # In memory the bits above the width are ignored when read, and written as zeros.
  odd:
    unsigned: (uint64_t)$0 & ${ones}
    wrap: |
      ${type} ir_wrap_${name}(uint64_t bits)
      {
          return (${type})((int64_t)(bits << (64 - ${bits})) >> (64 - ${bits}));
      }
    from memory: ${wrap}($0)
    to memory: (${type})${unsigned}($0)

  i1:
    type: bool
    signed: -(int)$0
    unsigned: (unsigned)$0
    wrap: (bool)($0 & 1)
    print: printf("%d", $0)
    arith.addi: $0 != $1
    arith.subi: $0 != $1
    arith.xori: $0 != $1
    arith.muli: $0 && $1
    arith.andi: $0 && $1
    arith.ori: $0 || $1
    arith.shli: $0 && !$1
    arith.shrui: $0 && !$1
    arith.shrsi: $0
    tame arith.shli: $0
    tame arith.shrui: $0
    tame arith.shrsi: $0
    arith.extui: $0
    arith.index_castui: $0
    arith.uitofp: $0
    math.absi: $0

  # ui8 and its like are only moved and printed.
  unsigned:
    type: uint${stored bits}_t
    wrap: (${type})($0 & ${ones})
    print: printf("%llu", (unsigned long long)$0)

  # `value` gives the number that a float holds, of the type `real`. `round` goes back.
  float:
    real: float
    f: f
    value: $0
    round: $0
    print: printf("%g", ${value}($0))
    libm *: ${round}($*${f}(${value}($0)))
    inexact *: ${round}($*${f}(${opaque}(${value}($0))))
    inexact2 *: ${round}($*${f}(${opaque}(${value}($0)), ${opaque}(${value}($1))))
    opaque: $0
    libm2 *: ${round}($*${f}(${value}($0), ${value}($1)))

    arith.addf: ${round}(${value}($0) + ${value}($1))
    arith.subf: ${round}(${value}($0) - ${value}($1))
    arith.mulf: ${round}(${value}($0) * ${value}($1))
    arith.divf: ${round}(${value}($0) / ${value}($1))
    arith.remf: ${libm2 fmod}($0, $1)
    arith.negf: -$0

    tame arith.maximumf: "${value}($0) < ${value}($1) ? $1 : $0"
    tame arith.minimumf: "${value}($0) > ${value}($1) ? $1 : $0"
    tame arith.maxnumf: "${value}($0) > ${value}($1) ? $0 : $1"
    tame arith.minnumf: "${value}($0) < ${value}($1) ? $0 : $1"
    arith.maximumf: |
      /* NaN if either is. */
      ${type} ir_maximum_${name}(${type} a, ${type} b)
      {
          return ${value}(a) > ${value}(b) || isnan(${value}(a)) ? a : b;
      }
    arith.minimumf: |
      /* NaN if either is. */
      ${type} ir_minimum_${name}(${type} a, ${type} b)
      {
          return ${value}(a) < ${value}(b) || isnan(${value}(a)) ? a : b;
      }
    arith.maxnumf: |
      /* NaN only if both are. */
      ${type} ir_maxnum_${name}(${type} a, ${type} b)
      {
          return ${value}(a) > ${value}(b) || isnan(${value}(b)) ? a : b;
      }
    arith.minnumf: |
      /* NaN only if both are. */
      ${type} ir_minnum_${name}(${type} a, ${type} b)
      {
          return ${value}(a) < ${value}(b) || isnan(${value}(b)) ? a : b;
      }
    strict arith.maximumf: ${upper zero maximumf}($0, $1)
    strict arith.maxnumf: ${upper zero maxnumf}($0, $1)
    strict arith.minimumf: ${lower zero minimumf}($0, $1)
    strict arith.minnumf: ${lower zero minnumf}($0, $1)
    upper zero *: |
      /* -0 is below +0. */
      ${type} ir_strict_$*_${name}(${type} a, ${type} b)
      {
          if (${value}(a) == ${value}(b))
              return signbit(${value}(a)) ? b : a;
          return ${arith.$*}(a, b);
      }
    lower zero *: |
      /* -0 is below +0. */
      ${type} ir_strict_$*_${name}(${type} a, ${type} b)
      {
          if (${value}(a) == ${value}(b))
              return signbit(${value}(a)) ? a : b;
          return ${arith.$*}(a, b);
      }

    arith.cmpf false: "false"
    arith.cmpf true: "true"
    arith.cmpf oeq: ${value}($0) == ${value}($1)
    arith.cmpf ogt: ${value}($0) > ${value}($1)
    arith.cmpf oge: ${value}($0) >= ${value}($1)
    arith.cmpf olt: ${value}($0) < ${value}($1)
    arith.cmpf ole: ${value}($0) <= ${value}($1)
    arith.cmpf une: ${value}($0) != ${value}($1)
    arith.cmpf one: (bool)islessgreater(${value}($0), ${value}($1))
    arith.cmpf uno: (bool)isunordered(${value}($0), ${value}($1))
    arith.cmpf ueq: "!islessgreater(${value}($0), ${value}($1))"
    arith.cmpf ord: "!isunordered(${value}($0), ${value}($1))"
    arith.cmpf ugt: "!${arith.cmpf ole}($0, $1)"
    arith.cmpf uge: "!${arith.cmpf olt}($0, $1)"
    arith.cmpf ult: "!${arith.cmpf oge}($0, $1)"
    arith.cmpf ule: "!${arith.cmpf ogt}($0, $1)"
    math.isfinite: (bool)isfinite(${value}($0))
    math.isinf: (bool)isinf(${value}($0))
    math.isnan: (bool)isnan(${value}($0))
    math.isnormal: (bool)isnormal($0)

    math.absf: ${libm fabs}
    math.acos: ${inexact acos}
    math.acosh: ${inexact acosh}
    math.asin: ${inexact asin}
    math.asinh: ${inexact asinh}
    math.atan: ${inexact atan}
    math.atanh: ${inexact atanh}
    math.cbrt: ${inexact cbrt}
    math.ceil: ${libm ceil}
    math.cos: ${inexact cos}
    math.cosh: ${inexact cosh}
    math.erf: ${inexact erf}
    math.erfc: ${inexact erfc}
    math.exp: ${inexact exp}
    math.exp2: ${inexact exp2}
    math.expm1: ${inexact expm1}
    math.floor: ${libm floor}
    math.log: ${inexact log}
    math.log10: ${inexact log10}
    math.log1p: ${inexact log1p}
    math.log2: ${inexact log2}
    math.round: ${libm round}
    math.roundeven: ${libm nearbyint}
    math.sin: ${inexact sin}
    math.sinh: ${inexact sinh}
    math.sqrt: ${libm sqrt}
    math.tan: ${inexact tan}
    math.tanh: ${inexact tanh}
    math.trunc: ${libm trunc}
    math.atan2: ${inexact2 atan2}
    math.copysign: ${libm2 copysign}
    math.powf: ${inexact2 pow}
    math.sincos 0: ${inexact sin}
    math.sincos 1: ${inexact cos}
    math.rsqrt: ${round}(1 / sqrt${f}(${value}($0)))
    math.fma: ${round}(fma${f}(${value}($0), ${value}($1), ${value}($2)))
    math.clampf: ${strict arith.maximumf}(${strict arith.minimumf}($0, $2), $1)
    math.fpowi: |
      ${type} ir_power_${name}(${type} x, int64_t exponent)
      {
          ${real} power = 1, base = ${value}(x);
          for (int64_t rest = exponent; rest; rest /= 2, base *= base)
              if (rest % 2)
                  power *= base;
          return ${round}(exponent < 0 ? 1 / power : power);
      }

    arith.extf: ${value}($0)
    arith.truncf: ${value}($0)
    arith.fptosi: ${value}($0)
    arith.fptoui: ${value}($0)
    result arith.extf: ${nearest}($0)
    result arith.truncf: ${nearest}($0)
    result arith.sitofp: ${nearest}($0)
    result arith.uitofp: ${nearest}($0)
    nearest: (${type})$0
    arith.bitcast: |
      uint${bits}_t ir_bits_of_${name}(${type} value)
      {
          uint${bits}_t bits;
          memcpy(&bits, &value, sizeof bits);
          return bits;
      }
    result arith.bitcast: |
      ${type} ir_${name}_from_bits(uint${bits}_t bits)
      {
          ${type} value;
          memcpy(&value, &bits, sizeof value);
          return value;
      }
    round by mode: |
      /* Mode 1 rounds down, 2 up, 3 toward zero, and 4 to nearest with ties away from zero. */
      ${type} ir_round_to_${name}(double value, int mode)
      {
          const ${type} nearest = ${nearest}(value);
          if (isnan(value) || ${value}(nearest) == value)
              return nearest;
          const uint${bits}_t bits = ${arith.bitcast}(nearest) - (fabs(${value}(nearest)) > fabs(value));
          const ${type} inner = ${result arith.bitcast}(bits);
          const ${type} outer = ${result arith.bitcast}(bits + 1);
          if (mode == 4)
              return value == ((double)${value}(inner) + ${value}(outer)) / 2 ? outer : nearest;
          return mode == (value < 0 ? 1 : 2) ? outer : inner;
      }

  # Goes before the other tables of a float under --fp strict.
  strict:
    opaque: |
      /* Keeps the C compiler from evaluating a call itself, with other rounding than libm's. */
      ${real} ir_opaque_${real}(${real} value)
      {
          const volatile ${real} hidden = value;
          return hidden;
      }

  f32:
    agree: fabsf($0 - $1) <= 1e-6f * fabsf($1)
    type: float

  f64:
    agree: fabs($0 - $1) <= 1e-12 * fabs($1)
    type: double
    real: double
    f: ""

  # Held as their bits, and computed on as float.
  half:
    agree: fabsf(${value}($0) - ${value}($1)) <= 0
    type: uint16_t
    round: ${nearest}($0)
    nearest: |
      /* Rounds to nearest, with ties to even. */
      uint16_t ir_${name}_from_float(double value)
      {
          const int fraction_bits = ${fraction bits}, bias = ${bias}, infinity = ${infinity};
          const int sign = signbit(value) ? 0x8000 : 0;
          if (isnan(value))
              return (uint16_t)(sign | infinity | 1 << (fraction_bits - 1));
          if (fabs(value) >= ldexp(1, bias + 1))
              return (uint16_t)(sign | infinity);
          const int exponent = ilogb(fmax(fabs(value), ldexp(1, 1 - bias)));
          const int digits = (int)nearbyint(ldexp(fabs(value), fraction_bits - exponent));
          return (uint16_t)(sign | (((exponent + bias - 1) << fraction_bits) + digits));
      }
    arith.negf: (uint16_t)($0 ^ 0x8000)
    math.absf: (uint16_t)($0 & 0x7fff)
    math.copysign: (uint16_t)(($0 & 0x7fff) | ($1 & 0x8000))
    math.isnormal: ($0 & ${infinity}) % ${infinity} != 0
    arith.bitcast: $0
    result arith.bitcast: (uint16_t)$0
    result arith.uitofp: ${nearest}(${runtime:exact enough}($0))
    result arith.sitofp: |
      uint16_t ir_${name}_from_integer(int64_t value)
      {
          const double size = ${runtime:exact enough}(value < 0 ? -(uint64_t)value : (uint64_t)value);
          return ${nearest}(value < 0 ? -size : size);
      }

  f16:
    fraction bits: 10
    bias: 15
    infinity: "0x7c00"
    value: |
      float ir_float_from_f16(uint16_t bits)
      {
          const uint32_t sign = (uint32_t)(bits & 0x8000) << 16, size = bits & 0x7fff;
          if (size >= 0x7c00)
              return ${f32:result arith.bitcast}(sign | 0x7f800000 | size << 13);
          if (size >= 0x400)
              return ${f32:result arith.bitcast}(sign | ((size << 13) + 0x38000000));
          return (float)size * (sign ? -0x1p-24f : 0x1p-24f);
      }

  bf16:
    fraction bits: 7
    bias: 127
    infinity: "0x7f80"
    value: ${f32:result arith.bitcast}((uint32_t)$0 << 16)
    round: |
      uint16_t ir_round_bf16(float value)
      {
          const uint32_t bits = ${f32:arith.bitcast}(value);
          return (uint16_t)((isnan(value) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
      }
