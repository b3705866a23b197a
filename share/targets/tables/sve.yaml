# SVE. A register may have any number of lanes past those of its type, so whatever touches memory or
# crosses lanes has a predicate. A vector of i1 is held as a predicate for 32-bit lanes.

vectors:
  i1x4: [i1]

tables:
  i1:
    type: svbool_t
    vscale: (int64_t)(svcntb() / 16)
    zero: svpfalse_b()
    "true": 1
    elements: svdupq_n_b32($@)
    vector.broadcast: svdup_n_b32($0)
    first: svwhilelt_b32_s64(0, $0)
    constant first: ${first}
    not: svnot_b_z(svptrue_b32(), $0)
    arith.andi: svand_b_z($0, $0, $1)
    arith.ori: svorr_b_z(svptrue_b32(), $0, $1)
    arith.xori: sveor_b_z(svptrue_b32(), $0, $1)
    masked reduce ori: svptest_any($0, $1)

  any:
    has spare lanes: yes
    b: b${scalar:bits}
    u: u${scalar:bits}
    all: svptrue_${b}()
    own: svptrue_pat_${b}(SV_VL${lanes})
    unary *: sv$*_${s}_x(${all}, $0)
    binary *: sv$*_${s}_x(${all}, $0, $1)
    test *: svcmp$*_${s}(${all}, $0, $1)
    total *: sv$*v_${s}(${from mask}($0), $1)
    unsigned: svreinterpret_${u}_${s}($0)
    from unsigned: svreinterpret_${s}_${u}($0)
    evens: svuzp1_${s}($0, $0)
    doubled: svzip1_${s}($0, $0)
    to mask: $0
    from mask: $0
    blend: svsel_${s}($0, $1, $2)
    vector.broadcast: svdup_n_${s}($0)
    load: svld1_${s}(${own}, $0)
    store: svst1_${s}(${own}, $0, $1)
    load first: svld1_${s}(svwhilelt_${b}_s64(0, $1), $0)
    store first: svst1_${s}(svwhilelt_${b}_s64(0, $2), $0, $1)
    masked load: svld1_${s}(${from mask}($1), $0)
    masked store: svst1_${s}(${from mask}($1), $0, $2)
    lane: svlastb_${s}(svwhilele_${b}_s64(0, $1), $0)
    indices: i${scalar:bits}
    permute: svtbl_${s}($0, svreinterpret_${u}($1))
    shuffle: ${either}($0, $1, $2)
    either: |
      ${type} ir_shuffle_${name}(${type} a, ${type} b, svint${scalar:bits}_t lanes)
      {
          const ${type} from_b = ${permute}(b, svsub_x(${all}, lanes, ${lanes}));
          return ${blend}(svcmplt(${all}, lanes, ${lanes}), ${permute}(a, lanes), from_b);
      }

  float:
    type: svfloat${scalar:bits}_t
    s: f${scalar:bits}
    to bits: svreinterpret_s${scalar:bits}_${s}($0)
    from bits: svreinterpret_${s}_s${scalar:bits}($0)
    elements: svdupq_n_${s}($@)
    arith.addf: ${binary add}
    arith.subf: ${binary sub}
    arith.mulf: ${binary mul}
    arith.divf: ${binary div}
    arith.maximumf: ${binary max}
    arith.minimumf: ${binary min}
    arith.maxnumf: ${binary maxnm}
    arith.minnumf: ${binary minnm}
    arith.negf: ${unary neg}
    math.absf: ${unary abs}
    math.sqrt: ${unary sqrt}
    math.floor: ${unary rintm}
    math.ceil: ${unary rintp}
    math.trunc: ${unary rintz}
    math.roundeven: ${unary rintn}
    vector.fma: svmla_${s}_x(${all}, $2, $0, $1)
    math.copysign: |
      ${type} ir_copysign_${name}(${type} size, ${type} sign)
      {
          size = ${math.absf}(size);
          return svneg_${s}_m(size, svcmplt(${all}, ${to bits}(sign), 0), size);
      }
    masked reduce addf: ${total add}
    masked reduce maximumf: ${total max}
    masked reduce minimumf: ${total min}
    masked reduce maxnumf: ${total maxnm}
    masked reduce minnumf: ${total minnm}

    not: svnot_b_z(${all}, $0)
    compare false: svand_b_z(${all}, ${test lt}($0, $1), ${test gt}($0, $1))
    compare oeq: ${test eq}
    compare ogt: ${test gt}
    compare oge: ${test ge}
    compare olt: ${test lt}
    compare ole: ${test le}
    compare uno: ${test uo}
    compare ord: ${not}(${test uo}($0, $1))
    compare one: svorr_b_z(${all}, ${test lt}($0, $1), ${test gt}($0, $1))

  f32:
    arith.sitofp from i32: svcvt_f32_s32_x(${all}, $0)
    arith.uitofp from i32: svcvt_f32_u32_x(${all}, ${i32:unsigned}($0))
    arith.fptosi to i32: svcvt_s32_f32_x(${all}, $0)
    arith.fptoui to i32: ${i32:from unsigned}(svcvt_u32_f32_x(${all}, $0))
  f64:
    to mask: ${i64:to mask}
    from mask: ${i64:from mask}
    arith.extf from f32: svcvt_f64_f32_x(${all}, ${f32:doubled}($0))
    arith.truncf to f32: ${f32:evens}(svcvt_f32_f64_x(${all}, $0))
    arith.sitofp from i32: svcvt_f64_s32_x(${all}, ${i32:doubled}($0))
    arith.sitofp from i64: svcvt_f64_s64_x(${all}, $0)
    arith.uitofp from i64: svcvt_f64_u64_x(${all}, ${i64:unsigned}($0))
    arith.fptosi to i32: ${i32:evens}(svcvt_s32_f64_x(${all}, $0))
    arith.fptosi to i64: svcvt_s64_f64_x(${all}, $0)
    arith.fptoui to i64: ${i64:from unsigned}(svcvt_u64_f64_x(${all}, $0))
  f16:
    widened: svcvt_f32_f16_x(${f32:all}, svreinterpret_f16_s16(${i16:doubled}($0)))
    narrowed: ${i16:evens}(svreinterpret_s16_f16(svcvt_f16_f32_x(${f32:all}, $0)))
  half:
    masked reduce *: ${scalar:round}(${f32:masked reduce $*}($0, ${widened}($1)))

  integer:
    type: svint${scalar:bits}_t
    s: s${scalar:bits}
    vector.step: svindex_${s}(0, 1)
    as unsigned *: ${from unsigned}(sv$*_${u}_x(${all}, ${unsigned}($0), ${unsigned}($1)))
    arith.addi: ${binary add}
    arith.subi: ${binary sub}
    arith.muli: ${binary mul}
    arith.andi: ${binary and}
    arith.ori: ${binary orr}
    arith.xori: ${binary eor}
    arith.maxsi: ${binary max}
    arith.minsi: ${binary min}
    arith.maxui: ${as unsigned max}
    arith.minui: ${as unsigned min}
    arith.shli: ${as unsigned lsl}
    arith.shrui: ${as unsigned lsr}
    arith.shrsi: svasr_${s}_x(${all}, $0, ${unsigned}($1))
    math.absi: ${unary abs}
    shift left: svlsl_n_${s}_x(${all}, $0, $1)
    shift right: ${from unsigned}(svlsr_n_${u}_x(${all}, ${unsigned}($0), $1))
    unsigned total *: (${scalar:type})sv$*v_${u}(${from mask}($0), ${unsigned}($1))
    masked reduce addi: ${unsigned total add}
    masked reduce andi: ${total and}
    masked reduce ori: ${total or}
    masked reduce xori: ${total eor}
    masked reduce maxsi: ${total max}
    masked reduce minsi: ${total min}
    masked reduce maxui: ${unsigned total max}
    masked reduce minui: ${unsigned total min}

    unsigned test *: svcmp$*_${u}(${all}, ${unsigned}($0), ${unsigned}($1))
    compare eq: ${test eq}
    compare ne: ${test ne}
    compare slt: ${test lt}
    compare sle: ${test le}
    compare sgt: ${test gt}
    compare sge: ${test ge}
    compare ult: ${unsigned test lt}
    compare ule: ${unsigned test le}
    compare ugt: ${unsigned test gt}
    compare uge: ${unsigned test ge}
    signed from *: svunpklo_${s}($0)
    unsigned from *: ${from unsigned}(svunpklo_${u}(${$*:unsigned}($0)))
    truncated to *: ${$*:evens}(svreinterpret_${$*:s}_${s}($0))

  wide:
    elements: svdupq_n_${s}($@)
    gathered *: ${$*:arith.select}($2, svld1_gather_${s}index_${$*:s}(${from mask}($2), $0, $1), $3)
  i64:
    to mask: svuzp1_b32($0, svpfalse_b())
    from mask: svunpklo_b($0)
    arith.extsi from i32: ${signed from i32}
    arith.extui from i32: ${unsigned from i32}
    arith.trunci to i32: ${truncated to i32}
    arith.sitofp to f32: ${f32:evens}(svcvt_f32_s64_x(${all}, $0))
    arith.uitofp to f32: ${f32:evens}(svcvt_f32_u64_x(${all}, ${unsigned}($0)))
    words: ${arith.trunci to i32}(svld1sw_gather_s64index_s64(${from mask}($2), (const void *)$0, $1))
    gather i32: ${i32:arith.select}($2, ${words}($0, $1, $2), $3)
    gather f32: ${f32:arith.select}($2, ${f32:from bits}(${words}($0, $1, $2)), $3)
    gather *: ${gathered $*}
  i32:
    arith.extsi from i16: ${signed from i16}
    arith.extui from i16: ${unsigned from i16}
    arith.trunci to i16: ${truncated to i16}
    gather *: ${gathered $*}
  i16:
    to mask: svunpklo_b($0)
    from mask: svuzp1_b16($0, svpfalse_b())
    arith.extsi from i8: ${signed from i8}
    arith.extui from i8: ${unsigned from i8}
    arith.trunci to i8: ${truncated to i8}
  i8:
    to mask: svunpklo_b(${i16:to mask}($0))
    from mask: svuzp1_b8(${i16:from mask}($0), svpfalse_b())
