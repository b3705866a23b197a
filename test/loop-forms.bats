# Loops in other forms: sequential, coalesced, outlined, fused with a sibling, jammed.
load helpers/common

setup() {
    enter_test_folder
    cat >nest.mlir <<'EOF'
func.func @f(%m: memref<9x?xi32>, %n: memref<9x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %width = memref.dim %m, %c1 : memref<9x?xi32>
  scf.for %i = %c1 to %c8 step %c1 {
    scf.for %j = %c0 to %width step %c2 {
      %below = arith.addi %i, %c1 : index
      %x = memref.load %m[%i, %j] : memref<9x?xi32>
      %y = arith.muli %x, %x : i32
      memref.store %y, %m[%i, %j] : memref<9x?xi32>
    }
  } {ir.tag = "rows"}
  return
}
EOF
    cat >pair.mlir <<'EOF'
func.func @f(%a: tensor<7x5xi32>, %b: tensor<7x5xi32>) -> (tensor<7x5xi32>, tensor<7x5xi32>) {
  %p = linalg.add ins(%a, %b : tensor<7x5xi32>, tensor<7x5xi32>) outs(%a : tensor<7x5xi32>) -> tensor<7x5xi32>
  %q = linalg.mul ins(%b, %b : tensor<7x5xi32>, tensor<7x5xi32>) outs(%b : tensor<7x5xi32>) -> tensor<7x5xi32>
  return %p, %q : tensor<7x5xi32>, tensor<7x5xi32>
}
EOF
}

@test "a forall becomes sequential loops, or a parallel one once it shares no tensor" {
    ir-tile --do forall --sizes 3,2 pair.mlir -o in.mlir
    transforms in.mlir ir-lower-loops --do forall
    [ "$(count 'scf.for ' out.mlir)" -eq 4 ]
    fails_with 1 "bufferize first" ir-lower-loops --do forall --loop-type parallel --op scf.forall in.mlir
    ir-bufferize in.mlir -o buffers.mlir
    transforms buffers.mlir ir-lower-loops --do forall --loop-type parallel
    [ "$(count scf.parallel out.mlir)" -eq 2 ]
}

@test "a perfect nest becomes one loop, and any other is refused" {
    transforms nest.mlir ir-lower-loops --do coalesce
    [ "$(count scf.for out.mlir)" -eq 1 ]
    sed 's/%j = %c0/%j = %i/' nest.mlir >triangle.mlir
    fails_with 1 "bounds from outside" ir-lower-loops --do coalesce --tag rows triangle.mlir
}

@test "an outlined loop gets a free name and takes what it uses" {
    transforms nest.mlir ir-lower-loops --callee f
    [ "$(count_in f scf.for out.mlir)" -eq 0 ]
    [ "$(count 'func.func private @f.*(%[a-z]*: [^,]*, %[a-z]*: [^,]*)' out.mlir)" -eq 1 ]
}

@test "siblings fuse unless their trips differ or one needs the other" {
    for form in for forall; do
        ir-tile --do $form --sizes 3 pair.mlir -o in.mlir
        transforms in.mlir ir-fuse --do sibling
        [ "$(count "scf.$form " out.mlir)" -eq 1 ]
    done
    ir-tile --name p --sizes 3 --loop-tags first pair.mlir | ir-tile --op linalg.mul --sizes 2 -o in.mlir
    fails_with 1 "differ in their bounds" ir-fuse --do sibling --tag first in.mlir
    sed 's/mul ins(%b/mul ins(%p/' pair.mlir | ir-tile --name p --sizes 3 --loop-tags first |
        ir-tile --op linalg.mul --sizes 3 -o in.mlir
    fails_with 1 "uses the other's result" ir-fuse --do sibling --tag first in.mlir
}

