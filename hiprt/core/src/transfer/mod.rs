//! Copies and fills whose ends have been found and checked against their allocations.

mod shapes;

pub use shapes::End;

use crate::device::Device;
use crate::memory::{Allocation, Kind, VirtualRange};
use crate::{Error, Result, code, ensure};
use rosehip_abi::*;
use rosehip_backend::{self as backend, Extent, Pattern, Rows};
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    /// Memory that is not registered for kernels. If it is the program's, that may change it as soon as a call returns.
    Pageable,
    /// Memory that the host may touch, and the device whose driver allocated it.
    Host(Option<&'static Device>),
    Device(&'static Device),
}

#[derive(Clone, Copy)]
pub struct Place {
    pub rows: Rows,
    pub home: Home,
}

#[derive(Clone, Copy)]
pub struct Copy {
    pub dst: Place,
    pub src: Place,
    pub extent: Extent,
    /// The direction that the program gave.
    pub kind: hipMemcpyKind,
}

#[derive(Clone, Copy)]
pub struct Fill {
    pub dst: Place,
    pub pattern: Pattern,
    pub extent: Extent,
}

impl Place {
    pub fn new(rows: Rows, extent: Extent) -> Result<Self> {
        if extent.is_empty() {
            return Ok(Self { rows, home: Home::Pageable });
        }
        ensure!(rows.address != 0, "the pointer is null");
        let end = rows.span(extent).and_then(|span| rows.address.checked_add(span));
        let end = end.ok_or(Error::invalid("the range is too large"))?;
        let found = Allocation::inspect(rows.address, |found| (found.kind, found.device, found.end()));
        let home = match found {
            None => {
                ensure!(!VirtualRange::holds(rows.address), "the address is reserved, but has no memory to access");
                Home::Pageable
            }
            Some((Kind::Mapped, device, _)) => {
                let is_accessible = VirtualRange::is_accessible(device, rows.address, end);
                ensure!(is_accessible, "part of the range has no memory to access");
                if device.properties().in_process { Home::Host(None) } else { Home::Device(device) }
            }
            // The program's memory goes on beyond the part that it registered.
            Some((Kind::Registered, _, limit)) if end > limit => Home::Pageable,
            Some((.., limit)) if end > limit => return Err(Error::invalid("the range runs past its allocation")),
            Some((Kind::Registered, ..)) => Home::Host(None),
            Some((Kind::Pinned | Kind::Managed, device, _)) => Home::Host(Some(device)),
            Some((Kind::Device, device, _)) => Home::Device(device),
        };
        Ok(Self { rows, home })
    }

    pub fn linear(address: usize, size: usize) -> Result<Self> {
        let extent = Extent::linear(size);
        Self::new(Rows::dense(address, extent), extent)
    }

    /// The program has asked that synchronous calls on this memory always wait.
    pub(crate) fn is_synchronous(&self) -> bool {
        Allocation::inspect(self.rows.address, |found| found.synchronous.load(Relaxed)).unwrap_or(false)
    }

    /// Host memory of the runtime's own, which it keeps for as long as a copy needs.
    pub(crate) fn staging(address: usize, extent: Extent) -> Self {
        Self { rows: Rows::dense(address, extent), home: Home::Pageable }
    }
}

/// Whether a kind of copy says that its destination and its source are on a device, unless it leaves that open.
fn sides(kind: hipMemcpyKind) -> Result<Option<[bool; 2]>> {
    Ok(Some(match kind {
        hipMemcpyHostToHost => [false, false],
        hipMemcpyHostToDevice => [true, false],
        hipMemcpyDeviceToHost => [false, true],
        hipMemcpyDeviceToDevice | hipMemcpyDeviceToDeviceNoCU => [true, true],
        hipMemcpyDefault => return Ok(None),
        _ => return Err(Error::new(hipErrorInvalidMemcpyDirection, "there is no such kind of copy")),
    }))
}

impl Copy {
    /// The pointers decide the direction, as on AMD's platform. `kind` only shows up one that is stale or wild.
    pub fn new(dst: Rows, src: Rows, extent: Extent, kind: hipMemcpyKind) -> Result<Self> {
        let copy = Self { dst: Place::new(dst, extent)?, src: Place::new(src, extent)?, extent, kind };
        let on_device = sides(kind)?.unwrap_or_default();
        for (place, _) in [copy.dst, copy.src].into_iter().zip(on_device).filter(|&(_, on_device)| on_device) {
            let is_name = !extent.is_empty() && place.home == Home::Pageable && code::is_symbol(place.rows.address);
            ensure!(!is_name, "the address of a device variable on the host only names it, and holds none of its data");
        }
        let names_device = on_device.contains(&true);
        let all_pageable = copy.dst.home == Home::Pageable && copy.src.home == Home::Pageable;
        ensure!(extent.is_empty() || !(names_device && all_pageable), "neither pointer is to device memory");
        Ok(copy)
    }

    pub fn linear(dst: *const c_void, src: *const c_void, size: usize, kind: hipMemcpyKind) -> Result<Self> {
        let extent = Extent::linear(size);
        Self::new(Rows::dense(dst as usize, extent), Rows::dense(src as usize, extent), extent, kind)
    }

    pub fn to_symbol(
        device: &'static Device,
        (symbol, offset): (*const c_void, usize),
        src: *const c_void,
        size: usize,
        kind: hipMemcpyKind,
    ) -> Result<Self> {
        let dst = symbol_range(device, symbol, offset, size)?;
        ensure!(sides(kind)?.is_none_or(|[dst, _]| dst), hipErrorInvalidMemcpyDirection, "a symbol is on the device");
        Self::linear(dst, src, size, kind)
    }

    pub fn from_symbol(
        device: &'static Device,
        dst: *const c_void,
        (symbol, offset): (*const c_void, usize),
        size: usize,
        kind: hipMemcpyKind,
    ) -> Result<Self> {
        let src = symbol_range(device, symbol, offset, size)?;
        ensure!(sides(kind)?.is_none_or(|[_, src]| src), hipErrorInvalidMemcpyDirection, "a symbol is on the device");
        Self::linear(dst, src, size, kind)
    }

    pub(crate) fn does_nothing(&self) -> bool {
        self.extent.is_empty() || self.dst.rows == self.src.rows
    }

    pub(crate) fn raw(&self) -> backend::Copy {
        let is_from_pageable = self.src.home == Home::Pageable;
        backend::Copy { dst: self.dst.rows, src: self.src.rows, extent: self.extent, is_from_pageable }
    }
}

fn symbol_range(device: &'static Device, symbol: *const c_void, offset: usize, size: usize) -> Result<*const c_void> {
    let (address, length) = code::symbol(device, symbol as usize)?;
    ensure!(offset.checked_add(size).is_some_and(|end| end <= length), "the range runs past the variable");
    Ok((address + offset) as *const c_void)
}

impl Fill {
    /// The extent's width is in bytes.
    pub fn new(dst: Rows, value: u32, bytes: usize, extent: Extent) -> Result<Self> {
        let dst = Place::new(dst, extent)?;
        if !extent.is_empty() {
            ensure!(dst.home != Home::Pageable, "the pointer is not to memory that the device can reach");
            let pitch = if extent.height > 1 { dst.rows.pitch } else { 0 };
            ensure!((dst.rows.address | pitch).is_multiple_of(bytes), "the memory is not aligned to the element");
        }
        Ok(Self { dst, pattern: Pattern { value, bytes }, extent })
    }

    pub fn linear(dst: *mut c_void, value: u32, bytes: usize, count: usize) -> Result<Self> {
        let extent = Extent::linear(count.saturating_mul(bytes));
        Self::new(Rows::dense(dst as usize, extent), value, bytes, extent)
    }

    pub fn pitched(dst: hipPitchedPtr, value: c_int, extent: hipExtent) -> Result<Self> {
        let extent = Extent { width: extent.width, height: extent.height, depth: extent.depth };
        ensure!(extent.is_empty() || extent.width <= dst.pitch, "a row is wider than the pitch");
        ensure!(extent.depth <= 1 || extent.height <= dst.ysize, "a slice is taller than the memory's");
        let rows =
            Rows { address: dst.ptr as usize, pitch: dst.pitch, slice_pitch: dst.pitch.saturating_mul(dst.ysize) };
        Self::new(rows, value as u32, 1, extent)
    }

    /// The width is in elements of `bytes` each.
    pub fn rectangle(dst: *mut c_void, pitch: usize, value: u32, bytes: usize, size: [usize; 2]) -> Result<Self> {
        let extent = Extent { width: size[0].saturating_mul(bytes), height: size[1], depth: 1 };
        ensure!(extent.is_empty() || extent.width <= pitch, "a row is wider than the pitch");
        let rows = Rows { address: dst as usize, pitch, slice_pitch: pitch.saturating_mul(extent.height) };
        Self::new(rows, value, bytes, extent)
    }

    pub fn from_node(node: &hipMemsetParams) -> Result<Self> {
        let bytes = node.elementSize as usize;
        ensure!(matches!(bytes, 1 | 2 | 4), "an element has one, two or four bytes");
        let extent = Extent { width: node.width.saturating_mul(bytes), height: node.height, depth: 1 };
        ensure!(!extent.is_empty(), "the node would fill nothing");
        ensure!(extent.height == 1 || extent.width <= node.pitch, "a row is wider than the pitch");
        Self::new(Rows { address: node.dst as usize, pitch: node.pitch, slice_pitch: 0 }, node.value, bytes, extent)
    }

    pub(crate) fn to_node(self) -> hipMemsetParams {
        hipMemsetParams {
            dst: self.dst.rows.address as *mut c_void,
            elementSize: self.pattern.bytes as c_uint,
            height: self.extent.height,
            pitch: self.dst.rows.pitch,
            value: self.pattern.value,
            width: self.extent.width / self.pattern.bytes,
        }
    }
}
