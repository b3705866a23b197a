#!/usr/bin/env bats
# ir-fuse: each row's form, its unchanged result, and its refusals.
load helpers/common

# from FILE [FUNCTION]: makes a file of test/data/fuse, or one function of it, the input.
from() {
    sed -n "/^#/p; /^func.func @${2:-[a-z]*}(/,/^}/p" "$data/fuse/$1.mlir" >in.mlir
    cp in.mlir tiled.mlir
}

tile() {
    ir-tile "$@" tiled.mlir -o tiled.mlir
}

# Writes out.mlir, which must give the results of the input.
fuse() {
    ir-fuse "$@" tiled.mlir -o out.mlir
    assert_same_results in.mlir out.mlir
}

refuses() {
    fails_with 1 "$1" ir-fuse "${@:2}" tiled.mlir
}

# has COUNT PATTERN
has() {
    [ "$(count "$2" out.mlir)" -eq "$1" ] || { cat out.mlir && false; }
}

# at_depth LOOPS PATTERN: there are such ops, and each is in this many loops.
at_depth() {
    local depths
    depths=$(awk -v op="$2" '$0 ~ op { match($0, /^ */); print RLENGTH / 2 - 2 }' out.mlir | sort -u)
    [ "$depths" = "$1" ] || { cat out.mlir && false; }
}

@test "auto puts the fill before a tile's reduction and the epilogue after it" {
    from dense
    tile --name product --sizes 4,3,2
    fuse
    at_depth 2 linalg.fill
    at_depth 3 linalg.matmul
    at_depth 2 linalg.max
    has 1 '%top = scf.for'
}

@test "auto follows remainders, and every level of tiles" {
    from dense
    tile --name product --sizes 8 --peel 0
    tile --op linalg.matmul --sizes 2,3
    fuse
    has 2 linalg.max
    has 0 'linalg.*outs(.*: tensor<\(10\|8\|2\)x7xf32>)'
}

@test "auto gathers a softmax in the loop of its first pass, and keeps no other tensor" {
    for how in --sizes=4 --num-threads=3 --num-threads=7; do
        from softmax
        tile --name peak "$how"
        fuse
        at_depth 1 ' = linalg\\.'
        has 1 'scf.for.* -> (tensor<10x7xf32>) {'
        has 1 math.exp
    done
}

@test "auto computes a tile that two passes read only once" {
    from softmax
    tile --name share --sizes 4
    fuse
    at_depth 1 ' = linalg\\.'
    has 1 math.exp
    has 0 expand_shape
    cp in.mlir tiled.mlir
    fuse --name share --sizes 4
    at_depth 1 ' = linalg\\.'
    has 1 math.exp
}

@test "auto folds transposed weights, and takes an epilogue across a reshape" {
    from linear
    tile --name product --sizes 8
    fuse
    has 0 linalg.transpose
    at_depth 2 arith.maximumf
    at_depth 0 'expand_shape'
}

@test "auto repeats no costly work, and leaves a product its operands" {
    from producers shared
    tile --name sum --sizes 4
    fuse
    at_depth 0 linalg.exp
    refuses 'would be computed more than once' --name power
    from producers reused
    fuse
    has 1 linalg.matmul
    tile --name sum --sizes 2,4
    fuse
    at_depth 0 linalg.exp
    fuse --multi-use
    at_depth 2 linalg.exp
}

@test "consumer peels the first and last block of a reduction" {
    from dense
    tile --name product --sizes 5,0,2 --interchange 2,0,1
    fuse --do consumer --name top
    has 3 linalg.matmul
    has 1 linalg.fill
    at_depth 1 linalg.fill
    at_depth 1 linalg.max
}

@test "fusion goes into a reduction loop that carries the whole result" {
    from carried-whole
    fuse
    at_depth 2 linalg.fill
    at_depth 2 linalg.square
    has 3 linalg.matmul
    fuse --do into-loop --name init --into '{name: k}'
    at_depth 1 linalg.fill
}

