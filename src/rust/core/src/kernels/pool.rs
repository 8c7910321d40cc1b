//! Storage for bit masks over rows.

use crate::memory;

/// The rows in one [`Word`].
pub const WORD_ROWS: usize = 512;

/// One cache line of a mask. Row `i` is bit `i % 8` of byte `i / 8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Word(pub [u8; 64]);

impl Word {
    /// No row.
    pub const EMPTY: Self = Self([0; 64]);
    /// Every row.
    pub const FULL: Self = Self([u8::MAX; 64]);

    /// Applies `join` to the bits of two words.
    #[inline(always)]
    pub fn zip(&self, other: &Self, join: impl Fn(u64, u64) -> u64) -> Self {
        let [a, b]: [&[u64; 8]; 2] = [bytemuck::cast_ref(self), bytemuck::cast_ref(other)];
        bytemuck::cast::<[u64; 8], _>(std::array::from_fn(|at| join(a[at], b[at])))
    }
}

/// A set of rows in a [`MaskPool`]: the position of its first word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask(u32);

impl Mask {
    /// Every row.
    pub const ALL: Self = Self(0);

    #[inline(always)]
    pub(super) fn start(self) -> usize {
        self.0 as usize
    }
}

/// Masks of one length, handed out in pairs for the two sides of a split. Bits past the last row
/// are zero in every mask.
pub struct MaskPool {
    pub(super) words: Vec<Word>,
    pub(super) words_per_mask: u32,
    /// The pairs that are not in use. The first `ready` are free, and the others retired.
    spare: Vec<Mask>,
    ready: usize,
}

impl MaskPool {
    /// A pool for `rows` rows, with address space set aside for `pairs` pairs.
    pub fn new(rows: usize, pairs: usize) -> Self {
        let words_per_mask = rows.div_ceil(WORD_ROWS);
        let mut words = memory::with_capacity((1 + 2 * pairs) * words_per_mask);
        words.extend((0..words_per_mask).map(|word| {
            Word(std::array::from_fn(|byte| {
                let bits = rows.saturating_sub(word * WORD_ROWS + byte * 8).min(8);
                ((1u16 << bits) - 1) as u8
            }))
        }));
        Self { words, words_per_mask: words_per_mask as u32, spare: Vec::new(), ready: 0 }
    }

    /// Two masks with arbitrary contents.
    #[inline]
    pub fn take_pair(&mut self) -> [Mask; 2] {
        let left = if self.ready == 0 {
            self.grow()
        } else {
            self.ready -= 1;
            self.spare.swap_remove(self.ready)
        };
        [left, Mask(left.0 + self.words_per_mask)]
    }

    #[cold]
    fn grow(&mut self) -> Mask {
        let start = self.words.len();
        memory::require(u32::try_from(start + 2 * self.words_per_mask as usize).map(drop));
        memory::reserve(&mut self.words, 2 * self.words_per_mask as usize);
        self.words.resize(start + 2 * self.words_per_mask as usize, Word::EMPTY);
        Mask(start as u32)
    }

    /// Gives up the pair that starts with `left`. It stays readable until [`Self::recycle`], since
    /// a pending update may still name it.
    #[inline]
    pub fn retire_pair(&mut self, left: Mask) {
        self.spare.push(left);
    }

    /// Makes retired pairs available again.
    #[inline]
    pub fn recycle(&mut self) {
        self.ready = self.spare.len();
    }

    #[inline(always)]
    pub(super) fn get(&self, mask: Mask) -> &[Word] {
        &self.words[mask.start()..mask.start() + self.words_per_mask as usize]
    }

    /// A mask to read, and the two of a pair to write.
    #[inline(always)]
    pub(super) fn division(&mut self, parent: Mask, pair: [Mask; 2]) -> Division<'_> {
        let (length, start) = (self.words_per_mask as usize, pair[0].start());
        let ranges = [parent.start()..parent.start() + length, start..start + 2 * length];
        let [parent, pair] = self.words.get_disjoint_mut(ranges).expect("the pair is not in use");
        let (left, right) = pair.split_at_mut(length);
        Division { parent, left, right }
    }
}

/// The words of a mask, and as many of the two that its rows are divided between.
pub(super) struct Division<'a> {
    pub parent: &'a [Word],
    pub left: &'a mut [Word],
    pub right: &'a mut [Word],
}
