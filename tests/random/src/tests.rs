//! Tests of the tester: an evaluator that accepted too much, or a generator that lost a construct, would hide faults.

use crate::evaluate::{Undefined, evaluate};
use crate::scalar::Binary::*;
use crate::scalar::Comparison::*;
use crate::scalar::*;
use crate::shrink::shrink;
use crate::syntax::*;
use std::collections::HashSet;
use std::mem::discriminant;

const OUT: usize = INPUTS;

fn generate(seed: u64) -> Kernel {
    crate::generate::generate(seed, 32)
}

fn thread() -> Expression {
    Expression::given(Given::Thread)
}

fn variable() -> Expression {
    Expression::new(U32, Operator::Variable(0), [])
}

fn below(limit: i128) -> Expression {
    thread().compare(Less, Expression::constant(U32, limit))
}

fn statement(id: u32, action: Action, operands: &[Expression], bodies: &[&[Statement]]) -> Statement {
    Statement { id, action, operands: operands.into(), bodies: bodies.iter().map(|body| body.to_vec()).collect() }
}

/// Runs `body` in one block of 40 threads, and returns what each leaves in its variable.
fn run(body: &[Statement]) -> Result<Vec<u32>, Undefined> {
    let launch = Launch { grid: [1; 3], block: [40, 1, 1], arguments: [0; 4] };
    let mut kernel = Kernel {
        variables: vec![U32],
        arrays: vec![Array { space: Space::Output, ty: U32, length: OUTPUT_BYTES / 4 }; INPUTS + OUTPUTS],
        body: body.into(),
        ..generate(0)
    };
    kernel.body.push(statement(99, Action::Store(OUT), &[thread(), variable()], &[]));
    let outputs = evaluate(&kernel, &launch)?.outputs;
    Ok(outputs[OUTPUT_ORIGIN..].as_chunks().0[..40].iter().copied().map(u32::from_le_bytes).collect())
}

#[test]
fn a_ballot_counts_only_the_lanes_in_its_branch_and_warp() {
    let ballot = statement(1, Action::WarpVote(Vote::Tally, 0), &[below(35)], &[]);
    let odd = thread().with(And, 1).cast(BOOL);
    let values = run(&[statement(2, Action::If, &[odd], &[&[ballot], &[]])]).unwrap();
    assert_eq!([values[0], values[1], values[39]], [0, 0xaaaa_aaaa, 0b10]);
}

#[test]
fn a_shuffle_from_a_missing_lane_gives_zero() {
    let action = Action::Shuffle { source: Source::Down, width: 32, result: 0 };
    let values = run(&[statement(1, action, &[thread(), Expression::constant(U32, 4)], &[])]).unwrap();
    assert_eq!([values[0], values[28], values[35], values[36]], [4, 28, 39, 0]);
}

#[test]
fn an_exchange_needs_a_barrier() {
    let write = statement(1, Action::Store(OUT + 1), &[thread(), thread()], &[]);
    let neighbour = Expression::new(U32, Operator::Load(OUT + 1), [thread().with(Xor, 1)]);
    let read = statement(3, Action::Assign(0), &[neighbour], &[]);
    assert_eq!(run(&[write.clone(), read.clone()]), Err(Undefined(3)));
    assert_eq!(run(&[write, statement(2, Action::Barrier, &[], &[]), read]).unwrap()[..3], [1, 0, 3]);
}

#[test]
fn a_barrier_needs_every_thread_that_has_not_returned() {
    let count = statement(1, Action::BlockVote(Vote::Tally, 0), &[below(30)], &[]);
    let branch = statement(2, Action::If, &[below(8)], &[std::slice::from_ref(&count), &[]]);
    assert_eq!(run(&[branch]), Err(Undefined(1)));
    let leave = statement(2, Action::Jump { target: Target::Return, opaque: false }, &[below(8)], &[&[]]);
    assert_eq!(run(&[leave, count]).unwrap()[8], 22);
}

#[test]
fn a_wait_needs_a_post_that_no_barrier_holds_back() {
    let signal = Signal { array: OUT + 1, spelling: Spelling::Acquire, has_mailbox: false };
    let index = [Expression::constant(U32, (ZEROS.start / 4) as i128)];
    let post = statement(1, Action::Post(signal), &index, &[]);
    let wait = statement(2, Action::Await(signal, 0), &index, &[]);
    let first_warp_waits = statement(3, Action::If, &[below(32)], &[&[wait], &[]]);
    assert!(run(&[first_warp_waits.clone(), post.clone()]).is_ok());
    assert_eq!(run(&[first_warp_waits, statement(4, Action::Barrier, &[], &[]), post]), Err(Undefined(2)));
}

#[test]
fn undefined_arithmetic_is_refused() {
    assert_eq!(Add.apply(I32, i32::MAX.into(), 1), None);
    assert_eq!(Div.apply(I64, i64::MIN.into(), -1), None);
    assert_eq!(Shl.apply(U32, 1, 32), None);
    assert_eq!(Add.apply(I8, 127, 1), Some(-128));
    assert_eq!(MulHigh.apply(U64, u64::MAX.into(), u64::MAX.into()), Some((u64::MAX - 1).into()));
}

#[test]
fn generated_kernels_reach_every_kind_of_statement() {
    let mut kinds = HashSet::new();
    for kernel in (0..200).map(generate) {
        let reached = evaluate(&kernel, &kernel.launches[0]).unwrap().reached;
        kinds.extend(kernel.statements().iter().filter(|s| reached.contains(&s.id)).map(|s| discriminant(&s.action)));
    }
    assert_eq!(kinds.len(), 21);
}

#[test]
fn shrinking_keeps_only_what_the_fault_needs() {
    let has_fault = |kernel: &Kernel| kernel.statements().iter().any(|s| matches!(s.action, Action::Shuffle { .. }));
    let mut kernel = (0..).map(generate).find(has_fault).unwrap();
    kernel.launches.truncate(1);
    let shrunk = shrink::<()>(kernel, || true, |candidates| Ok(candidates.iter().position(has_fault))).unwrap();
    assert_eq!(shrunk.statements().len(), 1);
}