@test "fusion goes into scf.forall, whichever way it shares the tiles" {
    for how in '--do forall --sizes 4,3' '--num-threads 6,2' '--sizes 2,3 --procs 2,2'; do
        from dense
        # shellcheck disable=SC2086
        tile --name product $how
        fuse
        has 0 '^    %.* = linalg'
    done
}

@test "dynamic sizes fuse, and inconsistent ones are still an error" {
    sed 's/10x/?x/g; s/%empty = tensor.empty() :/%empty = tensor.cast %y : tensor<?x7xf32> to/' \
        "$data/fuse/dense.mlir" >in.mlir
    for how in --sizes=4 --num-threads=3; do
        ir-tile --name product "$how" in.mlir | ir-fuse >out.mlir
        at_depth 1 ' = linalg\\.'
        assert_same_results in.mlir out.mlir --shape 10x9 --shape 10x7
        assert_same_results in.mlir out.mlir --shape 0x9 --shape 0x7
        fails_with 1 'does not fit' ir-run --shape 9x9 --shape 10x7 out.mlir
    done
}

@test "slices may drop a dim, and a producer may have two results and a reversed map" {
    from rows
    fuse --do into-loop --into '{op: scf.forall}'
    at_depth 1 linalg.generic
    has 1 linalg.generic
    fuse --do consumer
    at_depth 1 linalg.mul
    assert_same_results_native in.mlir out.mlir
}

@test "consumer refuses what is not final or not known in the loop" {
    from dense
    refuses 'tile the producer first' --do consumer --name top
    tile --name product --sizes 0,0,2
    refuses 'no tile of its operand is final' --do consumer --name top
    from softmax
    tile --name power --sizes 0,3
    refuses 'the tiles cut across its reduction' --do consumer --name total
    tile --name peak --sizes 5 --loop-tags other
    refuses "not those of 'into'" --do consumer --name total --into '{tag: other}'
    from softmax
    tile --name power --sizes 4
    refuses 'only known after the loops' --do consumer --name share
}

@test "tile computes producers per tile, and keeps the fill outside the reduction loop" {
    from dense
    fuse --sizes 4,3 --interchange 1,0
    at_depth 2 ' = linalg\\.'
    has 2 scf.for
    fuse --name product --sizes 4,0,2 --set-tag root
    at_depth 1 linalg.fill
    has 1 'matmul.*ir.tag = "root"'
    fuse --name product --sizes 4,0,2 --interchange 2,0,1
    at_depth 0 linalg.fill
}

@test "tile leaves other users the original, and slices a pad" {
    from producers shared
    fuse --name sum --sizes 5
    has 2 linalg.exp
    from producers padded
    fuse --name sum --sizes 4
    has 0 '^    %.*tensor.pad'
    has 1 tensor.pad
}

@test "tile refuses memrefs" {
    echo 'func.func @f(%m: memref<8xf32>) {
      linalg.exp ins(%m : memref<8xf32>) outs(%m : memref<8xf32>)
      return }' >tiled.mlir
    refuses 'only ops on tensors' --op linalg.exp --sizes 2
    refuses 'only ops on tensors' --op linalg.exp --do consumer
}

@test "tile-distribute fuses into each worker's tiles" {
    from dense
    for how in cyclic,2 ge,5 eq,3; do
        fuse --name top --sizes 4 --distribute "${how%,*}" --procs "${how#*,}"
        has 1 '= scf.forall'
        has 0 '^    %.* = linalg'
        fuse --name product --sizes 4 --distribute "${how%,*}" --procs "${how#*,}"
        has 0 '^    %.* = linalg.fill'
    done
}

@test "into-loop goes by the loop that is named, and takes producers in turn" {
    from dense
    tile --name top --sizes 5 --loop-tags rows
    fuse --name product --into '{tag: rows}'
    at_depth 1 linalg.matmul
    at_depth 0 linalg.fill
    cp out.mlir tiled.mlir
    tile --op linalg.max --sizes 0,3 --loop-tags columns
    refuses "no loop of 'into' reads" --do into-loop --op linalg.matmul --into '{tag: rows}'
    printf 'do: into-loop\ninto:\n  tag: columns\n' >options.yaml
    fuse -c options.yaml
    at_depth 2 ' = linalg\\.'
}

