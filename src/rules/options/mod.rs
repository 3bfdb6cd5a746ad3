//! The types of the rules' options. Each checks its value as it is read, so a loaded policy
//! cannot be wrong.

mod globs;
mod list;
mod pattern;
mod regex_size;
mod template;
mod units;
mod wildcard;

pub use globs::{Glob, Globs, glob_for};
pub use list::List;
pub use pattern::Pattern;
pub use template::{Argument, Template};
pub use units::{Size, Timeout};
pub use wildcard::Wildcard;
