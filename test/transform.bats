# ir-transform: reading scripts, handles, failures, and the bindings of structured ops.
load helpers/common

setup() {
    enter_test_folder
    cat >dense.mlir <<'EOF'
#id = affine_map<(i, j) -> (i, j)>
func.func @dense(%a: tensor<7x10xf32>, %b: tensor<10x9xf32>) -> tensor<7x9xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<7x9xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<7x9xf32>) -> tensor<7x9xf32>
  %c = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x9xf32>) outs(%init : tensor<7x9xf32>) -> tensor<7x9xf32>
  %relu = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%c : tensor<7x9xf32>) outs(%empty : tensor<7x9xf32>) {
  ^bb0(%x: f32, %out: f32):
    %y = arith.maximumf %x, %zero : f32
    linalg.yield %y : f32
  } -> tensor<7x9xf32>
  return %relu : tensor<7x9xf32>
}
EOF
}

# script [SEQUENCES] <BODY: writes s.mlir, where the body starts on line 6 and sees %f and %mm.
script() {
    cat >s.mlir <<EOF
!op = !transform.any_op
!int = !transform.param<i64>
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
%f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
%mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
$(cat)
transform.yield
}
${1:-}
EOF
}

applies() {
    script "$@"
    transforms dense.mlir ir-transform --script s.mlir 2>said
}

teardown() {
    [ ! -f said ] || cat said
}

# rejects PATTERN [SEQUENCES] <BODY
rejects() {
    script "${2:-}"
    fails_with 1 "$1" ir-transform --script s.mlir dense.mlir
}

TILE='%t, %l:2 = transform.structured.tile_using_for %mm tile_sizes [4, 5] : (!op) -> (!op, !op, !op)'

@test "an embedded script, saved with CRLF or not, is applied and left out" {
    applies <<<"$TILE"
    [ "$(count scf.for out.mlir)" -eq 2 ]
    { cat dense.mlir && sed '2a module attributes {transform.with_named_sequence} {' s.mlir && echo '}'; } >both.mlir
    ir-transform both.mlir | cmp - out.mlir
    { printf '\xef\xbb\xbf' && sed 's/$/ \/\/ note\r/' both.mlir; } | ir-transform | cmp - out.mlir
    ir-fmt both.mlir | ir-transform | cmp - out.mlir
    [ "$(count transform out.mlir)" -eq 0 ]
}

@test "the generic form, an outermost sequence and --entry mean the same" {
    applies <<<"$TILE"
    cat >generic.mlir <<'EOF'
!op = !transform.any_op
"transform.sequence"() <{failure_propagation_mode = 1 : i32, operandSegmentSizes = array<i32: 0, 0>}> ({
^bb0(%root: !op):
  %0 = "transform.structured.match"(%root) <{ops = ["linalg.matmul"]}> : (!op) -> !op
  %1:3 = "transform.structured.tile_using_for"(%0) <{static_sizes = array<i64: 4, 5>}> : (!op) -> (!op, !op, !op)
  "transform.yield"() : () -> ()
}) : () -> ()
EOF
    ir-transform --script generic.mlir dense.mlir | cmp - out.mlir
    fails_with 1 "no transform.named_sequence @other" \
        ir-transform --script generic.mlir --entry other dense.mlir
    sed -i s/__transform_main/other/ s.mlir
    ir-transform --script s.mlir --entry other dense.mlir | cmp - out.mlir
    fails_with 1 "no transform.named_sequence @othre is defined; did you mean '@other'" \
        ir-transform --script s.mlir --entry othre dense.mlir
    fails_with 1 "there is no transform script" ir-transform dense.mlir
}

