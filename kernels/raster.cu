// Grows an outline by a radius and finds every cell that it touches. One block draws one stencil.
//
// Every float operation is in the order of raster.rs, and none is fused.
#pragma once

#include "basics.cu"

struct Edge {
    Vec2 from, to;
};

struct Stencil {
    Range edges;
    Vec2 transform;
    float radius;
    u32 is_anchored;
    Vec2 anchor;
    u32 quarters;

    Vec2 transformed(Vec2 point) const {
        Vec2 by = transform;
        return {by.x * point.x - by.y * point.y, by.y * point.x + by.x * point.y};
    }
};

struct Bounds {
    Vec2 origin;
    IVec2 size;
};

// A bit for each cell, line after line.
struct Bitmap {
    u64* words;
    IVec2 size;

    int line_words() const { return (size.x + 63) / 64; }
    int all_words() const { return line_words() * size.y; }
    u64* line(int index) const { return words + index * line_words(); }

    void set(int index, int start, int end) const {
        for (int word = start / 64; 64 * word < end; word++) {
            atomicOr(line(index) + word, low_bits(end - 64 * word) & ~low_bits(start - 64 * word));
        }
    }

    // Visits the start and end of each run of set bits. `visit` may set bits before that start.
    template <class Visit> void for_runs(int index, Visit visit) const {
        int start = -1;
        for (int word = 0; word < line_words(); word++) {
            u64 bits = line(index)[word];
            for (u64 changes = bits ^ (bits << 1 | (start >= 0)); changes; changes &= changes - 1) {
                int at = 64 * word + trailing_zeros(changes);
                if (start >= 0) visit(start, at);
                start = start >= 0 ? -1 : at;
            }
        }
        if (start >= 0) visit(start, size.x);
    }
};

// Where a stencil's working memory starts.
struct Canvas {
    u64 first_word;
    u64 first_winding;
};

struct Drawing {
    const Edge* edges;
    const Stencil* stencils;
    Bounds* bounds;
    const Canvas* canvases;
    // For each stencil, its rows and then its columns.
    u64* words;
    // For each stencil, one for each cell of a band of rows: a row for each thread.
    int* windings;

    Bitmap rows() const { return {words + canvases[blockIdx.x].first_word, bounds[blockIdx.x].size}; }
    Bitmap columns() const { return {rows().words + rows().all_words(), rows().size.swapped()}; }
};

// An edge grown by the radius. `low` is not above `high`.
struct Capsule {
    Vec2 low, high;
    float radius;
    Vec2 offset;
    float slope;

    static Capsule around(Vec2 low, Vec2 high, float radius) {
        Vec2 along = high - low;
        float length = sqrtf(along.x * along.x + along.y * along.y);
        if (along.y > 0 && length > 0) {
            float share = radius / length;
            return {low, high, radius, {along.y * share, -along.x * share}, along.x / along.y};
        }
        return {low, high, radius, {0, along.x > 0 ? -radius : radius}, 0};
    }

    Capsule mirrored() const {
        return {{-low.x, low.y}, {-high.x, high.y}, radius, {offset.x, -offset.y}, -slope};
    }

    // The greatest x between `bottom` and `bottom + 1`.
    float right_end(float bottom) const {
        Vec2 tip = high.x > low.x ? high : low, tail = high.x > low.x ? low : high;
        float y = clamp(tip.y, bottom, bottom + 1);
        auto round = [&](Vec2 centre) {
            return centre.x + sqrtf(fmaxf(radius * radius - (y - centre.y) * (y - centre.y), 0));
        };
        float on_edge = y - offset.y;
        if (y == tip.y) return tip.x + radius;
        if (low.y == high.y) return round(tip);
        if (on_edge <= low.y) return round(low);
        if (on_edge >= high.y) return round(high);
        return fminf(fmaxf(low.x + (on_edge - low.y) * slope, tail.x), tip.x) + offset.x;
    }
};

