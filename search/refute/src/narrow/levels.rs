//! Sets of the choices on one branch.

const WORDS: usize = 8;
/// The choices from this level on share one bit, so that a search backs out of them one by one.
const LAST: usize = 64 * WORDS - 1;

/// A set of choices, each named by its level.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Levels([u64; WORDS]);

impl Levels {
    pub const ALL: Levels = Levels([u64::MAX; WORDS]);

    pub fn only(level: usize) -> Levels {
        let (level, mut words) = (level.min(LAST), [0; WORDS]);
        words[level / 64] = 1 << (level % 64);
        Levels(words)
    }

    #[inline]
    pub fn with(&self, other: &Levels) -> Levels {
        Levels(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline]
    pub fn covers(&self, other: &Levels) -> bool {
        self.0.iter().zip(&other.0).fold(0, |missing, (own, other)| missing | (other & !own)) == 0
    }

    pub fn contains(&self, level: usize) -> bool {
        let level = level.min(LAST);
        self.0[level / 64] >> (level % 64) & 1 == 1
    }
}
