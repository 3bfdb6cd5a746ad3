//! Rules on a commit's message.

mod body_required;
mod body_wrap;
mod conventional;
pub mod fix;
mod layout;
mod mood;
mod pattern;
mod pr_suffix;
mod sign_off;
mod subject_length;
mod subject_style;
mod subject_tag;
mod trailers;
mod unfinished;

pub(super) const KINDS: &[super::Kind] = &[
    pattern::KIND,
    layout::KIND,
    subject_length::KIND,
    subject_style::KIND,
    subject_tag::KIND,
    conventional::KIND,
    pr_suffix::KIND,
    unfinished::KIND,
    body_wrap::KIND,
    body_required::KIND,
    sign_off::KIND,
    trailers::KIND,
];
