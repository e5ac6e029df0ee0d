//! The ways in which HIP describes copies of two and three dimensions, between memory and arrays.

use super::{Copy, Home, Place, sides};
use crate::limits::MAX_PITCH;
use crate::memory::Array;
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rosehip_backend::{Extent, Rows};
use std::sync::Arc;

/// One end of a copy, and the position within it: bytes, rows and slices.
pub struct End {
    array: Option<Arc<Array>>,
    address: usize,
    pitch: usize,
    /// The rows in a slice.
    height: usize,
    position: [usize; 3],
}

impl End {
    pub fn memory(address: *const c_void, pitch: usize) -> Self {
        Self { array: None, address: address as usize, pitch, height: 0, position: [0; 3] }
    }

    pub fn array(handle: hipArray_const_t, x_bytes: usize, y: usize) -> Result<Self> {
        let array = Array::get(handle)?;
        let Rows { address, pitch, .. } = array.rows;
        Ok(Self { address, pitch, height: array.bytes().height, array: Some(array), position: [x_bytes, y, 0] })
    }

    fn at(self, position: [usize; 3]) -> Self {
        Self { position, ..self }
    }

    /// A box of one row, at the start of its memory's first, needs no pitch.
    fn spanning(self, extent: Extent) -> Self {
        let needs_none = self.pitch == 0 && [extent.height, extent.depth] == [1; 2] && self.position[1..] == [0; 2];
        if needs_none { Self { pitch: extent.width, ..self } } else { self }
    }

    fn rows(&self, extent: Extent) -> Result<Rows> {
        let [x, y, z] = self.position;
        let fits = |start: usize, length, limit| start.checked_add(length).is_some_and(|end| end <= limit);
        if let Some(array) = &self.array {
            let limit = array.bytes();
            let inside = fits(x, extent.width, limit.width)
                && fits(y, extent.height, limit.height)
                && fits(z, extent.depth, limit.depth);
            ensure!(inside, "the box runs past the array");
        } else {
            ensure!(self.address != 0, "the pointer is null");
            let one_row = extent.height <= 1 && extent.depth <= 1;
            ensure!(extent.width <= self.pitch, hipErrorInvalidPitchValue, "a row is wider than the pitch");
            ensure!(self.pitch < MAX_PITCH || (one_row && self.pitch == extent.width), "the pitch is too large");
            ensure!(one_row || fits(x, extent.width, self.pitch), "the rows run past the pitch");
            ensure!(extent.depth <= 1 || self.height == 0 || fits(y, extent.height, self.height), "the slices overlap");
        }
        let height = if self.height == 0 { extent.height } else { self.height };
        let slice_pitch = self.pitch.saturating_mul(height);
        let offset = x.saturating_add(y.saturating_mul(self.pitch)).saturating_add(z.saturating_mul(slice_pitch));
        let rows = Rows { address: self.address.saturating_add(offset), pitch: self.pitch, slice_pitch };
        // An offset must not carry a box out of its own allocation and into another.
        if offset > 0 && !extent.is_empty() {
            Place::linear(self.address, offset.saturating_add(rows.span(extent).unwrap_or(usize::MAX)))?;
        }
        Ok(rows)
    }

    fn of_runtime(array: hipArray_t, memory: hipPitchedPtr, at: hipPos) -> Result<Self> {
        ensure!(array.is_null() != memory.ptr.is_null(), "each end is either an array or a pointer");
        if array.is_null() {
            return Ok(Self { height: memory.ysize, ..Self::memory(memory.ptr, memory.pitch) }.at([at.x, at.y, at.z]));
        }
        let end = Self::array(array, 0, 0)?;
        let x = at.x.saturating_mul(end.element_bytes().unwrap_or(1));
        Ok(end.at([x, at.y, at.z]))
    }

    fn of_driver(
        memory_type: hipMemoryType,
        (host, device, array): (*const c_void, hipDeviceptr_t, hipArray_t),
        (pitch, height): (usize, usize),
        width: usize,
    ) -> Result<Self> {
        let address = match memory_type {
            hipMemoryTypeArray => {
                return Self::array(array, 0, 0).map_err(|error| error.with_code(hipErrorInvalidValue));
            }
            hipMemoryTypeHost => host,
            hipMemoryTypeDevice | hipMemoryTypeUnified | hipMemoryTypeManaged => device,
            _ => return Err(Error::invalid("there is no such type of memory")),
        };
        Ok(Self { height, ..Self::memory(address, if pitch == 0 { width } else { pitch }) })
    }

