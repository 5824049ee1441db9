// The footprints that a search chooses from.
#pragma once

#include "basics.cu"

constexpr int SUBCELLS = 16;

// The cells start..end of row or column `line`.
struct Span {
    u16 line, start, end;
};

struct Pose {
    IVec2 size;
    IVec2 centroid;
    // Of the sheet's spans.
    Range rows, columns;
    u32 area;
    u32 root_area;
    u32 widest;
    u32 size_class;
    u32 neighbours[2];

    u32 perimeter() const { return 2 * (rows.length() + columns.length()); }
};

struct Spot {
    u32 pose;
    IVec2 at;

    bool operator==(Spot other) const { return pose == other.pose && at == other.at; }
};

constexpr u32 NO_POSE = U32_MAX;

struct Sheet {
    const Pose* poses;
    const Span* spans;
    const Range* pieces;
};
