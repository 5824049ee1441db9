// Shrinks the board under a finished layout, then removes the overlaps by guided local search.
//
// A block of one warp runs its chains in turn. Every lane makes the same decisions from the same
// random numbers, and the lanes share only the loops over pieces, spans and positions.
#pragma once

#include "overlap.cu"
#include "random.cu"

// The tuning constants of repair.rs.
struct RepairTuning {
    int descent_slides, reach, nudges, nudge_cells;
    int jumps, turns_in_place, jump_lines, promising;
    int least_gain, further_gain, decay_shift, least_weight, most_weight;
};

constexpr int WHOLE_BOARD = 1 << 15;

struct Proportions {
    IVec2 shares, extra;

    IVec2 board(int side) const {
        return {(shares.x * side + extra.x) >> 16, (shares.y * side + extra.y) >> 16};
    }
};

enum Stage : u32 { FRESH, RUNNING, FINISHED };

// All that lasts from one launch to the next, besides the course's arrays.
struct Chain {
    int best_side, side;
    u64 least_overlap;
    Random random;
    u64 work;
    // The pieces of this sweep that are still to be improved.
    u32 queued;
    Stage stage;
};

struct Course {
    Sheet sheet;
    Strips strips;
    Chain* chains;
    // `spot_count` for each chain.
    Spot *best, *spots;
    PerBlock<int> weights;
    PerBlock<Placed> placed;
    PerBlock<u32> overlaps, totals, queue;
    // Empty if the bends are in shared memory.
    PerBlock<int> bends;
    u64 work;
    i64 cycles;
    Proportions proportions;
    RepairTuning tuning;
    int least_side, bend_count;
    // The spots after the pieces' are walls, which never move.
    int pieces, spot_count, chain_count;
};

// A position with its weighted overlap.
struct Choice {
    i64 cost;
    Spot spot;
};

struct Search {
    const Course& course;
    const RepairTuning& tuning;
    const int count;
    Chain chain;
    IVec2 board;
    Spot *best_spots, *spots;
    Placed* placed;
    int* weights;
    // The cells that each pair shares, both ways round, and each piece's sum of them.
    u32 *overlaps, *totals;
    Profile profile;

    const Pose& pose_of(u32 pose) const { return course.sheet.poses[pose]; }
    Placed placed_at(Spot spot) const { return {spot, spot.at + pose_of(spot.pose).size}; }
    // The highest position of `pose`; negative if it does not fit the board.
    IVec2 last(u32 pose) const { return board - pose_of(pose).size; }
    int reach(u32 pose) const {
        return 2 + (pose_of(pose).size.x + pose_of(pose).size.y) * tuning.reach / 32;
    }

    void put(int piece, Spot spot) {
        const Placed moved = placed_at(spot);
        u32 total = 0;
        __syncwarp();
        for (int index = lane(); index - lane() < count; index += LANES) {
            bool other = index < count && index != piece;
            bool near = other && moved.meets_along(placed[index], 0) && moved.meets_along(placed[index], 1);
            u32 cells = 0;
            for_lanes_where(near, [&](int owner) {
                u32 shared = course.strips.shared_cells(spot, placed[index - lane() + owner].spot);
                if (lane() == owner) cells = shared;
                total += shared;
            });
            if (!other) continue;
            totals[index] += cells - overlaps[piece * count + index];
            overlaps[piece * count + index] = overlaps[index * count + piece] = cells;
        }
        if (lane() == 0) placed[piece] = moved, totals[piece] = total;
        __syncwarp();
        chain.work += count + moved.end.y - spot.at.y;
    }

    // The best position within `reach` of `spot` along `axis`.
    __noinline__ Choice slide(int piece, Spot spot, int axis, int reach) {
        int now = spot.at[axis];
        int stride = reach == WHOLE_BOARD ? 1 + pose_of(spot.pose).size[1 - axis] / tuning.jump_lines : 1;
        Line line = {placed_at(spot), axis, max(now - reach, 0), min(now + reach, last(spot.pose)[axis]),
                     stride};
        Least least = profile.least(course.strips, line, placed, weights + piece * count, count);
        spot.at.set(axis, least.at);
        chain.work += least.work;
        return {least.cost * stride, spot};
    }

