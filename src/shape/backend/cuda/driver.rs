//! Loads the NVIDIA driver and the kernels, once for the process, and launches them.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, OnceLock, PoisonError};

use bytemuck::Pod;
use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use cudarc::driver::{DriverError, result};

use super::memory::Allocation;

const PTX: &str = concat!(include_str!("../../../../kernels/all.ptx"), "\0");
pub const LANES: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("no NVIDIA driver is installed")]
    NoDriver,
    #[error("{} while {doing} ({:?})", describe(error), error.0)]
    Driver { doing: String, error: DriverError },
    #[error("{0}")]
    Panic(String),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// Whether there is simply no GPU.
    pub fn is_absence(&self) -> bool {
        matches!(
            self,
            Self::NoDriver | Self::Driver { error: DriverError(CUresult::CUDA_ERROR_NO_DEVICE), .. }
        )
    }
}

fn describe(error: &DriverError) -> String {
    let text = catch_unwind(|| Some(error.error_string().ok()?.to_string_lossy().into_owned()));
    text.ok().flatten().unwrap_or_else(|| "an error".into())
}

/// Names what a driver call was for, should it fail.
pub fn during(doing: impl std::fmt::Display) -> impl Fn(DriverError) -> Failure {
    move |error| Failure::Driver { doing: doing.to_string(), error }
}

/// cudarc panics when the driver lacks a function.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Failure::Panic(text.unwrap_or("the driver could not be called").into()))
    })
}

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

pub struct Gpu {
    pub name: String,
    pub multiprocessors: usize,
    context: sys::CUcontext,
    module: sys::CUmodule,
    /// Memory that is no longer in use, kept for the next batch.
    pub(super) spare: Mutex<Vec<Allocation>>,
}

// SAFETY: the driver allows its handles on any thread, and these are never destroyed.
unsafe impl Send for Gpu {}
// SAFETY: as above; the driver's calls are thread-safe.
unsafe impl Sync for Gpu {}

/// The GPU that a search would use, and its name. It takes none of the GPU's memory.
pub fn first_device() -> Result<(sys::CUdevice, String)> {
    // SAFETY: this loads the driver's library, whose initialisers may run at any time.
    if !unsafe { sys::is_culib_present() } {
        return Err(Failure::NoDriver);
    }
    let starting = during("starting the GPU");
    result::init().map_err(&starting)?;
    let device = result::device::get(0).map_err(&starting)?;
    Ok((device, result::device::get_name(device).map_err(&starting)?))
}

static GPU: OnceLock<Gpu> = OnceLock::new();

impl Gpu {
    /// The GPU, if it has been started.
    pub fn started() -> Option<&'static Self> {
        GPU.get()
    }

    /// Starts the first GPU if need be. After a failure the next call tries again.
    pub fn get() -> Result<&'static Self> {
        static STARTING: Mutex<()> = Mutex::new(());
        let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
        Self::started().map_or_else(|| catching(Self::start).map(|gpu| GPU.get_or_init(|| gpu)), Ok)
    }

    fn start() -> Result<Self> {
        let (device, name) = first_device()?;
        let starting = during("starting the GPU");
        let count = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
        // SAFETY: each handle comes from the driver, and the PTX ends in a zero.
        unsafe {
            let multiprocessors = result::device::get_attribute(device, count).map_err(&starting)? as usize;
            let context = result::primary_ctx::retain(device).map_err(&starting)?;
            result::ctx::set_current(context).map_err(&starting)?;
            let module =
                result::module::load_data(PTX.as_ptr().cast()).map_err(during("loading the kernels"))?;
            Ok(Self { name, multiprocessors, context, module, spare: Mutex::default() })
        }
    }

    /// Makes the calling thread's driver calls go to this GPU.
    pub fn bind(&self) -> Result<()> {
        // SAFETY: the context lives as long as the process.
        unsafe { result::ctx::set_current(self.context) }.map_err(during("selecting the GPU"))
    }

    /// Runs a kernel to its end.
    ///
    /// # Safety
    /// Each address in `argument` must be of live device memory, of the size that the kernel expects.
    pub unsafe fn launch<A: Argument>(&self, kernel: &str, shape: Shape, mut argument: A) -> Result<()> {
        assert!(A::KERNELS.contains(&kernel));
        let name = CString::new(kernel).expect("a kernel's name has no zero");
        let running = during(format!("running {kernel}"));
        let (grid, block) = ((shape.blocks as u32, 1, 1), ((shape.warps * LANES) as u32, 1, 1));
        let shared_bytes = (size_of::<u64>() * shape.warps + shape.shared_bytes) as u32;
        // SAFETY: `Argument` vouches for the parameter's layout, and the caller for its addresses.
        unsafe {
            let function = result::module::get_function(self.module, name).map_err(&running)?;
            let arguments = &mut [(&raw mut argument).cast()];
            result::launch_kernel(function, grid, block, shared_bytes, result::stream::null(), arguments)
                .map_err(&running)?;
        }
        result::ctx::synchronize().map_err(&running)
    }
}
