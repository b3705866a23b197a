# x86-64 with AVX2, FMA and F16C: Haswell, Zen and later.
name: avx2
extends: scalar
architecture: x86-64
vector-bits: 256
has-fma: true
cpu-flags: [avx2, fma, f16c]
# Clang cannot ask for F16C, which is older than the other two.
detect: __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")
header: immintrin.h
attribute: avx2,fma,f16c
include: [portable, x86, lane-masks, sse4, avx, avx2]
