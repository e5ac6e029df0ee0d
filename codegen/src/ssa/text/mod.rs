//! Functions as text, for dumps and file tests. What is printed reads back as the same function.
//!
//! ```text
//! shared 1024 align 4        ; Slots are numbered in order, as are `private` ones and each `file`.
//! file sum.hip
//! entry:
//!   thread: i32 = thread_index.0
//!   low: bool = ult thread, 16:i32 @0:12   ; A constant carries its type. The location is a file's number and a line.
//!   branch low, wait, done
//! wait:
//!   barrier
//!   jump done
//! done:
//!   way: i32 = phi entry 0:i32, wait 1:i32
//!   return
//! ```
//!
//! An operation is a word and its attributes, joined by dots: `spelling` lists them. The printer calls blocks `b0`, `b1`
//! and so on, and values `v0`, `v1`.

mod parse;
mod print;
mod spelling;

pub use parse::ParseError;