@test "a sibling does not move above an assertion" {
    ir-tile --sizes 3 --loop-tags rows pair.mlir | sed '/%q = scf.for/i %ok = arith.constant true\ncf.assert %ok, "sizes"' >in.mlir
    cat >up.mlir <<'EOF'
!op = !transform.any_op
transform.named_sequence @__transform_main(%root: !op) {
  %loops = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
  %p, %q = transform.split_handle %loops : (!op) -> (!op, !op)
  %both = transform.loop.fuse_sibling %q into %p : (!op, !op) -> !op
  transform.yield
}
EOF
    fails_with 1 "before this check" ir-transform --script up.mlir in.mlir
    sed 's/%q into %p/%p into %q/' up.mlir >down.mlir
    transforms in.mlir ir-transform --script down.mlir
    [ "$(count 'scf.for ' out.mlir)" -eq 1 ]
}

@test "jam fuses the unrolled inner loops, unless one row feeds the next" {
    transforms nest.mlir ir-unroll --do jam --factor 2
    [ "$(count scf.for out.mlir)" -eq 4 ]
    sed 's/store %y, %m\[%i, %j/store %y, %m[%below, %c0/' nest.mlir >chain.mlir
    fails_with 1 "may write memory" ir-unroll --do jam --factor 2 --tag rows chain.mlir
}

@test "an assumed branch is checked when it runs" {
    cat >in.mlir <<'EOF'
func.func @f(%t: tensor<?xi32>, %a: i32, %b: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c99 = arith.constant 99 : index
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %long = arith.cmpi sgt, %n, %c99 : index
  %r = scf.if %long -> i32 {
    scf.yield %a : i32
  } else {
    scf.yield %b : i32
  }
  return %r : i32
}
EOF
    transforms in.mlir ir-canonicalize --branch else
    [ "$(count '= scf.if' out.mlir)" -eq 0 ]
    ir-canonicalize --branch 'then' in.mlir -o wrong.mlir
    fails_with 1 "branch that was assumed" ir-run wrong.mlir
}

@test "an allocation leaves its loop, unless a trip hands it on" {
    cat >in.mlir <<'EOF'
func.func @f(%m: memref<5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %own = memref.alloc() : memref<5xi32>
    linalg.add ins(%m, %m : memref<5xi32>, memref<5xi32>) outs(%own : memref<5xi32>)
    memref.copy %own, %m : memref<5xi32> to memref<5xi32>
    memref.dealloc %own : memref<5xi32>
  }
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %m) -> memref<5xi32> {
    %passed = memref.alloca() : memref<5xi32>
    linalg.add ins(%old, %m : memref<5xi32>, memref<5xi32>) outs(%passed : memref<5xi32>)
    scf.yield %passed : memref<5xi32>
  }
  memref.copy %last, %m : memref<5xi32> to memref<5xi32>
  return
}
EOF
    transforms in.mlir ir-hoist --do allocations
    [ "$(count '^    \(%own = memref.alloc\|memref.dealloc\)' out.mlir)" -eq 2 ]
    fails_with 1 "stays in its trip" ir-hoist --do allocations --name last in.mlir
}

@test "a sibling does not pass a scalable vector that may reach what it reads" {
    cat >in.mlir <<'EOF'
func.func @f(%a: memref<64xf32>, %b: memref<3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %x = memref.load %b[%i] : memref<3xf32>
    %v = vector.broadcast %x : f32 to vector<[4]xf32>
    vector.transfer_write %v, %a[%c0] : vector<[4]xf32>, memref<64xf32>
  }
  scf.for %i = %c0 to %c3 step %c1 {
    %x = memref.load %a[%c5] : memref<64xf32>
    %k = affine.apply affine_map<(d) -> (d + 50)>(%i)
    memref.store %x, %a[%k] : memref<64xf32>
  }
  return
}
EOF
    fails_with 1 "may write memory" ir-fuse --do sibling --op scf.for --nth 0 in.mlir
    sed 's/\[4\]xf32/4xf32/' in.mlir >fixed.mlir
    transforms fixed.mlir ir-fuse --do sibling --op scf.for --nth 0
}
