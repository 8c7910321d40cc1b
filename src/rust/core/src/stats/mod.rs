//! Distribution functions and random draws that the libraries lack, or give too slowly.

pub mod incomplete;
pub mod moments;
pub mod normal;
pub mod truncated_normal;
