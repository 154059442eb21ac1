//! The guarantees of `docs/guarantees.md`, held against failing calls, lying filesystems, kills,
//! power cuts and load.
//!
//! By default each test runs a quick, seeded part. `HOLECOPY_STRESS=1` runs the long form, and
//! `HOLECOPY_SEED=N` draws other cases.

// The library's seam for failing calls exists only with debug assertions.
#![cfg(debug_assertions)]

mod job;
mod scene;
mod served;
mod snapshots;
mod support;
mod verdict;

mod changing_sources;
mod dropped_metadata;
mod failing_calls;
mod in_order;
mod interruptions;
mod lies;
mod load;
mod lost_writes;
mod missing_calls;
mod names;
mod network;
mod sealing;
mod tree_costs;
