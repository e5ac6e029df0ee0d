//! A graph in Graphviz's language.

use super::{Action, Graph, Operation};
use crate::memory::Array;
use crate::stream::Command;
use crate::transfer::{Home, Place};
use rosehip_backend::Extent;

impl Graph {
    /// With `details`, each label also gives the node's parameters.
    pub fn to_dot(&self, details: bool) -> String {
        format!("digraph dot {{\n{}}}\n", self.cluster(details))
    }

    fn cluster(&self, details: bool) -> String {
        let mut text = format!("subgraph cluster_{0} {{\nlabel=\"graph_{0}\";\n", self.handle);
        for node in self.nodes() {
            let operation = node.operation();
            let (title, parameters) = label(&operation);
            let label = if details && !parameters.is_empty() { format!("{title}\n{parameters}") } else { title };
            text += &format!("node_{} [shape=box, label={label:?}];\n", node.handle);
            if let Action::Child(child) = &operation.action {
                text += &child.cluster(details);
            }
        }
        for (from, to) in self.edges() {
            text += &format!("node_{} -> node_{};\n", from as usize, to as usize);
        }
        text + "}\n"
    }
}

/// An array, a device or the host.
fn letter(place: Place) -> char {
    match place.home {
        Home::Device(_) if Array::holds(place.rows.address) => 'A',
        Home::Device(_) => 'D',
        _ => 'H',
    }
}

fn label(operation: &Operation) -> (String, String) {
    let size = |Extent { width, height, depth }| format!("{width} x {height} x {depth} bytes");
    let (title, parameters) = match &operation.action {
        Action::Run(Command::Launch(launch)) => {
            let shape = launch.shape();
            let parameters = format!("<<<{:?}, {:?}, {}>>>", shape.grid, shape.block, shape.shared_bytes);
            return (format!("KERNEL\n{}", launch.function.name()), parameters);
        }
        Action::Run(Command::Empty) => ("EMPTY", String::new()),
        Action::Run(Command::Copy(copy)) => {
            let parameters =
                format!("{:#x} to {:#x}, {}", copy.src.rows.address, copy.dst.rows.address, size(copy.extent));
            return (format!("MEMCPY\n{}to{}", letter(copy.src), letter(copy.dst)), parameters);
        }
        Action::Run(Command::Fill(fill)) => {
            ("MEMSET", format!("{:#x} at {:#x}, {}", fill.pattern.value, fill.dst.rows.address, size(fill.extent)))
        }
        Action::Run(Command::Host(call)) => ("HOST", format!("{:p}({:#x})", call.function, call.data)),
        Action::Run(Command::Record(event)) => ("EVENT_RECORD", format!("{:p}", event.handle())),
        Action::Run(Command::Wait(event)) => ("EVENT_WAIT", format!("{:p}", event.handle())),
        Action::Run(Command::Values(operations)) => ("BATCH_MEM_OP", format!("{} operations", operations.len())),
        Action::Child(graph) => ("GRAPH", format!("graph_{}", graph.handle)),
        Action::Allocate(memory) => ("MEM_ALLOC", format!("{} bytes at {:#x}", memory.size, memory.address())),
        Action::Free(memory) => ("MEM_FREE", format!("{:#x}", memory.address())),
    };
    (title.into(), parameters)
}
