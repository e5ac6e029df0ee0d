//! Turns a vector's rows, laid end to end, into columns, and back.
//!
//! With AVX-512 any two vectors can be permuted into one, so each round parts the even words from the odd. Other CPUs
//! permute fast only within a *chunk* of 16 bytes. There the rows are taken in *bands*, each of as many as a chunk has
//! words. Whole chunks are moved first, so that a band lies in the same chunk of every vector. Each band is then
//! transposed where it lies: as squares, if its rows are whole chunks.

use crate::block::cpu::Cpu;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;

const LANES: u32 = WIDTH as u32;
pub const CHUNK_BYTES: u32 = 16;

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
    if let Some(side) = words_in_chunk(b, cpu, &vectors) {
        let with_chunks = |at: u32| {
            let bands = (0..LANES).step_by(side as usize);
            from_chunks(b, &vectors, side, bands.map(|lane| lane * words + at * side))
        };
        let bands: Vec<_> = (0..words).map(with_chunks).collect();
        if words.is_multiple_of(side) {
            let squares = (0..words).map(|at| bands[chunk_of_square(at, words, side)]);
            return transpose_squares(b, &Vec::from_iter(squares), side);
        }
        let column = |column: u32| {
            let places = (0..side).map(|row| row * words + column);
            within_chunks(b, &Vec::from_iter(places.map(|word| (bands[(word / side) as usize], word % side))))
        };
        return (0..words).map(column).collect();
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
    if let Some(side) = words_in_chunk(b, cpu, &vectors) {
        let mut bands = vectors.clone();
        if words.is_multiple_of(side) {
            for (at, own) in (0..).zip(transpose_squares(b, &vectors, side)) {
                bands[chunk_of_square(at, words, side)] = own;
            }
        } else {
            for (first, band) in (0..).step_by(side as usize).zip(&mut bands) {
                let places = (first..first + side).map(|word| (vectors[(word % words) as usize], word / words));
                *band = within_chunks(b, &Vec::from_iter(places));
            }
        }
        let source = |word: u32| word / side % words * LANES + word / side / words * side;
        let starts = |part: u32| (part * LANES..(part + 1) * LANES).step_by(side as usize);
        return (0..words).map(|part| from_chunks(b, &bands, side, starts(part).map(source))).collect();
    } else if !words.is_power_of_two() {
        let source = |word: u32| word % words * LANES + word / words;
        return (0..words).map(|part| pick(b, &vectors, |lane| source(part * LANES + lane))).collect();
    }
    for _ in 0..vectors.len().ilog2() {
        vectors = zip(b, &vectors, LANES);
    }
    vectors
}

/// Gives nothing unless the rows are to be transposed in bands.
fn words_in_chunk(b: &Builder, cpu: Cpu, vectors: &[Value]) -> Option<u32> {
    let (side, words) = (CHUNK_BYTES / b.ty(vectors[0]).element().bytes(), vectors.len() as u32);
    let gains = words.is_multiple_of(side) || side <= 4 && words > 1;
    (!cpu.permutes() && gains).then_some(side)
}

/// Which of a band's chunks this is, if they are counted down each of its squares in turn.
fn chunk_of_square(number: u32, words: u32, side: u32) -> usize {
    (number % side * (words / side) + number / side) as usize
}

/// Fills each chunk from the same chunk of other vectors. Takes a vector and a place in its chunk for each word.
///
/// Each permute takes the low half of a chunk from one vector and the high half from another, as `shufps` does.
fn within_chunks(b: &mut Builder, sources: &[(Value, u32)]) -> Value {
    let side = sources.len() as u32;
    let join = |b: &mut Builder, halves: [Value; 2], place: &dyn Fn(u32) -> u32| {
        let source = |lane: u32| lane % side / (side / 2) * LANES + lane / side * side + place(lane % side);
        b.permute(halves[0], halves[1], (0..LANES).map(source))
    };
    let pair = |two: &[(Value, u32)]| join(b, [two[0].0, two[1].0], &|word| two[(word / (side / 2)) as usize].1);
    match Vec::from_iter(sources.chunks(2).map(pair))[..] {
        [both] => both,
        [low, high] => join(b, [low, high], &|word| word % 2 * 2),
        _ => unreachable!("a chunk has two or four words"),
    }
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
