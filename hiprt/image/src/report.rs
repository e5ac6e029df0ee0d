//! The buffer through which kernels print, and the words in which they report faults. The host reads both when it
//! synchronises.
//!
//! The buffer is a [`Header`] and then records. A record is a [`Record`] and then items, and an item is an [`Item`] and then
//! its bytes, padded to a multiple of 8. `bitcode/report.cl` writes them.

use crate::printf::{self, Value};
use bytemuck::{Pod, Zeroable};

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Header {
    /// The bytes of records written after this header, never above `capacity`.
    pub used: u32,
    /// The room for records, set by the host.
    pub capacity: u32,
    /// How many records did not fit.
    pub lost: u32,
    /// Records are aligned to 8 bytes.
    pub unused: u32,
}

/// How one launch ended. It is zero unless a thread trapped, and the host may read it while later launches run.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Verdict {
    /// The greatest of the faults below that any thread had.
    pub fault: u32,
    /// So many bytes of records hold all that those threads printed.
    pub used: u32,
}

pub const FAULT_TRAP: u32 = 1;
pub const FAULT_ASSERT: u32 = 2;

/// One call of `printf`. Its first item is the format, and the others are the arguments.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Record {
    /// The size of the record, with this header and all its items.
    pub bytes: u32,
    /// [`STDOUT`] or [`STDERR`].
    pub stream: u32,
}

pub const STDOUT: u32 = 1;
pub const STDERR: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Item {
    pub kind: u32,
    /// The size before padding.
    pub bytes: u32,
}

/// Eight bytes: an integer extended with zeros, a pointer, a `double`, or a null pointer given for `%s`.
pub const ITEM_WORD: u32 = 0;
/// Text with no terminator.
pub const ITEM_STRING: u32 = 1;
/// Eight bytes, of which the low four are a `float`, so that printing one does not need `double`.
pub const ITEM_FLOAT: u32 = 2;

/// As the limit on a text's length, it says that the pointer is not for `%s`.
pub const NOT_TEXT: i32 = -0x7fff_ffff - 1;

/// What one call of `printf` printed.
pub struct Message {
    /// [`STDOUT`] or [`STDERR`].
    pub stream: u32,
    pub text: Vec<u8>,
    /// The format holds `%n`, which nothing can answer once the kernel has ended.
    pub asks_for_count: bool,
}

/// Formats records, up to the first that is damaged.
pub fn messages(mut records: &[u8]) -> impl Iterator<Item = Message> {
    std::iter::from_fn(move || {
        let record: Record = take(&mut records)?;
        let mut items = records.split_off(..(record.bytes as usize).checked_sub(size_of::<Record>())?)?;
        let mut text = Vec::new();
        let asks_for_count = printf::format(std::iter::from_fn(|| value(&mut items)), &mut text);
        Some(Message { stream: record.stream, text, asks_for_count })
    })
}

fn take<T: Pod>(bytes: &mut &[u8]) -> Option<T> {
    bytes.split_off(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
}

fn value<'a>(items: &mut &'a [u8]) -> Option<Value<'a>> {
    let item: Item = take(items)?;
    let size = item.bytes as usize;
    let mut bytes = &items.split_off(..size.next_multiple_of(8))?[..size];
    Some(match item.kind {
        ITEM_STRING => Value::Text(bytes),
        ITEM_FLOAT => Value::Word(f64::from(take::<f32>(&mut bytes)?).to_bits()),
        _ => Value::Word(take(&mut bytes)?),
    })
}
