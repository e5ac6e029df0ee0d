//! The gates that a queue's work lies behind, which only the host can open.

use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

/// It is set once its gate has opened.
pub type Opening = Arc<OnceLock<()>>;

/// Opens the gate when it is dropped.
#[derive(Default)]
pub struct Shut(pub Opening);

impl Drop for Shut {
    fn drop(&mut self) {
        _ = self.0.set(());
    }
}

#[derive(Default)]
pub struct Gates(Mutex<Vec<Opening>>);

impl Gates {
    pub fn shut(&self) -> Vec<Opening> {
        let mut gates = self.0.lock();
        gates.retain(|gate| gate.get().is_none());
        gates.clone()
    }

    /// It is likely to open last.
    pub fn latest(&self) -> Option<Opening> {
        self.0.lock().last().cloned()
    }

    pub fn add(&self, more: impl IntoIterator<Item = Opening>) {
        let mut gates = self.0.lock();
        gates.retain(|gate| gate.get().is_none());
        for gate in more {
            if !gates.iter().any(|known| Arc::ptr_eq(known, &gate)) {
                gates.push(gate);
            }
        }
    }
}
