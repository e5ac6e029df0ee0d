//! Rows of words: whole vectors to and from memory, and a transposition in registers.
//!
//! The rows of one vector's lanes, laid end to end, make as many vectors as a row has words. Each of those is loaded through
//! a few *windows*, which are wide loads from which lanes are picked, or else is put together from pieces.

use super::Vectoriser;
use super::held::Held;
use super::transposes::{CHUNK_BYTES, deinterleave, interleave};
use crate::block::cpu::Cpu;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use crate::worker::scratch::machine_type;

const LANES: u32 = WIDTH as u32;
/// The addresses of shorter segments are too many to work out one by one.
const LEAST_SUMMED_SEGMENT: u32 = 8;

/// The memory that a gang's rows lie in.
#[derive(Clone, Copy)]
struct Memory {
    base: Value,
    /// No byte from here on may be read.
    end: u32,
    word: Type,
    access: Access,
}

impl Vectoriser<'_> {
    /// A load gives its first column, and keeps the others for [`Gang::Column`].
    pub fn rows(&mut self, value: Value, rows: &Rows) -> Held {
        let inst = &self.source[value];
        let stored: Vec<_> =
            inst.args[1..].iter().take(rows.words.into()).map(|&column| self.vectors(column)).collect();
        let mask = (rows.way == Way::Masked).then(|| self.scalar(inst.args[inst.args.len() - 1]));
        let word = machine_type(inst.args.get(1).map_or(inst.ty, |&column| self.source[column].ty));
        let (words, access) = (u32::from(rows.words), Access::aligned(rows.align.min(word.bytes())));
        let is_whole = rows.offsets.len() == self.source.lanes as usize;
        let starts_of_segments = self.starts_of_segments(inst.args[0], rows.offsets.len() as u32);
        let end = rows.offsets.iter().max().map_or(0, |last| last + words * word.bytes());
        // The words of a segment, and of the *pieces* that it is moved in, which are a vector at most.
        let offsets: Vec<_> =
            rows.offsets.iter().flat_map(|row| (0..words).map(move |at| row + at * word.bytes())).collect();
        let piece_words = if is_whole { LANES } else { LANES.min(offsets.len() as u32) };

        let to_next_gang = (rows.way == Way::Prefetching).then(|| {
            let step = self.b.sub(starts_of_segments[1], starts_of_segments[0]);
            self.b.mul(step, u64::from(self.source.lanes))
        });

        let mut columns = vec![Vec::new(); rows.words.into()];
        for part in self.parts() {
            let (b, cpu) = (&mut self.b, self.options.cpu);
            let starts = (0..LANES * words).step_by(piece_words as usize);
            // Takes the number of a piece's first word, among those of this vector's lanes.
            let piece = |b: &mut Builder, start: u32| {
                let number = part * (LANES * words) as usize + start as usize;
                let (base, within) = (starts_of_segments[number / offsets.len()], number % offsets.len());
                if let Some(distance) = to_next_gang {
                    let later = b.add(base, distance);
                    b.emit(Op::Prefetch(end), Type::VOID, &[later]);
                }
                (Memory { base, end, word, access }, &offsets[within..][..piece_words as usize])
            };
            if !stored.is_empty() {
                let own = stored.iter().map(|column| column[part]).collect();
                let flat = if rows.is_flat { own } else { interleave(b, cpu, own) };
                for start in starts {
                    let (memory, offsets) = piece(b, start);
                    let vector = flat[(start / LANES) as usize];
                    match mask {
                        Some(mask) => {
                            let flags = b.on_mask(Mask::Flags(part as u8), mask);
                            memory.store_masked(b, offsets, vector, flags, |word| (start + word) / words);
                        }
                        None if rows.way == Way::Streaming => {
                            let address = memory.address(b, offsets[0]);
                            b.intrinsic(Intrinsic::StreamingStore, Type::VOID, &[address, vector]);
                        }
                        None => memory.store(b, offsets, vector, start % LANES),
                    }
                }
                continue;
            }
            let load = |start| {
                let (memory, offsets) = piece(b, start);
                memory.load(b, cpu, offsets)
            };
            let pieces: Vec<_> = starts.map(load).collect();
            let flat = pieces.chunks((LANES / piece_words) as usize).map(|pieces| b.concatenate(pieces)).collect();
            let own = if rows.is_flat { flat } else { deinterleave(b, cpu, flat) };
            columns.iter_mut().zip(own).for_each(|(column, vector)| column.push(vector));
        }
        self.keep(value, columns)
    }

    /// The address that the first lane of each segment has, if those are `length` lanes long.
    fn starts_of_segments(&mut self, address: Value, length: u32) -> Vec<Value> {
        let in_lane = if length >= LEAST_SUMMED_SEGMENT { Self::in_lane } else { Self::extracted };
        (0..self.source.lanes).step_by(length as usize).map(|lane| in_lane(self, address, lane)).collect()
    }

    pub fn transpose(&mut self, value: Value, turn: fn(&mut Builder, Cpu, Vec<Value>) -> Vec<Value>) -> Held {
        let mut columns: Vec<_> = self.source[value].args.iter().map(|&column| self.vectors(column)).collect();
        for part in self.parts() {
            let own = columns.iter().map(|column| column[part]).collect();
            let own = turn(&mut self.b, self.options.cpu, own);
            columns.iter_mut().zip(own).for_each(|(column, vector)| column[part] = vector);
        }
        self.keep(value, columns)
    }

    fn keep(&mut self, value: Value, columns: Vec<Vec<Value>>) -> Held {
        let first = columns[0].clone();
        self.columns.insert(value, columns);
        Held::Vectors(first)
    }
}

