//! Where commits come from, and the one trait through which rules learn more about them.

pub mod cleanup;
mod detached;
mod export;
mod fact;
mod facts;
pub mod git;
pub mod gitiles;
mod lone;
pub mod memory;
pub mod program;

pub use detached::Detached;
pub use fact::{Fact, FactError, IfAvailable, Known, Unavailable, unavailable};
pub use facts::{Bytes, Facts, HEAD_BYTES, Listing, Reference};
pub use lone::LoneFacts;
