//! The R binding: converts values, reports progress and passes on interrupts. No statistics.
//!
//! Each function takes one named list, built in the package's R code. It returns its result, or on
//! failure a character vector that R turns into a condition: raised from here, the text of an error
//! would be read as a printf format.

mod convert;
mod fit;
mod linear;
mod memory;
mod reading;
mod sampler;
mod session;
mod stored;
mod summary;

use extendr_api::prelude::*;

extendr_module! {
    mod rustbart;
    use fit;
    use linear;
    use reading;
    use sampler;
    use session;
    use stored;
    use summary;
}