@test "into-loop copies an untileable producer whole" {
    from producers untileable
    tile --name sum --sizes 4
    fuse --do into-loop --name joined --into '{op: scf.for}'
    at_depth 1 tensor.concat
}

@test "into-loop refuses effects, other loops, and a fill under the reduction" {
    from producers impure
    tile --name sum --sizes 4
    refuses 'it has side effects' --do into-loop --name loaded --into '{op: scf.for}'
    refuses "'into' must choose loops" --do into-loop --into '{op: linalg.fill}' --name loaded
    refuses "in 'into': nothing matches" --do into-loop --into '{tag: none}'
    fails_with 2 "in 'into': unknown key 'tga'" ir-fuse --into '{tga: x}' in.mlir
    fails_with 2 "needs the option 'into'" ir-fuse --do into-loop in.mlir
    from dense
    tile --name product --sizes 0,0,2
    refuses 'does not visit each tile just once' --do into-loop --name init --into '{op: scf.for}'
    refuses "no loop of 'into' reads" --do into-loop --name top --into '{op: scf.for}'
}

@test "elementwise composes maps and indices" {
    from bodies chain
    fuse --do elementwise
    has 1 ' = linalg.generic'
    has 1 'linalg.index 1'
    fuse --do elementwise --interface linalg
    has 1 ' = linalg.generic'
}

@test "elementwise refuses shared producers, reductions and lost extents" {
    from producers shared
    refuses 'has other users' --do elementwise --name sum
    fuse --do elementwise --multi-use
    has 1 math.exp
    has 1 linalg.exp
    from dense
    refuses 'is not elementwise' --do elementwise --name top
    from bodies unbounded
    refuses 'give one of its loops an extent' --do elementwise --name sum
}

@test "expand-input and expand-result split loops" {
    from reshapes collapsed
    fuse --do expand-input
    has 1 'ins(%x : tensor<2x3x5xi32>)'
    has 1 'd0 \* 3 + d1'
    from reshapes result
    fuse --do expand-result
    has 1 'generic.*outs(.* : tensor<2x3xi32>)'
    has 0 collapse_shape
}

@test "expansion refuses windows and, unless asked, shared tensors" {
    from reshapes window
    refuses 'is not a loop of its own' --do expand-input --name made
    refuses 'none of its results goes to' --do expand-result --name made
    from reshapes shared
    refuses 'has other users' --do expand-input --name made
    fuse --do expand-input --multi-use
    has 1 'generic.*ins(%x,'
}

@test "collapse-input merges loops of one kind, and keeps a reduction's order" {
    from reshapes expanded
    fuse --do collapse-input
    has 1 'ins(%x : tensor<6xi32>)'
    has 1 'd0 mod 3'
    for name in mixed by_columns; do
        from reshapes $name
        refuses 'cannot be merged' --do collapse-input --name made
    done
}

@test "splat moves a constant into the body, unless it bounds a loop" {
    from bodies splats
    fuse --do splat
    has 1 'arith.constant 7 : i32'
    has 1 'ins(%x : tensor<3x5xi32>)'
    refuses 'gives one of its loops an extent' --do splat --name sum
}

@test "fill gives its scalar, converted" {
    from bodies filled
    fuse --do fill
    has 1 'arith.muli %.*, %s '
    from bodies unbounded
    fuse --do fill
    has 0 'ins(%s '
    has 1 'arith.extsi %s'
    from dense
    refuses 'no input that a fill makes' --do fill --name product
}

@test "outs drops an init only if all of it is overwritten unread" {
    from bodies filled
    fuse --do outs --name scaled
    has 0 'outs(%same'
    has 1 tensor.empty
    from bodies diagonal
    refuses 'may leave some elements' --do outs --name set
    from dense
    refuses 'its body reads operand 2' --do outs --name product
}

