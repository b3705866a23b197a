# The rows of ir-rewrite that work on convolutions, and the Winograd transform ops.
load helpers/common

# conv OP IMAGE FILTER OUTPUT [STRIDES DILATIONS]: writes in.mlir. A type without elements is of f32.
conv() {
    local types=() type steps='' inputs='%x, %w' points='' kind=${kind:-tensor}
    for type in "${@:2:3}"; do
        [[ $type == *[fi]* ]] || type+=xf32
        types+=("$kind<$type>")
    done
    [ -z "$5" ] ||
        steps="{strides = dense<$5> : tensor<2xi64>, dilations = dense<$6> : tensor<2xi64>}"
    [[ $1 != *_q ]] || inputs+=', %p, %q' points=', i32, i32'
    local head="func.func @f(%x: ${types[0]}, %w: ${types[1]}, %y: ${types[2]}, %p: i32, %q: i32)"
    local op="linalg.$1 $steps ins($inputs : ${types[0]}, ${types[1]}$points) outs(%y : ${types[2]})"
    if [ "$kind" = memref ]; then
        printf '%s\n' "$head {" "$op" 'return }'
    else
        printf '%s\n' "$head -> ${types[2]} {" "%out = $op -> ${types[2]}" "return %out : ${types[2]} }"
    fi >in.mlir
}

# rewrites ROW [OPTIONS]: writes out.mlir, which must compute what in.mlir does.
rewrites() {
    ir-rewrite --name out --fp strict --do "$@" in.mlir -o out.mlir
    assert_same_results in.mlir out.mlir "${shapes[@]}"
}

refuses() {
    fails_with 1 "$1" ir-rewrite --interface linalg --do "${@:2}" in.mlir
}

# generic_conv IMAGE_MAP BODY: a 1-D convolution whose filter comes first, with its loops shuffled.
generic_conv() {
    cat >in.mlir <<END
func.func @f(%w: tensor<2x3x4xf32>, %x: tensor<2x9xf32>, %y: tensor<4x7xf32>) -> tensor<4x7xf32> {
  %out = linalg.generic {indexing_maps = [affine_map<(k, i, c, f) -> (c, k, f)>,
      affine_map<(k, i, c, f) -> ($1)>, affine_map<(k, i, c, f) -> (f, i)>],
      iterator_types = ["reduction", "parallel", "reduction", "parallel"]}
      ins(%w, %x : tensor<2x3x4xf32>, tensor<2x9xf32>) outs(%y : tensor<4x7xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %term = arith.mulf %a, %b : f32
    $2
    linalg.yield %next : f32
  } -> tensor<4x7xf32>
  return %out : tensor<4x7xf32>
}
END
}

setup() {
    enter_test_folder
    shapes=()
}

@test "im2col gathers with linear maps and keeps every bit, in each layout" {
    conv conv_2d_nhwc_hwcf 2x9x11x3 3x2x3x5 2x4x3x5 '[2, 3]' '[1, 4]'
    rewrites im2col --set-tag product
    grep -q '%columns = .* into tensor<2x12x18xf32>' out.mlir
    grep -q 'ins(%columns, .*tensor<18x5xf32>.*ir.tag = "product"' out.mlir
    grep -q '%out = tensor.expand_shape' out.mlir
    run -1 grep -E 'floordiv| mod |linalg.conv' out.mlir
    conv conv_2d_nhwc_fhwc 1x6x7x3 5x3x3x3 1x4x5x5
    rewrites im2col
    grep -q 'tensor<1x20x27xf32>, tensor<5x27xf32>' out.mlir
    conv conv_2d_nchw_fchw 2x3x7x7 5x3x3x3 2x5x3x3 1 2
    rewrites im2col
    grep -q 'tensor<2x27x9xf32>, tensor<5x27xf32>' out.mlir
}

