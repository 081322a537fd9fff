/* Chooses a kernel table. A back end is offered only if the CPU has every feature that the build
 * enables for its files, and the OS saves the registers. */
#include "kernels/kernels.h"

#ifdef DL_X86
#include <cpuid.h>

#define HAS(word, bits) (((word) & (bits)) == (bits))

enum {
    SAVES_YMM = 0x06, /* XCR0: SSE and AVX state */
    SAVES_ZMM = 0xe6  /* also the mask registers and both parts of the ZMM state */
};

/* The best back end that can run. Each needs all that the one before it needs. */
static dl_backend best_x86(void)
{
    unsigned eax, ebx, ecx, edx, xcr0;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) ||
        !HAS(ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_AES |
                      bit_OSXSAVE | bit_AVX))
        return DL_BACKEND_REF;
    __asm__ volatile("xgetbv" : "=a"(xcr0), "=d"(edx) : "c"(0));
    if (!HAS(xcr0, SAVES_YMM) || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) ||
        !HAS(ebx, bit_AVX2 | bit_BMI | bit_BMI2))
        return DL_BACKEND_REF;
#ifdef DL_EMULATE_AVX512
    return DL_BACKEND_AVX512_IFMA;
#endif
    if (!HAS(xcr0, SAVES_ZMM) ||
        !HAS(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL))
        return DL_BACKEND_AVX2;
    if (!HAS(ebx, bit_AVX512IFMA) || !HAS(ecx, bit_AVX512VNNI | bit_AVX512VBMI | bit_AVX512VBMI2))
        return DL_BACKEND_AVX512;
    return DL_BACKEND_AVX512_IFMA;
}

/* Of the tables that need IFMA, the one whose Keccak suits this CPU. */
static dl_backend best_with_ifma(void)
{
    enum { ZEN_5 = 26 };
    unsigned eax, ebx, ecx, edx;
    if (!__get_cpuid(0, &eax, &ebx, &ecx, &edx) || ebx != signature_AMD_ebx ||
        !__get_cpuid(1, &eax, &ebx, &ecx, &edx))
        return DL_BACKEND_AVX512_IFMA;
    const unsigned family = (eax >> 8 & 15) + (eax >> 20 & 255);
    return family >= ZEN_5 ? DL_BACKEND_AVX512_ZEN5 : DL_BACKEND_AVX512_ZEN4;
}
#endif

#ifdef DL_NEON
#include "kernels/neon/neon.h"

#if __STDC_HOSTED__ && defined(__linux__)
#include <sys/auxv.h>

enum { AES = 1 << 3, SHA3 = 1 << 17 }; /* of AT_HWCAP */

static int has(unsigned long feature)
{
    return (getauxval(AT_HWCAP) & feature) != 0;
}
#elif __STDC_HOSTED__ && defined(__APPLE__)
#include <sys/sysctl.h>

enum { AES, SHA3 };

/* Every Apple CPU with AArch64 has AES. */
static int has(int feature)
{
    int present = 0;
    size_t bytes = sizeof present;
    return feature == AES ||
           (!sysctlbyname("hw.optional.armv8_2_sha3", &present, &bytes, NULL, 0) && present);
}
#else
enum { AES, SHA3 };

/* With no OS to ask, the CPU is the one that the compiler was told of. */
static int has(int feature)
{
    int present[2] = {0};
#if defined(__ARM_FEATURE_AES) || defined(__ARM_FEATURE_CRYPTO)
    present[AES] = 1;
#endif
#ifdef __ARM_FEATURE_SHA3
    present[SHA3] = 1;
#endif
    return present[feature];
}
#endif

static dl_backend best_neon(void)
{
    return !has(AES) ? DL_BACKEND_NEON : has(SHA3) ? DL_BACKEND_NEON_SHA3 : DL_BACKEND_NEON_AES;
}
#endif

dl_backend dl_best_backend(void)
{
#ifdef DL_X86
    const dl_backend best = best_x86();
    return best == DL_BACKEND_AVX512_IFMA ? best_with_ifma() : best;
#elif defined(DL_NEON)
    return best_neon();
#elif defined(DL_ARMV7EM)
    return DL_BACKEND_ARMV7EM;
#else
    return DL_BACKEND_REF;
#endif
}

const dl_kernels *dl_backend_kernels(dl_backend backend)
{
    switch (backend) {
    case DL_BACKEND_REF:
        return &dl_kernels_ref;
    case DL_BACKEND_REF_PLAIN:
        return &dl_kernels_ref_plain;
#ifdef DL_ARMV7EM
    case DL_BACKEND_ARMV7EM:
        return &dl_kernels_armv7em;
#endif
#ifdef DL_X86
    case DL_BACKEND_AVX2:
        return best_x86() >= backend ? &dl_kernels_avx2 : NULL;
    case DL_BACKEND_AVX512:
        return best_x86() >= backend ? &dl_kernels_avx512 : NULL;
    case DL_BACKEND_AVX512_IFMA:
        return best_x86() >= backend ? &dl_kernels_avx512_ifma : NULL;
    case DL_BACKEND_AVX512_ZEN4:
        return best_x86() >= DL_BACKEND_AVX512_IFMA ? &dl_kernels_avx512_zen4 : NULL;
    case DL_BACKEND_AVX512_ZEN5:
        return best_x86() >= DL_BACKEND_AVX512_IFMA ? &dl_kernels_avx512_zen5 : NULL;
#endif
#ifdef DL_NEON
    case DL_BACKEND_NEON:
        return &dl_kernels_neon;
    case DL_BACKEND_NEON_AES:
        return best_neon() >= backend ? &dl_kernels_neon_aes : NULL;
    case DL_BACKEND_NEON_SHA3:
        return best_neon() >= backend ? &dl_kernels_neon_sha3 : NULL;
#endif
    default:
        return NULL;
    }
}