impl Memory {
    fn address(self, b: &mut Builder, offset: u32) -> Value {
        b.add(self.base, u64::from(offset))
    }

    /// How many words from the first of these are consecutive, as a power of two.
    fn consecutive(self, offsets: &[u32]) -> usize {
        let expected = (offsets[0]..).step_by(self.word.bytes() as usize);
        1 << offsets.iter().zip(expected).take_while(|&(&offset, expected)| offset == expected).count().ilog2()
    }

    /// Stores the lanes of a vector from `first` on, the lower ones first.
    fn store(self, b: &mut Builder, offsets: &[u32], vector: Value, first: u32) {
        let mut lane = 0;
        while lane < offsets.len() {
            let count = self.consecutive(&offsets[lane..]);
            let (address, piece) = (self.address(b, offsets[lane]), b.slice(vector, first + lane as u32, count as u32));
            b.store(address, piece, self.access);
            lane += count;
        }
    }

    /// Stores a vector through windows. `lane_of` says which lane's flag each of its words has.
    fn store_masked(self, b: &mut Builder, offsets: &[u32], vector: Value, flags: Value, lane_of: impl Fn(u32) -> u32) {
        let (bytes, never) = (self.word.bytes(), b.constant(b.ty(flags), 0));
        let mut next = offsets.first();
        while let Some(&window) = next {
            let word_at =
                |place| offsets.iter().position(|&offset| offset == window + place * bytes).map(|word| word as u32);
            let values = b.permute(vector, vector, (0..LANES).map(|place| word_at(place).unwrap_or(0)));
            let flags = b.permute(flags, never, (0..LANES).map(|place| word_at(place).map_or(LANES, &lane_of)));
            let address = self.address(b, window);
            b.intrinsic(Intrinsic::MaskedStore, Type::VOID, &[address, values, flags]);
            next = offsets.iter().find(|&&offset| offset >= window + LANES * bytes);
        }
    }

    fn load(self, b: &mut Builder, cpu: Cpu, offsets: &[u32]) -> Value {
        let is_piece = |&count: &usize| offsets.chunks(count).all(|piece| self.consecutive(piece) == count);
        let count = [16, 8, 4, 2, 1].into_iter().find(is_piece).unwrap_or(1);
        let mut starts: Vec<_> = offsets.iter().copied().step_by(count).collect();
        starts.sort();
        starts.dedup();
        // A whole chunk is loaded into its place, where a window's words would need a permute across chunks.
        let are_chunks = !cpu.permutes() && count as u32 * self.word.bytes() >= CHUNK_BYTES;
        if let Some(windows) = self.windows(offsets).filter(|windows| !are_chunks && 2 * windows.len() <= starts.len())
        {
            return windows.into_iter().fold(b.constant(self.word.times(WIDTH), 0), |lanes, start| {
                let address = self.address(b, start);
                let window = b.load(self.word.times(WIDTH), address, self.access);
                let pick =
                    |(lane, &offset): (u32, &u32)| self.place_in(start, offset).map_or(lane, |place| LANES + place);
                b.permute(lanes, window, (0..).zip(offsets).map(pick))
            });
        }
        let load = |&start: &u32| {
            let address = self.address(b, start);
            b.load(self.word.times(count as u8), address, self.access)
        };
        let loaded: Vec<_> = starts.iter().map(load).collect();
        let picks = offsets.iter().step_by(count).map(|start| starts.partition_point(|other| other < start));
        // A driver would insert a narrow word once for each lane that has it.
        if count == 1 && self.word.bytes() < 4 && (2..offsets.len()).contains(&loaded.len()) {
            let padded: Vec<_> = loaded.iter().copied().cycle().take(loaded.len().next_power_of_two()).collect();
            let distinct = b.concatenate(&padded);
            return b.permute(distinct, distinct, picks.map(|pick| pick as u32));
        }
        let pieces: Vec<_> = picks.map(|pick| loaded[pick]).collect();
        b.concatenate(&pieces)
    }

    /// Which word of a window lies at an offset, if any.
    fn place_in(self, window: u32, offset: u32) -> Option<u32> {
        let bytes = self.word.bytes();
        offset
            .checked_sub(window)
            .filter(|distance| distance % bytes == 0 && distance / bytes < LANES)
            .map(|distance| distance / bytes)
    }

    /// The starts of windows that hold all these words, and lie within the memory.
    fn windows(self, offsets: &[u32]) -> Option<Vec<u32>> {
        let (bytes, mut sorted, mut windows) = (self.word.bytes(), offsets.to_vec(), Vec::new());
        sorted.sort();
        for offset in sorted {
            if windows.iter().all(|&window| self.place_in(window, offset).is_none()) {
                let excess = (offset + LANES * bytes).saturating_sub(self.end);
                windows.push(offset.checked_sub(excess.next_multiple_of(bytes))?);
            }
        }
        Some(windows)
    }
}
