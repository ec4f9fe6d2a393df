// The three targets: a CUDA device, the host CPU, and the device's code
// emulated on the host.
#pragma once

#ifdef __CUDACC__
#define HG_CUDA 1
#define HG_INLINE __device__ __forceinline__
#define HG_CALLED __device__ __noinline__
#define HG_CONSTANT static __constant__ const
#define HG_FOLDED static __device__ constexpr
#define HG_UNROLL _Pragma("unroll")
#define HG_ROLLED _Pragma("unroll 1")
#elif defined(HG_EMULATED)
#define HG_INLINE inline
#define HG_CALLED __attribute__((noinline))
#define HG_CONSTANT static const
#define HG_FOLDED static constexpr
#define HG_UNROLL
#define HG_ROLLED
#else
#define HG_HOST 1
#define HG_INLINE inline __attribute__((always_inline))
#define HG_CALLED __attribute__((noinline))
#define HG_CONSTANT static const
#define HG_UNROLL _Pragma("GCC unroll 32")
#define HG_ROLLED
#endif

namespace hg {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i32 = int;
using i64 = long long;

}  // namespace hg