    // Slides along each axis in turn while that helps.
    Choice descend(int piece, Choice best, int axis) {
        for (int slides = 0; slides < tuning.descent_slides && best.cost != 0; slides++) {
            Choice next = slide(piece, best.spot, axis, reach(best.spot.pose));
            if (next.cost >= best.cost) break;
            best = next, axis = 1 - axis;
        }
        return best;
    }

    // `pose` with its centroid where that of `from` is, moved by `nudge`. NO_POSE if it does not fit.
    Spot swapped(Spot from, u32 pose, IVec2 nudge) const {
        IVec2 shift = pose_of(from.pose).centroid - pose_of(pose).centroid, most = last(pose);
        IVec2 at = from.at + IVec2{(shift.x + SUBCELLS / 2) >> 4, (shift.y + SUBCELLS / 2) >> 4} + nudge;
        return {min(most.x, most.y) >= 0 ? pose : NO_POSE, {clamp(at.x, 0, most.x), clamp(at.y, 0, most.y)}};
    }

    // Slides from `best`, then tries nearby angles and diagonal steps.
    Choice settle(int piece, Choice best, int first_axis) {
        best = descend(piece, best, first_axis);
        bool many = course.sheet.pieces[piece].length() > 8;
        for (int nudges = 0; nudges < tuning.nudges && best.cost != 0; nudges++) {
            u64 bits = chain.random.bits();
            int axis = bits & 1, side = bits >> 1 & 1;
            u32 pose = best.spot.pose;
            IVec2 nudge = {0, 0};
            if (many && (bits >> 2 & 3) != 0) pose = pose_of(pose).neighbours[side];
            else nudge.set(1 - axis, (2 * side - 1) * (1 + (int)(bits >> 8 & 0xFFFF) % tuning.nudge_cells));
            Spot spot = swapped(best.spot, pose, nudge);
            if (spot.pose == NO_POSE) continue;
            Choice near = slide(piece, spot, axis, reach(pose));
            if (pose != best.spot.pose || near.cost < best.cost) near = descend(piece, near, 1 - axis);
            if (near.cost < best.cost) best = near;
        }
        return best;
    }

    // Finds the best of a few lines across the whole board, at any angle, and the axis of that line.
    bool jump(int piece, Choice& best, int& best_axis) {
        Range poses = course.sheet.pieces[piece];
        bool any = false;
        for (int index = 0; index < tuning.jumps; index++) {
            u32 pose = poses.start + chain.random.below(poses.length());
            Spot spot = swapped(placed[piece].spot, pose, {0, 0});
            if (spot.pose == NO_POSE) continue;
            int axis = chain.random.below(2);
            if (index >= tuning.turns_in_place) {
                int most = last(pose)[1 - axis], overhang = most / 8;
                spot.at.set(1 - axis,
                            clamp((int)chain.random.below(most + 2 * overhang + 1) - overhang, 0, most));
            }
            Choice found = slide(piece, spot, axis, WHOLE_BOARD);
            if (!any || found.cost < best.cost) best = found, best_axis = axis, any = true;
            if (found.cost == 0) break;
        }
        return any;
    }

    void improve(int piece) {
        Spot from = placed[piece].spot;
        int axis = chain.random.below(2);
        Choice best = settle(piece, slide(piece, from, axis, reach(from.pose)), 1 - axis), far = best;
        if (best.cost > 0 && jump(piece, far, axis)) {
            far = descend(piece, slide(piece, far.spot, 1 - axis, reach(far.spot.pose)), axis);
            if (far.cost < best.cost * tuning.promising) far = settle(piece, far, axis);
            if (far.cost < best.cost) best = far;
        }
        if (!(best.spot == from)) put(piece, best.spot);
    }

    // Pairs that overlap gain weight, the worst the most, and the rest lose some.
    void reweigh() {
        u32 worst = 1;
        for (int pair = lane(); pair < count * count; pair += LANES) worst = max(worst, overlaps[pair]);
        worst = over_lanes<Max>(worst);
        __syncwarp();
        for (int pair = lane(); pair < count * count; pair += LANES) {
            int weight = weights[pair];
            if (overlaps[pair] > 0) {
                int sixteenths = tuning.least_gain + tuning.further_gain * overlaps[pair] / worst;
                weights[pair] = min(weight + (weight * sixteenths >> 4), tuning.most_weight);
            } else if (weight > tuning.least_weight) {
                weights[pair] = weight - (weight >> tuning.decay_shift);
            }
        }
        __syncwarp();
        chain.work += count * count / 4;
    }

