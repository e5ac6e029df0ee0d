//! Pointers from a C caller.
//!
//! HIP's contract is that such a pointer is null or valid for what the call does with it. These types carry that
//! promise, so that entry points check for null once and need no `unsafe` of their own. Safe Rust cannot make one.

use std::ffi::{CStr, c_char};

#[derive(Debug)]
pub struct NullPointer;

/// A `const T *`.
#[repr(transparent)]
pub struct In<T>(*const T);

/// A `T *`.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Clone for In<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for In<T> {}
impl<T> Copy for Out<T> {}

impl<T> In<T> {
    /// # Safety
    /// `pointer` is null, or valid for whatever is then read through it.
    pub unsafe fn new(pointer: *const T) -> Self {
        Self(pointer)
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn required(self) -> Result<Self, NullPointer> {
        if self.is_null() { Err(NullPointer) } else { Ok(self) }
    }

    /// For a `const void *` whose type another argument gives.
    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    pub fn get(self) -> Result<T, NullPointer>
    where
        T: Copy,
    {
        // SAFETY: a pointer that is not null is valid.
        (!self.is_null()).then(|| unsafe { self.0.read_unaligned() }).ok_or(NullPointer)
    }

    /// An empty array may be null.
    pub fn slice<'call>(self, count: usize) -> Result<&'call [T], NullPointer> {
        match count {
            0 => Ok(&[]),
            _ if self.is_null() || count > isize::MAX as usize / size_of::<T>().max(1) => Err(NullPointer),
            // SAFETY: a pointer that is not null is valid for the count that came with it.
            _ => Ok(unsafe { std::slice::from_raw_parts(self.0, count) }),
        }
    }
}

impl In<c_char> {
    pub fn text<'call>(self) -> Result<&'call CStr, NullPointer> {
        // SAFETY: a string that is not null has a terminator.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }).ok_or(NullPointer)
    }
}

impl<T> Out<T> {
    /// # Safety
    /// `pointer` is null, or valid for whatever is then written through it.
    pub unsafe fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Refuses null before a call does work that it would have to undo.
    pub fn required(self) -> Result<Self, NullPointer> {
        if self.is_null() { Err(NullPointer) } else { Ok(self) }
    }

    /// For a `void *` whose type another argument gives.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// For what the caller also fills in, or declares without `const`.
    pub fn input(self) -> In<T> {
        In(self.0)
    }

    pub fn set<E: From<NullPointer>>(self, value: T) -> Result<(), E> {
        self.required()?.set_if_wanted(value);
        Ok(())
    }

    /// For a result that the caller may decline by passing null.
    pub fn set_if_wanted(self, value: T) {
        if !self.is_null() {
            // SAFETY: a pointer that is not null is valid.
            unsafe { self.0.write_unaligned(value) };
        }
    }

    /// Fills an array that the caller has said is large enough.
    pub fn set_all(self, values: impl IntoIterator<Item = T>) -> Result<(), NullPointer> {
        let start = self.required()?.0;
        values.into_iter().enumerate().for_each(|(index, value)| Self(start.wrapping_add(index)).set_if_wanted(value));
        Ok(())
    }
}

impl Out<c_char> {
    /// Writes as much of `text` as fits in `room` bytes with a terminator.
    pub fn set_text(self, text: &[u8], room: usize) -> Result<(), NullPointer> {
        let bytes = text.iter().take(room.saturating_sub(1)).chain(&[0]);
        self.set_all(bytes.take(room).map(|&byte| byte as c_char))
    }
}
