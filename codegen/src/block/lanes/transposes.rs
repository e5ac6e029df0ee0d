//! Turns a vector's rows, laid end to end, into columns, and back.
//!
//! With AVX-512 any two vectors can be permuted into one, so each round parts the even words from the odd. Other CPUs
//! permute fast only within a *chunk* of 16 bytes. There whole chunks are moved first, so that each square of words
//! lies in the same chunk of several vectors, and the squares are then transposed where they lie.

use crate::block::cpu::Cpu;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;

const LANES: u32 = WIDTH as u32;
const CHUNK_BYTES: u32 = 16;

/// A vector whose lanes are numbered on through two or more others.
pub fn pick(b: &mut Builder, vectors: &[Value], source: impl Fn(u32) -> u32) -> Value {
    let early = b.permute(vectors[0], vectors[1], (0..LANES).map(|lane| source(lane) % (2 * LANES)));
    (0..).zip(vectors).skip(2).fold(early, |so_far, (part, &vector)| {
        let own = |lane| if source(lane) / LANES == part { LANES + source(lane) % LANES } else { lane };
        b.permute(so_far, vector, (0..LANES).map(own))
    })
}

/// From rows to columns.
pub fn deinterleave(b: &mut Builder, cpu: Cpu, mut vectors: Vec<Value>) -> Vec<Value> {
    let words = vectors.len() as u32;
    if let Some(side) = side_of_square(b, cpu, &vectors) {
        let with_chunks = |column: u32| {
            let lanes = (column % side..LANES).step_by(side as usize);
            from_chunks(b, &vectors, side, lanes.map(|lane| lane * words + column / side * side))
        };
        let moved: Vec<_> = (0..words).map(with_chunks).collect();
        return transpose_squares(b, &moved, side);
    } else if !words.is_power_of_two() {
        return (0..words).map(|column| pick(b, &vectors, |lane| words * lane + column)).collect();
    }
    for _ in 0..vectors.len().ilog2() {
        let pairs = [0, 1].into_iter().flat_map(|parity| vectors.chunks(2).map(move |pair| (parity, pair)));
        vectors =
            pairs.map(|(parity, pair)| b.permute(pair[0], pair[1], (0..LANES).map(|lane| 2 * lane + parity))).collect();
    }
    vectors
}

/// From columns to rows.
pub fn interleave(b: &mut Builder, cpu: Cpu, mut vectors: Vec<Value>) -> Vec<Value> {
    let words = vectors.len() as u32;
    if let Some(side) = side_of_square(b, cpu, &vectors) {
        let squares = transpose_squares(b, &vectors, side);
        let source = |word: u32| {
            let (lane, column) = (word / words, word % words);
            (column + lane % side) * LANES + lane / side * side
        };
        let starts = |part: u32| (part * LANES..(part + 1) * LANES).step_by(side as usize);
        return (0..words).map(|part| from_chunks(b, &squares, side, starts(part).map(source))).collect();
    } else if !words.is_power_of_two() {
        let source = |word: u32| word % words * LANES + word / words;
        return (0..words).map(|part| pick(b, &vectors, |lane| source(part * LANES + lane))).collect();
    }
    for _ in 0..vectors.len().ilog2() {
        vectors = zip(b, &vectors, LANES);
    }
    vectors
}

/// The words in a chunk, if the rows are to be transposed as squares.
fn side_of_square(b: &Builder, cpu: Cpu, vectors: &[Value]) -> Option<u32> {
    let side = CHUNK_BYTES / b.ty(vectors[0]).element().bytes();
    (!cpu.permutes() && vectors.len().is_multiple_of(side as usize)).then_some(side)
}

/// A vector of the chunks that begin at these words, which are numbered on through all the vectors.
fn from_chunks(b: &mut Builder, vectors: &[Value], side: u32, starts: impl Iterator<Item = u32>) -> Value {
    let chunks: Vec<_> = starts.map(|word| b.slice(vectors[(word / LANES) as usize], word % LANES, side)).collect();
    b.concatenate(&chunks)
}

fn transpose_squares(b: &mut Builder, vectors: &[Value], side: u32) -> Vec<Value> {
    let transposed = |square: &[Value]| (0..side.ilog2()).fold(square.to_vec(), |rows, _| zip(b, &rows, side));
    vectors.chunks(side as usize).flat_map(transposed).collect()
}

/// Alternates the words of the earlier vectors with those of the later ones, within each run of `span` lanes.
fn zip(b: &mut Builder, vectors: &[Value], span: u32) -> Vec<Value> {
    let (even, odd) = vectors.split_at(vectors.len() / 2);
    let halves = even.iter().zip(odd).flat_map(|pair| [0, span / 2].map(|first| (pair, first)));
    let source = |first: u32, lane: u32| lane % 2 * LANES + lane / span * span + first + lane % span / 2;
    halves.map(|((&even, &odd), first)| b.permute(even, odd, (0..LANES).map(|lane| source(first, lane)))).collect()
}
