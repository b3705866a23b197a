func.func private @printMemrefF32(memref<*xf32>)

// Sums of these change with their order.
memref.global "private" @wide : memref<4x4xf32> = dense<[[1.0e8, 1.0, -1.0e8, 1.0], [1.0, 1.0e8, 1.0, -1.0e8], [-1.0e8, 3.0, 1.0e8, 5.0], [2.0, -1.0e8, 7.0, 1.0e8]]>
memref.global "private" @ramp : memref<4x4xf32> = dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0], [13.0, 14.0, 15.0, 16.0]]>

func.func private @multiply(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

func.func @main() {
  %one = arith.constant 1.0 : f32
  %wide = memref.get_global @wide : memref<4x4xf32>
  %ramp = memref.get_global @ramp : memref<4x4xf32>
  %ones = memref.alloc() : memref<4x4xf32>
  %out = memref.alloc() : memref<4x4xf32>
  linalg.fill ins(%one : f32) outs(%ones : memref<4x4xf32>)
  memref.copy %ramp, %out : memref<4x4xf32> to memref<4x4xf32>
  linalg.matmul ins(%wide, %ones : memref<4x4xf32>, memref<4x4xf32>) outs(%out : memref<4x4xf32>)
  %u1 = memref.cast %out : memref<4x4xf32> to memref<*xf32>
  call @printMemrefF32(%u1) : (memref<*xf32>) -> ()

  // Column-major is the contiguous order here, but both loops update the same element.
  %sum = memref.alloc() : memref<f32>
  linalg.fill ins(%one : f32) outs(%sum : memref<f32>)
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%wide : memref<4x4xf32>) outs(%sum : memref<f32>) {
  ^bb0(%element: f32, %total: f32):
    %next = arith.addf %total, %element : f32
    linalg.yield %next : f32
  }
  %u2 = memref.cast %sum : memref<f32> to memref<*xf32>
  call @printMemrefF32(%u2) : (memref<*xf32>) -> ()

  // The loops are interchanged, and linalg.index must follow them.
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]} outs(%out : memref<4x4xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %integer = arith.index_cast %i : index to i32
    %float = arith.sitofp %integer : i32 to f32
    linalg.yield %float : f32
  }
  %u3 = memref.cast %out : memref<4x4xf32> to memref<*xf32>
  call @printMemrefF32(%u3) : (memref<*xf32>) -> ()

  // The output is also an input, so neither the order nor the loads may change.
  %a = memref.cast %ones : memref<4x4xf32> to memref<?x?xf32>
  %c = memref.cast %out : memref<4x4xf32> to memref<?x?xf32>
  call @multiply(%c, %a, %c) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>) -> ()
  %u4 = memref.cast %out : memref<4x4xf32> to memref<*xf32>
  call @printMemrefF32(%u4) : (memref<*xf32>) -> ()

  linalg.softmax dimension(1) ins(%ramp : memref<4x4xf32>) outs(%out : memref<4x4xf32>)
  %u5 = memref.cast %out : memref<4x4xf32> to memref<*xf32>
  call @printMemrefF32(%u5) : (memref<*xf32>) -> ()
  memref.dealloc %ones : memref<4x4xf32>
  memref.dealloc %out : memref<4x4xf32>
  memref.dealloc %sum : memref<f32>
  return
}
