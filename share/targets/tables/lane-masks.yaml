# For targets without mask registers: a vector of i1 is held as 32-bit lanes of all ones or zeros.
# `mask bits` makes those as wide as another element, and `bits mask` goes back.

vectors:
  i1x4: [i1]

tables:
  i1:
    type: ${i32:type}
    zero: ${i32:zero}
    "true": "-1"
    elements: ${i32:elements}
    vector.broadcast: ${i32:vector.broadcast}(-(int)$0)
    not: ${arith.xori}($0, ${i32:vector.broadcast}(-1))
    arith.andi: ${i32:arith.andi}
    arith.ori: ${i32:arith.ori}
    arith.xori: ${i32:arith.xori}
    masked reduce ori: ${number}(${arith.andi}($0, $1)) != 0
    first: |
      ${type} ir_first_${name}(int64_t count)
      {
          const int limit = count < 0 ? 0 : count > ${lanes} ? ${lanes} : (int)count;
          return ${i32:arith.cmpi sgt}(${i32:vector.broadcast}(limit), ${elements}(${positions}));
      }

  any:
    mask bits: $0
    bits mask: $0
    load first: ${copied load}
    store first: ${copied store}
    masked load: ${lanewise load}
    masked store: ${lanewise store}
  narrow:
    mask bits: ${narrowed}
    bits mask: ${widened}
  i64:
    mask bits: ${arith.extsi from i32}
    bits mask: ${arith.trunci to i32}
  f64:
    mask bits: ${i64:mask bits}
    bits mask: ${i64:bits mask}

  integer:
    not: ${arith.xori}($0, ${vector.broadcast}(-1))
    compare ne: ${not}(${compare eq}($0, $1))
    compare slt: ${compare sgt}($1, $0)
    compare sle: ${not}(${compare sgt}($0, $1))
    compare sge: ${not}(${compare slt}($0, $1))
    compare ult: ${compare ugt}($1, $0)
    compare ule: ${not}(${compare ugt}($0, $1))
    compare uge: ${not}(${compare ult}($0, $1))