    /// The pitch of memory is left in elements, whose size the other end may decide.
    fn of_batch(given: &hipMemcpy3DOperand, width: usize) -> Result<Self> {
        // SAFETY: both members are plain numbers, and the type says which the caller filled in.
        let (memory, array) = unsafe { (given.op.ptr, given.op.array) };
        match given.type_ {
            hipMemcpyOperandTypePointer => {
                let pitch = if memory.rowLength == 0 { width } else { memory.rowLength };
                Ok(Self { height: memory.layerHeight, ..Self::memory(memory.ptr, pitch) })
            }
            hipMemcpyOperandTypeArray => {
                let hipOffset3D { x, y, z } = array.offset;
                Self::of_runtime(array.array, hipPitchedPtr::default(), hipPos { x, y, z })
            }
            _ => Err(Error::invalid("there is no such type of operand")),
        }
    }

    /// The size of the elements that a box's width counts: those of an array if there is one, and otherwise bytes.
    fn unit_with(&self, other: &Self) -> Result<usize> {
        match (self.element_bytes(), other.element_bytes()) {
            (Some(own), Some(other)) if own != other => Err(Error::invalid("the arrays' elements differ in size")),
            (own, other) => Ok(own.or(other).unwrap_or(1)),
        }
    }

    fn element_bytes(&self) -> Option<usize> {
        self.array.as_ref().map(|array| array.format.bytes())
    }
}

impl Copy {
    fn between(dst: &End, src: &End, extent: Extent, kind: hipMemcpyKind) -> Result<Self> {
        let on_device = sides(kind)?.unwrap_or([true; 2]);
        let agrees = [dst, src].iter().zip(on_device).all(|(end, on_device)| on_device || end.array.is_none());
        ensure!(agrees, hipErrorInvalidMemcpyDirection, "an array is on the device");
        Self::new(dst.rows(extent)?, src.rows(extent)?, extent, kind)
    }

    pub fn rectangle(dst: End, src: End, width: usize, height: usize, kind: hipMemcpyKind) -> Result<Self> {
        Self::between(&dst, &src, Extent { width, height, depth: 1 }, kind)
    }

    /// The copies for a run of bytes, which wraps from each row of an array to the next.
    pub fn wrapping(mut dst: End, mut src: End, mut size: usize, kind: hipMemcpyKind) -> Result<Vec<Self>> {
        let mut copies = Vec::new();
        while size > 0 {
            let room = |end: &End| {
                end.array.as_ref().map_or(size, |array| array.bytes().width.saturating_sub(end.position[0]))
            };
            let width = size.min(room(&dst)).min(room(&src));
            ensure!(width > 0, "the offset lies past the array's row");
            [&mut dst, &mut src].into_iter().filter(|end| end.array.is_none()).for_each(|end| end.pitch = width);
            copies.push(Self::between(&dst, &src, Extent::linear(width), kind)?);
            for end in [&mut dst, &mut src] {
                end.position[0] += width;
                if end.array.as_ref().is_some_and(|array| end.position[0] == array.bytes().width) {
                    end.position = [0, end.position[1] + 1, 0];
                }
            }
            size -= width;
        }
        Ok(copies)
    }

    pub fn from_runtime(given: &hipMemcpy3DParms) -> Result<Self> {
        let dst = End::of_runtime(given.dstArray, given.dstPtr, given.dstPos)?;
        let src = End::of_runtime(given.srcArray, given.srcPtr, given.srcPos)?;
        let element = dst.unit_with(&src)?;
        let hipExtent { width, height, depth } = given.extent;
        let extent = Extent { width: width.saturating_mul(element), height, depth };
        Self::between(&dst.spanning(extent), &src.spanning(extent), extent, given.kind)
    }

