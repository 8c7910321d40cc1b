//! The R binding.
