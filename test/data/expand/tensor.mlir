func.func private @printMemrefF32(tensor<*xf32>)

func.func private @dynamic(%t: tensor<?x?xf32>, %n: index) {
  %nine = arith.constant 9.0 : f32
  %padded = tensor.pad %t low[%n, 0] high[1, %n] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %u1 = tensor.cast %padded : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%u1) : (tensor<*xf32>) -> ()
  %copied = tensor.pad %t nofold low[0, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : f32
  } : tensor<?x?xf32> to tensor<2x3xf32>
  %u2 = tensor.cast %copied : tensor<2x3xf32> to tensor<*xf32>
  call @printMemrefF32(%u2) : (tensor<*xf32>) -> ()
  %splat = tensor.splat %nine[%n] : tensor<2x?xf32>
  %joined = tensor.concat dim(1) %t, %splat, %copied : (tensor<?x?xf32>, tensor<2x?xf32>, tensor<2x3xf32>) -> tensor<2x?xf32>
  %u3 = tensor.cast %joined : tensor<2x?xf32> to tensor<*xf32>
  call @printMemrefF32(%u3) : (tensor<*xf32>) -> ()
  %ramp = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %sum = arith.addi %i, %j : index
    %integer = arith.index_cast %sum : index to i32
    %float = arith.sitofp %integer : i32 to f32
    tensor.yield %float : f32
  } : tensor<?x3xf32>
  %u4 = tensor.cast %ramp : tensor<?x3xf32> to tensor<*xf32>
  call @printMemrefF32(%u4) : (tensor<*xf32>) -> ()
  %square = arith.mulf %t, %t : tensor<?x?xf32>
  %twice = arith.addf %t, %t : tensor<?x?xf32>
  %less = arith.cmpf olt, %square, %twice : tensor<?x?xf32>
  %least = arith.select %less, %square, %twice : tensor<?x?xi1>, tensor<?x?xf32>
  %u5 = tensor.cast %least : tensor<?x?xf32> to tensor<*xf32>
  call @printMemrefF32(%u5) : (tensor<*xf32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %t = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %any = tensor.cast %t : tensor<2x3xf32> to tensor<?x?xf32>
  call @dynamic(%any, %c2) : (tensor<?x?xf32>, index) -> ()
  call @dynamic(%any, %c0) : (tensor<?x?xf32>, index) -> ()

  // The region would read out of bounds at the positions that the source covers.
  %table = arith.constant dense<[70.0, 71.0]> : tensor<2xf32>
  %wrapped = tensor.pad %t low[0, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    %k = arith.subi %j, %c3 : index
    %element = tensor.extract %table[%k] : tensor<2xf32>
    tensor.yield %element : f32
  } : tensor<2x3xf32> to tensor<2x5xf32>
  %u6 = tensor.cast %wrapped : tensor<2x5xf32> to tensor<*xf32>
  call @printMemrefF32(%u6) : (tensor<*xf32>) -> ()

  %words = arith.constant dense<[1065353216, -1073741824]> : tensor<2xi32>
  %floats = tensor.bitcast %words : tensor<2xi32> to tensor<2xf32>
  %u7 = tensor.cast %floats : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%u7) : (tensor<*xf32>) -> ()
  %low, %high = arith.mulsi_extended %words, %words : tensor<2xi32>
  %highs = arith.sitofp %high : tensor<2xi32> to tensor<2xf32>
  %u8 = tensor.cast %highs : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%u8) : (tensor<*xf32>) -> ()

  %columns = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %kept = tensor.gather %t[%columns] gather_dims([1]) : (tensor<2x3xf32>, tensor<2x1xi32>) -> tensor<2x2x1xf32>
  %u9 = tensor.cast %kept : tensor<2x2x1xf32> to tensor<*xf32>
  call @printMemrefF32(%u9) : (tensor<*xf32>) -> ()
  %points = arith.constant dense<[[1, 2], [0, 1]]> : tensor<2x2xindex>
  %picked = tensor.gather %t[%points] gather_dims([0, 1]) : (tensor<2x3xf32>, tensor<2x2xindex>) -> tensor<2xf32>
  %u10 = tensor.cast %picked : tensor<2xf32> to tensor<*xf32>
  call @printMemrefF32(%u10) : (tensor<*xf32>) -> ()
  %scattered = tensor.scatter %table into %t[%points] scatter_dims([0, 1]) unique : (tensor<2xf32>, tensor<2x3xf32>, tensor<2x2xindex>) -> tensor<2x3xf32>
  %u11 = tensor.cast %scattered : tensor<2x3xf32> to tensor<*xf32>
  call @printMemrefF32(%u11) : (tensor<*xf32>) -> ()
  return
}
