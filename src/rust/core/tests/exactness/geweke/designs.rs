//! The predictors that the cases share. Each has eight rows.

use crate::design::Axis::{Levels, Ordered};
use crate::design::Design;

pub fn plain() -> Design {
    Design::new(&[(Ordered(5), &[1, 2, 3, 4, 5, 1, 3, 5]), (Ordered(2), &[1, 1, 2, 1, 2, 2, 1, 1])])
}

/// Missing values beside cuts, and a factor with missing values and an unobserved level.
pub fn mixed() -> Design {
    Design::new(&[(Ordered(3), &[1, 2, 3, 0, 0, 1, 3, 2]), (Levels(5), &[1, 2, 4, 5, 0, 4, 2, 0])])
}

/// The variable of each column of [`sparse`].
pub const SPARSE_VARIABLES: [usize; 5] = [0, 2, 1, 2, 2];

/// The first two variables are binary, and get used up. The third has three columns, one constant.
pub fn sparse() -> Design {
    Design::new(&[
        (Ordered(2), &[1, 1, 1, 1, 2, 2, 2, 2]),
        (Ordered(4), &[1, 2, 3, 4, 2, 4, 1, 3]),
        (Ordered(2), &[1, 1, 1, 2, 2, 2, 2, 2]),
        (Ordered(1), &[1, 1, 1, 1, 1, 1, 1, 1]),
        (Ordered(2), &[1, 2, 1, 2, 1, 1, 2, 2]),
    ])
}

/// The fifth to seventh rows repeat the first three.
pub fn twice() -> Design {
    Design::new(&[(Ordered(4), &[1, 2, 3, 4, 1, 2, 3, 4]), (Ordered(2), &[1, 2, 2, 1, 1, 2, 2, 2])])
}