@test "const-transpose gives a constant" {
    from bodies constant
    fuse --do const-transpose
    has 1 '%turned = arith.constant dense<\[\[1, 4\], \[2, 5\], \[3, 6\]\]>'
    from bodies chain
    refuses 'not just a transpose of a dense constant' --do const-transpose --name turned
}

@test "all merges across a reshape" {
    from reshapes across
    fuse --do all
    has 1 ' = linalg\.'
    has 0 'dense<7>'
    has 1 tensor.empty
}

@test "a huge splat stays a splat" {
    sed 's/dense<.*> : tensor<2x3/dense<7> : tensor<2x3/; s/2x3x/200000x300000x/g; s/3x2x/300000x200000x/g' \
        "$data/fuse/bodies.mlir" | ir-fuse --func constant >out.mlir
    has 1 '%turned = arith.constant dense<7> : tensor<300000x200000xi32>'
}

@test "a long elementwise chain fuses in little memory" {
    [[ $BUILD != *sanitized* ]] || skip "AddressSanitizer reserves more than the limit"
    awk 'BEGIN {
        t = "tensor<8xf32>"
        print "func.func @f(%v0: " t ") -> " t " {"
        for (i = 0; i < 10000; i++)
            print "%v" i + 1 " = linalg.add ins(%v" i ", %v0 : " t ", " t ") outs(%v0 : " t ") -> " t
        print "return %v" i " : " t "\n}"
    }' >chain.mlir
    (ulimit -v 200000 && ir-fuse chain.mlir -o fused.mlir)
    [ "$(count linalg.generic fused.mlir)" -lt 100 ]
}

