/*
 * AVX-512 for processors without it: SIMDe, and lane by lane whatever SIMDe 0.7.4 lacks.
 * Names are defined in parentheses, so that SIMDe's macro wins wherever it has one.
 */
#pragma once

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/f16c.h>
#include <simde/x86/fma.h>

/* Its alias for this one takes the wrong arguments. */
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _MM_FROUND_NO_EXC 8
/* These vectors are in no register. */
#define __asm__(...)
#define __mmask8 uint8_t
#define __mmask16 uint16_t

#define LANES(vector, T) ((T *)&(vector))
#define COUNT(V, T) (int)(sizeof(V) / sizeof(T))

/* Sets the first `count` lanes of the result, and zeroes the others. */
#define LANEWISE(V, T, name, count, value, ...)                                                    \
    static inline V(name)(__VA_ARGS__)                                                             \
    {                                                                                              \
        V r = {0};                                                                                 \
        for (int i = 0; i < (count); i++)                                                          \
            LANES(r, T)[i] = (T)(value);                                                           \
        return r;                                                                                  \
    }

#define MASKED(mm, V, s, T)                                                                        \
    LANEWISE(V, T, mm##_maskz_loadu_##s, COUNT(V, T), on >> i & 1 ? ((const T *)from)[i] : 0,      \
             uint64_t on, const void *from)                                                        \
    static inline void(mm##_mask_storeu_##s)(void *to, uint64_t on, V v)                           \
    {                                                                                              \
        for (int i = 0; i < COUNT(V, T); i++)                                                      \
            if (on >> i & 1)                                                                       \
                ((T *)to)[i] = LANES(v, T)[i];                                                     \
    }

#define COMPARE(name, V, T, holds)                                                                 \
    static inline uint64_t(name)(V a, V b)                                                         \
    {                                                                                              \
        uint64_t on = 0;                                                                           \
        for (int i = 0; i < COUNT(V, T); i++)                                                      \
            on |= (uint64_t)(LANES(a, T)[i] holds LANES(b, T)[i]) << i;                            \
        return on;                                                                                 \
    }

#define BINARY(name, V, T, value) LANEWISE(V, T, name, COUNT(V, T), value, V a, V b)
#define A(T) LANES(a, T)[i]
#define B(T) LANES(b, T)[i]

#define ORDERED(mm, V, s, T)                                                                       \
    COMPARE(mm##_cmplt_##s##_mask, V, T, <)                                                        \
    COMPARE(mm##_cmple_##s##_mask, V, T, <=)                                                       \
    COMPARE(mm##_cmpgt_##s##_mask, V, T, >)                                                        \
    COMPARE(mm##_cmpge_##s##_mask, V, T, >=)                                                       \
    BINARY(mm##_max_##s, V, T, A(T) > B(T) ? A(T) : B(T))                                          \
    BINARY(mm##_min_##s, V, T, A(T) < B(T) ? A(T) : B(T))

#define INTEGERS(mm, V, n, S, U)                                                                   \
    MASKED(mm, V, epi##n, S)                                                                       \
    ORDERED(mm, V, epi##n, S)                                                                      \
    ORDERED(mm, V, epu##n, U)                                                                      \
    COMPARE(mm##_cmpeq_epi##n##_mask, V, S, ==)                                                    \
    COMPARE(mm##_cmpneq_epi##n##_mask, V, S, !=)                                                   \
    BINARY(mm##_mullo_epi##n, V, U, (uint64_t)A(U) * B(U))                                         \
    BINARY(mm##_sllv_epi##n, V, U, B(U) < n ? (uint64_t)A(U) << B(U) : 0)                          \
    BINARY(mm##_srav_epi##n, V, S, A(S) >> (B(U) < n ? B(U) : n - 1))                              \
    LANEWISE(V, S, mm##_srai_epi##n, COUNT(V, S), A(S) >> count, V a, int count)

/* As many lanes as both types have. */
#define CONVERT(name, V, T, W, F, value)                                                           \
    LANEWISE(V, T, name, COUNT(V, T) < COUNT(W, F) ? COUNT(V, T) : COUNT(W, F), value, W a)
#define CAST(name, V, T, W, F) CONVERT(name, V, T, W, F, A(F))
#define TRUNCATED(x, limit) (fabs(x) < (limit) ? (x) : -(limit))

#define GATHER(name, V, T, W, I)                                                                   \
    LANEWISE(V, T, name, COUNT(W, I),                                                              \
             on >> i & 1 ? *(const T *)((const char *)from + LANES(at, I)[i] * scale) : A(T), V a, \
             uint64_t on, W at, const void *from, int64_t scale)

/* The integer, float and double registers of one width, and the first two of half of it. */
#define WIDTH(mm, gather, VI, VF, VD, HI, HF)                                                      \
    INTEGERS(mm, VI, 8, int8_t, uint8_t)                                                           \
    INTEGERS(mm, VI, 16, int16_t, uint16_t)                                                        \
    INTEGERS(mm, VI, 32, int32_t, uint32_t)                                                        \
    INTEGERS(mm, VI, 64, int64_t, uint64_t)                                                        \
    MASKED(mm, VF, ps, float)                                                                      \
    MASKED(mm, VD, pd, double)                                                                     \
    CAST(mm##_cvtepi16_epi8, HI, int8_t, VI, int16_t)                                              \
    CAST(mm##_cvtepi32_epi8, __m128i, int8_t, VI, int32_t)                                         \
    CAST(mm##_cvtepi32_epi16, HI, int16_t, VI, int32_t)                                            \
    CAST(mm##_cvtepi64_epi32, HI, int32_t, VI, int64_t)                                            \
    CAST(mm##_cvtepi64_ps, HF, float, VI, int64_t)                                                 \
    CAST(mm##_cvtepu64_ps, HF, float, VI, uint64_t)                                                \
    CAST(mm##_cvtepi64_pd, VD, double, VI, int64_t)                                                \
    CAST(mm##_cvtepu64_pd, VD, double, VI, uint64_t)                                               \
    CONVERT(mm##_cvttpd_epu64, VI, uint64_t, VD, double,                                           \
            A(double) > -1 && A(double) < 0x1p64 ? (uint64_t)A(double) : UINT64_MAX)               \
    LANEWISE(VI, int64_t, mm##_maskz_cvttpd_epi64, COUNT(VD, double),                              \
             on >> i & 1 ? TRUNCATED(A(double), 0x1p63) : 0, uint64_t on, VD a)                    \
    GATHER(gather##_i32gather_epi32, VI, int32_t, VI, int32_t)                                     \
    GATHER(gather##_i32gather_ps, VF, float, VI, int32_t)                                          \
    GATHER(gather##_i64gather_epi32, HI, int32_t, VI, int64_t)                                     \
    GATHER(gather##_i64gather_ps, HF, float, VI, int64_t)                                          \
    GATHER(gather##_i64gather_epi64, VI, int64_t, VI, int64_t)                                     \
    GATHER(gather##_i64gather_pd, VD, double, VI, int64_t)

WIDTH(_mm, _mm_mmask, __m128i, __m128, __m128d, __m128i, __m128)
WIDTH(_mm256, _mm256_mmask, __m256i, __m256, __m256d, __m128i, __m128)
WIDTH(_mm512, _mm512_mask, __m512i, __m512, __m512d, __m256i, __m256)

#define MASKED_EXTREMES(mm, V, s, T)                                                               \
    LANEWISE(V, T, mm##_mask_max_##s, COUNT(V, T),                                                 \
             on >> i & 1 ? (A(T) > B(T) ? A(T) : B(T)) : LANES(other, T)[i], V other, uint64_t on, \
             V a, V b)                                                                             \
    LANEWISE(V, T, mm##_mask_min_##s, COUNT(V, T),                                                 \
             on >> i & 1 ? (A(T) < B(T) ? A(T) : B(T)) : LANES(other, T)[i], V other, uint64_t on, \
             V a, V b)

MASKED_EXTREMES(_mm, __m128, ps, float)
MASKED_EXTREMES(_mm, __m128d, pd, double)
MASKED_EXTREMES(_mm256, __m256, ps, float)
MASKED_EXTREMES(_mm256, __m256d, pd, double)

#define EXTEND(from, to, W)                                                                        \
    CAST(_mm512_cvtepi##from##_epi##to, __m512i, int##to##_t, W, int##from##_t)                    \
    CAST(_mm512_cvtepu##from##_epi##to, __m512i, int##to##_t, W, uint##from##_t)

EXTEND(8, 16, __m256i)
EXTEND(8, 32, __m128i)
EXTEND(8, 64, __m128i)
EXTEND(16, 32, __m256i)
EXTEND(16, 64, __m128i)
EXTEND(32, 64, __m256i)
CAST(_mm512_cvtepi32_ps, __m512, float, __m512i, int32_t)
CAST(_mm512_cvtepi32_pd, __m512d, double, __m256i, int32_t)
CAST(_mm512_cvtps_pd, __m512d, double, __m256, float)
CAST(_mm512_cvtpd_ps, __m256, float, __m512d, double)
CAST(_mm512_zextps256_ps512, __m512, float, __m256, float)
CAST(_mm512_zextpd256_pd512, __m512d, double, __m256d, double)
CAST(_mm512_zextsi256_si512, __m512i, int32_t, __m256i, int32_t)
CONVERT(_mm512_cvttps_epi32, __m512i, int32_t, __m512, float, TRUNCATED(A(float), 0x1p31))
CONVERT(_mm512_cvttpd_epi32, __m256i, int32_t, __m512d, double, TRUNCATED(A(double), 0x1p31))
LANEWISE(__m256, float, _mm512_extractf32x8_ps, 8, LANES(a, float)[8 * half + i], __m512 a,
         int half)
LANEWISE(__m256i, int32_t, _mm512_extracti32x8_epi32, 8, LANES(a, int32_t)[8 * half + i], __m512i a,
         int half)
LANEWISE(__m512, float, _mm512_cvtph_ps, 16, simde_float16_to_float32(A(simde_float16)), __m256i a)

static inline __m256i(_mm512_cvtps_ph)(__m512 a, int rounding)
{
    (void)rounding;
    return _mm256_set_m128i(_mm256_cvtps_ph(LANES(a, __m256)[1], 0),
                            _mm256_cvtps_ph(LANES(a, __m256)[0], 0));
}

static inline float(_mm512_cvtss_f32)(__m512 a)
{
    return LANES(a, float)[0];
}

static inline double(_mm512_cvtsd_f64)(__m512d a)
{
    return LANES(a, double)[0];
}

/* SIMDe's own forms of these round otherwise than the instructions. */
#define ROUNDED(x, mode)                                                                           \
    (mode == 0 ? nearbyint(x) : mode == 1 ? floor(x) : mode == 2 ? ceil(x) : trunc(x))
#define EXACT(name, V, T, fused)                                                                   \
    LANEWISE(V, T, fmadd_##name, COUNT(V, T), fused(A(T), B(T), LANES(c, T)[i]), V a, V b, V c)    \
    LANEWISE(V, T, round_##name, COUNT(V, T), ROUNDED(A(T), how % 4), V a, int how)

#define SINGLE_ONLY(mm, name, V)                                                                   \
    LANEWISE(V, float, scalef_##name, COUNT(V, float), A(float) * exp2(B(float)), V a, V b)        \
    LANEWISE(V, float, mm##_rsqrt14_ps, COUNT(V, float), 1.00005 / sqrt(A(float)), V a)

SINGLE_ONLY(_mm, f32x4, __m128)
SINGLE_ONLY(_mm256, f32x8, __m256)
SINGLE_ONLY(_mm512, f32x16, __m512)

EXACT(f32x4, __m128, float, fmaf)
EXACT(f32x8, __m256, float, fmaf)
EXACT(f32x16, __m512, float, fmaf)
EXACT(f64x2, __m128d, double, fma)
EXACT(f64x4, __m256d, double, fma)
EXACT(f64x8, __m512d, double, fma)
