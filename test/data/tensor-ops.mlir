module {
  ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
  ml_program.global public @table(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
  func.func @making(%x: f32, %n: index, %t: tensor<4x?xf32>) {
    %empty = tensor.empty(%n) : tensor<4x?xf32>
    %pair = tensor.from_elements %x, %x : tensor<2x1xf32>
    %none = tensor.from_elements : tensor<0xf32>
    %splat = tensor.splat %x : tensor<3xf32>
    %sized = tensor.splat %x[%n] : tensor<?x3xf32>
    %iota = tensor.generate %n {
    ^bb0(%i: index):
      tensor.yield %i : index
    } : tensor<?xindex>
    %padded = tensor.pad %t nofold low[1, %n] high[2, 0] {
    ^bb0(%row: index, %column: index):
      tensor.yield %x : f32
    } : tensor<4x?xf32> to tensor<7x?xf32>
    %joined = tensor.concat dim(0) %t, %padded : (tensor<4x?xf32>, tensor<7x?xf32>) -> tensor<11x?xf32>
    return
  }
  func.func @reshaping(%t: tensor<4x?xf32>, %n: index, %shape: tensor<1xindex>, %one: tensor<1x1xf32>) {
    %size = tensor.dim %t, %n : tensor<4x?xf32>
    %any = tensor.cast %t : tensor<4x?xf32> to tensor<*xf32>
    %rank = tensor.rank %any : tensor<*xf32>
    %bits = tensor.bitcast %t : tensor<4x?xf32> to tensor<4x?xi32>
    %flat = tensor.reshape %t(%shape) : (tensor<4x?xf32>, tensor<1xindex>) -> tensor<?xf32>
    %wide = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [2, 2, %n, 3] : tensor<4x?xf32> into tensor<2x2x?x3xf32>
    %narrow = tensor.collapse_shape %wide [[0, 1, 2], [3]] : tensor<2x2x?x3xf32> into tensor<?x3xf32>
    %single = tensor.collapse_shape %one [] : tensor<1x1xf32> into tensor<f32>
    return
  }
  func.func @slicing(%t: tensor<4x9xf32>, %i: index, %where: tensor<5x1xi32>) {
    %element = tensor.extract %t[%i, %i] : tensor<4x9xf32>
    %changed = tensor.insert %element into %t[%i, %i] : tensor<4x9xf32>
    %row = tensor.extract_slice %t[%i, 0] [1, 5] [1, 2] : tensor<4x9xf32> to tensor<5xf32>
    %back = tensor.insert_slice %row into %t[3, %i] [1, 5] [1, 1] : tensor<5xf32> into tensor<4x9xf32>
    %rows = tensor.gather %t[%where] gather_dims([0]) : (tensor<4x9xf32>, tensor<5x1xi32>) -> tensor<5x9xf32>
    %spread = tensor.scatter %rows into %t[%where] scatter_dims([0]) unique : (tensor<5x9xf32>, tensor<4x9xf32>, tensor<5x1xi32>) -> tensor<4x9xf32>
    %filled = scf.forall (%j) in (4) shared_outs(%shared = %t) -> (tensor<4x9xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %row into %shared[%j, 0] [1, 5] [1, 1] : tensor<5xf32> into tensor<4x9xf32>
      }
    }
    return
  }
  func.func @buffers(%t: tensor<?xf32>, %m: memref<?xf32>, %n: index) {
    %fresh = bufferization.alloc_tensor(%n) : tensor<?xf32>
    %copy = bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
    %read = bufferization.to_tensor %m restrict writable : memref<?xf32> to tensor<?xf32>
    %buffer = bufferization.to_buffer %t read_only : tensor<?xf32> to memref<?xf32>
    %placed = bufferization.materialize_in_destination %t in %fresh : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?xf32>, memref<?xf32>) -> ()
    %twin = bufferization.clone %m : memref<?xf32> to memref<?xf32>
    bufferization.dealloc_tensor %copy : tensor<?xf32>
    return
  }
  func.func @globals() {
    %seed = ml_program.global_load @seed : tensor<i64>
    %table = ml_program.global_load_const @table : tensor<2xi32>
    ml_program.global_store @seed = %seed : tensor<i64>
    return
  }
}
