//! Makes masks: from byte codes, by splitting another mask, and counts of their rows.

use fearless_simd::{dispatch, prelude::*, u8x64, u64x8};

use super::pool::Division;
use super::{Kernels, Mask, MaskPool, SHARED_ROWS, WORD_ROWS, Word};

/// The levels in one [`Page`].
pub const PAGE_LEVELS: usize = 512;

/// Part of a set of levels. Level `i` is bit `i % 8` of byte `i / 8`.
pub type Page = [u8; 64];

/// Four masks that stand for the rows in `a | (b & c) | d`. Each may run on past the last row.
pub type Planes<'a> = [&'a [Word]; 4];

/// The levels of one word of rows, taken apart for a byte shuffle.
#[derive(Clone)]
pub struct LevelCodes {
    page: [u8; WORD_ROWS],
    byte: [u8; WORD_ROWS],
    bit: [u8; WORD_ROWS],
}

impl LevelCodes {
    /// Takes apart up to [`WORD_ROWS`] levels.
    pub fn new(levels: impl Iterator<Item = usize>) -> Self {
        let mut codes = Self { page: [0; WORD_ROWS], byte: [0; WORD_ROWS], bit: [0; WORD_ROWS] };
        for (row, level) in levels.enumerate() {
            codes.page[row] = (level / PAGE_LEVELS) as u8;
            codes.byte[row] = (level % PAGE_LEVELS / 8) as u8;
            codes.bit[row] = 1 << (level % 8);
        }
        codes
    }
}

/// Divides some words of a mask, given the number of the first, and counts the rows that go left.
trait Splitter: Fn(Kernels, Division<'_>, usize) -> usize + Copy + Send {}

impl<F: Fn(Kernels, Division<'_>, usize) -> usize + Copy + Send> Splitter for F {}

impl Kernels {
    /// Sets the `j`th of `words` to the rows whose code is at most `j`.
    pub fn at_most<'a>(self, codes: &[u8; WORD_ROWS], words: impl Iterator<Item = &'a mut Word>) {
        dispatch!(self.0, simd => {
            for (limit, word) in words.enumerate() {
                for (bits, codes) in word.0.as_chunks_mut().0.iter_mut().zip(codes.as_chunks().0) {
                    let codes = u8x64::load_array_ref(simd, codes);
                    *bits = codes.simd_le(limit as u8).to_bitmask().to_le_bytes();
                }
            }
        });
    }

    /// Divides the rows of `parent` between the masks of `pair`: those in `planes` go to the first.
    /// Returns their number if `COUNT` is set.
    #[inline(always)]
    pub fn split_by_planes<const COUNT: bool>(
        self,
        pool: &mut MaskPool,
        parent: Mask,
        planes: Planes<'_>,
        pair: [Mask; 2],
    ) -> usize {
        self.divide(pool.division(parent, pair), 0, #[inline(always)] move |kernels: Self, masks: Division<'_>, first: usize| {
            let ([a, b, c, d], end) = (planes, first + masks.parent.len());
            let (a, b, c, d) = (&a[first..end], &b[first..end], &c[first..end], &d[first..end]);
            dispatch!(kernels.0, simd => {
                split::<_, COUNT>(simd, masks, #[inline(always)] |i| {
                    load(simd, &a[i]) | (load(simd, &b[i]) & load(simd, &c[i])) | load(simd, &d[i])
                })
            })
        })
    }

    /// As [`Self::split_by_planes`], for the rows whose level is in `subset`.
    pub fn split_by_levels(
        self,
        pool: &mut MaskPool,
        parent: Mask,
        codes: &[LevelCodes],
        subset: &[Page],
        pair: [Mask; 2],
    ) -> usize {
        self.divide(
            pool.division(parent, pair),
            0,
            |kernels: Self, masks: Division<'_>, first: usize| {
                dispatch!(kernels.0, simd => {
                    split::<_, true>(simd, masks, #[inline(always)] |i| {
                        load(simd, &members(simd, &codes[first + i], subset, WORD_ROWS))
                    })
                })
            },
        )
    }

    /// Runs `split` on `masks`, which start at the word `first`. Each thread takes the rows that it
    /// takes in a pass.
    #[inline(always)]
    fn divide(self, masks: Division<'_>, first: usize, split: impl Splitter) -> usize {
        if self.shares(masks.parent) {
            self.divide_halves(masks, first, split)
        } else {
            split(self, masks, first)
        }
    }

    #[inline(never)]
    fn divide_halves(self, masks: Division<'_>, first: usize, split: impl Splitter) -> usize {
        let middle = masks.parent.len().div_ceil(2);
        let parent = masks.parent.split_at(middle);
        let (left, right) = (masks.left.split_at_mut(middle), masks.right.split_at_mut(middle));
        let early = Division { parent: parent.0, left: left.0, right: right.0 };
        let late = Division { parent: parent.1, left: left.1, right: right.1 };
        let counts = self.share(
            move |kernels| kernels.divide(early, first, split),
            move |kernels| kernels.divide(late, first + middle, split),
        );
        counts.0 + counts.1
    }

    /// Those of the first `rows` rows whose level is in `subset`.
    pub fn members(self, codes: &LevelCodes, subset: &[Page], rows: usize) -> Word {
        dispatch!(self.0, simd => members(simd, codes, subset, rows))
    }

    /// The number of rows in both `a` and `b`.
    #[inline]
    pub fn count_both(self, pool: &MaskPool, a: Mask, b: Mask) -> usize {
        let (a, b) = (pool.get(a), pool.get(b));
        if self.shares(a) { self.count_in_halves(a, b) } else { self.count_words(a, b) }
    }

    #[inline(never)]
    fn count_in_halves(self, a: &[Word], b: &[Word]) -> usize {
        let (a, b) = (a.split_at(a.len().div_ceil(2)), b.split_at(a.len().div_ceil(2)));
        let counts = self.share(|k| k.count_words(a.0, b.0), |k| k.count_words(a.1, b.1));
        counts.0 + counts.1
    }

    /// Whether a loop over these words is to be shared between threads.
    #[inline(always)]
    fn shares(self, words: &[Word]) -> bool {
        self.1 > 1 && words.len() * WORD_ROWS >= SHARED_ROWS
    }

    #[inline(always)]
    fn count_words(self, a: &[Word], b: &[Word]) -> usize {
        dispatch!(self.0, simd => {
            let mut counts = u64x8::splat(simd, 0);
            for (a, b) in a.iter().zip(b) {
                counts += (load(simd, a) & load(simd, b)).bitcast::<u64x8<_>>().count_ones();
            }
            counts.reduce_sum() as usize
        })
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, word: &Word) -> u8x64<S> {
    u8x64::load_array_ref(simd, &word.0)
}

