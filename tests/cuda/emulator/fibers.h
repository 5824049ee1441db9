// Runs the threads of one block as fibers, which take turns wherever CUDA's threads wait.
//
// The lanes of a warp form a ring. A lane that waits hands over to the next, so when its turn comes
// again all the others have arrived. At a barrier, a warp's last lane hands over to the next warp.
// Both orders are shuffled, so that a missing barrier gives a wrong result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>

static struct {
    unsigned x;
} threadIdx, blockIdx, blockDim, gridDim;

// Saves the registers that a call must keep, and goes on from where `next` was saved.
extern "C" __attribute__((visibility("hidden"))) void switch_stack(void** saved, void* next);
asm(R"(
    .pushsection .text
    .p2align 4
switch_stack:
    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
    ret
    .popsection
)");

namespace fibers {

constexpr unsigned WARP = 32, MOST_THREADS = 1024;
// An odd count of cache lines, so that the stacks' tops do not compete for one cache set.
constexpr size_t STACK_BYTES = 64 * 1024 + 5 * 64;
constexpr int SAVED_REGISTERS = 6;

enum Wait { SHUFFLE, BALLOT, WARP_BARRIER, BLOCK_BARRIER, EXIT };

// What the lanes of a warp hand each other. Two are used by turns, since the first lane may be at
// its next wait while the last still reads this one.
struct Exchange {
    uint64_t values[WARP];
    uint32_t votes;
};

alignas(64) static char stacks[MOST_THREADS][STACK_BYTES];
static void *saved[MOST_THREADS], *launcher;
static void (*kernel)();
static std::minstd_rand shuffler;
static unsigned lane_order[WARP], next_lane[WARP], warp_order[MOST_THREADS / WARP], warps_arrived;
static Exchange exchanges[2], *filling = exchanges, *filled = exchanges + 1;
static Wait warp_wait, block_wait;
static bool block_vote, block_result;
// Stands in for the clock: it counts the waits of whole warps.
static long long ticks;

[[noreturn]] static void fail(const char* why) {
    fprintf(stderr, "Emulated CUDA: %s (block %u, thread %u)\n", why, blockIdx.x, threadIdx.x);
    abort();
}

static unsigned first_thread() { return warp_order[warps_arrived] * WARP + lane_order[0]; }

// The thread to run once a whole warp has reached a barrier or its end.
static unsigned after_warp(Wait wait) {
    if (warps_arrived == 0) block_wait = wait;
    if (wait != block_wait) fail("some warps ended while others wait at a barrier");
    if (++warps_arrived == blockDim.x / WARP) {
        if (wait == EXIT) switch_stack(&saved[threadIdx.x], launcher);
        std::shuffle(warp_order, warp_order + warps_arrived, shuffler);
        warps_arrived = 0;
        block_result = block_vote;
        block_vote = false;
    }
    return first_thread();
}

static inline void wait_for(Wait wait) {
    unsigned self = threadIdx.x, lane = self % WARP, next = self - lane + next_lane[lane];
    if (lane == lane_order[0]) warp_wait = wait;
    if (wait != warp_wait) fail("the lanes of a warp wait for different things");
    if (lane == lane_order[WARP - 1]) {
        ticks++;
        std::swap(filling, filled);
        filling->votes = 0;
        if (wait >= BLOCK_BARRIER) next = after_warp(wait);
    }
    threadIdx.x = next;
    switch_stack(&saved[self], saved[next]);
}

static void thread_main() {
    kernel();
    wait_for(EXIT);
}

static void run_block(void (*body)()) {
    kernel = body;
    std::iota(lane_order, lane_order + WARP, 0);
    std::shuffle(lane_order, lane_order + WARP, shuffler);
    for (unsigned place = 0; place < WARP; place++)
        next_lane[lane_order[place]] = lane_order[(place + 1) % WARP];
    std::iota(warp_order, warp_order + blockDim.x / WARP, 0);
    std::shuffle(warp_order, warp_order + blockDim.x / WARP, shuffler);
    for (unsigned thread = 0; thread < blockDim.x; thread++) {
        // As if thread_main had been called, and were about to be returned to.
        void** top = (void**)(stacks[thread] + STACK_BYTES);
        top[-1] = nullptr;
        top[-2] = (void*)thread_main;
        saved[thread] = top - 2 - SAVED_REGISTERS;
    }
    warps_arrived = 0;
    threadIdx.x = first_thread();
    switch_stack(&launcher, saved[threadIdx.x]);
}

}  // namespace fibers
