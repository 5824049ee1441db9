//! Arrays in device memory.
//!
//! Allocating is slow, and one round of a search needs just what the last one did. So a dropped
//! array is kept for the next of its size, until one is asked for that no spare array serves.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::context::Context;
use super::driver;
use crate::shape::backend::device::Result;

pub type Address = u64;

#[derive(Clone, Copy)]
struct Allocation {
    address: Address,
    bytes: usize,
}

pub struct Array<T> {
    gpu: Rc<Gpu>,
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

/// A context, which lasts as long as any array in it.
pub struct Gpu {
    pub context: Context,
    /// Memory that is no longer in use, kept for the next batch.
    spare: RefCell<Vec<Allocation>>,
}

impl Gpu {
    pub fn new(context: Context) -> Rc<Self> {
        Rc::new(Self { context, spare: RefCell::default() })
    }

    pub fn free_spare(&self) {
        for allocation in self.spare.take() {
            // SAFETY: no array holds a spare allocation, and every launch has been waited for. This fails
            // only once the context is lost, and its memory with it.
            _ = unsafe { driver::cuMemFree_v2("freeing memory", allocation.address) };
        }
    }

    /// The bytes that a batch may take: half of what is free, since other programs share the card.
    pub fn budget(&self) -> Result<usize> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the context is current.
        unsafe { driver::cuMemGetInfo_v2("asking for the free memory", &raw mut free, &raw mut total)? };
        Ok((free + self.spare.borrow().iter().map(|spare| spare.bytes).sum::<usize>()) / 2)
    }

    /// An array that holds anything, until a kernel writes it.
    pub fn array<T: Pod>(self: &Rc<Self>, len: usize) -> Result<Array<T>> {
        let bytes = size_of::<T>() * len.max(1);
        let reused = self.spare.borrow_mut().extract_if(.., |spare| spare.bytes == bytes).next();
        let allocation = match reused {
            Some(allocation) => allocation,
            None => {
                self.free_spare();
                let mut address = 0;
                // SAFETY: the host reads device memory only as `Pod`, for which any bits will do.
                unsafe {
                    driver::cuMemAlloc_v2(format_args!("allocating {bytes} bytes"), &raw mut address, bytes)?
                };
                Allocation { address, bytes }
            }
        };
        Ok(Array { gpu: self.clone(), allocation, len, element: PhantomData })
    }

    pub fn upload<T: Pod>(self: &Rc<Self>, values: &[T]) -> Result<Array<T>> {
        let (array, bytes) = (self.array(values.len())?, size_of_val(values));
        if bytes > 0 {
            // SAFETY: the array is as long as `values`.
            unsafe {
                driver::cuMemcpyHtoD_v2("copying to the GPU", array.address(), values.as_ptr().cast(), bytes)?
            };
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
            let (from, bytes) = (self.address_of(range.start), size_of_val(&values[..]));
            // SAFETY: the range lies within the array, and any bits are a valid `T`.
            unsafe {
                driver::cuMemcpyDtoH_v2("copying from the GPU", values.as_mut_ptr().cast(), from, bytes)?
            };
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
        self.gpu.spare.borrow_mut().push(self.allocation);
    }
}
