//! What the block and portable forms share: a few workers take blocks in order, and keep each in scratch memory.

pub mod counters;
pub mod frame;
pub mod scratch;
pub mod spill;
pub mod suspensions;
pub mod tickets;
