//! Checks commits against one TOML policy. The command line is the product; this library has no stable interface.
//!
//! Each module imports only those below it in `docs/architecture.md`.

pub mod adopt;
pub mod builds;
pub mod cli;
pub mod commit;
pub mod engine;
pub mod environment;
pub mod error;
pub mod files;
pub mod gate;
pub mod hooks;
pub mod limits;
pub mod message_file;
pub mod output;
pub mod policy;
pub mod repair;
pub mod rules;
pub mod secrets;
pub mod select;
pub mod source;
pub mod text;
