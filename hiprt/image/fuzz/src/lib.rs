//! What must hold of each parser for any bytes. The fuzz targets and `tests/properties.rs` both check it.
//!
//! Each function says whether the parser accepted the bytes.

use rosehip_image::{Form, Image, MAGIC, VERSION, adapt, bundle, report};

/// What is found is a whole image inside the input.
pub fn bundle(bytes: &[u8]) -> bool {
    let Ok(found) = bundle::find_image(bundle::reader(bytes)) else { return false };
    assert!(found.as_ptr_range().end <= bytes.as_ptr_range().end);
    assert_eq!(rosehip_image::length(found).unwrap(), found.len());
    true
}

/// An image with this body, if accepted, can be laid out and launched within its bounds, and written again.
pub fn image(body: &[u8]) -> bool {
    let length = (rosehip_image::HEADER_BYTES + body.len()) as u64;
    let bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), body].concat();
    let Ok(image) = Image::decode(&bytes) else { return false };
    for variable in &image.arena.variables {
        assert!(u128::from(variable.offset) + variable.initial.len() as u128 <= image.arena.size.into());
    }
    for kernel in &image.kernels {
        let mut packed = vec![0u8; kernel.argument_bytes as usize];
        for argument in &kernel.arguments {
            packed[argument.offset as usize..][..argument.size as usize].fill(1);
        }
        for variant in &kernel.variants {
            assert_eq!(variant.for_rough_division().len(), variant.spirv.len());
            for rewrite in [adapt::taking_an_address, adapt::loading_once, adapt::for_intel_cpu] {
                assert!(rewrite(&variant.spirv).is_none_or(|module| module.len() % 4 == 0));
            }
            if let Form::Block(form) | Form::Portable(form) = variant.form {
                assert!(form.slot_bytes(1024, 65536) >= 65536);
            }
        }
    }
    assert_eq!(Image::decode(&image.encode().unwrap()).unwrap(), image);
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
