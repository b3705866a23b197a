#!/usr/bin/env bats
# The text of the IR: what is read, how it is printed, and what is refused.
load helpers/common

# body LINES...: a function of %a, %b: f32, %n: index and %flag: i1 that holds them.
body() {
    printf '%s\n' 'func.func @f(%a: f32, %b: f32, %n: index, %flag: i1) {' "$@" 'return' '}'
}

# prints TEXT: standard input's canonical form holds TEXT, and is a fixed point.
prints() {
    ir-fmt >printed.mlir
    cat printed.mlir
    ir-fmt printed.mlir | cmp - printed.mlir
    [[ $(<printed.mlir) == *"$1"* ]] || return
}

refuses() {
    fails_with 1 "$1" ir-fmt
}

attribute() {
    echo "func.func private @f() attributes {a.a = $1}"
}

# repeat COUNT TEXT
repeat() {
    yes "$2" | head -n "$1" | tr -d '\n'
}

@test "canonical text comes back byte for byte" {
    for file in "$data"/syntax/*.mlir; do
        ir-fmt "$file" | diff -u "$file" -
    done
}

@test "line endings, a byte-order mark, tabs and comments do not matter" {
    local file=$data/syntax/control.mlir
    { printf '\xEF\xBB\xBF// gr\xC3\xBC\xC3\x9F "\r\n' && sed 's/^  /\t/; s|$| // }\r|' "$file"; } >saved.mlir
    ir-fmt saved.mlir | diff -u "$file" -
    tr '\n' ' ' <"$file" >line.mlir
    ir-fmt line.mlir | diff -u "$file" -
}

@test "generic form, aliases and locations become the custom form" {
    ir-fmt >out.mlir <<'IR'
!real = f32
#first = loc("a.py":1:2)
"func.func"() <{function_type = (!real) -> !real, sym_name = "twice", arg_attrs = [{}]}> ({
^entry(%x: !real loc(#first)):
  %7 = "arith.addf"(%x, %x) <{fastmath = #arith.fastmath<none>}> : (!real, f32) -> f32 loc(#last)
  "func.return"(%7) : (f32) -> () loc(callsite("f(" at fused[#first, unknown]))
}) : () -> ()
#last = loc(unknown)
IR
    diff -u - out.mlir <<'IR'
module {
  func.func @twice(%x: f32) -> f32 {
    %0 = arith.addf %x, %x : f32
    return %0 : f32
  }
}
IR
}

@test "a name that an op's short form brings along gets a suffix that nobody chose" {
    prints 'math.exp %in_2 : f32' <<'IR'
func.func @f(%in: tensor<2xf32>) {
  %0 = linalg.map { math.exp } ins(%in : tensor<2xf32>) outs(%in : tensor<2xf32>)
  %in_1 = arith.constant 0 : index
  return
}
IR
}

@test "a name can be used again once its region has ended" {
    body 'scf.if %flag { %x = arith.negf %a : f32 }' '%x = arith.negf %b : f32' | prints '%x = arith.negf %b'
    body 'scf.if %flag { %x = arith.negf %a : f32 }' '%y = arith.negf %x : f32' |
        refuses ':3:17: error: %x is not defined here'
}

@test "other spellings of attributes and types have one canonical form" {
    attribute '255 : i8' | prints '-1 : i8'
    attribute '0x3F800000 : f32' | prints '1.000000e+00 : f32'
    attribute '1.0e40 : f32' | prints '0x7F800000 : f32'
    attribute 'dense<[2, 2]> : tensor<2xi32>' | prints 'dense<2> :'
    attribute 'dense<"0x0000803F00000040"> : tensor<2xf32>' | prints '[1.000000e+00, 2.000000e+00]'
    attribute 'dense<"0x010000FFFFFF"> : tensor<2xi24>' | prints 'dense<[1, -1]>'
    attribute 'dense<"0x05"> : tensor<3xi1>' | prints 'dense<[true, false, true]>'
    attribute 'dense<"0x010001"> : tensor<3xi1>' | prints 'dense<[true, false, true]>'
    attribute "dense<[$(seq -s, 101)]> : tensor<101xi16>" | prints 'dense<"0x010002000300'
    attribute 'memref<2xf32, affine_map<(i) -> (i)>, 0>' | prints '= memref<2xf32>'
    attribute 'affine_set<(i)[n] : (i <= n)>' | prints '(s0 - d0 >= 0)'
    attribute 'affine_map<(i) -> (1 + 2 + i * 1)>' | prints '(1 + 2 + d0 * 1)'
    { echo '#size = 4 : i32' && attribute $'#other.attr<#size, // why\n 5>'; } |
        prints '#other.attr<4 : i32, 5>'
}

@test "a constant of megabytes on one line is kept" {
    attribute "dense<\"0x$(repeat 500000 0000803F00000040)\"> : tensor<1000000xf32>" >big.mlir
    ir-fmt big.mlir | sed -n 's/^  //p' | cmp - big.mlir
}

@test "a transform script is carried along, without its comments, aliases and locations" {
    ir-fmt >out.mlir <<'IR'
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
transform.named_sequence private @declared(!op {transform.readonly}) ->
      !op
transform.named_sequence @main(%root: !op loc(unknown)) {
        // a } in a comment

        %0:2 = transform.split_handle %root : (!op) -> (!op, !op) loc("a.mlir":1:1)
        transform.print %0#1 {name = "}"} : !op
        transform.yield
} func.func private @after()
}
IR
    diff -u - out.mlir <<'IR'
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @declared(!transform.any_op {transform.readonly}) ->
  !transform.any_op
  transform.named_sequence @main(%root: !transform.any_op) {
    %0:2 = transform.split_handle %root : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.print %0#1 {name = "}"} : !transform.any_op
    transform.yield
  }
  func.func private @after()
}
IR
    ir-fmt out.mlir | cmp - out.mlir
    echo 'transform.sequence { (' | refuses 'do not balance'
    body 'transform.yield' | refuses 'must stand directly in a module'
}

@test "what is not MLIR text is refused with what to do" {
    refuses 'the input is empty' </dev/null
    echo '// only a comment' | refuses 'the input is empty'
    printf 'ML\xEFR\x0D' | refuses 'bytecode*mlir-opt'
    body | iconv -t UTF-16 | refuses 'UTF-16*iconv'
    body | iconv -t UTF-16BE | refuses 'UTF-16*iconv'
    printf 'module {\n\xC2\xA0}' | refuses ':2:1: error: *no-break space'
    body 'café' | refuses ':2:4: error: *0xC3; only ASCII'
    echo 'module {' | refuses 'the input ends here'
}

@test "an unknown op is named, with the way forward" {
    body '%0 = arith.adf %a, %b : f32' | refuses ":2:6: error: unknown op 'arith.adf'; did you mean 'arith.addf'"
    body 'linalg.matmull' | refuses "did you mean 'linalg.matmul'"
    body 'retrun' | refuses "did you mean 'func.return'"
    body '%0 = tosa.add %a, %b' | refuses "'tosa.add'*to linalg first"
    body '%0 = "stablehlo.add"(%a, %b)' | refuses "'stablehlo.add'*to linalg first"
    body '%0 = torch.aten.mm %a, %b' | refuses "'torch.aten.mm'*to linalg first"
    body 'gpu.launch' | refuses "'gpu.launch' is of a dialect that is not supported"
}

@test "wrong types and attributes are refused where they stand" {
    attribute 'i128' | refuses ":1:42: error: the type 'i128' is not supported"
    attribute 'tensor<2xcomplex<f32>>' | refuses "'complex' is not supported"
    attribute 'f8E4M3FN' | refuses "'f8E4M3FN' is not supported"
    attribute 'vector<?xf32>' | refuses 'positive constants'
    attribute 'memref<2x2xf32, strided<[1]>>' | refuses "not the memref's rank"
    attribute '256 : i8' | refuses 'does not fit in i8'
    attribute '1 : f32' | refuses 'needs a decimal point'
    attribute '1e-3 : f32' | refuses 'needs a decimal point'
    attribute '1.5 : i32' | refuses 'cannot have a decimal point'
    attribute 'dense<[1, 2, 3]> : tensor<2xi32>' | refuses 'needs 2 items'
    attribute 'dense<[1]> : tensor<2000000000xi64>' | refuses 'too few items'
    attribute 'dense<"0x0000"> : tensor<2xi32>' | refuses 'do not fill'
    attribute 'dense<"0x00zz"> : tensor<2xi8>' | refuses 'hexadecimal digit'
    attribute 'dense<1> : tensor<?xi32>' | refuses 'static shape'
    attribute '"\q"' | refuses 'unknown escape'
    attribute '1, a.a = 2' | refuses "'a.a' is given twice"
    attribute '#nowhere' | refuses "'#nowhere' is not defined"
    attribute 'affine_map<(i, j) -> (i * j)>' | refuses 'not affine'
    attribute 'affine_map<(i) -> (j)>' | refuses "'j' is not among"
    sed 's/"0x04000000/&00/' "$data/syntax/attributes.mlir" | refuses '9 bytes of data do not fill'
}

@test "values must be defined once, before their uses, and with the type that is written" {
    body '%a = arith.negf %b : f32' | refuses ':2:1: error: %a is already defined'
    body '%0 = arith.negf %a#1 : f32' | refuses '%a has only 1 results'
    body '%0:2 = arith.negf %a : f32' | refuses 'has 1 results, but 2 are named'
    body '%0 = "arith.negf"(%a) : (f64) -> f64' | refuses ':2:19: error: %a has the type f32, but is used as f64'
    body 'cf.br ^next' '^next:' '%0 = arith.negf %x : f32' | refuses '%x is not defined'
    body 'cf.br ^next' '^next:' '%x = arith.negf %x : f32' | refuses 'may not have run'
    body 'cf.cond_br %flag, ^left, ^join' '^left:' '%x = arith.negf %a : f32' 'cf.br ^join' \
        '^join:' '%y = arith.negf %x : f32' | refuses ':7:6: error: *may not have run'
    { echo '%x = arith.constant 1.0 : f32' && body '%0 = arith.negf %x : f32'; } |
        refuses "from outside its 'func.func'"
}

@test "an op in generic form must fit its row" {
    body '%0 = "arith.addf"(%a) : (f32) -> f32' | refuses 'does not fit 1 operands'
    body '%0 = "arith.addf"(%n, %n) : (index, index) -> index' | refuses 'float*not index'
    body '%0 = "arith.addf"(%a, %b) : (f32, f32) -> f64' | refuses 'to match'
    body '"cf.assert"(%flag) : (i1) -> ()' | refuses "needs the attribute 'msg'"
    body '"cf.assert"(%flag) {msg = 1} : (i1) -> ()' | refuses 'to be a string'
    body '%t = tensor.empty() : tensor<f32>' '%0 = "linalg.contract"(%t, %t, %t) ({ ^body: })' \
        '{operandSegmentSizes = array<i32: 2, 1>} : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>' |
        refuses "needs the attribute 'indexing_maps'"
    body '"scf.if"(%flag) : (i1) -> ()' | refuses 'needs 2 regions, not 0'
    body '%0 = "memref.alloc"() {operandSegmentSizes = array<i32: 1, -1>} : () -> memref<f32>' |
        refuses 'operandSegmentSizes'
}

@test "blocks, branches, calls and loops are verified" {
    echo 'func.func @f() {}' | refuses 'has an empty block'
    echo 'func.func @f() { %0 = arith.constant 1 : i8 }' | refuses 'is no terminator'
    echo 'func.func @f()' | refuses 'must be private'
    echo 'func.func @f() -> f32 { return }' | refuses 'of types (f32), not ()'
    echo 'func.func @f() { ^entry: cf.br ^entry }' | refuses 'cannot branch to the entry block'
    echo 'module attributes {sym_name = ""} {}' | refuses 'not empty'
    echo 'module @m attributes {sym_visibility = "secret"} {}' | refuses 'private, public or nested'
    { body && body; } | refuses ':4:1: error: *defines @f again'
    body 'return' | refuses 'must be the last op'
    body 'cf.br ^nowhere' | refuses '^nowhere is not defined'
    body 'cf.br ^next(%a : f32)' '^next:' | refuses 'values for its destination'
    body 'call @g() : () -> ()' | refuses 'calls @g, which is no function'
    body 'call @f(%a) : (f32) -> ()' | refuses 'needs arguments of types'
    body '%0 = scf.for %i = %n to %n step %n iter_args(%x = %a) -> f32 {' '}' |
        refuses "'scf.yield' needs operands of types (f32)"
    body '%0 = scf.if %flag -> f32 { scf.yield %a : f32 }' | refuses 'needs an else'
    body 'scf.index_switch %n case 1 {} case 1 {} default {}' | refuses 'case 1 twice'
}

@test "input past a limit is refused at once" {
    repeat 100000 'module {' | refuses 'nested more than 200 deep'
    attribute "$(repeat 100000 '[')" | refuses 'nested more than 200 deep'
    attribute "$(repeat 100000 '(')" | refuses 'nested more than 200 deep'
    attribute "affine_map<(i) -> ($(repeat 100000 '-')i)>" | refuses 'nested more than 200 deep'
    attribute "affine_map<(i) -> ($(repeat 100000 'i + ')i)>" | refuses 'more than 200 operators deep'
    attribute "tensor<$(repeat 33 1x)f32>" | refuses 'more than 32 dims'
    attribute 'vector<1025x1024xf32>' | refuses 'more than 1048576 elements'
    attribute 'tensor<4294967296x4294967296xf32>' | refuses 'overflows'
    attribute 'tensor<99999999999999999999xf32>' | refuses 'does not fit in 64 bits'
    { echo '#a0 = 1' && seq 60 | awk '{ print "#a" $1 " = [#a" $1 - 1 ", #a" $1 - 1 "]" }'; } |
        refuses 'aliases expand'
    { echo '#a0 = 1' && seq 300 | awk '{ print "#a" $1 " = [#a" $1 - 1 "]" }'; } |
        refuses 'nested more than 200 deep'
}

@test "a long chain of early exits is verified in time" {
    body 'cf.br ^1' "$(seq 100000 | awk '{ print "^" $1 ": cf.cond_br %flag, ^" $1 + 1 ", ^0" }')" \
        '^100001: cf.br ^0' '^0:' >exits.mlir
    [ "$(timeout 8 ir-fmt exits.mlir | grep -c cond_br)" -eq 100000 ]
}
