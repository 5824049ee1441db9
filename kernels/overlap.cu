// The overlap of one piece with the rest, at every position along a line at once. One warp does it.
#pragma once

#include "sheet.cu"

// One span on each of a run of lines.
struct Strip {
    int first_line, lines;
    u32 first_span;
};

using Ends = Pair<i16>;

struct Strips {
    const Ends* ends;
    const Strip* strips;
    // Entry 2 x pose + axis is the first strip of the pose's rows (axis 0) or columns (axis 1).
    const u32* starts;

    Range of(u32 pose, int axis) const { return {starts[2 * pose + axis], starts[2 * pose + axis + 1]}; }

    // Visits the spans of poses `a` and `b` that share a line, when `b` is `shift` lines further.
    // Each lane looks at one pair of strips, and then the whole warp visits those that meet.
    template <class Visit> void meet(u32 a, u32 b, int axis, int shift, Visit visit) const {
        Range of_a = of(a, axis), of_b = of(b, axis);
        u32 pairs = of_a.length() * of_b.length();
        for (u32 pair = lane(); pair - lane() < pairs; pair += LANES) {
            int lines = 0;
            u32 our_span = 0, their_span = 0;
            if (pair < pairs) {
                Strip ours = strips[of_a.start + pair / of_b.length()];
                Strip theirs = strips[of_b.start + pair % of_b.length()];
                int their_first = theirs.first_line + shift, first = max(ours.first_line, their_first);
                lines = min(ours.first_line + ours.lines, their_first + theirs.lines) - first;
                our_span = ours.first_span + first - ours.first_line;
                their_span = theirs.first_span + first - their_first;
            }
            for_lanes_where(lines > 0, [&](int owner) {
                visit(ends + from_lane(our_span, owner), ends + from_lane(their_span, owner),
                      from_lane(lines, owner));
            });
        }
    }

    // The cells that two placed poses share.
    u32 shared_cells(Spot a, Spot b) const {
        IVec2 shift = b.at - a.at;
        u32 cells = 0;
        meet(a.pose, b.pose, 0, shift.y, [&](const Ends* ours, const Ends* theirs, int lines) {
            for (int line = lane(); line < lines; line += LANES) {
                int start = max((int)ours[line].x, theirs[line].x + shift.x);
                cells += max(min((int)ours[line].y, theirs[line].y + shift.x) - start, 0);
            }
        });
        return over_lanes<Sum>(cells);
    }
};

// A placed piece and the corner opposite its spot.
struct Placed {
    Spot spot;
    IVec2 end;

    bool meets_along(const Placed& other, int axis) const {
        return other.spot.at[axis] < end[axis] && spot.at[axis] < other.end[axis];
    }
};

// Positions of a pose along one axis.
struct Line {
    Placed through;
    int axis, first, last, stride;
};

struct Least {
    i64 cost;
    int at;
    u64 work;
};

// The weighted overlap along a line.
struct Profile {
    // Second differences, all zero between uses. Indices wrap by `mask`.
    int* bends;
    int mask;

    // Integrates twice from `lowest`, and clears up to `highest`. Each lane takes one stretch.
    Least integrate(const Line& line, int lowest, int highest) const {
        // An odd length keeps the lanes on different banks of shared memory.
        int stretch = ((line.last - lowest) / LANES + 1) | 1;
        int start = lowest + lane() * stretch, end = min(start + stretch, line.last + 1);
        i64 sum = 0, moment = 0;
        for (int at = start; at < end; at++) sum += bends[at & mask], moment += (i64)bends[at & mask] * at;
        i64 slope = sum_before(sum), cost = slope * start - sum_before(moment);
        // One key holds the cost, then the distance from the present position, then its side.
        int now = line.through.spot.at[line.axis];
        i64 best = I64_MAX;
        for (int at = start; at < end; at++) {
            if (at >= line.first) best = min(best, cost * 65536 | (2 * max(at - now, now - at) + (at > now)));
            slope += bends[at & mask];
            cost += slope;
            bends[at & mask] = 0;
        }
        for (int at = line.last + 1 + lane(); at <= highest; at += LANES) bends[at & mask] = 0;
        __syncwarp();
        best = over_lanes<Min>(best);
        int distance = (best & 0xFFFF) / 2;
        return {best >> 16, best & 1 ? now + distance : now - distance, 0};
    }

    // The least weighted overlap on `line`. A weight of zero leaves a piece out.
    Least least(const Strips& strips, const Line& line, const Placed* others, const int* weights,
                int count) const {
        const Placed& through = line.through;
        const int axis = line.axis, across = 1 - axis, length = through.end[axis] - through.spot.at[axis];
        int lowest = line.first, highest = line.last;
        u64 work = 0;
        auto in_the_way = [&](int index) {
            const Placed& other = others[index];
            return through.meets_along(other, across) && other.spot.at[axis] < line.last + length &&
                   line.first < other.end[axis] && weights[index] != 0;
        };
        for_indices_where(count, in_the_way, [&](int index) {
            const Placed other = others[index];
            int base = other.spot.at[axis], shift = other.spot.at[across] - through.spot.at[across];
            int weight = weights[index];
            lowest = min(lowest, base - length);
            highest = max(highest, other.end[axis]);
            auto add = [&](const Ends* ours, const Ends* theirs, int lines) {
                work += lines / line.stride + 8;
                for (int at = lane() * line.stride; at < lines; at += LANES * line.stride) {
                    int start = base + theirs[at].x, end = base + theirs[at].y;
                    int back = ours[at].x, front = ours[at].y;
                    if (start - front >= line.last || end - back <= line.first) continue;
                    atomicAdd(&bends[(start - front) & mask], weight);
                    atomicAdd(&bends[(start - back) & mask], -weight);
                    atomicAdd(&bends[(end - front) & mask], -weight);
                    atomicAdd(&bends[(end - back) & mask], weight);
                }
            };
            strips.meet(through.spot.pose, other.spot.pose, axis, shift, add);
        });
        __syncwarp();
        Least found = integrate(line, lowest, highest);
        found.work = work + (highest - lowest) / 3 + count / 2 + 16;
        return found;
    }
};
