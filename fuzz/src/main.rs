//! Has libFuzzer drive the target that `TARGET` names; `fuzz/run` sets it.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use populace_fuzz::{TARGETS, Target, misedit};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("TARGET").unwrap_or_default();
    TARGETS
        .into_iter()
        .find(|target| target.0 == name)
        .unwrap_or_else(|| panic!("there is no target `{name}`"))
});

fuzz_target!(|data: &[u8]| TARGET.2(data));

// Changes to single bytes seldom leave a text that parses, so most are to whole numbers, words and lines.
fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let text = str::from_utf8(&data[..size])
        .ok()
        .filter(|_| TARGET.1 && !seed.is_multiple_of(4));
    match text
        .map(|text| misedit(text, seed.into()))
        .filter(|edited| edited.len() <= most)
    {
        Some(edited) => {
            data[..edited.len()].copy_from_slice(edited.as_bytes());
            edited.len()
        }
        None => fuzzer_mutate(data, size, most),
    }
});
