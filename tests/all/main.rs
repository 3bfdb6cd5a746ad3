//! One test binary. Real git builds every fixture and is the oracle.

mod adoption;
mod check;
mod ci;
mod damage;
mod docs;
mod environment;
mod fix;
mod fleet;
mod hooks;
mod input;
mod install;
mod limits;
mod messages;
mod packaging;
mod policy;
mod programs;
mod properties;
mod recipes;
mod reports;
mod repositories;
mod rules;
mod sandbox;
mod secrets;
mod squash;
mod why;
mod writing;
