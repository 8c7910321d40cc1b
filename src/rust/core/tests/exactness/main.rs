//! Proofs that the sampler draws from the stated posterior, through the public API alone.
//!
//! No test depends on the order of random draws. Each is seeded, and says how often it would fail on
//! a new seed. `tools/plant-faults.sh` checks that the suite fails when the sampler is wrong.

// What the proofs are made of.
mod comparison;
mod design;
mod likelihood;
mod reference_order;
mod reference_prior;
mod simulated;

// The proofs.
mod enumeration;
mod fits;
mod geweke;
mod invariance;
mod monotone;
mod smooth;
mod splits;
mod tree_sizes;
