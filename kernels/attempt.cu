// One greedy pass in each block: each piece in turn takes the best of its lowest free positions.
//
// A block owns a board. When its attempt ends it takes the next from a queue, so memory limits
// only how many run at once. All state is in device memory, and a launch may end after any piece
// or obstacle.
#pragma once

#include "score.cu"

struct Rules {
    Terms weights;
    u32 candidates;
    int headroom, depth, alignment;
};

struct Attempt {
    IVec2 size;
    // Of the batch's obstacles and steps.
    Range obstacles, steps;
    Rules rules;
};

struct Outcome {
    u64 unplaced;
    int front;
    // The obstacles that are stamped, and then the steps that are taken.
    u32 done;
};

// The lowest row of one 64-cell column where a pose fits, and the first and last X there.
struct Ledge {
    int row;
    u16 left, right;
};

constexpr int NO_ROW = I32_MAX;
constexpr u32 NO_ATTEMPT = U32_MAX;

struct Queue {
    u32 taken, finished;
};

struct Batch {
    Sheet sheet;
    const Attempt* attempts;
    const Spot* obstacles;
    const Range* steps;
    // One for each step.
    Spot* spots;
    Outcome* outcomes;
    Queue* queue;
    // For each block, the attempt that it is in the middle of.
    u32* current;
    // For each class, the row below which its last pose found no room.
    PerBlock<int> floors;
    // For each pose of the piece in hand: the row that it climbs from, and a ledge for each column.
    PerBlock<int> first_rows;
    PerBlock<Ledge> ledges;
    PerBlock<u64> free_rows, free_columns;
    i64 cycles;
    ScoreTuning tuning;
    u32 count, classes;
};

// A position as one number that sorts by row, then by X.
constexpr u64 NO_CORNER = U64_MAX;
inline u64 corner_at(int row, int x) { return (u64)row << 20 | x; }
inline IVec2 position_of(u64 corner) { return {(int)(corner & 0xFFFFF), (int)(corner >> 20 & 0xFFFFF)}; }

// One warp finds the first corner from `least` on. Corners are the ends of the ledges up to
// `top_row`, but for an end that runs on into a column that is no higher.
inline u64 next_corner(const Ledge* ledges, int columns, int top_row, u64 least) {
    u64 next = NO_CORNER;
    for (int column = lane(); column < columns; column += LANES) {
        Ledge ledge = ledges[column];
        if (ledge.row > top_row) continue;
        auto offer = [&](int x, bool at_edge, int beside) {
            bool runs_on = at_edge && beside >= 0 && beside < columns && ledges[beside].row <= ledge.row;
            u64 corner = corner_at(ledge.row, column * WORD_CELLS + x);
            if (!runs_on && corner >= least) next = min(next, corner);
        };
        offer(ledge.left, ledge.left == 0, column - 1);
        offer(ledge.right, ledge.right == WORD_CELLS - 1, column + 1);
    }
    return over_lanes<Min>(next);
}

struct Placer {
    const Batch& batch;
    const Attempt& attempt;
    Board board;

    int columns() const { return (attempt.size.x + WORD_CELLS - 1) / WORD_CELLS; }
    const Pose& pose_of(Range poses, int index) const { return batch.sheet.poses[poses.start + index]; }
    // The centroid's height within the pose, in cells.
    static int lift(const Pose& pose) { return pose.centroid.y / SUBCELLS; }

    void begin() const {
        board.free_rows.reset();
        board.free_columns.reset();
        for (u32 index = threadIdx.x; index < batch.classes; index += blockDim.x)
            batch.floors.mine()[index] = 0;
        __syncthreads();
    }

    // The bits of the aligned positions among the 64 from `x`.
    u64 aligned(int x) const {
        int alignment = attempt.rules.alignment;
        if (alignment == 1) return U64_MAX;
        int first = (alignment - x % alignment) % alignment;
        u64 bits = first < WORD_CELLS ? 1ull << first : 0;
        for (int period = alignment; period < WORD_CELLS; period *= 2) bits |= bits << period;
        return bits;
    }

