//! The Level Zero backend. The system's loader is opened at run time, so a program starts without one.
//!
//! It needs version 1.2 of a driver and 1.3 of the loader, and uses later features only where a driver offers them.

mod adapter;
mod call;
mod device;
mod driver;
mod events;
mod fence;
mod image;
mod kernel;
mod list;
mod pages;
mod queue;
mod sharing;

pub use driver::discover;
