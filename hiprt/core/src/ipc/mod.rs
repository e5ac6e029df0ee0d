//! Memory and pools that other processes share.

mod memory;
mod pools;

pub(crate) use memory::close_all;
pub use memory::{close_memory, export_memory, open_memory};
pub use pools::{export_pointer, export_pool, import_pointer, import_pool};
