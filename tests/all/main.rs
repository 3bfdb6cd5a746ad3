//! One test binary. Real git builds every fixture and is the oracle.

mod action;
mod adoption;
mod check;
mod ci;
mod docs;
mod fleet;
mod hooks;
mod input;
mod install;
mod limits;
mod messages;
mod policy;
mod programs;
mod properties;
mod reports;
mod repositories;
mod rules;
mod sandbox;
mod writing;
