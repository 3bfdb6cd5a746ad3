//! Which commits are checked, and at which stage.

mod branches;
pub mod ci;
pub mod event;
pub mod push;
pub mod revisions;

pub use branches::Side;
