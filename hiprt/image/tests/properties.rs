//! Damages good inputs in seeded ways, and checks of each what the fuzz targets check.

#[path = "../fuzz/src/lib.rs"]
mod holds;

use fastrand::Rng;
use rosehip_image::*;

const ROUNDS: usize = 20_000;

/// Both outcomes must be common, or the damage says little.
fn survives_damage(good: &[u8], alphabet: &[u8], accepts: fn(&[u8]) -> bool) {
    assert!(accepts(good));
    let mut random = Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..ROUNDS {
        let mut bytes = good.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..=bytes.len());
            let end = bytes.len().min(at + random.usize(..3));
            let byte = if random.bool() { random.u8(..) } else { *random.choice(alphabet).unwrap() };
            let count = if random.bool() { end - at } else { random.usize(..10) };
            bytes.splice(at..end, std::iter::repeat_n(byte, count));
        }
        accepted += usize::from(accepts(&bytes));
    }
    assert!((ROUNDS / 500..ROUNDS - ROUNDS / 500).contains(&accepted), "{accepted} were accepted");
}

/// An image with something of each kind, and next to no SPIR-V, so that the damage falls on what is parsed.
fn small_image() -> Vec<u8> {
    let worker = WorkerForm {
        lanes: 32,
        whole_rows: true,
        suspends: true,
        waits: true,
        waits_for_blocks: true,
        block_bytes: 128,
        fixed_bytes: 768,
        gang_bytes: 256,
    };
    let native = NativeForm { dynamic_shared: true, skips_barriers: false, mixes_spaces: false, warps: Warps::Unseen };
    let variant = |(form, shapes)| Variant { form, shapes, spirv: vec![3, 2, 0x23, 7, 0, 0, 1, 0].into() };
    let forms = [
        (Form::Block(worker), Shapes::Width(32)),
        (Form::Native(native), Shapes::Flat),
        (Form::Portable(worker), Shapes::Any),
    ];
    let kernel = Kernel {
        name: "reverse".into(),
        arguments: vec![Argument { offset: 0, size: 8 }, Argument { offset: 8, size: 1 }],
        argument_bytes: 9,
        max_threads: 1024,
        shared_bytes: 16,
        private_bytes: 0,
        needs: Needs { double: Some("it uses double".into()), ..Needs::default() },
        variants: forms.map(variant).into(),
        not_native: None,
    };
    let variable = Variable { name: Some("terms".into()), offset: 8, size: 8, initial: vec![3, 0, 0, 0, 40].into() };
    let arena = Arena { size: 16, alignment: 8, variables: vec![variable], relocations: vec![0] };
    Image { warp_size: 32, arena, kernels: vec![kernel] }.encode().unwrap()
}

#[test]
fn bundles() {
    let (image, entries) = (small_image(), 2);
    let header = [entries, 0, 0, 0, 80, image.len(), 0].map(|number| (number as u64).to_le_bytes()).concat();
    survives_damage(&[b"__CLANG_OFFLOAD_BUNDLE__", &header[..], &image].concat(), &[0, 0xff], holds::bundle);
}

#[test]
fn images() {
    survives_damage(&small_image()[HEADER_BYTES..], &[0, 0x7f, 0x80, 0xff], holds::image);
}

#[test]
fn printf_records() {
    let word = [report::ITEM_WORD, 8, 7, 0].map(u32::to_le_bytes).concat();
    let text = [report::ITEM_STRING, 3, 0x636261, 0].map(u32::to_le_bytes).concat();
    let good = [&b"a %*d %-8.2s %llx %#g %p %%\0"[..], &word, &word, &text, &word, &word, &word].concat();
    survives_damage(&good, b"%*.9-lhnsf", holds::printf);
}
