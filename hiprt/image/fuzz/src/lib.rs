//! What must hold of each parser for any bytes. The fuzz targets and `tests/properties.rs` both check it.
//!
//! Each function says whether the parser accepted the bytes.

use rosehip_codegen::{BlockShape, Layout, Target, Verifying, stored};
use rosehip_image::{Features, FormKind, Function, Image, Kernel, SubGroups, Workarounds, bundle, report};

/// What is found is a whole image inside the input.
pub fn bundle(bytes: &[u8]) -> bool {
    let Ok(found) = bundle::find_image(bundle::reader(bytes)) else { return false };
    assert!(found.as_ptr_range().end <= bytes.as_ptr_range().end);
    assert_eq!(rosehip_image::length(found).unwrap(), found.len());
    true
}

/// An image with this manifest and the right checksum, if accepted, can be laid out and launched within its bounds.
pub fn image(manifest: &[u8]) -> bool {
    let Some(bytes) = postcard::from_bytes::<Image<'_>>(manifest).ok().and_then(|image| image.encode().ok()) else {
        return false;
    };
    let Ok(image) = Image::decode(&bytes) else { return false };
    for variable in &image.arena.variables {
        assert!(u128::from(variable.offset) + variable.initial.len() as u128 <= image.arena.size.into());
    }
    for kernel in &image.kernels {
        let mut packed = vec![0u8; kernel.argument_bytes as usize];
        for argument in &kernel.arguments {
            packed[argument.offset as usize..][..argument.size as usize].fill(1);
        }
        assert_eq!(image.functions_of(kernel)[0], kernel.function);
        _ = image.identity(kernel);
    }
    true
}

pub const NEXT_FUNCTION: u8 = 0xfb;

/// A kernel with this code and the right checksums, if accepted, keeps every rule through every pass of every form.
/// [`NEXT_FUNCTION`] parts its functions, each of which may call those that follow.
pub fn lowering(code: &[u8]) -> bool {
    let parts = (0..).zip(code.rsplitn(4, |&byte| byte == NEXT_FUNCTION));
    let functions: Vec<_> = parts.map(|(place, code)| Function::new(code, (0..place).collect()).unwrap()).collect();
    let entry =
        Kernel { name: "kernel".into(), argument_bytes: 16, function: functions.len() as u32 - 1, ..Kernel::default() };
    let image = Image { kernels: Vec::new(), warp_size: 32, arena: Default::default(), functions };
    let Ok(kernel) = stored::kernel(&image, &entry) else { return false };
    let choice = code.iter().map(|&byte| usize::from(byte)).sum::<usize>();
    let shapes = [[64, 1, 1], [16, 4, 2], [1, 1, 1]].map(BlockShape::Exactly);
    let shape = shapes.get(choice % 4).copied().unwrap_or(BlockShape::ANY);
    let workarounds = if choice % 3 == 0 { Workarounds::all() } else { Workarounds::empty() };
    let features = if choice % 5 == 0 { Features::empty() } else { Features::all() };
    let width = if choice % 7 < 3 { 8 } else { 32 };
    let layout = Layout { sub_groups: SubGroups { width, ..Layout::USUAL.sub_groups }, ..Layout::USUAL };
    for target in FormKind::ALL.map(|form| Target { layout, features, workarounds, ..Target::new(form, shape) }) {
        if let Ok(lowered) = kernel.lower(&target, &mut Verifying) {
            assert!(kernel.spirv(&lowered, &target).starts_with(&rosehip_image::spirv::MAGIC));
        }
    }
    true
}

/// The bytes are read as a buffer of records, and then as a format up to the first zero and the items after it. Text
/// outside conversions comes through unchanged.
pub fn printf(bytes: &[u8]) -> bool {
    assert!(report::messages(bytes).count() <= bytes.len() / size_of::<report::Record>());
    let (format, items) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    let mut record = [0, report::STDOUT, report::ITEM_STRING, format.len() as u32].map(u32::to_le_bytes).concat();
    record.extend(format);
    record.resize(record.len().next_multiple_of(8), 0);
    record.extend(items.iter().skip(1));
    let length = record.len() as u32;
    record[..4].copy_from_slice(&length.to_le_bytes());
    let message = report::messages(&record).next().unwrap();
    assert!(message.text.starts_with(format.split(|&byte| byte == b'%').next().unwrap()));
    !message.asks_for_count
}
