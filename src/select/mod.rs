//! Which commits are checked, and at which stage.

mod branches;
pub mod ci;
pub mod pre_commit;
pub mod push;
mod remote;
pub mod revisions;
mod update;

pub use branches::{Branches, Side, USUAL_MAINS};
pub use remote::Remote;
pub use update::{RefName, Update};