    // Takes a cell off the board. Pieces beyond a random cut move in with the wall.
    void shrink() {
        IVec2 lost = board - course.proportions.board(--chain.side);
        board = board - lost;
        IVec2 cut = {(int)chain.random.below(board.x), (int)chain.random.below(board.y)};
        for (int piece = 0; piece < count; piece++) {
            Spot from = placed[piece].spot, spot;
            IVec2 middle = from.at + placed[piece].end;
            IVec2 nudge = {middle.x > 2 * cut.x ? -lost.x : 0, middle.y > 2 * cut.y ? -lost.y : 0};
            // A piece that has outgrown the board takes the nearest angle that fits.
            Pair<u32> poses = {from.pose, from.pose};
            for (int side = 0; (spot = swapped(from, poses[side], nudge)).pose == NO_POSE; side = 1 - side) {
                poses.set(side, pose_of(poses[side]).neighbours[side]);
            }
            put(piece, spot);
        }
        chain.least_overlap = U64_MAX;
    }

    void begin() {
        for (int pair = lane(); pair < count * count; pair += LANES) {
            overlaps[pair] = 0;
            weights[pair] = pair % (count + 1) == 0 ? 0 : tuning.least_weight;
        }
        for (int piece = lane(); piece < count; piece += LANES) {
            placed[piece] = placed_at(spots[piece]);
            totals[piece] = 0;
        }
        for (int piece = 0; piece < count; piece++) put(piece, spots[piece]);
        chain.stage = RUNNING;
    }

    void save(Spot* into) const {
        for (int piece = lane(); piece < count; piece += LANES) into[piece] = placed[piece].spot;
    }

    // Shrinks a solved board, or queues the pieces that overlap, or finishes the lap.
    void plan_sweep() {
        u64 overlap = 0;
        for (int piece = lane(); piece < count; piece += LANES) overlap += totals[piece];
        overlap = over_lanes<Sum>(overlap);
        chain.least_overlap = min(chain.least_overlap, overlap);
        if (overlap == 0) {
            chain.best_side = chain.side;
            save(best_spots);
            if (chain.side <= course.least_side) chain.stage = FINISHED;
            else shrink();
        } else if (chain.work >= course.work) {
            chain.stage = FINISHED;
        } else {
            for_indices_where(
                course.pieces, [&](int piece) { return totals[piece] > 0; },
                [&](int piece) {
                    if (lane() == 0) course.queue.mine()[chain.queued] = piece;
                    chain.queued++;
                });
        }
    }

    void improve_next() {
        u32 *queue = course.queue.mine(), place = chain.random.below(chain.queued--), piece = queue[place];
        __syncwarp();
        if (lane() == 0) queue[place] = queue[chain.queued];
        if (totals[piece] > 0) improve(piece);
        if (chain.queued == 0) reweigh();
    }
};

extern "C" __global__ void __launch_bounds__(LANES) repair(Course course) {
    const TimeSlice slice(course.cycles);
    int* bends = course.bends.each ? course.bends.mine() : (int*)shared_words;
    for (int at = lane(); at < course.bend_count; at += LANES) bends[at] = 0;
    for (int index = blockIdx.x; index < course.chain_count; index += gridDim.x) {
        const Chain chain = course.chains[index];
        if (chain.stage == FINISHED) continue;
        Search search = {
            course,
            course.tuning,
            course.spot_count,
            chain,
            course.proportions.board(chain.side),
            course.best + (i64)index * course.spot_count,
            course.spots + (i64)index * course.spot_count,
            course.placed.mine(),
            course.weights.mine(),
            course.overlaps.mine(),
            course.totals.mine(),
            {bends, course.bend_count - 1},
        };
        __syncwarp();
        if (chain.stage == FRESH) search.begin();
        bool is_over;
        do {
            if (search.chain.queued == 0) search.plan_sweep();
            else search.improve_next();
            is_over = slice.is_over();
        } while (!is_over && search.chain.stage != FINISHED);
        search.save(search.spots);
        if (lane() == 0) course.chains[index] = search.chain;
        if (is_over) return;
    }
}
