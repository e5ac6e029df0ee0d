//! `librosehip.so`: HIP's runtime API, a file for each chapter.
//!
//! An entry point decodes its arguments and calls core. Its comment also becomes its comment in
//! `include/hip/api/functions.h` and its row in `docs/runtime-functions.md`: see `tests/generated.rs`.

#![allow(non_snake_case, non_upper_case_globals, reason = "HIP's names are fixed")]
#![allow(clippy::not_unsafe_ptr_arg_deref, reason = "a raw pointer here is a handle or an address for core")]

mod arrays;
mod backends;
mod capture;
mod contexts;
mod copies;
mod devices;
mod entry;
mod errors;
mod events;
mod executables;
mod fills;
mod graph_nodes;
mod graphs;
mod interop;
mod ipc;
mod launches;
mod library;
mod linking;
mod memory;
mod modules;
mod per_thread;
mod pools;
mod registration;
mod rtc;
mod shaped_copies;
mod streams;
mod texture_references;
mod textures;
mod unversioned;
mod virtual_memory;

pub use entry::start;