    pub fn from_batch(given: &hipMemcpy3DBatchOp) -> Result<Self> {
        let hipExtent { width, height, depth } = given.extent;
        let mut dst = End::of_batch(&given.dst, width)?;
        let mut src = End::of_batch(&given.src, width)?;
        let element = dst.unit_with(&src)?;
        for end in [&mut dst, &mut src].into_iter().filter(|end| end.array.is_none()) {
            end.pitch = end.pitch.saturating_mul(element);
        }
        Self::between(&dst, &src, Extent { width: width.saturating_mul(element), height, depth }, hipMemcpyDefault)
    }

    /// Outside graphs, the driver API has one code for every fault.
    pub fn from_driver(given: &HIP_MEMCPY3D) -> Result<Self> {
        Self::from_driver_node(given).map_err(|error| error.with_code(hipErrorInvalidValue))
    }

    pub(crate) fn from_driver_node(given: &HIP_MEMCPY3D) -> Result<Self> {
        let extent = Extent { width: given.WidthInBytes, height: given.Height, depth: given.Depth };
        let dst = (given.dstHost.cast_const(), given.dstDevice, given.dstArray);
        let dst = End::of_driver(given.dstMemoryType, dst, (given.dstPitch, given.dstHeight), extent.width)?;
        let src = (given.srcHost, given.srcDevice, given.srcArray);
        let src = End::of_driver(given.srcMemoryType, src, (given.srcPitch, given.srcHeight), extent.width)?;
        let dst = dst.at([given.dstXInBytes, given.dstY, given.dstZ]);
        let src = src.at([given.srcXInBytes, given.srcY, given.srcZ]);
        let copy = Self::between(&dst, &src, extent, hipMemcpyDefault)?;
        let wild = |memory_type, place: Place| memory_type == hipMemoryTypeDevice && place.home == Home::Pageable;
        let wild = wild(given.dstMemoryType, copy.dst) || wild(given.srcMemoryType, copy.src);
        ensure!(extent.is_empty() || !wild, "the pointer is not to device memory");
        Ok(copy)
    }

    pub fn from_driver_2d(given: &hip_Memcpy2D) -> Result<Self> {
        Self::from_driver(&HIP_MEMCPY3D {
            srcXInBytes: given.srcXInBytes,
            srcY: given.srcY,
            srcMemoryType: given.srcMemoryType,
            srcHost: given.srcHost,
            srcDevice: given.srcDevice,
            srcArray: given.srcArray,
            srcPitch: given.srcPitch,
            dstXInBytes: given.dstXInBytes,
            dstY: given.dstY,
            dstMemoryType: given.dstMemoryType,
            dstHost: given.dstHost,
            dstDevice: given.dstDevice,
            dstArray: given.dstArray,
            dstPitch: given.dstPitch,
            WidthInBytes: given.WidthInBytes,
            Height: given.Height,
            Depth: 1,
            ..Default::default()
        })
    }

    fn pitched(&self, place: Place) -> hipPitchedPtr {
        let Rows { address, pitch, slice_pitch } = place.rows;
        let ysize = slice_pitch.checked_div(pitch).unwrap_or(1);
        hipPitchedPtr { ptr: address as *mut c_void, pitch, xsize: self.extent.width, ysize }
    }

    pub(crate) fn to_runtime(self) -> hipMemcpy3DParms {
        let Extent { width, height, depth } = self.extent;
        hipMemcpy3DParms {
            srcPtr: self.pitched(self.src),
            dstPtr: self.pitched(self.dst),
            extent: hipExtent { width, height, depth },
            kind: self.kind,
            ..Default::default()
        }
    }

    pub(crate) fn to_driver(self) -> HIP_MEMCPY3D {
        let (dst, src) = (self.pitched(self.dst), self.pitched(self.src));
        let memory_type =
            |place: Place| if matches!(place.home, Home::Device(_)) { hipMemoryTypeDevice } else { hipMemoryTypeHost };
        HIP_MEMCPY3D {
            srcMemoryType: memory_type(self.src),
            srcHost: src.ptr,
            srcDevice: src.ptr,
            srcPitch: src.pitch,
            srcHeight: src.ysize,
            dstMemoryType: memory_type(self.dst),
            dstHost: dst.ptr,
            dstDevice: dst.ptr,
            dstPitch: dst.pitch,
            dstHeight: dst.ysize,
            WidthInBytes: self.extent.width,
            Height: self.extent.height,
            Depth: self.extent.depth,
            ..Default::default()
        }
    }
}