@test "a look-up does not follow its producer above the assertion that guards it" {
    cat >in.mlir <<'END'
func.func @f(%x: tensor<8xf32>, %table: tensor<4xf32>) -> tensor<8xf32> {
  %c4 = arith.constant 4 : index
  %e = linalg.exp ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  %first = tensor.extract %x[%c4] : tensor<8xf32>
  %bits = arith.bitcast %first : f32 to i32
  %row = arith.index_castui %bits : i32 to index
  %ok = arith.cmpi ult, %row, %c4 : index
  cf.assert %ok, "no such row"
  %r = linalg.map ins(%e : tensor<8xf32>) outs(%x : tensor<8xf32>) (%v: f32, %o: f32) {
    %w = tensor.extract %table[%row] : tensor<4xf32>
    %s = arith.addf %v, %w : f32
    linalg.yield %s : f32
  }
  return %r : tensor<8xf32>
}
END
    ir-tile --op linalg.exp --sizes 4 in.mlir -o tiled.mlir
    fails_with 1 'before an assertion' ir-fuse --do consumer --op linalg.map tiled.mlir
    sed '/%w = /d; /cf.assert/a %w = tensor.extract %table[%row] : tensor<4xf32>' tiled.mlir |
        ir-fuse -o out.mlir
    fails_with 1 'assertion failed' ir-run out.mlir
    sed 's/%w = .*%row\]/%c3 = arith.constant 3 : index %last = arith.minui %row, %c3 : index &/
         s/table\[%row/table[%last/' tiled.mlir | ir-fuse --do consumer --op linalg.map -o out.mlir
}

@test "a producer's results may start the row sums and the column sums of one nest" {
    cat >in.mlir <<'END'
#all = affine_map<(i, j) -> (i, j)>
#each = affine_map<(i) -> (i)>
func.func @f(%x: tensor<8x8xi32>, %b: tensor<8xi32>) -> (tensor<8xi32>, tensor<8xi32>) {
  %e = tensor.empty() : tensor<8xi32>
  %start:2 = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%b : tensor<8xi32>) outs(%e, %e : tensor<8xi32>, tensor<8xi32>) {
  ^bb0(%v: i32, %p: i32, %q: i32):
    %square = arith.muli %v, %v : i32
    linalg.yield %v, %square : i32, i32
  } -> (tensor<8xi32>, tensor<8xi32>)
  %sums:2 = linalg.generic {
      indexing_maps = [#all, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<8x8xi32>) outs(%start#0, %start#1 : tensor<8xi32>, tensor<8xi32>) {
  ^bb0(%v: i32, %p: i32, %q: i32):
    %row = arith.addi %v, %p : i32
    %column = arith.addi %v, %q : i32
    linalg.yield %row, %column : i32, i32
  } -> (tensor<8xi32>, tensor<8xi32>)
  return %sums#0, %sums#1 : tensor<8xi32>, tensor<8xi32>
}
END
    ir-tile --name sums --sizes 4,4 in.mlir -o tiled.mlir
    fuse --multi-use
    fuse
    has 1 arith.addi.%v,.%p
}

@test "no trip is peeled for a producer that then stays outside" {
    cat >in.mlir <<'END'
func.func @f(%x: tensor<8x8xf32>, %w: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %e = tensor.empty() : tensor<8x8xf32>
  %start = linalg.exp ins(%x : tensor<8x8xf32>) outs(%e : tensor<8x8xf32>) -> tensor<8x8xf32>
  %r = scf.for %t = %c0 to %c3 step %c1 iter_args(%h = %start) -> tensor<8x8xf32> {
    %next = linalg.matmul ins(%w, %h : tensor<8x8xf32>, tensor<8x8xf32>)
        outs(%h : tensor<8x8xf32>) -> tensor<8x8xf32>
    scf.yield %next : tensor<8x8xf32>
  }
  return %r : tensor<8x8xf32>
}
END
    ir-tile --op linalg.matmul --sizes 4 in.mlir -o tiled.mlir
    fuse
    has 1 linalg.matmul
}

@test "an op with two inits and no input is not taken for a copy" {
    cat >tiled.mlir <<'END'
#all = affine_map<(i, j) -> (i, j)>
!row = tensor<1x8xf32>
func.func @f(%a: !row) -> (!row, !row) {
  %e = tensor.empty() : !row
  %x = linalg.exp ins(%a : !row) outs(%e : !row) -> !row
  %r:2 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      outs(%x, %e : !row, !row) {
  ^bb0(%p: f32, %q: f32):
    linalg.yield %p, %p : f32, f32
  } -> (!row, !row)
  return %r#0, %r#1 : !row, !row
}
END
    cp tiled.mlir in.mlir
    fuse --do reshapes
}

@test "a consumer may take the second result of a reduction's loop twice" {
    cat >in.mlir <<'END'
!all = tensor<8xi32>
!tile = tensor<4xi32>
func.func @f(%x: tensor<3x8xi32>, %a: !all, %b: !all) -> !all {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %s:2 = scf.for %i = %c0 to %c8 step %c4 iter_args(%p = %a, %q = %b) -> (!all, !all) {
    %t:2 = scf.for %k = %c0 to %c3 step %c1 iter_args(%u = %p, %v = %q) -> (!all, !all) {
      %row = tensor.extract_slice %x[%k, %i] [1, 4] [1, 1] : tensor<3x8xi32> to !tile
      %ut = tensor.extract_slice %u[%i] [4] [1] : !all to !tile
      %vt = tensor.extract_slice %v[%i] [4] [1] : !all to !tile
      %sum = linalg.add ins(%ut, %row : !tile, !tile) outs(%ut : !tile) -> !tile
      %top = linalg.max ins(%vt, %row : !tile, !tile) outs(%vt : !tile) -> !tile
      %un = tensor.insert_slice %sum into %u[%i] [4] [1] : !tile into !all
      %vn = tensor.insert_slice %top into %v[%i] [4] [1] : !tile into !all
      scf.yield %un, %vn : !all, !all
    }
    scf.yield %t#0, %t#1 : !all, !all
  }
  %r = linalg.sub ins(%s#0, %s#1 : !all, !all) outs(%s#1 : !all) -> !all
  return %r : !all
}
END
    cp in.mlir tiled.mlir
    fuse
    at_depth 1 linalg.sub
}
