// How good a free position is for a piece. Lower is better. One warp measures one position.
#pragma once

#include "board.cu"

// The tuning constants of score.rs.
struct ScoreTuning {
    u32 contact_cells;
    u32 sampled_spans;
};

struct Terms {
    int area, waste, perimeter, contact;

    i64 weighted(Terms weights) const {
        return (i64)area * weights.area + (i64)waste * weights.waste + (i64)perimeter * weights.perimeter -
               (i64)contact * weights.contact;
    }
};

// Sums over the sampled spans of the free cells beyond their two ends, up to 64 each.
struct Gaps {
    u32 before, open, touching;
};

// This lane's part of the sums.
inline Gaps gaps(BitGrid free, const Span* spans, Range range, IVec2 at, u32 step, u32 open_cells,
                 u32 contact_cells) {
    Gaps sums = {0, 0, 0};
    for (u32 index = range.start + lane() * step; index < range.end; index += LANES * step) {
        Span span = spans[index];
        u32 before = leading_ones(free.window(at.x + span.start - 64, at.y + span.line));
        u32 after = trailing_ones(free.window(at.x + span.end, at.y + span.line));
        sums.before += before;
        sums.open += min(before, open_cells) + min(after, open_cells);
        sums.touching += 2 * contact_cells - min(before, contact_cells) - min(after, contact_cells);
    }
    return sums;
}

inline Terms measure(const Board& board, const Span* spans, const Pose& pose, IVec2 at, ScoreTuning tuning) {
    u32 size = pose.root_area, contact_cells = tuning.contact_cells;
    u32 open_cells = clamp(size / 3, 2 * contact_cells, 64u);
    u32 step = 1 + pose.perimeter() / (4 * tuning.sampled_spans);
    Gaps across = gaps(board.free_rows, spans, pose.rows, at, step, open_cells, contact_cells);
    Gaps upright =
        gaps(board.free_columns, spans, pose.columns, at.swapped(), step, open_cells, contact_cells);
    u32 ends = 2 * ((pose.rows.length() + step - 1) / step + (pose.columns.length() + step - 1) / step);
    auto share = [&](u32 sum, u32 most) {
        return (int)((u64)over_lanes<Sum>(sum) * size * SUBCELLS / (ends * most));
    };
    return {
        at.y * SUBCELLS + pose.centroid.y,
        (int)(over_lanes<Sum>(upright.before) * step * SUBCELLS / size),
        share(across.open + upright.open, open_cells),
        share(across.touching + upright.touching, contact_cells),
    };
}
