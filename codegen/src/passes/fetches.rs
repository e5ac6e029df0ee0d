//! Answers fetches from the driver's images, for the textures that have one.
//!
//! Drivers differ in how they round a coordinate, in the address modes that they can mix, and in their borders. So the
//! kernel does all of that, as `bitcode/texture.cl` does, and leaves the sampler only to read, convert and blend. It
//! hands over the centre of a texel, or a whole number of a filter's steps, which every rounding leaves alone.
//!
//! A fetch that has no answer goes on to the device library. Mostly that is known here, and one way folds away. Two
//! cases are found as the kernel runs. A filter may have spread an infinity from a texel of no weight. And a signed
//! channel reads as -1 for both of its lowest integers.

use super::textures::has_handle;
use crate::ssa::*;
use crate::target::{KnownTexture, Target};
use rosehip_image::sampling::{Modes, Sampling, Shape};
use rosehip_image::texture::*;
use std::mem::offset_of;

/// A texture that has an image, with what the kernel has read of its descriptor.
struct Bound<'a> {
    texture: &'a KnownTexture,
    image: u8,
    sampling: Sampling,
    modes: Modes,
    size: [Value; 3],
    texel_size: [Value; 3],
    border: [Value; 4],
}

pub fn run(kernel: &mut Function, target: &Target) {
    let mut b = Builder::with_variables_of(kernel);
    let bound: Vec<_> =
        (0..).zip(target.images()).map(|(image, (own, sampling))| Bound::new(&mut b, own, image, sampling)).collect();
    b.append(kernel, &mut |b: &mut Builder, inst: Inst| {
        let Op::Fetch(part) = inst.op else { return b.copy(inst) };
        let found = bound.iter().find(|bound| has_handle(bound.texture, &b.function, inst.args[0]));
        // The builder shares the code among the parts.
        found
            .and_then(|bound| bound.fetch(b, &inst.args))
            .map_or_else(|| b.copy(inst), |parts| parts[usize::from(part)])
    });
    b.function.remove_dead_code();
    *kernel = b.function;
}

fn with(b: &mut Builder, op: Binary, left: Value, number: f64) -> Value {
    let right = b.float(Type::F32, number);
    b.binary(op, left, right)
}

/// A NaN gives `low`.
fn clamp(b: &mut Builder, x: Value, low: f64, high: Value) -> Value {
    let low = b.float(Type::F32, low);
    let x = b.math(Math::fmax, &[x, low]);
    b.math(Math::fmin, &[x, high])
}

impl<'a> Bound<'a> {
    /// Reads the descriptor at the kernel's entry. A driver could not move those loads out of a loop that stores.
    fn new(b: &mut Builder, texture: &'a KnownTexture, image: u8, sampling: Sampling) -> Self {
        fn floats<const N: usize>(b: &mut Builder, descriptor: Value, field: usize) -> [Value; N] {
            std::array::from_fn(|at| {
                let address = b.offset(descriptor, (field + 4 * at) as u64);
                b.load(Type::F32, address, Access::aligned(4))
            })
        }
        let descriptor = b.parameter(texture.in_parameter(), Type::PTR);
        Self {
            texture,
            image,
            sampling,
            modes: Modes(texture.modes),
            size: floats(b, descriptor, offset_of!(Texture, size)),
            texel_size: floats(b, descriptor, offset_of!(Texture, texel_size)),
            border: floats(b, descriptor, offset_of!(Texture, border)),
        }
    }

    /// Gives each part of [`Op::Fetch`], unless the image cannot serve one of this kind.
    fn fetch(&self, b: &mut Builder, args: &[Value]) -> Option<Vec<Value>> {
        let &[_, channels, floats, axes, x, y, z, layer] = args else { unreachable!("it has been verified") };
        let (channels, floats, axes) = (b.known(channels)?, b.known(floats)? != 0, b.known(axes)? as usize);
        let shape = self.sampling.image.shape;
        let has_axes = axes == shape.axes() || axes == 1 && shape != Shape::Volume;
        if !has_axes || floats != self.modes.gives_floats() {
            return None;
        }

        let mut coordinates = [b.float(Type::F32, 0.0); 3];
        let mut inside = None;
        for (axis, given) in [x, y, z].into_iter().enumerate().take(shape.axes()) {
            let mut position = b.float(Type::F32, 0.5);
            if axis < axes {
                position = self.position(b, axis, given);
                if self.modes.address(axis) == ADDRESS_BORDER {
                    let own = self.weight_inside(b, axis, position);
                    inside = Some(inside.map_or(own, |others| b.binary(Binary::FMul, others, own)));
                }
                position = self.confine(b, axis, position);
            }
            let repeats = self.sampling.sampler.repeats;
            coordinates[axis] =
                if repeats { b.binary(Binary::FMul, position, self.texel_size[axis]) } else { position };
        }
        if shape == Shape::Layers {
            let (layer, last) =
                (b.cast(Cast::SignedToFloat, layer, Type::F32), with(b, Binary::FSub, self.size[2], 1.0));
            coordinates[2] = clamp(b, layer, 0.0, last);
        }

        let mut is_answered = b.boolean(true);
        let mut parts = vec![b.constant(Type::I32, 0); 4];
        for channel in (0..4).take(channels as usize) {
            let (value, is_sure) = self.read(b, channel, &coordinates);
            let value = inside.map_or(value, |weight| self.with_border(b, channel, value, weight));
            parts[usize::from(channel)] = b.cast(Cast::Bits, value, Type::I32);
            is_answered = b.and(is_answered, is_sure);
        }
        parts.push(b.unsigned(is_answered, Type::I32));
        Some(parts)
    }

