// Control flow, calls, views and buffers, on values that no earlier step can fold.
memref.global "private" @seven : memref<index> = dense<7>
memref.global "private" constant @grid : memref<3x4xi32> =
    dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefF32(memref<*xf32>)
func.func private @putchar(i32) -> i32

func.func private @swaps(%n: index) -> (i64, i64, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %half = arith.constant 0.5 : f32
  %r:4 = scf.for %i = %c0 to %n step %c1
      iter_args(%a = %zero, %b = %one, %x = %half, %old = %half) -> (i64, i64, f32, f32) {
    %next = arith.addi %a, %b : i64
    %y = arith.addf %x, %old : f32
    scf.yield %b, %next, %y, %x : i64, i64, f32, f32
  }
  return %r#0, %r#1, %r#2 : i64, i64, f32
}

func.func private @collatz(%start: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.while (%n = %start, %steps = %c0) : (index, index) -> (index, index) {
    %more = arith.cmpi ne, %n, %c1 : index
    scf.condition(%more) %n, %steps : index, index
  } do {
  ^bb0(%n: index, %steps: index):
    %parity = arith.remui %n, %c2 : index
    %next = scf.index_switch %parity -> index
    case 0 {
      %h = arith.divui %n, %c2 : index
      scf.yield %h : index
    }
    default {
      %t = arith.muli %n, %c3 : index
      %u = arith.addi %t, %c1 : index
      scf.yield %u : index
    }
    %counted = arith.addi %steps, %c1 : index
    scf.yield %next, %counted : index, index
  }
  return %r#1 : index
}

func.func private @gcd(%x: index, %y: index) -> index {
  cf.br ^test(%x, %y : index, index)
^step:
  %rest = arith.remui %a, %b : index
  cf.br ^test(%b, %rest : index, index)
^test(%a: index, %b: index):
  %flag = arith.index_cast %b : index to i32
  cf.switch %flag : i32, [default: ^step, 0: ^done(%a : index)]
^done(%answer: index):
  return %answer : index
}

func.func private @is_even(%n: index) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %is_zero = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %is_zero -> i1 {
    scf.yield %true : i1
  } else {
    %m = arith.subi %n, %c1 : index
    %odd = func.call @is_odd(%m) : (index) -> i1
    scf.yield %odd : i1
  }
  return %r : i1
}

func.func private @is_odd(%n: index) -> i1 {
  %true = arith.constant true
  %even = call @is_even(%n) : (index) -> i1
  %odd = arith.xori %even, %true : i1
  return %odd : i1
}

func.func private @show(%view: memref<?x?xi32, strided<[?, ?], offset: ?>>) {
  %any = memref.cast %view : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// A column is not contiguous, so its vectors move a lane at a time.
func.func private @columns(%count: index) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %grid = memref.get_global @grid : memref<3x4xi32>
  %from = memref.subview %grid[0, 1] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 1>>
  %copy = memref.alloc() : memref<3x4xi32>
  memref.copy %grid, %copy : memref<3x4xi32> to memref<3x4xi32>
  %to = memref.subview %copy[0, 3] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 3>>
  %mask = vector.create_mask %count : vector<3xi1>
  %column = vector.transfer_read %from[%c0], %pad, %mask {in_bounds = [true]}
      : memref<3xi32, strided<[4], offset: 1>>, vector<3xi32>
  vector.transfer_write %column, %to[%c0] {in_bounds = [true]}
      : vector<3xi32>, memref<3xi32, strided<[4], offset: 3>>
  %any = memref.cast %copy : memref<3x4xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  memref.dealloc %copy : memref<3x4xi32>
  return
}

// Only bufferization shows that these elements are not adjacent.
func.func private @every_other(%count: index) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %all = arith.constant dense<[1, 2, 3, 4, 5, 6, 7]> : tensor<7xi32>
  %mask = vector.create_mask %count : vector<3xi1>
  %odd = tensor.extract_slice %all[0] [3] [%count] : tensor<7xi32> to tensor<3xi32>
  %some = vector.transfer_read %odd[%c0], %pad, %mask {in_bounds = [true]} : tensor<3xi32>, vector<3xi32>
  %empty = tensor.empty() : tensor<7xi32>
  %filled = linalg.fill ins(%pad : i32) outs(%empty : tensor<7xi32>) -> tensor<7xi32>
  %even = tensor.extract_slice %filled[1] [3] [%count] : tensor<7xi32> to tensor<3xi32>
  %written = vector.transfer_write %some, %even[%c0], %mask {in_bounds = [true]} : vector<3xi32>, tensor<3xi32>
  %whole = tensor.insert_slice %written into %filled[1] [3] [%count] : tensor<3xi32> into tensor<7xi32>
  %shown = vector.transfer_read %whole[%c0], %pad {in_bounds = [true]} : tensor<7xi32>, vector<7xi32>
  vector.print %shown : vector<7xi32>
  return
}

func.func private @grown(%n: index) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = memref.alloc(%c0) : memref<?xf32>
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%list = %empty) -> memref<?xf32> {
    %size = arith.addi %i, %c1 : index
    %longer = memref.realloc %list(%size) : memref<?xf32> to memref<?xf32>
    %integer = arith.index_cast %i : index to i32
    %number = arith.sitofp %integer : i32 to f32
    memref.store %number, %longer[%i] : memref<?xf32>
    scf.yield %longer : memref<?xf32>
  }
  return %all : memref<?xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c21 = arith.constant 21 : index
  %cell = memref.get_global @seven : memref<index>
  %seven = memref.load %cell[] : memref<index>
  %two = affine.apply affine_map<(d0) -> (-d0 mod 3)>(%seven)

  %s:3 = call @swaps(%seven) : (index) -> (i64, i64, f32)
  vector.print %s#0 : i64
  vector.print %s#1 : i64
  vector.print %s#2 : f32
  %steps = call @collatz(%seven) : (index) -> index
  vector.print %steps : index
  %gcd = call @gcd(%seven, %c21) : (index, index) -> index
  vector.print %gcd : index
  %even = call @is_even(%seven) : (index) -> i1
  vector.print %even : i1
  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%seven, %seven) step (%two, %c1) init (%c1) -> index {
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^bb0(%a: index, %b: index):
      %t = arith.addi %a, %b : index
      scf.reduce.return %t : index
    }
  }
  vector.print %sum : index

  %grid = memref.get_global @grid : memref<3x4xi32>
  %part = memref.subview %grid[1, %c1] [%two, %two] [1, %two]
      : memref<3x4xi32> to memref<?x?xi32, strided<[4, ?], offset: ?>>
  %turned = memref.transpose %part (i, j) -> (j, i)
      : memref<?x?xi32, strided<[4, ?], offset: ?>> to memref<?x?xi32, strided<[?, 4], offset: ?>>
  %view = memref.cast %turned
      : memref<?x?xi32, strided<[?, 4], offset: ?>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  call @show(%view) : (memref<?x?xi32, strided<[?, ?], offset: ?>>) -> ()
  call @columns(%two) : (index) -> ()
  call @every_other(%two) : (index) -> ()

  %list = call @grown(%seven) : (index) -> memref<?xf32>
  %any = memref.cast %list : memref<?xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  %letter = arith.constant 65 : i32
  %echo = call @putchar(%letter) : (i32) -> i32
  vector.print str "100% \"quoted\" ??/ */ \\ \n"
  return
}
