# ir-interchange: the loops of a structured op in another order.
load helpers/common
load helpers/loops

@test "a named op becomes a generic with its loops in the order given" {
    ir-interchange --order 1,2,0 --set-tag turned --fp strict matmul.mlir >out.mlir
    grep -q '%r = linalg.generic.*-> (d2, d1)>.*-> (d1, d0)>.*-> (d2, d0)>' out.mlir
    grep -q '"parallel", "reduction", "parallel"].*ir.tag = "turned"' out.mlir
    assert_same_results matmul.mlir out.mlir
}

@test "linalg.index and any map follow their loops" {
    ir-interchange --order 1,0 maps.mlir >out.mlir
    grep -q '%i = linalg.index 1' out.mlir
    assert_same_results maps.mlir out.mlir
}

@test "loops that the order leaves out follow, and the identity changes nothing" {
    ir-interchange --order 1,0 dynamic.mlir >out.mlir
    grep -q -- '-> (d1, d0)>\], iterator_types = \["parallel", "parallel", "reduction"' out.mlir
    same_for_sizes dynamic.mlir out.mlir 3,5,2
    ir-interchange --order 0,1,2 matmul.mlir | grep -q linalg.matmul
}

@test "with no options, the innermost loop walks along memory" {
    ir-interchange matmul.mlir >out.mlir
    grep -q '"parallel", "reduction", "parallel"' out.mlir
    assert_same_results matmul.mlir out.mlir
}

@test "surplus entries are ignored, unless the op is named" {
    ir-interchange --order 3,2,1,0 matmul.mlir | grep -q '"reduction", "parallel", "parallel"'
    fails_with 1 "4 entries, but the op has 3 loops" ir-interchange --name r --order 3,2,1,0 matmul.mlir
    fails_with 2 "order" ir-interchange --order 0,0 matmul.mlir
    fails_with 1 "found func.return" ir-interchange --op func.return --order 1,0 matmul.mlir
}

@test "reductions swap only if their combiner allows" {
    fold_all f32 arith.addf >in.mlir
    ir-interchange --name r --order 1,0 in.mlir >out.mlir
    assert_same_results in.mlir out.mlir
    fails_with 1 "--fp strict forbids" ir-interchange --name r --order 1,0 --fp strict in.mlir
    fold_all i32 arith.subi >in.mlir
    fails_with 1 "not known to be associative" ir-interchange --name r --order 1,0 in.mlir
}

@test "memrefs that overlap keep their order" {
    transpose_into %y >in.mlir
    ir-interchange --op linalg.transpose --order 1,0 in.mlir >out.mlir
    assert_same_results in.mlir out.mlir
    transpose_into %x >in.mlir
    fails_with 1 "may share memory" ir-interchange --op linalg.transpose --order 1,0 in.mlir
}

@test "the example option file works" {
    ir-interchange matmul.mlir -c "$root/examples/options/interchange.yaml" >out.mlir
    grep -q '"parallel", "reduction", "parallel"' out.mlir
    assert_same_results matmul.mlir out.mlir
}
