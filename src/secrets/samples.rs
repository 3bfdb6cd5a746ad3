//! Makes up credentials for tests, so that none is committed.

use super::FORMATS;

const BASE64URL: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";

fn alphabet(code: &str) -> &'static str {
    match code {
        "d" => &BASE64URL[..10],
        "h" => &BASE64URL[..16],
        "l" => &BASE64URL[..36],
        "a" => &BASE64URL[..62],
        "w" => BASE64URL,
        "b" => "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/",
        "n" => "123456789abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ",
        "u" => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
        "H" => "0123456789ABCDEF",
        _ => panic!("`{code}` names no alphabet"),
    }
}

/// Replaces each `<a36>` and the like by that many random characters of an alphabet.
pub fn fill(template: &str, seed: u64) -> String {
    let mut state = seed;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005);
        state = state.wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };

    let mut text = String::new();
    let mut rest = template;
    while let Some((literal, tail)) = rest.split_once('<') {
        let (field, tail) = tail.split_once('>').unwrap();
        let letters = alphabet(&field[..1]).as_bytes();
        text += literal;
        for _ in 0..field[1..].parse().unwrap() {
            text.push(letters[below(letters.len())].into());
        }
        rest = tail;
    }
    text + rest
}

pub fn token(name: &str, seed: u64) -> String {
    let format = FORMATS.iter().find(|format| format.name == name).unwrap();
    fill(format.sample, seed)
}

pub fn armour(label: &str, body: &str) -> String {
    format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")
}

pub fn private_key(seed: u64) -> String {
    armour("PRIVATE KEY", &fill("<b64>\n<b64>\n<b64>\n<a10>==", seed))
}
