func.func private @printMemrefF32(tensor<*xf32>)

func.func private @dynamic(%t: tensor<?x?xf32>, %tile: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1.0 : f32
  %rows = tensor.dim %t, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %t, %c1 : tensor<?x?xf32>
  %down = arith.ceildivui %rows, %tile : index
  %across = arith.ceildivui %columns, %c2 : index
  %tiles = tensor.empty(%across, %down, %tile) : tensor<?x?x?x2xf32>
  %packed = linalg.pack %t padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [%tile, 2] into %tiles : tensor<?x?xf32> -> tensor<?x?x?x2xf32>
  %u1 = tensor.cast %packed : tensor<?x?x?x2xf32> to tensor<*xf32>
  call @printMemrefF32(%u1) : (tensor<*xf32>) -> ()
  %flat = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [%tile, 2] into %flat : tensor<?x?x?x2xf32> -> tensor<?x?xf32>
  %u2 = tensor.cast %back : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%u2) : (tensor<*xf32>) -> ()
  %shares = linalg.softmax dimension(0) ins(%t : tensor<?x?xf32>) outs(%flat : tensor<?x?xf32>) -> tensor<?x?xf32>
  %u3 = tensor.cast %shares : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%u3) : (tensor<*xf32>) -> ()
  return
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %pad = arith.constant -1.0 : f32
  %t = arith.constant dense<[[1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, 10.0], [11.0, 12.0, 13.0, 14.0, 15.0], [16.0, 17.0, 18.0, 19.0, 20.0]]> : tensor<4x5xf32>
  %any = tensor.cast %t : tensor<4x5xf32> to tensor<?x?xf32>
  call @dynamic(%any, %c3) : (tensor<?x?xf32>, index) -> ()

  %tiles = tensor.empty() : tensor<2x2x3x2xf32>
  %packed = linalg.pack %t padding_value(%pad : f32) inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %tiles : tensor<4x5xf32> -> tensor<2x2x3x2xf32>
  %u4 = tensor.cast %packed : tensor<2x2x3x2xf32> to tensor<*xf32>
  call @printMemrefF32(%u4) : (tensor<*xf32>) -> ()
  %flat = tensor.empty() : tensor<4x5xf32>
  %back = linalg.unpack %packed inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %flat : tensor<2x2x3x2xf32> -> tensor<4x5xf32>
  %u5 = tensor.cast %back : tensor<4x5xf32> to tensor<*xf32>
  call @printMemrefF32(%u5) : (tensor<*xf32>) -> ()

  %cube = arith.constant dense<[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0], [10.0, 11.0, 12.0]], [[13.0, 14.0, 15.0], [16.0, 17.0, 18.0], [19.0, 20.0, 21.0], [22.0, 23.0, 24.0]]]> : tensor<2x4x3xf32>
  %strips = tensor.empty() : tensor<2x3x2x2xf32>
  %rotated = linalg.pack %cube outer_dims_perm = [1, 2, 0] inner_dims_pos = [1] inner_tiles = [2] into %strips : tensor<2x4x3xf32> -> tensor<2x3x2x2xf32>
  %u6 = tensor.cast %rotated : tensor<2x3x2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%u6) : (tensor<*xf32>) -> ()
  %whole = tensor.empty() : tensor<2x4x3xf32>
  %restored = linalg.unpack %rotated outer_dims_perm = [1, 2, 0] inner_dims_pos = [1] inner_tiles = [2] into %whole : tensor<2x3x2x2xf32> -> tensor<2x4x3xf32>
  %shares = linalg.softmax dimension(1) ins(%restored : tensor<2x4x3xf32>) outs(%whole : tensor<2x4x3xf32>) -> tensor<2x4x3xf32>
  %u7 = tensor.cast %restored : tensor<2x4x3xf32> to tensor<*xf32>
  call @printMemrefF32(%u7) : (tensor<*xf32>) -> ()
  %u8 = tensor.cast %shares : tensor<2x4x3xf32> to tensor<*xf32>
  call @printMemrefF32(%u8) : (tensor<*xf32>) -> ()
  return
}
