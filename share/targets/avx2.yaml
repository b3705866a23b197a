# x86-64 with AVX2 and FMA: Haswell, Zen and later.
name: avx2
extends: scalar
vector-bits: 256
registers: 16
has-fma: true
cpu-flags: [avx2, fma]
header: immintrin.h
attribute: avx2,fma
include: [x86, avx2]
