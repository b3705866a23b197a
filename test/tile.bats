# ir-tile: the form and the result of each row, and each refusal.
load helpers/common

ops=$data/tile/ops.mlir

# tile FUNCTION OPTION...: tiles that function's op into out.mlir, and compares the results.
tile() {
    ir-tile --func "$1" --interface tiling "${@:2}" "$ops" -o out.mlir
    ir-fmt out.mlir | cmp - out.mlir
    sed -n "/func.func @$1(/,/^  }/p" out.mlir | tee form
    assert_same_results "$ops" out.mlir --entry "$1"
}

# has PATTERN...: the function that was tiled last has these, in this order. Only * is special.
has() {
    local IFS='*'
    local pattern="*$**"
    # shellcheck disable=SC2053
    [[ $(<form) == ${pattern//\?/[?]} ]]
}

# refuses REASON FUNCTION OPTION...
refuses() {
    fails_with 1 "$1" ir-tile --func "$2" --interface tiling "${@:3}" "$ops"
}

# same_for FUNCTION SHAPE...: out.mlir is also right where every dynamic argument has each shape.
same_for() {
    for shape in "${@:2}"; do
        assert_same_results "$ops" out.mlir --entry "$1" --shape "$shape,$shape"
    done
}

@test "for: a loop per size, ragged last tiles, and the op's name and tag" {
    tile matmul --sizes 4,0,3,5 --loop-tags rows,depth --set-tag inner
    has '%product = scf.for %i' 'step %c4' 'scf.for %k' 'affine.min' 'linalg.matmul {ir.tag = "inner"}' \
        '"depth"' '"rows"'
    [ "$(count scf.for form)" = 2 ]
    tile buffers --sizes 4,4
    has 'scf.for %j' memref.subview linalg.matmul
    tile dynamic --sizes 4,2
    same_for dynamic 0x5 1x5 8x5
}

@test "for: windows, reversed and divided maps" {
    tile window --sizes 0,4,0,2
    tile reversed --sizes 4
    has '-d0 + 3' tensor.extract
}

@test "for: peeling makes full tiles static and tags the remainder" {
    tile matmul --sizes 4 --peel 0 --set-tag t
    has '{ir.tag = "t"} ins(' 'tensor<4x7xi32>' '{ir.tag = "t.tail"} ins(' 'tensor<2x7xi32>'
}

@test "for: refusals" {
    refuses "no loop has a tile size" matmul --sizes 0,0,0,4
    refuses "is not a slice of it" halving --sizes 3
    refuses "no index value %n" matmul --sizes n
    refuses "not known to be associative" subtract --sizes 2,2
    tile subtract --sizes 2
    fails_with 1 "expected a structured linalg op" ir-tile --op tensor.empty --sizes 2 "$ops"
}

@test "without a match every op that fits is tiled, and the others pass through" {
    ir-tile --sizes 2,2 "$ops" -o out.mlir
    sed -n '/@pack(/,/^  }/p' out.mlir | grep -q scf.for
    [ "$(sed -n '/@softmax(/,/^  }/p' out.mlir | grep -c scf.for)" = 0 ]
    assert_same_results "$ops" out.mlir
}

@test "interchange orders the loops, unless that reorders what it must not" {
    tile matmul --sizes 4,4,4 --interchange 2,0,1
    has 'scf.for %k' 'scf.for %i' 'scf.for %j'
    refuses "not known to be associative" subtract --sizes 1,1 --interchange 1,0
}

@test "overlap makes every tile full" {
    tile add --sizes 8 --overlap 0
    has 'affine.min*46' 'linalg.add*tensor<8xi32>'
    [ "$(count '?' form)" = 0 ]
    tile dynamic --sizes 4 --overlap 0
    has scf.if 'outs(*tensor<4x5xi32>' else
    same_for dynamic 0x5 3x5 4x5 9x5
}

@test "overlap: refusals" {
    refuses "read their output" matmul --sizes 4 --overlap 0
    refuses "it is a reduction" matmul --sizes 0,0,4 --overlap 2
    refuses "shorter than a tile" add --sizes 64 --overlap 0
    refuses "two workers" add --sizes 8 --overlap 0 --procs 2
    refuses "may share memory" shifted --sizes 4 --overlap 0
}

@test "scalable sizes are right for every vscale" {
    for peel in '' 1; do
        tile matmul --sizes 3,2 --scalable false,true --peel "$peel"
        has vector.vscale 'step %c3' 'd0 \* 2'
        for vscale in 2 3 16; do
            assert_same_results "$ops" out.mlir --entry matmul --vscale $vscale
        done
    done
}

@test "vector.vscale is --vscale in the interpreter and 1 in C" {
    echo 'func.func @main() { %v = vector.vscale  vector.print %v : index  return }' >v.mlir
    [ "$(ir-run v.mlir)" = 1 ]
    [ "$(ir-run --vscale 4 v.mlir)" = 4 ]
    [ "$(ir-run --native --target scalar v.mlir)" = 1 ]
    fails_with 2 "from 1 to" ir-run --vscale 0 v.mlir
    sed 's/vector.vscale/arith.constant 1 : index/' v.mlir >one.mlir
    assert_same_results one.mlir v.mlir
    run -1 assert_same_results one.mlir v.mlir --vscale 2
}

@test "parallel: scf.parallel for parallel loops, on memrefs that do not alias" {
    tile buffers --do parallel --sizes 4,4,2
    has 'scf.parallel (%i, %j)' 'scf.for %k'
    tile buffers --do parallel --sizes 4,4 --peel 0
    has 'scf.parallel (%i)' 'scf.parallel (%j)' 'memref<4x7xi32' 'scf.parallel (%j)' 'memref<2x7xi32'
    refuses "cannot update tensors" matmul --do parallel --sizes 4
    refuses "may share memory" shifted --do parallel --sizes 4
}

@test "forall: by sizes or by threads, of which spare ones get empty tiles" {
    tile matmul --do forall --sizes 5,4 --mapping '#gpu.block<y>,#gpu.block<x>'
    has 'scf.forall*in (2, 3)' 'tensor<5x?xi32>' parallel_insert_slice '#gpu.block<y>, #gpu.block<x>'
    tile matmul --num-threads 7,3
    has 'in (7, 3)' affine.max 'tensor<?x3xi32>'
    tile buffers --num-threads 0,4
    tile window --num-threads 0,5
    tile reversed --num-threads 7
    tile dynamic --num-threads 4
    same_for dynamic 0x5 1x5 9x5
}

@test "forall: refusals" {
    refuses "loop 2 is a reduction" matmul --num-threads 2,0,2
    refuses "loop 1 is a reduction" sums --do forall --sizes 0,5
    refuses "may share memory" shifted --num-threads 2
    refuses "each of the 2 thread indices" matmul --num-threads 2,2 --mapping '#gpu.thread<x>'
    fails_with 2 "'mapping' takes attributes" ir-tile --num-threads 2 --mapping x "$ops"
    fails_with 2 "needs the option 'sizes'" ir-tile --do forall "$ops"
}

@test "pad: a tile pads a slice, or is filled if it is all padding" {
    tile pad --do pad --sizes 4,5 --set-tag edge
    has scf.for scf.if linalg.fill else tensor.extract_slice tensor.pad '"edge"'
    for shape in 0x5 1x5; do
        assert_same_results "$ops" out.mlir --entry pad --shape $shape
    done
    tile pad --num-threads 3,5
    refuses "its padding is not one value" varying_pad --sizes 2
}

@test "softmax is tiled by rows, and never along its own dim" {
    tile softmax --sizes 3,8
    has scf.for 'linalg.softmax*tensor<?x5xf32>'
    refuses "depends on all of dim 1" softmax --sizes 3,2
    refuses "depends on all of dim 1" softmax --num-threads 0,2
}

@test "pack and unpack are tiled, also across their inner tiles" {
    tile pack --sizes 3,2
    has 'scf.for %j' 'linalg.pack*tensor<?x?x4x2xi32>'
    tile unpack --sizes 8,4
    has 'scf.for %j' linalg.unpack
    [ "$(count tensor.empty form)" = 0 ]
    tile unpack --sizes 3,3
    has tensor.empty linalg.unpack tensor.extract_slice
}

@test "scalarize tiles only the dynamic loops" {
    tile dynamic --do scalarize
    has 'step %c1' 'outs(*tensor<1x5xi32>'
    tile matmul --do scalarize
    [ "$(count scf.for form)" = 0 ]
}

@test "reduction-for keeps a partial result per place in a tile" {
    tile sums --do reduction-for --sizes 0,4
    has 'linalg.fill*tensor<3x4xf32>' 'scf.for %k' '"parallel", "parallel"' \
        linalg.reduce arith.addf linalg.reduce arith.maximumf
    [ "$(count ninf form)" = 0 ]
    tile window --do reduction-for --sizes 0,4,0,2,1
}

@test "reduction-forall keeps one per thread, and sizes deals tiles in turn" {
    tile matmul --do reduction-forall --num-threads 0,0,5
    has 'linalg.fill*tensor<10x9x5xi32>' 'scf.forall*in (5)' linalg.matmul linalg.reduce
    tile sums --do reduction-forall --num-threads 0,3 --sizes 0,4
    has 'scf.forall*in (3)' 'scf.for %k*step %c12' linalg.reduce
}

@test "partial reductions: refusals" {
    for row in 'reduction-for --sizes' 'reduction-forall --num-threads'; do
        read -ra how <<<"--do $row"
        refuses "not known to be associative" subtract "${how[@]}" 2
        refuses "--fp strict forbids" sums --fp strict "${how[@]}" 0,4
        refuses "need tensors" buffers "${how[@]}" 0,0,2
        refuses "is a reduction" matmul "${how[@]}" 2
    done
}

@test "multi-size: 54 by 12 with divisor 2 is 3 x 10 and 2 x 12" {
    tile add --dim 0 --target-size 12 --divisor 2
    has '%c0 to %c30 step %c10' 'tensor<10xi32>' '%c30 to %c54 step %c12' 'tensor<12xi32>'
    refuses "divisor 4 does not divide" add --dim 0 --target-size 12 --divisor 4
    refuses "has no loop 1" add --dim 1 --target-size 12
    fails_with 2 "'target-size' takes a number from 1" ir-tile --dim 0 --target-size 0 "$ops"
    fails_with 2 "'divisor' takes a number from 1" ir-tile --dim 0 --target-size 2 --divisor 0 "$ops"
}

@test "multi-size checks a dynamic extent at run time" {
    ir-tile --func dynamic --dim 0 --target-size 4 --divisor 2 "$ops" -o out.mlir
    same_for dynamic 0x5 2x5 14x5
    fails_with 1 "does not divide" ir-run --entry dynamic --shape 7x5,7x5 out.mlir
}

@test "continuous: 25 by 9 is 2 x 9, 4, 2 and 1" {
    tile sums --fp strict --do continuous --dim 1 --target-size 9
    has 'to %c18 step %c9' 'tensor<3x9xf32>' 'tensor<3x4xf32>' 'tensor<3x2xf32>' 'tensor<3x1xf32>'
    [ "$(count linalg.generic form)" = 4 ]
    tile dynamic --do continuous --dim 0 --target-size 6
    has 'tensor<6x5xi32>' 'tensor<4x5xi32>' 'tensor<2x5xi32>' 'tensor<1x5xi32>'
    same_for dynamic 0x5 5x5 15x5
    refuses "not known to be associative" subtract --do continuous --dim 1 --target-size 8
}

@test "cyclic: each worker strides over the tiles" {
    tile buffers --sizes 2,4,3 --distribute cyclic,none --procs 3
    has 'scf.forall*in (3)' 'd0 \* 2' 'scf.for %i*step %c6' 'scf.for %j' 'scf.for %k'
    tile matmul --do cyclic --sizes 2,2 --procs 2,3
    has 'step %c4' 'step %c6' 'scf.forall*in (2, 3)' parallel_insert_slice
    tile dynamic --sizes 2 --procs 3
    same_for dynamic 0x5 1x5 6x5
    refuses "may share memory" shifted --sizes 2 --procs 2
    refuses "which workers share" matmul --sizes 4 --procs 2 --peel 0
    fails_with 2 "takes cyclic, ge, eq or none" ir-tile --sizes 2 --distribute block "$ops"
    fails_with 2 "need 'sizes'" ir-tile --procs 2 "$ops"
}

@test "cyclic-ge is one guarded tile, cyclic-eq one without a guard, and they mix" {
    tile matmul --do cyclic-ge --sizes 4 --procs 5
    has 'in (5)' scf.if linalg.matmul
    [ "$(count 'scf.for ' form)" = 0 ]
    tile matmul --do cyclic-eq --sizes 4 --procs 3
    has 'in (3)'
    [ "$(count 'scf.for \|scf.if' form)" = 0 ]
    tile buffers --sizes 2,4 --distribute cyclic,ge --procs 2,4
    has 'in (2, 4)' scf.if 'scf.for %i'
}

@test "the promises of ge and eq are proved, or checked at run time" {
    refuses "ge needs a worker for each tile" matmul --sizes 4 --distribute ge --procs 2
    refuses "eq needs as many workers" matmul --sizes 4 --distribute eq --procs 4
    for method in ge eq; do
        ir-tile --func dynamic --sizes 4 --distribute $method --procs 3 "$ops" -o out.mlir
        same_for dynamic 9x5 12x5
        fails_with 1 "$method needs" ir-run --entry dynamic --shape 13x5,13x5 out.mlir
    done
    fails_with 1 "eq needs" ir-run --entry dynamic --shape 8x5,8x5 out.mlir
}

@test "with proc-ids a C caller gets exactly one worker's share, or an error code" {
    for row in 'cyclic 1 10' 'ge 9 11' 'eq 9 9'; do
        read -r method fewest most <<<"$row"
        ir-tile --sizes 6 --distribute "$method" --procs workers --proc-ids worker \
            "$root/examples/share.mlir" | ir-emit-c --target scalar -o share.c --header share.h
        cc -I. -DFEWEST="$fewest" -DMOST="$most" "$data/tile/one-share.c" share.c -o caller -lm
        ./caller
    done
}

@test "proc-ids refuses an op whose data the rest of the function needs whole" {
    sed 's/^  return/  memref.copy %a, %a : memref<50x17xf32> to memref<50x17xf32>\n&/' \
        "$root/examples/share.mlir" >more.mlir
    own=(ir-tile --op linalg.matmul --sizes 6 --procs workers --proc-ids worker)
    fails_with 1 "run all of the memref.copy" "${own[@]}" more.mlir
    fails_with 1 "run all of the linalg.matmul" \
        ir-tile --op linalg.fill --sizes 6 --procs 2 --proc-ids 1 "$root/examples/matmul.mlir"
    refuses "id for loop 0 is out of range" matmul --sizes 2 --procs 2 --proc-ids 2
    fails_with 2 "needs a number of workers" ir-tile --sizes 2 --proc-ids 0 "$ops"
}

@test "map-copy gives each thread aligned runs, shorter ones if that employs them all" {
    tile copy --total-threads 12 --bit-alignment 128
    has 'in (6, 2)' 'linalg.copy*tensor<1x8xf16>' 'linear_dim_1>, #gpu.thread<linear_dim_0>'
    tile copy --total-threads 48 --bit-alignment 128
    has 'in (6, 8)' 'tensor<1x2xf16>'
    tile copy --total-threads 14 --bit-alignment 64
    has 'in (3, 4)' 'tensor<2x4xf16>'
    tile high_pad --total-threads 16 --bit-alignment 128
    has 'in (4, 4)' tensor.pad 'tensor<1x4xi32>'
}

@test "map-copy: refusals" {
    refuses "expected a copy" add --total-threads 8 --bit-alignment 128
    refuses "needs a static shape" pad --total-threads 8 --bit-alignment 128
    refuses "low padding" varying_pad --total-threads 8 --bit-alignment 128
    refuses "at least 8 threads" copy --total-threads 4 --bit-alignment 32
    refuses "not a multiple of the 16 bits" copy --total-threads 4 --bit-alignment 8
}

@test "the five levels of examples/levels.yaml follow each other by tag" {
    grep -v 'vector' "$root/examples/levels.yaml" >tiles.yaml
    ir-compile -c tiles.yaml --print-ir "$root/examples/matmul.mlir" >form
    has 'step %c192' 'step %c256' 'step %c64' 'step %c96' 'step %c16' 'step %c6' '"REG"' '"REG.tail"'
}

@test "workers, partial results and exact tiles compile" {
    ir-tile --func matmul --sizes 2,2 --procs 2,3 "$ops" |
        ir-tile --func buffers --do parallel --sizes 4,4 |
        ir-tile --func sums --do reduction-forall --num-threads 0,4 |
        ir-tile --func window --do reduction-for --sizes 0,0,0,2 |
        ir-tile --func dynamic --dim 0 --target-size 4 |
        ir-tile --func add --sizes 4 --scalable true --overlap 0 |
        ir-tile --op tensor.pad,linalg.pack,linalg.unpack --nth 0,2,3,4 --num-threads 3,3 -o out.mlir
    assert_same_results_native "$ops" out.mlir
}

@test "a spare worker gets no tile of a dim that is read backwards" {
    cat >back.mlir <<'EOF'
func.func @f(%a: tensor<1xi32>, %b: tensor<1xi32>, %sum: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(k) -> (0 - k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
      iterator_types = ["reduction"]}
      ins(%a, %b : tensor<1xi32>, tensor<1xi32>) outs(%sum : tensor<i32>) {
  ^bb0(%x: i32, %y: i32, %s: i32):
    %t = arith.addi %s, %x : i32
    linalg.yield %t : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
EOF
    transforms back.mlir ir-tile --do reduction-forall --num-threads 3
    transforms back.mlir ir-tile --do reduction-forall --num-threads 3 --sizes 2
    transforms back.mlir ir-tile --do forall --sizes 2
}
