# 64-bit Arm with SVE, of any vector length. Fixed vectors use the first 128 bits of a register.
name: sve
extends: neon
has-mask-registers: true
cpu-flags: [asimd, sve]
detect: getauxval(AT_HWCAP) & HWCAP_SVE
header: arm_sve.h
attribute: +sve
include: [portable, sve]
