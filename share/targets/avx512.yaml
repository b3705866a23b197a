# x86-64 with AVX-512: Skylake-SP, Zen 4 and later.
name: avx512
extends: avx2
vector-bits: 512
registers: 32
has-mask-registers: true
l2-bytes: 1048576
l3-bytes: 16777216
cpu-flags: [avx512f, avx512vl, avx512bw, avx512dq, fma, f16c]
detect: __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
  __builtin_cpu_supports("avx512dq")
attribute: avx512f,avx512vl,avx512bw,avx512dq,fma,f16c
include: [portable, x86, avx, avx512]
