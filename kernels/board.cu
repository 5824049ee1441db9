// The free cells of one attempt. A warp tests 64 x 32 positions at once, a row in each lane.
//
// board.rs keeps a table for each length of span. Here there is only the plain one, since
// thousands of boards share the caches and a GPU has shifts to spare.
#pragma once

#include "sheet.cu"

constexpr int WORD_CELLS = 64;

// A bit for each cell, with a word of zeros on either side of every line.
struct BitGrid {
    // Words of one 64-cell column lie together, so a warp's loads do too.
    u64* words;
    IVec2 size;

    u64* word(int x, int line) const { return words + (((x + WORD_CELLS) >> 6) * size.y + line); }

    // The whole block sets every cell.
    void reset() const {
        for (int x = (warp() - 1) * WORD_CELLS; x <= size.x + WORD_CELLS; x += warps() * WORD_CELLS) {
            u64 bits = x < 0 ? 0 : low_bits(size.x - x);
            for (int line = lane(); line < size.y; line += LANES) *word(x, line) = bits;
        }
    }

    // The 64 bits of a line from `x`, which may be as low as -64.
    u64 window(int x, int line) const {
        const u64* low = word(x, line);
        return low[0] >> (x & 63) | low[size.y] << 1 << (63 - (x & 63));
    }

    // The whole block clears the spans, moved by `at`. They may reach off the grid.
    void clear(const Span* spans, Range range, IVec2 at) const {
        for (u32 index = range.start + threadIdx.x; index < range.end; index += blockDim.x) {
            Span span = spans[index];
            int line = at.y + span.line, start = max(at.x + span.start, 0);
            int end = min(at.x + span.end, size.x);
            if (line < 0 || line >= size.y) continue;
            for (int x = start & -WORD_CELLS; x < end; x += WORD_CELLS) {
                atomicAnd(word(x, line), low_bits(start - x) | ~low_bits(end - x));
            }
        }
    }

    // Those of the `live` positions, 64 in a row from `corner`, where all of `span` is set.
    u64 sieve(u64 live, IVec2 corner, Span span) const {
        if (!live) return 0;
        int x = corner.x + span.start, length = span.end - span.start;
        const u64* next = word(x, corner.y + span.line) + size.y;
        u64 following = *next;
        // A taken cell among the first 64 rules out the positions just before it.
        u64 taken = ~(next[-size.y] >> (x & 63) | following << 1 << (63 - (x & 63)));
        int reach = min(length, WORD_CELLS), smeared = 1;
        for (; 2 * smeared <= reach; smeared *= 2) taken |= taken >> smeared;
        live &= ~(taken | taken >> (reach - smeared));
        if (!live) return 0;
        // The first taken cell after those rules out all positions from which the span reaches it.
        int distance = WORD_CELLS - (x & 63);
        following |= (1ull << (x & 63)) - 1;
        for (; following == U64_MAX && distance < length; distance += WORD_CELLS) {
            following = *(next += size.y);
        }
        return live & low_bits(distance + trailing_ones(following) - length + 1);
    }
};

// The lowest row of one 64-cell column where a pose fits, and a bit for each X at which it does.
struct Fit {
    int row;
    u64 bits;
};

struct Board {
    BitGrid free_rows;
    // The free cells again, with columns as lines, for measuring gaps up and down.
    BitGrid free_columns;

    void occupy(const Sheet& sheet, Spot spot) const {
        const Pose& pose = sheet.poses[spot.pose];
        free_rows.clear(sheet.spans, pose.rows, spot.at);
        free_columns.clear(sheet.spans, pose.columns, spot.at.swapped());
    }

    // One warp finds the lowest fit at one of the `allowed` X, in the 32 rows from `corner` but
    // not above `top_row`. It has no bits if there is none.
    //
    // It takes turns. A row in each lane tests one span, which rules out most rows. Then a span in
    // each lane tests the lowest row left, and a span that fails there is the next for all rows.
    Fit lowest_fit(IVec2 corner, int top_row, u64 allowed, const Span* spans, int count, int widest) const {
        const IVec2 own_row = {corner.x, corner.y + lane()};
        const int passes = (count + LANES - 1) / LANES;
        u64 live = free_rows.sieve(own_row.y <= top_row ? allowed : 0, own_row, spans[widest]);
        for (int culprit = 0;;) {
            live = free_rows.sieve(live, own_row, spans[culprit]);
            u32 live_rows = lanes_where(live != 0);
            if (!live_rows) return {0, 0};
            int lowest = first_lane(live_rows);
            Fit fit = {corner.y + lowest, from_lane(live, lowest)};
            for (int pass = 0; pass < passes && fit.bits; pass++) {
                int index = min(lane() * passes + pass, count - 1);
                u64 left = free_rows.sieve(fit.bits, {corner.x, fit.row}, spans[index]);
                u32 objecting = lanes_where(left != fit.bits);
                if (!objecting) continue;
                u32 fatal = lanes_where(left == 0);
                culprit = min(first_lane(fatal ? fatal : objecting) * passes + pass, count - 1);
                fit.bits = fatal ? 0 : over_lanes<And>(left);
            }
            if (fit.bits) return fit;
            if (lane() == lowest) live = 0;
        }
    }
};
