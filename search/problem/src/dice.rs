//! Pseudo-random numbers that are the same on every machine, so that a search is too.

/// A seeded source of numbers (SplitMix64).
#[derive(Clone, Debug, Default)]
pub struct Dice(pub u64);

impl Dice {
    /// Any number.
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number from zero to `most`.
    pub fn up_to(&mut self, most: u64) -> u64 {
        self.roll() % (most + 1)
    }

    /// An index below `bound`, which is not zero.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.roll() % bound as u64) as usize
    }
}
