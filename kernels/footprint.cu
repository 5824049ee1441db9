// From a stencil's cells to its area, its perimeter, and its spans at each quarter turn.
//
// The host sums the counts of spans between the two kernels, to give each footprint its place.
#pragma once

#include "raster.cu"
#include "sheet.cu"

struct Footprint {
    IVec2 size;
    Vec2 origin;
    u64 moments[2];
    u64 area;
    // The counts of row spans and of column spans. The perimeter is twice their sum.
    Pair<u32> spans;

    // A quarter turn anticlockwise: the point (x, y) goes to (height - y, x).
    Footprint turned() const {
        Vec2 new_origin = {(float)size.y - origin.y, origin.x};
        u64 moment = 2 * size.y * area - moments[1];
        return {size.swapped(), new_origin, {moment, moments[0]}, area, spans.swapped()};
    }
};

struct Tracing {
    Drawing drawing;
    // Four for each stencil, by quarter turn.
    Footprint* footprints;
    // For each stencil, where its spans start: rows then columns, for each turn that it asks for.
    const u64* first_spans;
    Span* spans;
};

inline void transpose(Bitmap rows, Bitmap columns) {
    for (int index = threadIdx.x; index < columns.all_words(); index += blockDim.x) {
        int x = index % rows.size.x, word = index / rows.size.x;
        u64 bits = 0;
        for (int bit = 0; bit < min(64, rows.size.y - 64 * word); bit++) {
            bits |= (rows.line(64 * word + bit)[x / 64] >> x % 64 & 1) << bit;
        }
        columns.line(x)[word] = bits;
    }
}

inline u32 count_runs(Bitmap cells, int line) {
    u32 count = 0;
    cells.for_runs(line, [&](int, int) { count++; });
    return count;
}

extern "C" __global__ void measure_footprints(Tracing tracing) {
    const Bitmap rows = tracing.drawing.rows(), columns = tracing.drawing.columns();
    transpose(rows, columns);
    __syncthreads();
    u64 area = 0, moment_x = 0, moment_y = 0;
    Pair<u32> spans = {0, 0};
    for (int row = threadIdx.x; row < rows.size.y; row += blockDim.x) {
        rows.for_runs(row, [&](int start, int end) {
            u64 length = end - start;
            area += length;
            moment_x += length * (start + end);
            moment_y += length * (2 * row + 1);
            spans.x++;
        });
    }
    for (int x = threadIdx.x; x < rows.size.x; x += blockDim.x) spans.y += count_runs(columns, x);
    Footprint footprint = {
        rows.size,
        tracing.drawing.bounds[blockIdx.x].origin,
        {over_block<Sum>(moment_x), over_block<Sum>(moment_y)},
        over_block<Sum>(area),
        {over_block<Sum>(spans.x), over_block<Sum>(spans.y)},
    };
    for (int quarter = 0; quarter < 4 && threadIdx.x == 0; quarter++) {
        tracing.footprints[4 * blockIdx.x + quarter] = footprint;
        footprint = footprint.turned();
    }
}

// One warp writes the `total` runs of `cells` in order, as they lie after mirroring.
inline void write_spans(Bitmap cells, u32 total, bool mirror_lines, bool mirror_along, Span* spans) {
    u32 written = 0;
    for (int line = lane(); written < total; line += LANES) {
        int source = mirror_lines ? cells.size.y - 1 - line : line;
        u32 count = line < cells.size.y ? count_runs(cells, source) : 0;
        u32 first = written + sum_before(count), run = 0;
        if (count > 0) {
            cells.for_runs(source, [&](int start, int end) {
                Span mirrored = {(u16)line, (u16)(cells.size.x - end), (u16)(cells.size.x - start)};
                if (mirror_along) spans[first + count - ++run] = mirrored;
                else spans[first + run++] = {(u16)line, (u16)start, (u16)end};
            });
        }
        written = from_lane(first + count, LANES - 1);
    }
}

extern "C" __global__ void turn_footprints(Tracing tracing) {
    const u32 quarters = tracing.drawing.stencils[blockIdx.x].quarters;
    for (int list = warp(); list < 8; list += warps()) {
        int quarter = list / 2, axis = list % 2;
        if (!(quarters >> quarter & 1)) continue;
        Pair<u32> counts = tracing.footprints[4 * blockIdx.x + quarter].spans;
        u64 earlier_turns = __popc(quarters & ((1 << quarter) - 1));
        u64 first = tracing.first_spans[blockIdx.x] + earlier_turns * (counts.x + counts.y) + axis * counts.x;
        // The turned x runs against its source after one turn or two, and y after two or three.
        Pair<bool> mirrored = {quarter == 1 || quarter == 2, quarter >= 2};
        Bitmap source = axis == quarter % 2 ? tracing.drawing.rows() : tracing.drawing.columns();
        write_spans(source, counts[axis], mirrored[1 - axis], mirrored[axis], tracing.spans + first);
    }
}
