# x86-64 with SSE4.2: Nehalem and later.
name: sse4
extends: scalar
architecture: x86-64
vector-bits: 128
l2-bytes: 262144
cpu-flags: [sse4_2]
detect: __builtin_cpu_supports("sse4.2")
header: nmmintrin.h
attribute: sse4.2
include: [portable, x86, lane-masks, sse4]