extern "C" __global__ void find_bounds(Drawing drawing) {
    const Stencil stencil = drawing.stencils[blockIdx.x];
    Vec2 least = stencil.transformed(drawing.edges[stencil.edges.start].from), most = least;
    for (u32 edge = stencil.edges.start + threadIdx.x; edge < stencil.edges.end; edge += blockDim.x) {
        Vec2 at = stencil.transformed(drawing.edges[edge].from);
        least = {min(least.x, at.x), min(least.y, at.y)};
        most = {max(most.x, at.x), max(most.y, at.y)};
    }
    Bounds bounds = {};
    for (int axis = 0; axis < 2; axis++) {
        float tight = stencil.radius - over_block<Min>(least[axis]), anchor = stencil.anchor[axis];
        float origin = stencil.is_anchored ? ceilf(tight - anchor) + anchor : tight;
        bounds.origin.set(axis, origin);
        bounds.size.set(axis, max(__float2int_ru(over_block<Max>(most[axis]) + origin + stencil.radius), 1));
    }
    if (threadIdx.x == 0) drawing.bounds[blockIdx.x] = bounds;
}

// Sets the cells of the band that an edge touches, and notes its winding at the first of each row.
inline void stroke(Bitmap cells, int* windings, int band, Vec2 from, Vec2 to, float radius) {
    bool rises = from.y <= to.y;
    Vec2 low = rises ? from : to, high = rises ? to : from;
    int first_row = clamp(__float2int_rd(low.y - radius), 0, cells.size.y - 1);
    int end_row = clamp(__float2int_ru(high.y + radius), first_row + 1, cells.size.y);
    first_row = max(first_row, band);
    end_row = min(end_row, band + (int)blockDim.x);
    if (first_row >= end_row) return;
    Capsule right = Capsule::around(low, high, radius), left = right.mirrored();
    for (int row = first_row; row < end_row; row++) {
        float bottom = row, middle = bottom + 0.5f;
        int start = clamp(__float2int_rd(-left.right_end(bottom)), 0, cells.size.x - 1);
        int end = clamp(__float2int_ru(right.right_end(bottom)), start + 1, cells.size.x);
        cells.set(row, start, end);
        if (low.y <= middle && middle < high.y) {
            atomicAdd(&windings[(row - band) * cells.size.x + start], rises ? 1 : -1);
        }
    }
}

// Fills the gaps between strokes that the outline winds around, and leaves `windings` zero.
inline void fill_row(Bitmap cells, int row, int* windings) {
    int winding = 0, last_end = 0;
    cells.for_runs(row, [&](int start, int end) {
        if (winding != 0) cells.set(row, last_end, start);
        for (int x = start; x < end; x++) {
            winding += windings[x];
            windings[x] = 0;
        }
        last_end = end;
    });
}

extern "C" __global__ void rasterise(Drawing drawing) {
    const Stencil stencil = drawing.stencils[blockIdx.x];
    const Vec2 origin = drawing.bounds[blockIdx.x].origin;
    const Bitmap cells = drawing.rows();
    int* windings = drawing.windings + drawing.canvases[blockIdx.x].first_winding;
    int band_cells = min(cells.size.y, (int)blockDim.x) * cells.size.x;
    for (int cell = threadIdx.x; cell < band_cells; cell += blockDim.x) windings[cell] = 0;
    for (int word = threadIdx.x; word < cells.all_words(); word += blockDim.x) cells.words[word] = 0;

    for (int band = 0; band < cells.size.y; band += blockDim.x) {
        __syncthreads();
        for (u32 index = stencil.edges.start + threadIdx.x; index < stencil.edges.end; index += blockDim.x) {
            Edge edge = drawing.edges[index];
            Vec2 from = stencil.transformed(edge.from) + origin, to = stencil.transformed(edge.to) + origin;
            stroke(cells, windings, band, from, to, stencil.radius);
        }
        __syncthreads();
        int row = band + threadIdx.x;
        if (row < cells.size.y) fill_row(cells, row, windings + threadIdx.x * cells.size.x);
    }
}
