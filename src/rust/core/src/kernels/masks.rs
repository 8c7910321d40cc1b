//! Makes masks: from byte codes, by splitting another mask, and counts of their rows.

use std::ops::{BitAnd, BitOr};

use fearless_simd::{dispatch, prelude::*, u8x64, u64x8};

use super::pool::Division;
use super::{Kernels, Mask, MaskPool, SHARED_ROWS, WORD_ROWS, Word};

/// The levels in one [`Page`].
pub const PAGE_LEVELS: usize = 512;

/// Part of a set of levels. Level `i` is bit `i % 8` of byte `i / 8`.
pub type Page = [u8; 64];

/// Four masks that stand for the rows in `a | (b & c) | d`. Each may have bits past the last row.
#[derive(Clone, Copy)]
pub struct Planes<'a> {
    /// Masks of one length, one after another.
    pub masks: &'a [Word],
    /// Which of them are the four.
    pub numbers: [u32; 4],
}

impl Planes<'_> {
    /// The rows, if each mask is one word.
    #[inline(always)]
    pub fn word(self) -> Word {
        self.words(1, 0, 1)(0)
    }

    /// Gives each of `count` words of the rows, from the word `first` on, for masks of this `length`.
    #[inline(always)]
    fn words(self, length: usize, first: usize, count: usize) -> impl Fn(usize) -> Word {
        let from = |number: u32| {
            let start = number as usize * length + first;
            &self.masks[start..start + count]
        };
        let [a, b, c, d] = self.numbers;
        let (a, b, c, d) = (from(a), from(b), from(c), from(d));
        #[inline(always)]
        move |i| a[i].zip(&d[i], u64::bitor).zip(&b[i].zip(&c[i], u64::bitand), u64::bitor)
    }
}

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

    /// Divides the rows of `parent` between a new pair of masks: those in `planes` go to the first.
    /// Also gives their number if `COUNT` is set. Found by the caller, the planes would reach the loop
    /// by way of memory.
    #[inline(always)]
    pub fn split_by_planes<'a, const COUNT: bool>(
        self,
        pool: &mut MaskPool,
        parent: Mask,
        planes: impl Fn() -> Planes<'a> + Copy + Send,
    ) -> ([Mask; 2], usize) {
        let (pair, length) = (pool.take_pair(), pool.words_per_mask as usize);
        if self.shares(length) {
            let half = move |kernels: Self, masks: Division<'_>, first: usize| {
                let words = planes().words(length, first, masks.parent.len());
                dispatch!(kernels.0, simd => split::<_, COUNT>(simd, masks, words))
            };
            return (pair, self.divide_halves(pool.division(parent, pair), 0, half));
        }
        let count = dispatch!(self.0, simd => {
            let (length, planes) = (pool.words_per_mask as usize, planes());
            let masks = pool.division(parent, pair);
            // For a word or two, setting a loop up takes longer than running it.
            match length {
                1 => split::<_, COUNT>(simd, masks, planes.words(1, 0, 1)),
                2 => split::<_, COUNT>(simd, masks, planes.words(2, 0, 2)),
                _ => split::<_, COUNT>(simd, masks, planes.words(length, 0, length)),
            }
        });
        (pair, count)
    }

    /// As [`Self::split_by_planes`], for the rows whose level is in `subset`.
    pub fn split_by_levels(
        self,
        pool: &mut MaskPool,
        parent: Mask,
        codes: &[LevelCodes],
        subset: &[Page],
    ) -> ([Mask; 2], usize) {
        let pair = pool.take_pair();
        let count = self.divide(
            pool.division(parent, pair),
            0,
            |kernels: Self, masks: Division<'_>, first: usize| {
                dispatch!(kernels.0, simd => {
                    split::<_, true>(simd, masks, #[inline(always)] |i| {
                        members(simd, &codes[first + i], subset, WORD_ROWS)
                    })
                })
            },
        );
        (pair, count)
    }

    /// Runs `split` on `masks`, which start at the word `first`. Each thread takes the rows that it
    /// takes in a pass.
    #[inline(always)]
    fn divide(self, masks: Division<'_>, first: usize, split: impl Splitter) -> usize {
        if self.shares(masks.parent.len()) {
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
    #[inline(always)]
    pub fn count_both(self, pool: &MaskPool, a: Mask, b: Mask) -> usize {
        let (a, b) = (pool.get(a), pool.get(b));
        if self.shares(a.len()) { self.count_in_halves(a, b) } else { self.count_words(a, b) }
    }

    #[inline(never)]
    fn count_in_halves(self, a: &[Word], b: &[Word]) -> usize {
        let (a, b) = (a.split_at(a.len().div_ceil(2)), b.split_at(a.len().div_ceil(2)));
        let counts = self.share(|k| k.count_words(a.0, b.0), |k| k.count_words(a.1, b.1));
        counts.0 + counts.1
    }

    /// Whether a loop over these words is to be shared between threads.
    #[inline(always)]
    fn shares(self, words: usize) -> bool {
        self.1 > 1 && words * WORD_ROWS >= SHARED_ROWS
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
    goes_left: impl Fn(usize) -> Word,
) -> usize {
    let mut counts = u64x8::splat(simd, 0);
    let (left, right) = (&mut left[..parent.len()], &mut right[..parent.len()]);
    for i in 0..parent.len() {
        let parent = load(simd, &parent[i]);
        let rows = parent & load(simd, &goes_left(i));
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