#[inline(always)]
fn split<S: Simd, const COUNT: bool>(
    simd: S,
    Division { parent, left, right }: Division<'_>,
    goes_left: impl Fn(usize) -> u8x64<S>,
) -> usize {
    let mut counts = u64x8::splat(simd, 0);
    let (left, right) = (&mut left[..parent.len()], &mut right[..parent.len()]);
    for i in 0..parent.len() {
        let parent = load(simd, &parent[i]);
        let rows = parent & goes_left(i);
        left[i] = Word(rows.to_array());
        right[i] = Word((parent ^ rows).to_array());
        if COUNT {
            counts += rows.bitcast::<u64x8<S>>().count_ones();
        }
    }
    counts.reduce_sum() as usize
}

/// Looks 64 rows up at once: a page is the table of a byte shuffle.
#[inline(always)]
pub(super) fn members<S: Simd>(simd: S, codes: &LevelCodes, subset: &[Page], rows: usize) -> Word {
    let mut word = Word::EMPTY;
    for (part, bits) in word.0.as_chunks_mut().0.iter_mut().enumerate().take(rows.div_ceil(64)) {
        let byte = u8x64::load_array_ref(simd, &codes.byte.as_chunks().0[part]);
        let mut found = u8x64::load_array_ref(simd, &subset[0]).swizzle_dyn(byte);
        for (number, page) in subset.iter().enumerate().skip(1) {
            let on_page =
                u8x64::load_array_ref(simd, &codes.page.as_chunks().0[part]).simd_eq(number as u8);
            found = on_page.select(u8x64::load_array_ref(simd, page).swizzle_dyn(byte), found);
        }
        let bit = u8x64::load_array_ref(simd, &codes.bit.as_chunks().0[part]);
        *bits = (found & bit).simd_ne(0).to_bitmask().to_le_bytes();
    }
    word
}
