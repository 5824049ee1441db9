// Reduces the outcomes of a round to its best attempt, as src/shape/engine.rs does.
#pragma once

#include "attempt.cu"

struct Contest {
    const Outcome* outcomes;
    u64* winner;
    u64 count;
};

// One block finds the first attempt of least rank.
extern "C" __global__ void find_best_attempt(Contest contest) {
    u64 unplaced = U64_MAX, front_and_index = U64_MAX;
    for (u32 index = threadIdx.x; index < contest.count; index += blockDim.x) {
        Outcome outcome = contest.outcomes[index];
        u64 rest = (u64)outcome.front << 32 | index;
        if (outcome.unplaced < unplaced || (outcome.unplaced == unplaced && rest < front_and_index)) {
            unplaced = outcome.unplaced, front_and_index = rest;
        }
    }
    u64 best = over_block<Min>(over_block<Min>(unplaced) == unplaced ? front_and_index : U64_MAX);
    if (threadIdx.x == 0) *contest.winner = best & U32_MAX;
}
