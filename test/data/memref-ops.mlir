module {
  memref.global "private" constant @weights : memref<2xi32> = dense<[1, 2]> {alignment = 64 : i64}
  memref.global @scratch : memref<3xf32> = uninitialized
  memref.global "private" @elsewhere : memref<f32>
  func.func @memory(%n: index, %x: f32) {
    %heap = memref.alloc(%n) {alignment = 64 : i64} : memref<?xf32>
    %stack = memref.alloca() : memref<4xf32>
    %shifted = memref.alloc() [%n] : memref<4xf32, strided<[1], offset: ?>>
    %weights = memref.get_global @weights : memref<2xi32>
    %element = memref.load %heap[%n] : memref<?xf32>
    memref.store %element, %stack[%n] {nontemporal = true} : memref<4xf32>
    %old = memref.atomic_rmw addf %x, %stack[%n] : (f32, memref<4xf32>) -> f32
    memref.prefetch %heap[%n], read, locality<3>, data : memref<?xf32>
    memref.copy %stack, %heap : memref<4xf32> to memref<?xf32>
    %grown = memref.realloc %heap(%n) : memref<?xf32> to memref<?xf32>
    %kept = memref.alloca_scope -> f32 {
      memref.alloca_scope.return %x : f32
    }
    memref.dealloc %grown : memref<?xf32>
    return
  }
  func.func @views(%m: memref<6x8xf32>, %n: index, %bytes: memref<64xi8>, %shape: memref<1xindex>) {
    %size = memref.dim %m, %n : memref<6x8xf32>
    %any = memref.cast %m : memref<6x8xf32> to memref<*xf32>
    %rank = memref.rank %any : memref<*xf32>
    %tile = memref.subview %m[1, 2] [4, 3] [1, 2] : memref<6x8xf32> to memref<4x3xf32, strided<[8, 2], offset: 10>>
    %column = memref.subview %m[0, %n] [%n, 1] [1, 1] : memref<6x8xf32> to memref<?xf32, strided<[8], offset: ?>>
    %corner = memref.subview %m[0, 0] [1, 1] [1, 1] : memref<6x8xf32> to memref<1xf32, strided<[1]>>
    %split = memref.expand_shape %tile [[0, 1], [2]] output_shape [2, 2, 3] : memref<4x3xf32, strided<[8, 2], offset: 10>> into memref<2x2x3xf32, strided<[16, 8, 2], offset: 10>>
    %merged = memref.collapse_shape %split [[0, 1], [2]] : memref<2x2x3xf32, strided<[16, 8, 2], offset: 10>> into memref<4x3xf32, strided<[8, 2], offset: 10>>
    %flipped = memref.transpose %m (d0, d1) -> (d1, d0) : memref<6x8xf32> to memref<8x6xf32, strided<[1, 8]>>
    %recast = memref.reinterpret_cast %m to offset: [%n], sizes: [2, %n], strides: [9, 1] : memref<6x8xf32> to memref<2x?xf32, strided<[9, 1], offset: ?>>
    %flat = memref.reshape %m(%shape) : (memref<6x8xf32>, memref<1xindex>) -> memref<48xf32>
    %floats = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?x2xf32>
    %far = memref.memory_space_cast %m : memref<6x8xf32> to memref<6x8xf32, 1>
    %aligned = memref.assume_alignment %m, 32 : memref<6x8xf32>
    %base, %offset, %length, %stride = memref.extract_strided_metadata %flat : memref<48xf32> -> memref<f32>, index, index, index
    %address = memref.extract_aligned_pointer_as_index %m : memref<6x8xf32> -> index
    return
  }
}
