//! Which policy a run trusts, and one call for each way of running it.

mod options;
mod revisions;
mod source;
mod trusted;

pub use options::Options;
pub use revisions::{AuditOptions, Revisions};
pub use source::PolicySource;
pub use trusted::Gate;