    // Sets the row that each pose climbs from, and returns the lowest centroid height there.
    int start_climbs(Range poses, bool hurried, int front) const {
        int lowest = NO_ROW;
        for (u32 index = threadIdx.x; index < poses.length(); index += blockDim.x) {
            const Pose& pose = pose_of(poses, index);
            int deepest = front - attempt.rules.depth - pose.size.y;
            int first_row = hurried ? max(batch.floors.mine()[pose.size_class], deepest) : 0;
            batch.first_rows.mine()[index] = first_row;
            if (pose.size.x <= attempt.size.x) lowest = min(lowest, first_row + lift(pose));
        }
        for (u32 index = threadIdx.x; index < poses.length() * columns(); index += blockDim.x) {
            batch.ledges.mine()[index] = {NO_ROW, 0, 0};
        }
        return over_block<Min>(lowest);
    }

    // Finds every column's ledge for every pose, up to `headroom` above the lowest centroid of all,
    // and returns that greatest centroid height. All poses climb abreast, 32 rows at a time.
    int find_ledges(Range poses, int height, int headroom) const {
        Ledge* ledges = batch.ledges.mine();
        const int columns = this->columns(), climbs = poses.length() * columns;
        int ceiling = attempt.size.y;
        for (; height <= ceiling; height += LANES) {
            for (int first = warp(); first < climbs; first += blockDim.x) {
                // Each lane prepares one pose in one column, and then the warp takes them in turn.
                int climb = first + lane() * warps(), index = climb / columns;
                int x = climb % columns * WORD_CELLS, row = 0, top_row = -1;
                if (climb < climbs && ledges[climb].row == NO_ROW) {
                    const Pose& pose = pose_of(poses, index);
                    IVec2 last = attempt.size - pose.size;
                    row = max(height - lift(pose), batch.first_rows.mine()[index]);
                    if (x <= last.x) top_row = min(last.y, min(ceiling, height + LANES - 1) - lift(pose));
                }
                for_lanes_where(row <= top_row, [&](int owner) {
                    const Pose& pose = pose_of(poses, from_lane(index, owner));
                    IVec2 corner = {from_lane(x, owner), from_lane(row, owner)};
                    u64 allowed = aligned(corner.x) & low_bits(attempt.size.x - pose.size.x - corner.x + 1);
                    int limit = min(from_lane(top_row, owner), ceiling - lift(pose));
                    const Span* spans = batch.sheet.spans + pose.rows.start;
                    Fit fit =
                        board.lowest_fit(corner, limit, allowed, spans, pose.rows.length(), pose.widest);
                    if (!fit.bits) return;
                    ceiling = min(ceiling, fit.row + lift(pose) + headroom);
                    u16 left = trailing_zeros(fit.bits), right = 63 - __clzll(fit.bits);
                    if (lane() == owner) ledges[climb] = {fit.row, left, right};
                });
            }
            ceiling = over_warps<Min>(ceiling);
        }
        return ceiling;
    }

