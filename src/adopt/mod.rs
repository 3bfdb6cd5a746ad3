//! Writes a first policy: learned from a history, or converted from another linter's configuration.

pub mod convert;
mod draft;
pub mod learn;

pub use draft::Draft;
