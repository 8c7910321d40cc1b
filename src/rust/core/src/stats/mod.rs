//! Distribution functions and random draws that the libraries lack, or give too slowly.

pub mod incomplete;
pub mod log_product;
pub mod moments;
pub mod normal;
pub mod polya_gamma;
pub mod truncated_normal;
pub mod truncated_sum;
