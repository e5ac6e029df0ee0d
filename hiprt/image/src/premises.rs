//! *Premises*: what nearly every launch of a kernel makes true of an argument, and the block form gains by knowing.

use serde::{Deserialize, Serialize};

pub const MAX_PREMISES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Premise {
    /// Of an integer among the arguments.
    pub offset: u32,
    pub bytes: u8,
    pub claim: Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Claim {
    /// It is a stride. With this value neighbouring threads have neighbouring elements, and with zero they share one.
    Unit(u8),
    /// It divides a thread's index within its block, and is no larger than the block.
    PartOfBlock,
    /// It is the bound of a loop, which the first step reaches.
    Covered(GridStep),
    Zero,
}

/// A multiple of the grid's size along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridStep {
    pub axis: u8,
    pub factor: u16,
    /// The block's size along that axis is a factor too.
    pub counts_threads: bool,
    /// With more blocks along any axis, the loop's counter might wrap.
    pub most_blocks: u32,
}

/// A premise that holds for a launch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Granted {
    pub premise: Premise,
    /// That of the argument, if the premise fixes it.
    pub value: Option<u16>,
}

/// Each of a kernel's premises, if it holds.
pub type Grants = [Option<Granted>; MAX_PREMISES];

pub fn grants(premises: &[Premise], grid: [u32; 3], block: [u32; 3], arguments: &[u8]) -> Grants {
    std::array::from_fn(|number| premises.get(number)?.granted(grid, block, arguments))
}

impl Premise {
    fn granted(self, grid: [u32; 3], block: [u32; 3], arguments: &[u8]) -> Option<Granted> {
        let bytes = arguments.get(self.offset as usize..)?.get(..self.bytes.into())?;
        let given = bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        let (holds, value) = match self.claim {
            Claim::Unit(unit) => (given == unit.into() || given == 0, Some(given as u16)),
            Claim::PartOfBlock => ((1..=block.iter().product::<u32>().into()).contains(&given), Some(given as u16)),
            Claim::Covered(step) => (step.length(grid, block).is_some_and(|length| given <= length), None),
            Claim::Zero => (given == 0, Some(0)),
        };
        holds.then_some(Granted { premise: self, value })
    }
}

impl GridStep {
    fn length(self, grid: [u32; 3], block: [u32; 3]) -> Option<u64> {
        let axis = usize::from(self.axis);
        let factors = [*grid.get(axis)?, self.factor.into(), if self.counts_threads { block[axis] } else { 1 }];
        grid.iter().all(|&blocks| blocks <= self.most_blocks).then(|| factors.map(u64::from).iter().product())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_premise_holds_only_within_its_limits() {
        let value = |claim, grid, given: i32| {
            let premise = Premise { offset: 0, bytes: 4, claim };
            premise.granted([grid, 1, 1], [8, 4, 1], &given.to_le_bytes()).map(|granted| granted.value)
        };
        let covered = Claim::Covered(GridStep { axis: 0, factor: 2, counts_threads: true, most_blocks: 16 });
        assert_eq!([160, 161, -1].map(|bound| value(covered, 10, bound)), [Some(None), None, None]);
        assert_eq!(value(covered, 17, 0), None);
        assert_eq!([0, 32, 33].map(|size| value(Claim::PartOfBlock, 1, size)), [None, Some(Some(32)), None]);
        assert_eq!(
            [4, 0, 1 << 16].map(|stride| value(Claim::Unit(4), 1, stride)),
            [Some(Some(4)), Some(Some(0)), None]
        );
    }
}
