// As much of CUDA C++ as the kernels use.
#pragma once

#include <cmath>

#include "fibers.h"

#define __global__
#define __shared__
#define __noinline__
#define __launch_bounds__(...)

template <class T> T min(T a, T b) { return b < a ? b : a; }
template <class T> T max(T a, T b) { return a < b ? b : a; }

inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
inline int __ffsll(unsigned long long bits) { return __builtin_ffsll(bits); }
inline int __clzll(unsigned long long bits) { return bits ? __builtin_clzll(bits) : 64; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }

inline int saturated(double whole) {
    return std::isnan(whole) ? 0 : std::clamp<double>(whole, INT32_MIN, INT32_MAX);
}
inline int __float2int_rd(float value) { return saturated(floorf(value)); }
inline int __float2int_ru(float value) { return saturated(ceilf(value)); }

// Only one fiber runs at a time, so these show no race: a real GPU's sanitizer must.
template <class T> T exchanged(T* address, T value) {
    std::swap(*address, value);
    return value;
}
template <class T> T atomicAdd(T* address, T value) {
    return exchanged(address, (T)((uint64_t)*address + value));
}
template <class T> T atomicAnd(T* address, T value) { return exchanged(address, *address & value); }
template <class T> T atomicOr(T* address, T value) { return exchanged(address, *address | value); }

static long long cycles_per_tick;
inline long long clock64() { return fibers::ticks * cycles_per_tick; }

inline void __syncwarp() { fibers::wait_for(fibers::WARP_BARRIER); }
inline void __syncthreads() { fibers::wait_for(fibers::BLOCK_BARRIER); }

inline bool __syncthreads_or(bool vote) {
    fibers::block_vote |= vote;
    __syncthreads();
    return fibers::block_result;
}

inline unsigned __ballot_sync(unsigned, bool vote) {
    fibers::filling->votes |= (unsigned)vote << threadIdx.x % fibers::WARP;
    fibers::wait_for(fibers::BALLOT);
    return fibers::filled->votes;
}

template <class T> inline T __shfl_sync(unsigned, T value, unsigned source) {
    memcpy(&fibers::filling->values[threadIdx.x % fibers::WARP], &value, sizeof value);
    fibers::wait_for(fibers::SHUFFLE);
    memcpy(&value, &fibers::filled->values[source % fibers::WARP], sizeof value);
    return value;
}

template <class T> inline T __shfl_xor_sync(unsigned lanes, T value, unsigned bits) {
    return __shfl_sync(lanes, value, threadIdx.x ^ bits);
}

template <class T> inline T __shfl_up_sync(unsigned lanes, T value, unsigned distance) {
    return __shfl_sync(lanes, value, threadIdx.x - (threadIdx.x % fibers::WARP < distance ? 0 : distance));
}
