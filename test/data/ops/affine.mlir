func.func @affine(%n: index, %x: f32, %m: memref<?x?xf32>) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 4 + s0)>(%n)[%n]
  %1 = affine.min affine_map<(d0) -> (d0, 8)>(%n)
  %2 = affine.max affine_map<()[s0] -> (s0 - 1, 0)>()[%n]
  %3:3 = affine.delinearize_index %n into (%n, 4) : index, index, index
  %4 = affine.linearize_index disjoint [%n, %n] by (%n, 4) : index
  affine.for %i = -2 to %n {
    %5 = affine.for %j = max affine_map<(d0) -> (d0, 0)>(%i) to affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%n] step 2 iter_args(%sum = %x) -> (f32) {
      %6 = affine.load %m[%j + symbol(%n) * 2, %i mod 3] : memref<?x?xf32>
      affine.yield %6 : f32
    } {note = "kept"}
    affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>(%i)[%n] {
      affine.store %x, %m[%i, 0] : memref<?x?xf32>
    }
    %7 = affine.if affine_set<(d0) : (d0 >= 0)>(%i) -> f32 {
      affine.yield %5 : f32
    } else {
      affine.yield %x : f32
    }
    %8 = affine.vector_load %m[%i, %i] : memref<?x?xf32>, vector<4xf32>
    affine.vector_store %8, %m[0, %i] : memref<?x?xf32>, vector<4xf32>
    affine.prefetch %m[%i, %i + 8], write, locality<2>, data : memref<?x?xf32>
  }
  %9:2 = affine.parallel (%p, %q) = (0, max(%n, 2)) to (min(symbol(%n), 5), 7) step (1, 2) reduce ("addf", "maximumf") -> (f32, f32) {
    affine.yield %x, %x : f32, f32
  }
  affine.parallel () = () to () {
  }
  return
}
