//! Calls to the NVIDIA driver, which cudarc finds and loads.
//!
//! They are declared here because cudarc's own return an enum of the statuses that one version of CUDA
//! had. A newer driver returns others, and to hold one as that enum is undefined behaviour.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::fmt::Display;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use cudarc::driver::sys::{self, CUcontext, CUdevice, CUdeviceptr, CUfunction, CUmodule, CUstream};

use super::exit;
use crate::shape::backend::device::{Failure, Result};

/// The statuses of a stand-in for linking, and of a driver that has no card.
const ABSENT: [c_int; 2] = [34, 100];

/// Declares each function with one more argument, which says what it was for should it fail.
macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        /// # Safety
        /// [`load`] must have succeeded, and the arguments must be as the driver's manual asks.
        #[allow(non_snake_case, clippy::too_many_arguments)]
        pub unsafe fn $name(doing: impl Display, $($argument: $type),*) -> Result<()> {
            static FUNCTION: OnceLock<Option<unsafe extern "system" fn($($type),*) -> c_int>> = OnceLock::new();
            let _in_driver = exit::hold()?;
            // SAFETY: this is the function's signature in cuda.h, and the caller vouches for the rest.
            unsafe {
                let function = FUNCTION.get_or_init(|| find(stringify!($name))).ok_or_else(|| {
                    Failure::Broken(concat!("Missing symbol ", stringify!($name), " in the NVIDIA driver").into())
                })?;
                check(function($($argument),*), doing)
            }
        }
    )*};
}

functions! {
    cuInit(flags: c_uint);
    cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    cuDeviceGetName(name: *mut c_char, bytes: c_int, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: c_int, device: CUdevice);
    cuCtxCreate_v2(context: *mut CUcontext, flags: c_uint, device: CUdevice);
    cuCtxDestroy_v2(context: CUcontext);
    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamSynchronize(stream: CUstream);
    cuModuleLoadData(module: *mut CUmodule, image: *const c_void);
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemcpyHtoD_v2(to: CUdeviceptr, from: *const c_void, bytes: usize);
    cuMemcpyDtoH_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize);
    cuLaunchKernel(
        function: CUfunction, blocks: c_uint, blocks_y: c_uint, blocks_z: c_uint,
        threads: c_uint, threads_y: c_uint, threads_z: c_uint, shared_bytes: c_uint,
        stream: CUstream, arguments: *mut *mut c_void, extra: *mut *mut c_void
    );
}

/// Loads the driver, and starts it.
pub fn load() -> Result<()> {
    static LOADED_BY: AtomicU32 = AtomicU32::new(0);
    let process = std::process::id();
    if ![0, process].contains(&LOADED_BY.load(Ordering::Relaxed)) {
        return Err(Failure::Absent(
            "the driver does not work in a process that was forked after it started".into(),
        ));
    }
    let _in_driver = exit::hold()?;
    // SAFETY: this loads the driver's library, whose initialisers may run at any time.
    if !unsafe { sys::is_culib_present() } {
        return Err(Failure::Absent("no NVIDIA driver is installed".into()));
    }
    LOADED_BY.store(process, Ordering::Relaxed);
    // SAFETY: as above, and the library is there.
    unsafe { sys::culib() };
    exit::wait_at_exit();
    // SAFETY: the flags must be 0.
    unsafe { cuInit("starting the GPU", 0) }
}

/// # Safety
/// `Function` must be the type of the function `name`.
unsafe fn find<Function: Copy>(name: &str) -> Option<Function> {
    // SAFETY: the library is never unloaded, so the function outlives its symbol.
    unsafe { sys::culib().get::<Function>(name).ok().map(|symbol| *symbol) }
}

fn check(status: c_int, doing: impl Display) -> Result<()> {
    if status == 0 {
        return Ok(());
    }
    let cause =
        format!("{} while {doing} (CUDA error {status})", describe(status).as_deref().unwrap_or("an error"));
    Err(if ABSENT.contains(&status) { Failure::Absent(cause) } else { Failure::Broken(cause) })
}

fn describe(status: c_int) -> Option<String> {
    let mut text = std::ptr::null();
    // SAFETY: this is the function's signature. It gives a string that lasts, or null for an unknown status.
    unsafe {
        find::<unsafe extern "system" fn(c_int, *mut *const c_char) -> c_int>("cuGetErrorString")?(
            status,
            &raw mut text,
        );
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
    }
}
