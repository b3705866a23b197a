# Any machine: plain C with no intrinsics. ir-target(5) describes the keys.
name: scalar
vector-bits: 0
registers: 16
has-fma: false
has-mask-registers: false
fma-per-cycle: 2
fma-latency: 4
loads-per-cycle: 2
l1-bytes: 32768
l2-bytes: 524288
l3-bytes: 8388608
line-bytes: 64
