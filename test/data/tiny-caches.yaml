# Caches this small make even a small kernel need blocking and packing.
extends: avx2
l1-bytes: 512
l2-bytes: 8192