@test "im2col takes depthwise, grouped, 3-D, quantized and dynamic convolutions" {
    conv depthwise_conv_2d_nhwc_hwc 2x7x7x5 3x3x5 2x3x3x5 2 1
    rewrites im2col
    conv conv_2d_ngchw_gfchw 1x2x3x5x6 2x4x3x2x2 1x2x4x4x5
    rewrites im2col
    conv conv_3d 4x5x6 2x3x2 3x3x5
    rewrites im2col
    conv conv_2d_nhwc_hwcf_q 1x5x6x3xi8 3x3x3x2xi8 1x3x4x2xi32
    rewrites im2col
    conv conv_2d_nhwc_hwcf '?x?x?x?' '?x?x?x?' '?x?x?x?'
    shapes=(--shape 2x7x6x3 --shape 3x2x3x4 --shape 2x5x5x4)
    rewrites im2col
}

@test "once the product is tiled and fused, only a tile of the windows exists" {
    for layout in 'nhwc_hwcf 2x8x9x3 3x3x3x5 2x6x7x5 1,14 1,4 0,7,0,5' \
        'nchw_fchw 2x3x8x9 5x3x3x3 2x5x6x7 1,0,7 1,0,16,9'; do
        read -r name image filter output tilings <<<"$layout"
        conv "conv_2d_$name" "$image" "$filter" "$output"
        rewrites im2col --set-tag product
        for sizes in $tilings; do
            ir-tile --tag product --sizes "$sizes" out.mlir | ir-fuse -o fused.mlir
            run -1 grep -E 'tensor<2x(42x27|27x42)xf32>' fused.mlir
            assert_same_results in.mlir fused.mlir
        done
    done
}

@test "the core filters with no options gather the windows tile by tile, as vectors" {
    conv conv_2d_nhwc_hwcf 1x9x9x8 3x3x8x16 1x7x7x16
    ir-rewrite --target avx2 --do im2col in.mlir | ir-tile | ir-fuse | ir-pad | ir-vectorize -o out.mlir
    run -1 grep -E 'linalg\.|tensor<1x49x72xf32>' out.mlir
    assert_same_results in.mlir out.mlir
}

@test "a linalg.generic is recognised by its maps" {
    generic_conv 'c, k + i' '%next = arith.addf %term, %sum : f32'
    rewrites im2col
    rewrites winograd --m 4 --r 3
    generic_conv 'c, k + i' '%next = arith.subf %term, %sum : f32'
    rewrites im2col
    refuses 'needs a sum of products of floats' winograd --m 2 --r 3
}

@test "im2col refuses what it cannot merge, and passes it through unless it is named" {
    generic_conv 'c, 8 - k - i' '%next = arith.addf %term, %sum : f32'
    refuses 'it is not a convolution' im2col
    ir-rewrite --do im2col in.mlir | grep -q '%out = linalg.generic'
    generic_conv 'c, k + i' '%i = linalg.index 1 : index
        %n = arith.index_cast %i : index to i32
        %next = arith.sitofp %n : i32 to f32'
    refuses 'uses linalg.index' im2col
    conv pooling_nhwc_max 1x4x4x2 2x2 1x3x3x2
    refuses 'it is a pooling' im2col
    conv conv_2d 4x4 2x2 0x3
    refuses 'no iterations' im2col
    kind=memref conv conv_2d 4x4 2x2 3x3
    refuses 'before ir-bufferize' im2col
}

@test "each Winograd variant pads ragged edges, and decomposing it changes no bit" {
    for case in '2 3 3x3 7x5' '4 3 3x3 7x5' '2 5 5x5 5x3' '4 3 1x3 9x5' '2 5 5x1 5x7'; do
        read -r m r filter output <<<"$case"
        conv conv_2d_nhwc_fhwc 2x9x7x3 "2x${filter}x3" "2x${output}x2"
        rewrites winograd --m "$m" --r "$r"
        [ "$(count "linalg.winograd_.*fmr(F_${m}_$r)" out.mlir)" -eq 3 ]
        ir-rewrite --do decompose-winograd --fp strict out.mlir -o loops.mlir
        run -1 grep winograd loops.mlir
        assert_same_results out.mlir loops.mlir
    done
}

@test "Winograd takes each layout, narrow floats and dynamic sizes" {
    conv conv_2d_nhwc_hwcf 1x7x9x3xf16 3x3x3x2xf16 1x4x7x2xf16
    rewrites winograd --m 4 --r 3
    grep -q 'batch_matmul ins(.*xf32>)' out.mlir
    conv conv_2d_nchw_fchw 2x3x6x7xf64 2x3x3x3xf64 2x2x4x5xf64
    rewrites winograd --m 2 --r 3
    conv conv_2d 7x8 3x3 5x6
    rewrites winograd --m 4 --r 3
    conv conv_2d_nhwc_hwcf '?x?x?x?' '3x3x?x?' '?x?x?x?'
    shapes=(--shape 2x7x12x3 --shape 3x3x3x4 --shape 2x5x9x4)
    rewrites winograd --m 4 --r 3
}