@test "what is wrong in a script is reported at its line" {
    rejects "s.mlir:6:6: error: *not supported*did you mean 'transform.structured.generalize'" \
        <<<'%g = transform.structured.generalise %mm : (!op) -> !op'
    rejects "s.mlir:6:17: error: %nope is not defined" <<<'transform.print %nope : !op'
    rejects "s.mlir:6:*needs the attribute 'dimension'" <<<'%s = transform.structured.split %mm after 2 : !op'
    rejects "'dimension' must be of the kind int" <<<'%s = transform.structured.split %mm after 2 {dimension = "x"} : !op'
    rejects "has 1 results, but 2 are named" <<<'%a, %b = transform.structured.generalize %mm : (!op) -> !op'
    rejects "s.mlir:7:*%p is a parameter, where transform.print needs a handle to ops" <<'EOF'
%p = transform.param.constant 1 : i64 -> !int
transform.print %p : !int
EOF
    rejects "cannot hold linalg.matmul" <<<'%c = transform.cast %mm : !op to !transform.op<"scf.for">'
    rejects "a size must be from 0" <<<"${TILE/4/-4}"
    rejects "includes itself" <<<'transform.include @__transform_main failures(suppress) (%root) : (!op) -> ()'
}

@test "a consumed handle, its aliases, and handles to what it held cannot be used" {
    rejects "s.mlir:7:1: error: %mm was consumed by transform.structured.tile_using_for at s.mlir:6:12" <<EOF
$TILE
transform.print %mm : !op
EOF
    rejects "s.mlir:8:1: error: %all is no longer valid: its linalg.matmul" <<EOF
%all = transform.structured.match interface{LinalgOp} in %f : (!op) -> !op
$TILE
transform.print %all : !op
EOF
    rejects "s.mlir:8:1: error: %sum is no longer valid: its arith.maximumf" <<'EOF'
%sum = transform.structured.match ops{["arith.maximumf"]} in %f : (!op) -> !op
%p = transform.get_parent_op %sum : (!op) -> !op %g = transform.structured.generalize %p : (!op) -> !op
transform.print %sum : !op
EOF
    rejects "s.mlir:8:*%v is no longer valid" <<EOF
%v = transform.get_result %mm[0] : (!op) -> !transform.any_value
$TILE
%d = transform.get_defining_op %v : (!transform.any_value) -> !op
EOF
    rejects "holds the same linalg.matmul twice" <<'EOF'
%two = transform.merge_handles %mm, %mm : !op
%g = transform.structured.generalize %two : (!op) -> !op
EOF
}

