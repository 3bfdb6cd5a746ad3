//! Which policy a run trusts, and one call for each way of running it.

mod base;
mod ci;
mod gitiles;
mod hooks;
mod named;
mod options;
mod proposed;
mod removal;
mod revisions;
mod rework;
mod since;
mod source;
mod trusted;

pub use ci::ci;
pub use gitiles::GitilesFiles;
pub use hooks::{pre_push, receive};
pub use options::Options;
pub use revisions::{AuditOptions, Revisions};
pub use source::PolicySource;