@test "Winograd records that the rounding changed, and says so" {
    conv conv_2d_nhwc_fhwc 1x6x6x3 2x3x3x3 1x4x4x2
    ir-rewrite --fp strict --m 4 --r 3 --set-tag product -v in.mlir -o out.mlir 2>notes
    grep -q 'ir.fp = "fast"' out.mlir
    grep -q 'now has ir.fp = "fast"' notes
    grep -q 'batch_matmul {ir.tag = "product"}' out.mlir
    ir-rewrite --fp strict --m 2 --r 5 in.mlir | grep -q 'ir.fp = "strict"'
}

@test "Winograd refuses what it does not fit" {
    conv conv_2d_nhwc_fhwc 1x7x7x3 2x3x3x3 1x3x3x2 2 1
    refuses 'strides and dilations of 1' winograd --m 2 --r 3
    refuses 'not statically r x r, 1 x r or r x 1 for r = 5' winograd --m 2 --r 5
    fails_with 2 'm and r must be' ir-rewrite --m 3 --r 3 in.mlir
    conv conv_2d 4x4xi32 3x3xi32 2x2xi32
    refuses 'of floats' winograd --m 2 --r 3
    refuses 'expected a Winograd transform' decompose-winograd
    conv depthwise_conv_2d_nhwc_hwc 1x4x4x2 3x3x2 1x2x2x2
    refuses 'without groups' winograd --m 2 --r 3
    conv conv_2d 4x4 1x1 4x4
    refuses 'single tap' winograd --m 2 --r 3
    conv conv_2d '?x4' 1x3 '?x2'
    refuses 'dynamic size where its filter has size 1' winograd --m 2 --r 3
}

@test "the transform and the transpose of a constant filter are folded" {
    conv conv_2d_nchw_fchw 1x2x6x7 2x2x3x3 1x2x4x5
    local values
    values=$(printf '[[[%d.0, 2.0, -3.0], [0.5, 1.0, 4.0], [7.0, 0.0, 1.5]], [[1.0, %d.0, 2.0],
        [3.0, 1.0, -1.0], [0.25, 6.0, 2.0]]],' 1 2 3 4 | tr -d '\n')
    sed -i "s/%w: tensor<2x2x3x3xf32>, //; 1a %w = arith.constant dense<[${values%,}]> : tensor<2x2x3x3xf32>" in.mlir
    rewrites winograd --m 4 --r 3
    run -1 grep filter_transform out.mlir
    rewrites transpose-conv
    run -1 grep linalg.transpose out.mlir
}

@test "the transforms tile along tiles, images and channels, but not within a patch" {
    conv conv_2d_nhwc_fhwc 3x8x11x5 3x3x3x5 3x6x9x3
    rewrites winograd --m 2 --r 3
    ir-tile --op linalg.winograd_filter_transform,linalg.winograd_input_transform,linalg.winograd_output_transform \
        --sizes 0,0,2,2,2,2 --fp strict out.mlir -o tiled.mlir
    [ "$(count scf.for tiled.mlir)" -eq 10 ]
    assert_same_results out.mlir tiled.mlir
    fails_with 1 'computed together' ir-tile --op linalg.winograd_input_transform --sizes 2 out.mlir
    fails_with 1 'read their output' \
        ir-tile --op linalg.winograd_output_transform --sizes 0,0,2 --overlap 2 out.mlir
}

@test "tiles of an input transform are static along a side that it leaves as it is" {
    conv conv_2d_nhwc_fhwc 1x5x10x2 2x1x3x2 1x5x8x2
    rewrites winograd --m 4 --r 3
    ir-tile --op linalg.winograd_input_transform --sizes 0,0,2 out.mlir -o tiled.mlir
    ir-fuse --op linalg.winograd_output_transform --sizes 0,0,2 out.mlir -o fused.mlir
    run -1 grep 'input_transform.*?' tiled.mlir fused.mlir
    assert_same_results in.mlir tiled.mlir
    assert_same_results in.mlir fused.mlir
}

