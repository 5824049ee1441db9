// The one module that the library embeds. scripts/gpu/compile_kernels.py turns it into all.ptx.
//
// A file must give the same bits as its twin of the same name in src/shape/grid/, which explains the
// method. A kernel takes one struct, which src/shape/backend/cuda/ declares again in Rust.

#include "attempt.cu"
#include "footprint.cu"
#include "raster.cu"
#include "repair.cu"
