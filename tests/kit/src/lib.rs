//! The list of a kit's items. `rosehip-kit-pack` writes it, and the kit's `run` reads it.

use serde::{Deserialize, Serialize};

pub const LIST: &str = "items.json";

/// One process, and what it must do to pass.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Item {
    pub name: String,
    /// Within the kit.
    pub program: String,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub stdin: String,
    pub seconds: u32,
    /// There is none if it must abort.
    pub exit_code: Option<i32>,
    /// The code with which it says that the device lacks what it tests.
    pub not_offered: Option<i32>,
    /// What these must hold.
    pub stdout: Vec<String>,
    pub stderr: Vec<String>,
    /// That of all its standard output, if that is not text.
    pub digest: Option<String>,
    /// Its standard output is a measurement, for the report.
    pub measures: bool,
    /// Why a device may fail it and still be right.
    pub excuse: Option<Excuse>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Excuse {
    /// A line of `hipInfo`'s, as its name and its value, that a device must have for the excuse to hold.
    pub property: (String, String),
    pub reason: String,
}

pub fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}
