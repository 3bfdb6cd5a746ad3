//! Sizes and times, as plain numbers or with a unit.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a whole number that is not negative, or a string with a unit"
)]
enum Quantity {
    Plain(u64),
    WithUnit(String),
}

/// Bytes, or a string such as `"500 KiB"`.
#[derive(Debug, Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "Quantity", into = "Quantity")]
pub struct Size(pub u64);

impl TryFrom<Quantity> for Size {
    type Error = String;

    fn try_from(quantity: Quantity) -> Result<Self, String> {
        let text = match quantity {
            Quantity::Plain(bytes) => return Ok(Self(bytes)),
            Quantity::WithUnit(text) => text,
        };

        match text.trim().parse::<bytesize::ByteSize>() {
            Ok(size) => Ok(Self(size.0)),
            Err(_) => Err(format!(
                "`{text}` is no size: write bytes, or such as \"500 KiB\" or \"2MB\""
            )),
        }
    }
}

impl From<Size> for Quantity {
    fn from(size: Size) -> Self {
        Self::WithUnit(text::size(size.0))
    }
}

impl Size {
    /// The next power of two, and at least 1 KiB: a limit with room for a file to change.
    pub fn above(bytes: u64) -> String {
        text::size(bytes.max(1024).next_power_of_two())
    }
}

/// Seconds, or a string such as `"2m"`.
#[derive(Debug, Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "Quantity", into = "Quantity")]
pub struct Timeout(pub Duration);

impl Default for Timeout {
    fn default() -> Self {
        Self(Duration::from_secs(60))
    }
}

impl TryFrom<Quantity> for Timeout {
    type Error = &'static str;

    fn try_from(quantity: Quantity) -> Result<Self, Self::Error> {
        let duration = match quantity {
            Quantity::Plain(seconds) => Some(Duration::from_secs(seconds)),
            Quantity::WithUnit(text) => parse_duration(&text),
        };

        match duration {
            Some(duration) if !duration.is_zero() => Ok(Self(duration)),
            _ => Err("this is no timeout: write seconds, or such as \"30s\" or \"2m\""),
        }
    }
}

fn parse_duration(text: &str) -> Option<Duration> {
    let signed: jiff::SignedDuration = text.parse().ok()?;
    signed.try_into().ok()
}

impl From<Timeout> for Quantity {
    fn from(timeout: Timeout) -> Self {
        Self::Plain(timeout.0.as_secs())
    }
}
