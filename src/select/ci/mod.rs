//! The commits of a CI run: what the service says, and what its checkout has to fetch for that.

mod checkout;
mod event;
mod forge;
mod push;
mod request;
mod services;

pub use checkout::{Base, Checkout, SelectedJob};
pub use event::Event;
pub use services::{NamedRange, has_secrets, shows_annotations};
