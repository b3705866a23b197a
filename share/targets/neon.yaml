# Any 64-bit Arm processor. The numbers are those of a Neoverse N1.
name: neon
extends: scalar
architecture: aarch64
vector-bits: 128
registers: 32
has-fma: true
l1-bytes: 65536
l2-bytes: 1048576
cpu-flags: [asimd]
header: arm_neon.h
include: [portable, lane-masks, neon]
