//! Arrays in device memory.
//!
//! Allocating is slow, and one round of a search needs just what the last one did. So a dropped
//! array is kept for the next of its size, until one is asked for that no spare array serves.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{MutexGuard, PoisonError};

use bytemuck::{Pod, Zeroable};
use cudarc::driver::result;

use super::driver::{Gpu, Result, catching, during};

pub type Address = u64;

#[derive(Clone, Copy)]
pub struct Allocation {
    address: Address,
    bytes: usize,
}

pub struct Array<T> {
    gpu: &'static Gpu,
    allocation: Allocation,
    len: usize,
    element: PhantomData<T>,
}

/// An array cut into one equal part for each block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PerBlock {
    first: Address,
    each: u64,
}

impl Gpu {
    fn spare(&self) -> MutexGuard<'_, Vec<Allocation>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn free_spare(&self) {
        for allocation in self.spare().drain(..) {
            // This fails only once the context is lost, and its memory with it.
            let _ = catching(|| {
                self.bind()?;
                // SAFETY: no array holds a spare allocation, and every launch has been waited for.
                unsafe { result::free_sync(allocation.address) }.map_err(during("freeing memory"))
            });
        }
    }

    /// The bytes that a batch may take: half of what is free, since other programs share the card.
    pub fn budget(&self) -> Result<usize> {
        let (free, _) = result::mem_get_info().map_err(during("asking for the free memory"))?;
        Ok((free + self.spare().iter().map(|spare| spare.bytes).sum::<usize>()) / 2)
    }

    /// An array that holds anything, until a kernel writes it.
    pub fn array<T: Pod>(&'static self, len: usize) -> Result<Array<T>> {
        let bytes = size_of::<T>() * len.max(1);
        let reused = self.spare().extract_if(.., |spare| spare.bytes == bytes).next();
        let allocation = match reused {
            Some(allocation) => allocation,
            None => {
                self.free_spare();
                // SAFETY: the host reads device memory only as `Pod`, for which any bits will do.
                let address = unsafe { result::malloc_sync(bytes) };
                Allocation { address: address.map_err(during(format!("allocating {bytes} bytes")))?, bytes }
            }
        };
        Ok(Array { gpu: self, allocation, len, element: PhantomData })
    }

    pub fn upload<T: Pod>(&'static self, values: &[T]) -> Result<Array<T>> {
        let array = self.array(values.len())?;
        if !values.is_empty() {
            // SAFETY: the array is as long as `values`.
            unsafe { result::memcpy_htod_sync(array.address(), values) }
                .map_err(during("copying to the GPU"))?;
        }
        Ok(array)
    }
}

impl<T: Pod> Array<T> {
    pub fn address(&self) -> Address {
        self.allocation.address
    }

    pub fn address_of(&self, index: usize) -> Address {
        assert!(index <= self.len);
        self.address() + (size_of::<T>() * index) as u64
    }

    pub fn per_block(&self, blocks: usize) -> PerBlock {
        PerBlock { first: self.address(), each: (self.len / blocks) as u64 }
    }

    pub fn read(&self, range: Range<usize>) -> Result<Vec<T>> {
        assert!(range.end <= self.len);
        let mut values = vec![T::zeroed(); range.len()];
        if !values.is_empty() {
            // SAFETY: the range lies within the array, and any bits are a valid `T`.
            unsafe { result::memcpy_dtoh_sync(&mut values, self.address_of(range.start)) }
                .map_err(during("copying from the GPU"))?;
        }
        Ok(values)
    }

    pub fn read_all(&self) -> Result<Vec<T>> {
        self.read(0..self.len)
    }

    pub fn read_one(&self, index: usize) -> Result<T> {
        Ok(self.read(index..index + 1)?[0])
    }
}

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        self.gpu.spare().push(self.allocation);
    }
}
