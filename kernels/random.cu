// The twin of src/random.rs.
#pragma once

#include "basics.cu"

// A SplitMix64 stream.
struct Random {
    u64 state;

    u64 bits() {
        state += 0x9E3779B97F4A7C15;
        u64 mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9;
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
        return mixed ^ mixed >> 31;
    }

    u32 below(u32 bound) { return (bits() >> 32) * bound >> 32; }
};