@test "once the output transform is tiled and fused, only a row of tiles exists" {
    conv conv_2d_nhwc_fhwc 2x11x8x5 3x3x3x5 2x9x6x3
    rewrites winograd --m 2 --r 3
    local rows=(--op linalg.winograd_output_transform --sizes "0,0,2")
    ir-tile "${rows[@]}" out.mlir | ir-fuse -o first.mlir
    ir-fuse "${rows[@]}" out.mlir -o second.mlir
    grep -q 'tensor<16x30x' out.mlir
    for fused in first.mlir second.mlir; do
        run -1 grep -E 'tensor<(16x30|4x4x5x3x2)x' $fused
        assert_same_results in.mlir $fused
    done
}

@test "the transforms compile to the interpreter's bits, as vectors too" {
    conv conv_2d_nhwc_fhwc 1x7x6x9 9x3x3x9 1x5x4x9
    rewrites winograd --m 2 --r 3
    ir-fmt --fp strict out.mlir -o strict.mlir
    assert_same_results_native out.mlir strict.mlir
    ir-vectorize --target avx2 strict.mlir -o vectors.mlir
    run -1 grep 'linalg\.' vectors.mlir
    assert_same_results out.mlir vectors.mlir
}

@test "a transform whose shapes do not fit is an error" {
    conv conv_2d_nhwc_fhwc 1x6x6x3 2x3x3x3 1x4x4x2
    rewrites winograd --m 4 --r 3
    for op in filter input output; do
        sed "/${op}_transform/s/F_4_3/F_2_3/" out.mlir >bad.mlir
        fails_with 1 "${op}_transform*cannot relate" ir-fmt bad.mlir
    done
}

@test "decompose drops a direction of size 1, and keeps a name where there is one" {
    conv conv_2d_nhwc_hwcf 2x1x9x3 1x3x3x4 2x1x3x4 '[1, 2]' '[1, 2]'
    rewrites decompose --set-tag row
    grep -q 'conv_1d_nwc_wcf {dilations = dense<2>.*ir.tag = "row", strides = dense<2>' out.mlir
    conv depthwise_conv_2d_nhwc_hwc 1x6x2x3 3x1x3 1x4x1x3
    rewrites decompose
    grep -q depthwise_conv_1d_nwc_wc out.mlir
    conv pooling_nchw_max 1x2x1x6 1x2 1x2x1x5
    rewrites decompose
    grep -q pooling_ncw_max out.mlir
    conv conv_2d_nhwc_hwcf_q 1x1x6x3xi8 1x3x3x2xi8 1x1x4x2xi32
    rewrites decompose
    kind=memref conv conv_2d 1x6 1x3 1x4
    ir-rewrite --do decompose in.mlir | ir-check in.mlir | grep -q conv_1d
    conv conv_2d 2x6 1x3 2x4
    refuses 'tile those two loops by 1 first' decompose
    conv conv_1d 1 1 1
    refuses '1-D already' decompose
}

@test "transpose-conv turns FHWC into HWCF, on tensors and memrefs" {
    conv conv_2d_nhwc_fhwc_q 1x7x6x3xi8 4x3x2x3xi8 1x3x4x4xi32 '[2, 1]' '[1, 2]'
    rewrites transpose-conv
    grep -q '%out = linalg.conv_2d_nhwc_hwcf_q .* ins(%x, %w_transposed' out.mlir
    kind=memref conv conv_2d_nhwc_fhwc 1x5x5x3 2x3x3x3 1x3x3x2
    ir-rewrite --do transpose-conv in.mlir | ir-check in.mlir | grep -q conv_2d_nhwc_hwcf
    kind=memref conv conv_2d_nhwc_fhwc 2x3x3x2 2x2x2x2 2x2x2x2
    sed -i 's/outs(%y/outs(%w/' in.mlir
    refuses 'its own filter' transpose-conv
    conv conv_2d_nhwc_hwcf 1x5x5x3 3x3x3x2 1x3x3x2
    refuses 'no output channels ahead' transpose-conv
}
