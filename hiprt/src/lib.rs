//! `librosehip.so`: HIP's runtime API, a file for each chapter.
//!
//! An entry point decodes its arguments and calls core. `rosehip_entry` describes how one is written.

#![allow(non_snake_case, non_upper_case_globals, reason = "HIP's names are fixed")]
#![allow(clippy::not_unsafe_ptr_arg_deref, reason = "a raw pointer here is a handle or an address for core")]

mod arrays;
mod backends;
mod batches;
mod capture;
mod contexts;
mod copies;
mod devices;
mod errors;
mod events;
mod executables;
mod fills;
mod graph_nodes;
mod graphs;
mod guards;
mod interop;
mod ipc;
mod kernel_libraries;
mod launches;
mod library;
mod linking;
mod markers;
mod memory;
mod modules;
mod pools;
mod registration;
mod rocm_version;
mod rtc;
mod shaped_copies;
mod streams;
mod texture_references;
mod textures;
mod unversioned;
mod virtual_memory;

pub use guards::start;
