//! Where in the user's source each instruction comes from. The table lies beside the instructions, so two that differ
//! only in their lines still fold into one.

use super::Value;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Location {
    /// An index into [`Locations::files`].
    pub file: u32,
    pub line: u32,
    /// For inlined code, the index of the call in [`Locations::calls`].
    pub call: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Locations {
    pub files: Vec<String>,
    /// The calls that have been inlined. Each comes after the one that holds it.
    pub calls: Vec<Location>,
    call_numbers: FxHashMap<Location, u32>,
    /// It ends at the last value that has a location.
    by_value: Vec<Option<Location>>,
}

impl Locations {
    /// A line of a function that was inlined at `call`, if anywhere.
    pub fn intern(&mut self, file: &str, line: u32, call: Option<Location>) -> Location {
        let known = self.files.iter().rposition(|known| known == file);
        let file = known.unwrap_or_else(|| {
            self.files.push(file.into());
            self.files.len() - 1
        });
        let call = call.map(|call| {
            *self.call_numbers.entry(call).or_insert_with(|| {
                self.calls.push(call);
                self.calls.len() as u32 - 1
            })
        });
        Location { file: file as u32, line, call }
    }

    /// The file and line, and then those of each call through which the code was inlined.
    pub fn chain(&self, location: Location) -> impl Iterator<Item = (&str, u32)> {
        let chain = std::iter::successors(Some(location), |inner| Some(self.calls[inner.call? as usize]));
        chain.map(|Location { file, line, .. }| (&self.files[file as usize][..], line))
    }

    /// The files and calls alone, for a function that is made from this one.
    pub fn tables(&self) -> Self {
        Self { files: self.files.clone(), calls: self.calls.clone(), ..Self::default() }
    }

    pub fn get(&self, value: Value) -> Option<Location> {
        self.by_value.get(value.index()).copied().flatten()
    }

    pub fn set(&mut self, value: Value, location: Option<Location>) {
        if location.is_some() {
            self.by_value.resize(self.by_value.len().max(value.index() + 1), None);
            self.by_value[value.index()] = location;
        }
    }

    /// A clause about an instruction, followed by its file and line if those are known.
    pub fn cite(&self, clause: &str, value: Value) -> String {
        match self.get(value) {
            Some(Location { file, line, .. }) => format!("{clause} ({}:{line})", self.files[file as usize]),
            None => clause.into(),
        }
    }
}
