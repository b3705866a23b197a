# AVX-512 on any x86-64 processor. Compile with -Itest/helpers -fno-strict-aliasing -Wno-psabi.
extends: avx512
header: emulated-avx512.h
attribute: sse2
tables:
  float:
    vector.fma: fmadd_${name}($0, $1, $2)
    round: round_${name}($0, $1)
  f32:
    scaled arith.mulf: scalef_${name}($0, $1)
