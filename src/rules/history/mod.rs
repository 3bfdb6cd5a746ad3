//! Rules on who made a commit, its place in the history, and the push that brings it.

mod branch_name;
mod command;
mod commit_count;
mod commit_references;
mod commit_size;
mod identity;
mod no_empty;
mod no_force_push;
mod no_merges;
mod signature;

pub(super) const KINDS: &[super::Kind] = &[
    identity::KIND,
    signature::KIND,
    commit_references::KIND,
    no_merges::KIND,
    no_empty::KIND,
    commit_size::KIND,
    commit_count::KIND,
    branch_name::KIND,
    no_force_push::KIND,
    command::KIND,
];