@test "a handle follows an op that another rewrite replaces, and loses one that is erased" {
    applies <<'EOF'
%p, %pads, %copy = transform.structured.pad %mm pad_to_multiple_of [4] {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
%relu = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
%pad = transform.get_producer_of_operand %p[0] : (!op) -> !op
%new = transform.structured.hoist_pad %pad by 0 loops, transpose by [1, 0] : (!op) -> !op
transform.match.operation_name %p ["linalg.matmul", "linalg.generic"] : !op
EOF
    applies <<'EOF'
%relu = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
%t, %l = transform.structured.fuse %relu tile_sizes [4] : (!op) -> (!op, !op)
transform.match.operation_empty %mm : !op
EOF
}

@test "a silenceable failure can be suppressed, and a definite one cannot" {
    local try='transform.sequence %f : !op failures(MODE) { ^bb0(%x: !op): OP transform.print {name = "next"} }'
    local mismatch=${try/OP/'transform.match.operation_name %x ["scf.for"] : !op'}
    applies <<<"${mismatch/MODE/suppress}"
    grep -q 'IR printer: next top-level' said
    rejects 's.mlir:6:*func.func at dense.mlir:2:1: it is none of \["scf.for"]' <<<"${mismatch/MODE/propagate}"
    try=${try/OP/"$TILE transform.print %mm : !op"}
    rejects "%mm was consumed" <<<"${try/MODE/suppress}"
}

@test "alternatives take back what a failed region did" {
    local first='^bb0(%g: !op):
%m = transform.structured.match ops{["linalg.matmul"]} in %g : (!op) -> !op
%t, %l = transform.structured.tile_using_forall %m tile_sizes [2] : (!op) -> (!op, !op)
%a, %b = transform.split_handle %t : (!op) -> (!op, !op)
transform.yield %a : !op'
    applies <<EOF
%r = transform.alternatives %f : !op -> !op { $first }, {
^bb0(%g: !op):
%m = transform.structured.match ops{["linalg.matmul"]} in %g : (!op) -> !op
transform.yield %m : !op
}
${TILE/\%mm/%r}
EOF
    mv out.mlir second.mlir
    applies <<<"$TILE"
    cmp out.mlir second.mlir
    rejects "all alternatives failed" <<<"%r = transform.alternatives %f : !op -> !op { $first }"
}

MATCHERS='transform.named_sequence @product(%op: !op) -> (!op, !int) {
  %k = transform.match.structured %op : (!op) -> !int {
  ^bb0(%s: !op):
    transform.match.structured.body %s {contraction = ["arith.mulf", "arith.addf"]} : !op
    transform.match.structured.dim %s[except(-1)] {parallel} : !op
    transform.match.structured.input %s[all] {projected_permutation} : !op
    %rank = transform.match.structured.rank %s : (!op) -> !int
    %three = transform.param.constant 3 : i64 -> !int
    transform.match.param.cmpi eq %rank, %three : !int
    %batch, %m, %n, %r = transform.match.structured.classify_contraction_dims %s : (!op) -> (!int, !int, !int, !int)
    transform.match.structured.yield %r : !int
  }
  transform.yield %op, %k : !op, !int
}
transform.named_sequence @tile(%op: !op {transform.consumed}, %size: !int) {
  %t, %l = transform.structured.tile_using_for %op tile_sizes [%size] : (!op, !int) -> (!op, !op)
  transform.yield
}'

@test "matchers choose ops for collect_matching and foreach_match" {
    applies "$MATCHERS" <<'EOF'
%ops, %dims = transform.collect_matching @product in %root : (!op) -> (!op, !int)
transform.debug.emit_param_as_remark %dims, "reduces" at %ops : !int, !op
%new = transform.foreach_match in %f @product -> @tile : (!op) -> !op
EOF
    [ "$(cat said)" = "dense.mlir:6:8: remark: reduces 2 : i64 [ir-transform]" ]
    [ "$(count 'scf.for .* step %c2 ' out.mlir)" -eq 1 ]
    rejects "a matcher must not change the payload" "${MATCHERS/, %size: !int) \{/) { %size = transform.param.constant 2 -> !int}" \
        <<<'transform.collect_matching @tile in %mm : (!op) -> ()'
}

@test "handles are split, merged, counted, annotated and followed through the payload" {
    applies <<'EOF'
%all = transform.structured.match interface{LinalgOp} in %f : (!op) -> !op
%first, %rest = transform.split_handle %all {overflow_result = 1} : (!op) -> (!op, !op)
%user = transform.get_consumers_of_result %first[0] : (!op) -> !op
%both = transform.merge_handles deduplicate %rest, %user : !op
%n = transform.num_associations %both : (!op) -> !int
%g = transform.select "linalg.generic" in %both : (!op) -> !op
transform.annotate %g "count" = %n : !op, !int
%v = transform.get_operand %user[-1] : (!op) -> !transform.any_value
%type = transform.get_type elemental %v : (!transform.any_value) -> !transform.type
transform.annotate %first "element" = %type : !op, !transform.type
EOF
    grep -q 'linalg.generic.*count = 2' out.mlir
    grep -q 'linalg.fill {element = f32}' out.mlir
    rejects "no name for an annotation" <<<'transform.annotate %mm "indexing_maps" : !op'
}