    // The best position of any of `poses`. Of equal scores, the first pose and corner win.
    Spot choose(Range poses, bool hurried, int front) const {
        int headroom = (int)pose_of(poses, 0).root_area * attempt.rules.headroom / 16;
        int ceiling = find_ledges(poses, start_climbs(poses, hurried, front), headroom);
        // The climbs are over, so their memory is free.
        int* lowest_rows = batch.first_rows.mine();
        i64 best_score = I64_MAX;
        u64 best = NO_CORNER;
        for (u32 index = warp(); index < poses.length(); index += warps()) {
            const Pose& pose = pose_of(poses, index);
            const Ledge* ledges = batch.ledges.mine() + index * columns();
            int top_row = ceiling - lift(pose);
            u64 corner = next_corner(ledges, columns(), top_row, 0);
            if (lane() == 0) lowest_rows[index] = corner == NO_CORNER ? NO_ROW : position_of(corner).y;
            for (u32 tried = 0; tried < attempt.rules.candidates && corner != NO_CORNER; tried++) {
                Terms terms = measure(board, batch.sheet.spans, pose, position_of(corner), batch.tuning);
                i64 score = terms.weighted(attempt.rules.weights);
                if (score < best_score) best_score = score, best = (u64)index << 40 | corner;
                corner = next_corner(ledges, columns(), top_row, corner + 1);
            }
        }
        best = over_warps<Min>(over_warps<Min>(best_score) == best_score ? best : NO_CORNER);
        // In order, since poses may share a class.
        for (u32 index = 0; index < poses.length() && threadIdx.x == 0; index++) {
            const Pose& pose = pose_of(poses, index);
            int& floor = batch.floors.mine()[pose.size_class];
            floor = lowest_rows[index] != NO_ROW ? lowest_rows[index] : max(ceiling - lift(pose), floor);
        }
        __syncthreads();
        if (best == NO_CORNER) return {NO_POSE, {0, 0}};
        return {poses.start + (u32)(best >> 40), position_of(best)};
    }

    bool is_finished(const Outcome& outcome) const {
        return outcome.done == attempt.obstacles.length() + attempt.steps.length();
    }

    // The block must pass a barrier before the next call.
    void advance(Outcome& outcome) const {
        u32 next = outcome.done++, obstacles = attempt.obstacles.length();
        if (next < obstacles) board.occupy(batch.sheet, batch.obstacles[attempt.obstacles.start + next]);
        else place(attempt.steps.start + next - obstacles, outcome);
    }

    void place(u32 step, Outcome& outcome) const {
        Range poses = batch.steps[step];
        Spot spot;
        // Floors and depth only save time, so a piece fails an attempt only after a look without them.
        for (bool hurried = true;; hurried = false) {
            spot = choose(poses, hurried, outcome.front);
            if (spot.pose != NO_POSE || outcome.unplaced > 0 || !hurried) break;
        }
        if (spot.pose == NO_POSE) {
            outcome.unplaced += pose_of(poses, 0).area;
        } else {
            board.occupy(batch.sheet, spot);
            outcome.front = max(outcome.front, spot.at.y + batch.sheet.poses[spot.pose].size.y);
        }
        if (threadIdx.x == 0) batch.spots[step] = spot;
    }
};

// The bounds hold a thread to 64 registers, on which the host counts to fill a multiprocessor.
extern "C" __global__ void __launch_bounds__(512, 2) run_attempts(Batch batch) {
    const TimeSlice slice(batch.cycles);
    u32 index = batch.current[blockIdx.x];
    do {
        bool is_new = index == NO_ATTEMPT;
        if (is_new)
            index = over_warps<Min>(threadIdx.x == 0 ? atomicAdd(&batch.queue->taken, 1u) : NO_ATTEMPT);
        if (index >= batch.count) {
            index = NO_ATTEMPT;
            break;
        }
        const Attempt& attempt = batch.attempts[index];
        Board board = {{batch.free_rows.mine(), attempt.size},
                       {batch.free_columns.mine(), attempt.size.swapped()}};
        const Placer placer = {batch, attempt, board};
        if (is_new) placer.begin();
        Outcome outcome = is_new ? Outcome{0, 0, 0} : batch.outcomes[index];
        while (!placer.is_finished(outcome)) {
            placer.advance(outcome);
            if (slice.is_over()) break;
        }
        if (threadIdx.x == 0) batch.outcomes[index] = outcome;
        if (!placer.is_finished(outcome)) break;
        if (threadIdx.x == 0) atomicAdd(&batch.queue->finished, 1u);
        index = NO_ATTEMPT;
    } while (!slice.is_over());
    if (threadIdx.x == 0) batch.current[blockIdx.x] = index;
}
