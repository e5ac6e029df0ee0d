//! The kernel with which the runtime tries a driver's sampler.

use crate::ssa::*;
use crate::{BlockShape, Kernel, KnownTexture, Refused, Target, Verifying};
use rosehip_image::launch::{self, Header};
use rosehip_image::sampling::Sampling;
use rosehip_image::{Dialect, Features, FormKind, Workarounds};

pub const THREADS: u32 = 64;

/// Its one argument points to four words for each thread. They hold the sampler's coordinates, and get the sample.
pub fn spirv(
    name: &str,
    sampling: Sampling,
    dialect: Dialect,
    features: Features,
    workarounds: Workarounds,
) -> Result<Vec<u8>, Refused> {
    let mut b = Builder::default();
    let all = b.parameter(size_of::<Header>(), Type::PTR);
    let [block, thread] = [Op::BlockIndex(0), Op::ThreadIndex(0)].map(|index| b.at_entry(index, Type::I32));
    let first = b.mul(block, u64::from(THREADS));
    let number = b.add(first, thread);
    let number = b.unsigned(number, Type::I64);
    let bytes = b.mul(number, 16);
    let own = b.offset(all, bytes);
    let words = [0, 4, 8, 12].map(|offset| b.offset(own, offset));
    let coordinates = [0, 1, 2].map(|axis| b.load(Type::F32, words[axis], Access::aligned(4)));
    for (channel, word) in (0..).zip(words) {
        let value = b.emit(Op::Sample { image: 0, channel }, Type::of_channel(sampling.image.channel), &coordinates);
        b.store(word, value, Access::aligned(4));
    }
    b.give(&[]);

    let parameter_bytes = launch::parameter_bytes(8) as u32;
    let kernel = Kernel { name: name.into(), functions: vec![b.function], warp_size: 32, parameter_bytes };
    let shape = BlockShape::Exactly([THREADS, 1, 1]);
    let mut target = Target { dialect, features, workarounds, ..Target::new(FormKind::Native, shape) };
    target.textures[0] = Some(KnownTexture { offset: 0, modes: 0, sampling: Some(sampling) });
    Ok(kernel.spirv(&kernel.prepare(shape, &mut Verifying).lower(&target, &mut Verifying)?, &target))
}
