// A 3 x 3 layer of a residual network, with its bias and relu.
func.func @conv(%image: tensor<1x58x58x64xf32>, %weights: tensor<3x3x64x64xf32>,
                %bias: tensor<64xf32>) -> tensor<1x56x56x64xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x56x56x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32>
  %sums = linalg.conv_2d_nhwc_hwcf
      ins(%image, %weights : tensor<1x58x58x64xf32>, tensor<3x3x64x64xf32>)
      outs(%zeros : tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32>
  %relu = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, f) -> (n, h, w, f)>, affine_map<(n, h, w, f) -> (f)>,
                       affine_map<(n, h, w, f) -> (n, h, w, f)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%sums, %bias : tensor<1x56x56x64xf32>, tensor<64xf32>)
      outs(%empty : tensor<1x56x56x64xf32>) {
  ^bb0(%sum: f32, %offset: f32, %unused: f32):
    %biased = arith.addf %sum, %offset : f32
    %positive = arith.maximumf %biased, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<1x56x56x64xf32>
  return %relu : tensor<1x56x56x64xf32>
}
