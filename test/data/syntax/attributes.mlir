module {
  func.func private @integers() attributes {a.a = [1, -9223372036854775808, -1 : i8, 255 : ui8, -4 : si3, 7 : index, true]}
  func.func private @floats() attributes {a.a = [1.000000e-01 : f32, 3.14159274 : f32, 1.67772160e+07 : f32, 0.30000000000000004, -0.000000e+00, 1.401298e-45 : f32, 6.550400e+04 : f16, 1.007812e+00 : bf16]}
  func.func private @not_finite() attributes {a.a = [0xFF800000 : f32, 0x7FC00001 : f32, 0x7FF0000000000000 : f64, 0x7E00 : f16]}
  func.func private @others() attributes {a.a = [unit, "a\0A\22\\\C3\A9\00z", @a::@"b c", {flag, "key 1" = 1 : i64}, (i1) -> (i2, i3)]}
  func.func private @arrays() attributes {a.a = array<i1: true, false>, a.b = array<f32: 1.500000e+00>, a.c = array<i8>, a.d = array<i64: -1, 2>}
  func.func private @elements() attributes {a.a = dense<[[1, 2], [3, -4]]> : tensor<2x2xi4>, a.b = dense<> : tensor<2x0xf32>, a.c = dense<true> : vector<3xi1>, a.d = dense<1.000000e+00> : tensor<f16>}
  func.func private @resources() attributes {a.a = dense_resource<weights> : tensor<2xf32>, a.b = dense_resource<__elided__> : tensor<9xf32>}
  func.func private @maps() attributes {a.a = affine_map<(d0, d1)[s0] -> (d0 - d1 * 2 - 3, -d0, d0 - (d1 + s0), ((d0 + 1) floordiv 2) * 3, -(d0 mod s0), d1 ceildiv 4, d0 * -2)>, a.b = affine_set<(d0)[s0] : (d0 - 10 >= 0, s0 == 0)>}
  func.func private @types(tensor<0x4x?xbf16>, tensor<*xf64>, tensor<2xi8, "encoding">, vector<f32>, vector<2x[4]xi1>, memref<*xf32, 1>, memref<2xvector<4xf32>>)
  func.func private @layouts(memref<?x4xf32, strided<[?, -1], offset: ?>, 3>, memref<4xf32, affine_map<(d0) -> (d0 * 2)>>)
  func.func private @foreign(!other.type<"a>b", (i32) -> i32>) attributes {a.a = #other.attr<x = [1, 2], y = {z}>, a.b = #vector.kind<add>}
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000000803F00000040"
    }
  }
#-}