@test "sizes that a script computes split an op into exact tiles" {
    applies <<'EOF'
%tiles, %chunks = transform.structured.continuous_tile_sizes %mm {dimension = 0, target_size = 4} : (!op) -> !op
%parts = transform.structured.split %mm after %chunks {dimension = 0, multiway} : !op, !op
transform.foreach %parts, %tiles : !op, !op {
^bb0(%part: !op, %size: !op):
  %t, %l = transform.structured.tile_using_for %part tile_sizes [%size] : (!op, !op) -> (!op, !op)
}
EOF
    [ "$(sed -n 's/.*linalg.matmul.*-> tensor<\(.\)x9xf32>/\1/p' out.mlir | xargs)" = "4 2 1" ]
    applies <<'EOF'
%low, %high, %at = transform.structured.multitile_sizes %mm {dimension = 2, target_size = 3} : (!op) -> !int
%a, %b = transform.structured.split %mm after %at {dimension = 2} : !op, !int
%t, %l = transform.structured.tile_using_for %b tile_sizes [0, 0, %high] : (!op, !int) -> (!op, !op)
EOF
    grep -q 'linalg.matmul.*tensor<7x4xf32>' out.mlir
    grep -q 'linalg.matmul.*tensor<7x3xf32>' out.mlir
}

@test "producers are fused, in the spellings of several releases" {
    local relu='%relu = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op'
    for sizes in 'tile_sizes [4, 5] interchange [1, 0]' '[4, 5] interchange [1, 0] apply_cleanup = true' \
        '{tile_sizes = [4, 5], tile_interchange = [1, 0]}'; do
        applies <<<"$relu %t, %l:2 = transform.structured.fuse %relu $sizes : (!op) -> (!op, !op, !op)"
        [ "$(grep -o 'scf.for %.\|linalg.[fmg][a-z]*' out.mlir | xargs)" = \
            "scf.for %j scf.for %i linalg.fill linalg.matmul linalg.generic" ]
    done
    applies <<EOF
$relu
%t, %loop = transform.structured.tile_using_forall %relu num_threads [2] : (!op) -> (!op, !op)
%producers = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %f : (!op) -> !op
%in, %same = transform.structured.fuse_into_containing_op %producers into %loop : (!op, !op) -> (!op, !op)
EOF
    [ "$(grep -o 'scf.forall (\|linalg.[fm][a-z]*' out.mlir | xargs)" = "scf.forall ( linalg.fill linalg.matmul" ]
}

@test "fusion goes through a slice only with apply_cleanup" {
    cat >dense.mlir <<'EOF'
func.func @f(%a: tensor<9xf32>, %b: tensor<7xf32>) -> tensor<7xf32> {
  %0 = linalg.negf ins(%a : tensor<9xf32>) outs(%a : tensor<9xf32>) -> tensor<9xf32>
  %1 = tensor.extract_slice %0[2] [7] [1] : tensor<9xf32> to tensor<7xf32>
  %2 = linalg.abs ins(%1 : tensor<7xf32>) outs(%b : tensor<7xf32>) -> tensor<7xf32>
  return %2 : tensor<7xf32>
}
EOF
    local fuse='%m = transform.structured.match ops{["linalg.abs"]} in %f : (!op) -> !op
%t, %l = transform.structured.fuse %m tile_sizes [3] {apply_cleanup} : (!op) -> (!op, !op)'
    applies <<<"$fuse"
    [ "$(grep -o 'scf.for\|linalg.negf' out.mlir | xargs)" = "scf.for linalg.negf" ]
    applies <<<"${fuse/apply_cleanup/}"
    [ "$(grep -o 'scf.for\|linalg.negf' out.mlir | xargs)" = "linalg.negf scf.for" ]
}

