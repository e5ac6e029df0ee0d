//! An interpreter that let a fault through would hide it from every other test.

use rosehip_codegen::Lowered;
use rosehip_image::launch::Header;
use rosehip_image::{Form, NativeForm};
use rosehip_interpreter::{Driver, Launch, Memory, Problem};

/// Runs two work-groups of two work-items. `own` is a word for each work-item of a group, and `other` is its partner's.
fn problem(body: &str) -> Option<Problem> {
    let text = format!(
        "shared 8 align 4
        entry:
          buffer: ptr.global = parameter.{}
          item: i32 = thread_index.0
          number: i32 = add item, 1:i32
          is_first: bool = eq item, 0:i32
          first: ptr.shared = shared.0
          second: ptr.shared = offset first, 4:i64
          own: ptr.shared = select is_first, first, second
          other: ptr.shared = select is_first, second, first
          {}
          return",
        size_of::<Header>(),
        body.replace("; ", "\n")
    );
    let form = NativeForm { dynamic_shared: false };
    let lowered = Lowered::new(Form::Native(form), text.parse().unwrap(), []);
    let mut memory = Memory::default();
    let arguments = &memory.allocate(vec![0; 4]).to_le_bytes();
    let header = Header { grid: [2, 1, 1], block: [2, 1, 1], ..Header::default() };
    let driver = Driver { seed: 0, resident_groups: 2, patience: 9999, ..Driver::default() };
    rosehip_interpreter::run(&lowered, &Launch { header, arguments, driver }, &mut memory)
        .err()
        .map(|fault| fault.problem)
}

#[test]
fn an_exchange_needs_a_barrier() {
    assert_eq!(problem("store.4 own, number; seen: i32 = load.4 other"), Some(Problem::Race));
    assert_eq!(problem("store.4 own, number; barrier; seen: i32 = load.4 other"), None);
    assert_eq!(problem("seen: i32 = load.4 other; store.4 own, number"), Some(Problem::Race));
}

#[test]
fn a_vector_that_is_read_in_pieces_may_have_idle_lanes() {
    let pieces = "store.2 buffer, 1:i16; start: i64 = ptrtoint buffer; next: i64 = add start, 2:i64; \
        low: i16 = load.2 start; high: i16 = load.2 next";
    assert_eq!(problem(pieces), Some(Problem::Race));
    assert_eq!(problem(&format!("{pieces}; both: i16.x2 = gather low, high")), None);
}

#[test]
fn a_barrier_does_not_order_two_groups() {
    let body = "barrier; branch is_first, write, done; write:; old: i32 = load.4 buffer; new: i32 = add old, 1:i32; \
        store.4 buffer, new; jump done; done:";
    assert_eq!(problem(body), Some(Problem::Race));
    assert_eq!(problem("old: i32 = atomic.add.relaxed.device buffer, 1:i32"), None);
}

#[test]
fn a_barrier_needs_the_whole_group() {
    assert_eq!(problem("branch is_first, meet, done; meet:; barrier; jump done; done:"), Some(Problem::Divergence));
    let apart = "branch is_first, one, another; one:; barrier; return; another:; barrier";
    assert_eq!(problem(apart), Some(Problem::Divergence));
}

#[test]
fn what_a_device_may_not_survive_is_named() {
    assert_eq!(problem("seen: i64 = load.4 second"), Some(Problem::OutOfBounds));
    assert_eq!(problem("seen: i32 = load.8 second"), Some(Problem::Misaligned));
    assert_eq!(problem("ratio: i32 = udiv 1:i32, item"), Some(Problem::Division));
    assert_eq!(problem("jump spin; spin:; branch 1:bool, spin, done; done:"), Some(Problem::Hang));
}
