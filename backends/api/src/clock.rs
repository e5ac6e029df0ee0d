//! Turns a device's timestamps, which wrap, into nanoseconds that do not.
//!
//! Many of Intel's GPUs count in 36 bits, and so wrap within an hour. The host's clock tells how many wraps lie between
//! two timestamps, as long as it knows when each was taken to well within that time.

use std::time::Instant;

const NANOSECONDS: i128 = 1_000_000_000;

pub struct Clock {
    ticks_per_second: i128,
    period: i128,
    /// The ticks of the last timestamp read, with its wraps, and about when it was taken.
    last: Option<(i128, Instant)>,
}

impl Clock {
    /// There is no clock if the driver reports no frequency or no valid bits.
    pub fn new(ticks_per_second: u64, valid_bits: u32) -> Option<Self> {
        let clock = Self { ticks_per_second: ticks_per_second.into(), period: 1 << valid_bits.min(64), last: None };
        (ticks_per_second > 0 && valid_bits > 0).then_some(clock)
    }

    /// Only the difference between two results has a meaning, and it is taken modulo 2^64.
    pub fn nanoseconds(&mut self, timestamp: u64, about: Instant) -> u64 {
        let mut ticks = i128::from(timestamp) % self.period;
        if let Some((last, then)) = self.last {
            let passed = about.duration_since(then).as_nanos() as i128 - then.duration_since(about).as_nanos() as i128;
            let expected = last + passed * self.ticks_per_second / NANOSECONDS;
            ticks += (expected - ticks + self.period / 2).div_euclid(self.period) * self.period;
        }
        self.last = Some((ticks, about));
        (ticks * NANOSECONDS).div_euclid(self.ticks_per_second) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    const RATE: u64 = 19_200_000;

    /// The nanoseconds between two timestamps, read in this order, each with the host's idea of its time in seconds.
    fn between(bits: u32, first: (u64, u64), second: (u64, u64)) -> i64 {
        let (mut clock, start) = (Clock::new(RATE, bits).unwrap(), Instant::now());
        let mut read = |(timestamp, seconds)| clock.nanoseconds(timestamp, start + Duration::from_secs(seconds));
        let earlier = read(first);
        let later = read(second);
        assert_eq!(read(first), earlier);
        later.wrapping_sub(earlier) as i64
    }

    #[test]
    fn a_wrap_is_crossed_in_either_direction() {
        let (before, after) = ((1 << 36) - RATE, 2 * RATE);
        assert_eq!(between(36, (before, 0), (after, 0)), 3_000_000_000);
        assert_eq!(between(36, (after, 3), (before, 0)), -3_000_000_000);
        assert_eq!(between(64, (u64::MAX - RATE + 1, 0), (after, 3)), 3_000_000_000);
    }

    #[test]
    fn the_host_counts_whole_wraps_and_invalid_bits_are_ignored() {
        let day = 86_400;
        let later = (day * RATE % (1 << 36)) | 0xabc << 40;
        assert_eq!(between(36, (0, 0), (later, day - 600)), day as i64 * 1_000_000_000);
    }
}
