//! Hash tables for small keys. Keys are always compared in full, so a collision costs only time.

use std::hash::{BuildHasher, BuildHasherDefault, Hasher, RandomState};
use std::{collections::HashMap, collections::HashSet, sync::LazyLock};

/// A fast hash map. Its order of iteration differs from run to run.
pub type Map<K, V> = HashMap<K, V, BuildHasherDefault<Seeded>>;
/// A fast hash set. Its order of iteration differs from run to run.
pub type Set<K> = HashSet<K, BuildHasherDefault<Seeded>>;

/// A multiplying hasher with a random seed, so that a pack cannot aim its keys at one bucket.
pub struct Seeded(u64);

impl Default for Seeded {
    fn default() -> Self {
        static SEED: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
        Seeded(*SEED)
    }
}

impl Hasher for Seeded {
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * 0x9e37_79b9_7f4a_7c15;
        self.0 = (product >> 64) as u64 ^ product as u64;
    }
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
    fn write(&mut self, bytes: &[u8]) {
        let word = |chunk: &[u8]| chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        bytes.chunks(8).for_each(|chunk| self.write_u64(word(chunk)));
    }
    fn finish(&self) -> u64 {
        self.0
    }
}
