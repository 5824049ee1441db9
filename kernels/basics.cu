// Numbers, and the ways in which the threads of a warp or a block combine them.
#pragma once

using i16 = short;
using u16 = unsigned short;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

constexpr int I32_MAX = 0x7FFFFFFF;
constexpr i64 I64_MAX = 0x7FFFFFFFFFFFFFFF;
constexpr u32 U32_MAX = ~0u;
constexpr u64 U64_MAX = ~0ull;

template <class T> struct Pair {
    T x, y;

    T operator[](int axis) const { return axis ? y : x; }
    void set(int axis, T value) { *this = axis ? Pair{x, value} : Pair{value, y}; }
    Pair swapped() const { return {y, x}; }
    Pair operator+(Pair other) const { return {x + other.x, y + other.y}; }
    Pair operator-(Pair other) const { return {x - other.x, y - other.y}; }
    bool operator==(Pair other) const { return x == other.x && y == other.y; }
};
using IVec2 = Pair<int>;
using Vec2 = Pair<float>;

struct Range {
    u32 start, end;

    u32 length() const { return end - start; }
};

// An array cut into one equal part for each block.
template <class T> struct PerBlock {
    T* first;
    u64 each;

    T* mine() const { return first + blockIdx.x * each; }
};

template <class T> T clamp(T value, T least, T most) { return min(max(value, least), most); }
inline int trailing_zeros(u64 bits) { return bits ? __ffsll(bits) - 1 : 64; }
inline int trailing_ones(u64 bits) { return trailing_zeros(~bits); }
inline int leading_ones(u64 bits) { return __clzll(~bits); }

// The bits below `count`, which may be out of range.
inline u64 low_bits(int count) { return count <= 0 ? 0 : U64_MAX >> max(64 - count, 0); }

struct Min {
    template <class T> T operator()(T a, T b) const { return min(a, b); }
};
struct Max {
    template <class T> T operator()(T a, T b) const { return max(a, b); }
};
struct Sum {
    template <class T> T operator()(T a, T b) const { return a + b; }
};
struct And {
    template <class T> T operator()(T a, T b) const { return a & b; }
};

// Every thread of the warp, or of the block, must reach each call below together.

constexpr int LANES = 32;
constexpr u32 ALL_LANES = U32_MAX;

inline int lane() { return threadIdx.x % LANES; }
inline int warp() { return threadIdx.x / LANES; }
inline int warps() { return blockDim.x / LANES; }

inline u32 lanes_where(bool condition) { return __ballot_sync(ALL_LANES, condition); }
inline int first_lane(u32 lanes) { return __ffs(lanes) - 1; }
template <class T> T from_lane(T value, int source) { return __shfl_sync(ALL_LANES, value, source); }

// The whole warp visits each lane where `condition` holds, in order.
template <class Visit> void for_lanes_where(bool condition, Visit visit) {
    for (u32 lanes = lanes_where(condition); lanes; lanes &= lanes - 1) visit(first_lane(lanes));
}

// Each lane tests some of the indices below `count`, and the whole warp visits those that pass, in order.
template <class Test, class Visit> void for_indices_where(int count, Test test, Visit visit) {
    for (int first = 0; first < count; first += LANES) {
        int index = first + lane();
        for_lanes_where(index < count && test(index), [&](int owner) { visit(first + owner); });
    }
}

template <class Combine, class T> T over_lanes(T value) {
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        value = Combine()(value, __shfl_xor_sync(ALL_LANES, value, distance));
    }
    return value;
}

// The sum of the values of the lanes below this one.
template <class T> T sum_before(T value) {
    T sum = value;
    for (int distance = 1; distance < LANES; distance *= 2) {
        T below = __shfl_up_sync(ALL_LANES, sum, distance);
        if (lane() >= distance) sum += below;
    }
    return sum - value;
}

// A word for each warp, unless a kernel asks for more.
extern __shared__ u64 shared_words[];

// Combines the values of each warp's first lane. It is also a barrier for the block.
template <class Combine, class T> T over_warps(T value) {
    T* values = (T*)shared_words;
    if (lane() == 0) values[warp()] = value;
    __syncthreads();
    value = values[0];
    for (int other = 1; other < warps(); other++) value = Combine()(value, values[other]);
    __syncthreads();
    return value;
}

template <class Combine, class T> T over_block(T value) {
    return over_warps<Combine>(over_lanes<Combine>(value));
}

// A block's share of a launch. Where it ends never changes a result: the next launch goes on.
struct TimeSlice {
    i64 end;

    explicit TimeSlice(i64 cycles) : end(clock64() + cycles) {}
    // It is also a barrier for the block.
    bool is_over() const { return __syncthreads_or(clock64() > end); }
};
