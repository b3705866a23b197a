// Views share memory, and print with their own offsets and strides.
memref.global "private" constant @digits : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
func.func private @printMemrefI32(memref<*xi32>)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %minus = arith.constant -1 : i32
  %digits = memref.get_global @digits : memref<3x4xi32>
  %grid = memref.alloc() : memref<3x4xi32>
  memref.copy %digits, %grid : memref<3x4xi32> to memref<3x4xi32>

  %column = memref.subview %grid[0, %c1] [2, 1] [2, 1] : memref<3x4xi32> to memref<2xi32, strided<[8], offset: ?>>
  linalg.fill ins(%minus : i32) outs(%column : memref<2xi32, strided<[8], offset: ?>>)
  %0 = memref.cast %column : memref<2xi32, strided<[8], offset: ?>> to memref<*xi32>
  call @printMemrefI32(%0) : (memref<*xi32>) -> ()

  %turned = memref.transpose %grid (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
  %split = memref.expand_shape %turned [[0, 1], [2]] output_shape [2, 2, 3] : memref<4x3xi32, strided<[1, 4]>> into memref<2x2x3xi32, strided<[2, 1, 4]>>
  %1 = memref.cast %split : memref<2x2x3xi32, strided<[2, 1, 4]>> to memref<*xi32>
  call @printMemrefI32(%1) : (memref<*xi32>) -> ()

  %last = memref.reinterpret_cast %grid to offset: [11], sizes: [], strides: [] : memref<3x4xi32> to memref<i32, strided<[], offset: 11>>
  %2 = memref.cast %last : memref<i32, strided<[], offset: 11>> to memref<*xi32>
  call @printMemrefI32(%2) : (memref<*xi32>) -> ()

  %rows = vector.type_cast %grid : memref<3x4xi32> to memref<vector<3x4xi32>>
  %whole = memref.load %rows[] : memref<vector<3x4xi32>>
  vector.print %whole : vector<3x4xi32>

  %bytes = memref.alloca() : memref<12xi8>
  %one = arith.constant 1 : i8
  linalg.fill ins(%one : i8) outs(%bytes : memref<12xi8>)
  %words = memref.view %bytes[%c4][] : memref<12xi8> to memref<2xi32>
  %word = memref.load %words[%c1] : memref<2xi32>
  vector.print %word : i32

  %short = memref.alloc() : memref<1xi32>
  memref.store %minus, %short[%c0] : memref<1xi32>
  %long = memref.realloc %short : memref<1xi32> to memref<100xi32>
  %kept = memref.load %long[%c0] : memref<100xi32>
  vector.print %kept : i32
  memref.dealloc %long : memref<100xi32>
  memref.dealloc %grid : memref<3x4xi32>
  return
}