@test "reductions, packing and rewrites give their ops by role" {
    applies <<'EOF'
%fill, %part, %merge, %loop = transform.structured.tile_reduction_using_for %mm by tile_sizes = [0, 0, 4] : (!op) -> (!transform.op<"linalg.fill">, !op, !op, !transform.op<"scf.for">)
EOF
    grep -q 'linalg.fill.*tensor<7x9x4xf32>' out.mlir
    applies <<'EOF'
%p = transform.structured.pack %mm packed_sizes = [2, 4, 3] : (!op) -> !op
%pack = transform.get_producer_of_operand %p[1] : (!op) -> !op
%q, %new, %none = transform.structured.pack_transpose %pack with_compute_op(%p) outer_perm = [1, 0] : (!op, !op) -> (!op, !op, !op)
%r:3 = transform.structured.lower_pack %new : (!op) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
EOF
    grep -q 'linalg.transpose.*outs(.*tensor<3x4x4x3xf32>' out.mlir
    applies <<'EOF'
%g = transform.structured.generalize %mm : (!op) -> !op
%s = transform.structured.specialize %g : (!op) -> !transform.op<"linalg.matmul">
%t = transform.structured.transpose_matmul %s <rhs> : (!transform.op<"linalg.matmul">) -> !op
EOF
    grep -q 'linalg.transpose.*tensor<9x10xf32>' out.mlir
}

@test "reduction_dims chooses the loops with partial results, and their order" {
    cat >dense.mlir <<'EOF'
func.func @sum(%a: tensor<3x7x10xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.reduce { arith.addi } ins(%a : tensor<3x7x10xi32>) outs(%b : tensor<3xi32>) dimensions = [1, 2]
  return %0 : tensor<3xi32>
}
EOF
    local tile='%m = transform.structured.match ops{["linalg.reduce"]} in %f : (!op) -> !op
%r:4 = transform.structured.tile_reduction_using_for %m reduction_dims = [2, 1] by tile_sizes = [0, 2, 4] : (!op) -> (!op, !op, !op, !op)'
    applies <<<"$tile"
    grep -q 'linalg.fill.*tensor<3x4x2xi32>' out.mlir
    applies <<<"${tile/2, 1/2}"
    grep -q 'linalg.fill.*tensor<3x4xi32>' out.mlir
}

@test "a fill is packed like any operand, and a tensor is promoted with or without its elements" {
    applies <<'EOF'
%p = transform.structured.pack %mm packed_sizes = [2, 4, 0] : (!op) -> !op
%pack = transform.get_producer_of_operand %p[2] : (!op) -> !op
%r:3 = transform.structured.pack_transpose %pack with_compute_op(%p) inner_perm = [1, 0] : (!op, !op) -> (!op, !op, !op)
transform.match.operation_name %r#1 ["linalg.pack"] : !op
EOF
    grep -q 'linalg.unpack.*tensor<4x3x4x2xf32>' out.mlir
    applies <<'EOF'
%ops = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %f : (!op) -> !op
%inits = transform.get_operand %ops[-1] : (!op) -> !transform.any_value
%own = transform.structured.promote_tensor to 1 %inits : !transform.any_value
EOF
    [ "$(count 'alloc_tensor() {memory_space = 1' out.mlir)" -eq 2 ]
    [ "$(count materialize_in_destination out.mlir)" -eq 1 ]
    rejects "only a ranked tensor" <<'EOF'
%fill = transform.get_producer_of_operand %mm[2] : (!op) -> !op
%zero = transform.get_operand %fill[0] : (!op) -> !transform.any_value
%own = transform.structured.promote_tensor %zero : !transform.any_value
EOF
}

