//! Damages good inputs in seeded ways, and checks of each what the fuzz targets check.

#[path = "../fuzz/src/lib.rs"]
mod holds;

use fastrand::Rng;
use rosehip_codegen::stored;
use rosehip_image::premises::{Claim, Premise};
use rosehip_image::*;

const ROUNDS: usize = 8_000;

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

/// An image with something of each kind.
fn small_image() -> Image<'static> {
    let kernel = Kernel {
        name: "reverse".into(),
        arguments: vec![Argument { offset: 0, size: 8 }, Argument { offset: 8, size: 1 }],
        argument_bytes: 9,
        max_threads: 1024,
        shared_bytes: 16,
        private_bytes: 0,
        textures: vec![0],
        premises: vec![Premise { offset: 8, bytes: 1, claim: Claim::Unit(4) }],
        needs: Needs { double: Some("it uses double".into()), ..Needs::default() },
        function: 1,
        twin: None,
    };
    let variable = Variable { name: Some("terms".into()), offset: 8, size: 8, initial: vec![3, 0, 0, 0, 40].into() };
    let arena = Arena { size: 16, alignment: 8, variables: vec![variable], relocations: vec![0] };
    let functions = [vec![], vec![0]].map(|callees| Function::new(&[], callees).unwrap()).into();
    Image { warp_size: 32, arena, kernels: vec![kernel], functions }
}

#[test]
fn bundles() {
    let image = small_image().encode().unwrap();
    let entries = 2;
    let header = [entries, 0, 0, 0, 80, image.len(), 0].map(|number| (number as u64).to_le_bytes()).concat();
    survives_damage(&[b"__CLANG_OFFLOAD_BUNDLE__", &header[..], &image].concat(), &[0, 0xff], holds::bundle);
}

#[test]
fn images() {
    survives_damage(&postcard::to_stdvec(&small_image()).unwrap(), &[0, 0x7f, 0x80, 0xff], holds::image);
}

fn every_operation() -> Vec<u8> {
    let encode = |text: &str| {
        let function = text.parse().unwrap();
        let code = stored::encode(&function).unwrap();
        assert_eq!(stored::decode(&code).unwrap().to_string(), function.to_string());
        code
    };
    Vec::from_iter(include_str!("every_operation.ssa").split("\n===\n").map(encode)).join(&holds::NEXT_FUNCTION)
}

#[test]
fn kernels() {
    survives_damage(&every_operation(), &[0, 1, 2, 3, 4, 5], holds::lowering);
}

#[test]
fn a_change_to_the_format_comes_with_a_new_version() {
    let bytes = [postcard::to_stdvec(&small_image()).unwrap(), every_operation()].concat();
    assert_eq!((VERSION, &blake3::hash(&bytes).to_hex()[..16]), (6, "68fba1f44b4e18a8"));
}

#[test]
fn printf_records() {
    let word = [report::ITEM_WORD, 8, 7, 0].map(u32::to_le_bytes).concat();
    let text = [report::ITEM_STRING, 3, 0x636261, 0].map(u32::to_le_bytes).concat();
    let good = [&b"a %*d %-8.2s %llx %#g %p %%\0"[..], &word, &word, &text, &word, &word, &word].concat();
    survives_damage(&good, b"%*.9-lhnsf", holds::printf);
}