    /// A coordinate in texels, within one period of the image if that repeats.
    fn position(&self, b: &mut Builder, axis: usize, mut x: Value) -> Value {
        let periods = match self.modes.address(axis) {
            ADDRESS_WRAP => Some(b.math(Math::floor, &[x])),
            ADDRESS_MIRROR => {
                let half = with(b, Binary::FMul, x, 0.5);
                let pairs = b.math(Math::rint, &[half]);
                Some(b.binary(Binary::FAdd, pairs, pairs))
            }
            _ => None,
        };
        x = periods.map_or(x, |periods| b.binary(Binary::FSub, x, periods));
        if self.modes.has(MODE_NORMALIZED_COORDINATES) {
            x = b.binary(Binary::FMul, x, self.size[axis]);
        }
        if self.sampling.sampler.is_linear {
            let steps = with(b, Binary::FMul, x, WEIGHT_STEPS.into());
            let steps = b.math(Math::rint, &[steps]);
            with(b, Binary::FMul, steps, 1.0 / f64::from(WEIGHT_STEPS))
        } else {
            let corner = b.math(Math::floor, &[x]);
            with(b, Binary::FAdd, corner, 0.5)
        }
    }

    /// Keeps a position between the centres of the outermost texels, unless the sampler is to wrap it.
    fn confine(&self, b: &mut Builder, axis: usize, position: Value) -> Value {
        let mode = self.modes.address(axis);
        let wraps = mode == ADDRESS_WRAP && self.sampling.sampler.repeats;
        let margin = if wraps { -0.5 } else { 0.5 };
        let position = if mode == ADDRESS_MIRROR { b.math(Math::fabs, &[position]) } else { position };
        let highest = with(b, Binary::FSub, self.size[axis], margin);
        clamp(b, position, margin, highest)
    }

    /// How much of a sample comes from the image, and not from the border.
    fn weight_inside(&self, b: &mut Builder, axis: usize, position: Value) -> Value {
        let to_end = b.binary(Binary::FSub, self.size[axis], position);
        let to_edge = b.math(Math::fmin, &[position, to_end]);
        let (weight, one) = (with(b, Binary::FAdd, to_edge, 0.5), b.float(Type::F32, 1.0));
        clamp(b, weight, 0.0, one)
    }

    /// Gives a float or an integer, as the texture is read, and whether that is sure to be right.
    fn read(&self, b: &mut Builder, channel: u8, coordinates: &[Value]) -> (Value, Value) {
        let Sampling { image, sampler } = self.sampling;
        let (floats, yes) = (self.modes.gives_floats(), b.boolean(true));
        if channel >= image.channels {
            let alpha = u8::from(channel == 3);
            return (if floats { b.float(Type::F32, alpha.into()) } else { b.constant(Type::I32, alpha.into()) }, yes);
        }
        let value = b.emit(Op::Sample { image: self.image, channel }, Type::of_channel(image.channel), coordinates);
        match image.channel.unit() {
            None if sampler.is_linear => {
                let (size, infinity) = (b.math(Math::fabs, &[value]), b.float(Type::F32, f64::INFINITY));
                (value, b.compare(Compare::FLt, size, infinity))
            }
            Some(unit) if !floats => {
                let scaled = with(b, Binary::FMul, value, unit.into());
                let whole = b.math(Math::rint, &[scaled]);
                let integer = b.cast(Cast::FloatToSigned, whole, Type::I32);
                let lowest = u64::from(unit).wrapping_neg();
                (integer, if image.channel.is_snorm() { b.compare(Compare::Ne, integer, lowest) } else { yes })
            }
            _ => (value, yes),
        }
    }

    fn with_border(&self, b: &mut Builder, channel: u8, value: Value, weight: Value) -> Value {
        let mut border = self.border[usize::from(channel)];
        let [zero, one] = [0.0, 1.0].map(|number| b.float(Type::F32, number));
        if !self.modes.gives_floats() {
            let wide = b.cast(Cast::FloatToSigned, border, Type::I64);
            border = b.unsigned(wide, Type::I32);
        }
        let is_outside = b.compare(Compare::FEq, weight, zero);
        if !self.sampling.sampler.is_linear {
            return b.select(is_outside, border, value);
        }
        // A border with no weight must not spread its infinity or NaN.
        let is_inside = b.compare(Compare::FEq, weight, one);
        let (border, rest) = (b.select(is_inside, zero, border), b.binary(Binary::FSub, one, weight));
        let shares = [(value, weight), (border, rest)].map(|(value, weight)| b.binary(Binary::FMul, value, weight));
        b.binary(Binary::FAdd, shares[0], shares[1])
    }
}