@test "a padded init is hoisted out of the loop of a reduction" {
    applies <<'EOF'
%t, %l:2 = transform.structured.tile_using_for %mm tile_sizes [4, 0, 3] : (!op) -> (!op, !op, !op)
%p:3 = transform.structured.pad %t {padding_dimensions = [0, 2], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
%pad = transform.get_producer_of_operand %p#0[2] : (!op) -> !op
%hoisted = transform.structured.hoist_pad %pad by 1 loops : (!op) -> !op
EOF
    grep -q 'scf.for %k .* -> (tensor<4x9xf32>)' out.mlir
}

@test "a script that would change the result is refused, with the reason" {
    rejects "s.mlir:6:*linalg.matmul at dense.mlir:6:8: loop 2 is a reduction" \
        <<<'%t, %l = transform.structured.tile_using_forall %mm tile_sizes [0, 0, 4] : (!op) -> (!op, !op)'
    rejects "these padding values would change the reduction's result" <<'EOF'
%p:3 = transform.structured.pad %mm pad_to_multiple_of [4] {padding_dimensions = [2],
    padding_values = [1.0 : f32, 1.0 : f32, 0.0 : f32]} : (!op) -> (!op, !op, !op)
EOF
    script <<<'%r:4 = transform.structured.split_reduction %mm {split_factor = 2} : (!op) -> (!op, !op, !op, !op)'
    transforms dense.mlir ir-transform --script s.mlir
    fails_with 1 "--fp strict forbids" ir-transform --fp strict --script s.mlir dense.mlir
}

@test "a kernel is tiled if the module's calls give it separate buffers, and only then" {
    cat >dense.mlir <<'EOF'
!m = memref<5x5xf32>
func.func private @new() -> !m {
  %m = memref.alloc() : !m
  %one = arith.constant 1.0 : f32
  linalg.fill ins(%one : f32) outs(%m : !m)
  return %m : !m
}
func.func private @square(%a: !m, %c: !m) {
  linalg.matmul ins(%a, %a : !m, !m) outs(%c : !m)
  return
}
func.func @run(%out: !m) {
  %a = call @new() : () -> !m
  call @square(%a, %out) : (!m, !m) -> ()
  memref.dealloc %a : !m
  return
}
EOF
    applies <<<"${TILE/4, 5/2, 2}"
    sed -i 's/@square(%a, %out)/@square(%a, %a)/' dense.mlir
    rejects "may share memory" <<<"${TILE/4, 5/2, 2}"
}

@test "a body may call a function of scalars out of order, unless that has effects" {
    cat >dense.mlir <<'EOF'
func.func private @twice(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}
func.func @map(%a: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.map ins(%a : tensor<3x5xf32>) outs(%a : tensor<3x5xf32>) (%x: f32, %out: f32) {
    %y = func.call @twice(%x) : (f32) -> f32
    linalg.yield %y : f32
  }
  return %r : tensor<3x5xf32>
}
EOF
    local split='%m = transform.structured.match ops{["linalg.map"]} in %root : (!op) -> !op
%s = transform.structured.split %m after 2 {dimension = 1} : !op'
    applies <<<"$split"
    sed -i '2i vector.print %x : f32' dense.mlir
    rejects "would reorder the side effects of func.call" <<<"$split"
    sed -i '1,5c func.func private @twice(f32) -> f32' dense.mlir
    rejects "would reorder the side effects of func.call" <<<"$split"
    sed -i '1s/$/ attributes {llvm.readnone}/' dense.mlir
    ir-transform --script s.mlir dense.mlir | grep -q 'tensor<3x2xf32>'
}

@test "structured.replace puts in the op of its region" {
    script <<'EOF'
%zero = transform.structured.match ops{["arith.constant"]} in %f : (!op) -> !op
%new = transform.structured.replace %zero { %c = arith.constant 2.0 : f32 } : (!op) -> !op
EOF
    ir-transform --script s.mlir dense.mlir | grep -q '%zero = arith.constant 2.0'
}

@test "the manual's table names every op that a script may use" {
    ir-transform --help | sed -n 's/^  transform\.//p' | sort >ops
    [ "$(wc -l <ops)" -gt 60 ]
    sed -n 's/^\.It \(.*\) Ta .*/\1/p' "$root/man/ir-mlir.7" | tr -s ', ' '\n' |
        sed 's/^\\&/apply_patterns/' | sort -u >listed
    comm -23 ops listed | diff /dev/null -
}

@test "the payload itself gets no allocation, and its mode no annotation" {
    rejects 'no tensor to allocate' <<<'transform.structured.bufferize_to_allocation %root : !op'
    rejects 'no name for an annotation' <<<'transform.annotate %root "ir.fp" : !op'
}
