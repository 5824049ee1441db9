//! A context and a stream of Skerry's own on the first GPU, and launches of the kernels in them.
//!
//! The primary context is not used, since Cycles may hold it: a fault in one would disable both.

use std::ffi::{CStr, CString, c_uint};
use std::ptr::null_mut;

use bytemuck::Pod;
use cudarc::driver::sys::{CUcontext, CUctx_flags, CUdevice, CUdevice_attribute, CUmodule, CUstream};

use super::{driver, exit};
use crate::shape::backend::device::Result;

const PTX: &str = concat!(include_str!("../../../../kernels/all.ptx"), "\0");
const STARTING: &str = "starting the GPU";
pub const LANES: usize = 32;

/// The struct that a kernel takes.
///
/// # Safety
/// It must have the layout of the parameter of each kernel in `KERNELS`.
pub unsafe trait Argument: Pod {
    const KERNELS: &[&str];
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub blocks: usize,
    pub warps: usize,
    /// For each block, besides a word for each warp.
    pub shared_bytes: usize,
}

impl Shape {
    pub fn new(blocks: usize, warps: usize) -> Self {
        Self { blocks, warps, shared_bytes: 0 }
    }
}

/// The GPU that a search would use, and its name. It takes none of the GPU's memory.
pub fn first_device() -> Result<(CUdevice, String)> {
    driver::load()?;
    exit::wait_at_exit();
    let (mut device, mut name) = (0, [0u8; 256]);
    // SAFETY: the driver is loaded, and is told of all but the name's last byte, which stays zero.
    unsafe {
        driver::cuDeviceGet(STARTING, &raw mut device, 0)?;
        driver::cuDeviceGetName(STARTING, name.as_mut_ptr().cast(), name.len() as i32 - 1, device)?;
    }
    Ok((device, CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned()))
}

/// It is current on the thread that made it, and cannot leave that thread.
pub struct Context {
    pub name: String,
    pub multiprocessors: usize,
    handle: CUcontext,
    stream: CUstream,
    module: CUmodule,
}

impl Context {
    pub fn new() -> Result<Self> {
        let (device, name) = first_device()?;
        let (mut count, mut handle) = (0, null_mut());
        let counted = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
        // The default is to spin while a kernel runs, which would take a core from the search.
        let sleeps = CUctx_flags::CU_CTX_SCHED_BLOCKING_SYNC;
        // SAFETY: each handle comes from the driver, and the PTX ends in a zero.
        unsafe {
            driver::cuDeviceGetAttribute(STARTING, &raw mut count, counted as i32, device)?;
            driver::cuCtxCreate_v2(STARTING, &raw mut handle, sleeps as c_uint, device)?;
            exit::wait_at_exit();
            let mut context = Self {
                name,
                multiprocessors: count as usize,
                handle,
                stream: null_mut(),
                module: null_mut(),
            };
            // With no flags, the stream keeps its order with the plain copies of this context.
            driver::cuStreamCreate(STARTING, &raw mut context.stream, 0)?;
            driver::cuModuleLoadData("loading the kernels", &raw mut context.module, PTX.as_ptr().cast())?;
            Ok(context)
        }
    }

    /// Runs a kernel to its end.
    ///
    /// # Safety
    /// Each address in `argument` must be of live device memory, of the size that the kernel expects.
    pub unsafe fn launch<A: Argument>(&self, kernel: &str, shape: Shape, mut argument: A) -> Result<()> {
        assert!(A::KERNELS.contains(&kernel));
        let name = CString::new(kernel).expect("a kernel's name has no zero");
        let running = format_args!("running {kernel}");
        let (blocks, threads) = (shape.blocks as u32, (shape.warps * LANES) as u32);
        let shared_bytes = (size_of::<u64>() * shape.warps + shape.shared_bytes) as u32;
        let (mut function, mut arguments) = (null_mut(), [(&raw mut argument).cast()]);
        // SAFETY: `Argument` vouches for the parameter's layout, and the caller for its addresses.
        unsafe {
            driver::cuModuleGetFunction(running, &raw mut function, self.module, name.as_ptr())?;
            let arguments = arguments.as_mut_ptr();
            driver::cuLaunchKernel(
                running,
                function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                shared_bytes,
                self.stream,
                arguments,
                null_mut(),
            )?;
            driver::cuStreamSynchronize(running, self.stream)
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: nothing uses the context any more. Its stream, its module and its memory go with it.
        _ = unsafe { driver::cuCtxDestroy_v2("ending", self.handle) };
    }
}
