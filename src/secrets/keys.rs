//! Finds armoured private keys: PEM, OpenSSH, OpenPGP, SSH2 and PuTTY.
//!
//! A header counts only with key material after it, so code that merely names one passes. The
//! material may be wrapped in whatever a file needs to hold it: quotes, escapes or `echo` commands.

use std::ops::Range;

use bstr::ByteSlice;

use super::Candidates;

/// An Ed25519 key, the smallest, has 64 characters.
const SHORTEST_KEY: usize = 60;
/// Shorter runs of base64 characters are the words around the material.
const SHORTEST_CHUNK: usize = 16;
/// Few identifiers are this long, and nearly all lines of a key are.
const LONG_CHUNK: usize = 40;
/// The most bytes before each chunk, armour headers aside.
const WIDEST_GAP: usize = 200;
/// Manuals show a key's first line or two, which say little more than its type.
const LONGEST_TEASER: usize = 140;

const PUTTY_HEADER: &str = "Private-Lines:";

/// The fields that may stand between the header and the material.
const ARMOUR_FIELDS: [&str; 7] = [
    "Proc-Type:",
    "DEK-Info:",
    "Version:",
    "Comment:",
    "Subject:",
    "Charset:",
    "Hash:",
];

pub struct Key {
    /// From the header to the end of the material.
    pub span: Range<usize>,
    /// The runs of base64 characters.
    pub(super) chunks: Vec<Range<usize>>,
    /// Whether there is enough of it to be a key, and not only to look like the start of one.
    pub is_usable: bool,
}

impl Key {
    /// What tells this key from another, however each is wrapped.
    pub fn material(&self, text: &[u8]) -> Vec<u8> {
        let bytes = self.chunks.iter().flat_map(|chunk| &text[chunk.clone()]);
        bytes.copied().filter(|&byte| byte != b'\\').collect()
    }
}

/// In the order of the text.
pub fn find(text: &[u8], candidates: &Candidates) -> Vec<Key> {
    if !candidates.has_key_header {
        return Vec::new();
    }

    let headers = headers(text);
    let mut keys = Vec::new();
    for (index, header) in headers.iter().enumerate() {
        let end = headers.get(index + 1).map_or(text.len(), |next| next.start);
        keys.extend(read_key(&text[..end.max(header.end)], header));
    }
    keys
}

fn headers(text: &[u8]) -> Vec<Range<usize>> {
    const LONGEST_LABEL: usize = 40;

    let mut headers = Vec::new();
    for start in text.find_iter("BEGIN ") {
        let rest = &text[start..text.len().min(start + LONGEST_LABEL)];
        let is_label = |byte: &&u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b' ');
        let label = &rest[..rest.iter().take_while(is_label).count()];
        if label.contains_str("PRIVATE KEY") || label.contains_str("PGP SECRET KEY") {
            let dashes = text[..start].iter().rev().take(5);
            let dashes = dashes.take_while(|&&byte| byte == b'-').count();
            headers.push(start - dashes..start + label.len());
        }
    }

    for start in text.find_iter(PUTTY_HEADER) {
        headers.push(start..start + PUTTY_HEADER.len());
    }
    headers.sort_by_key(|header| header.start);
    headers
}

/// `text` ends where the next header starts.
fn read_key(text: &[u8], header: &Range<usize>) -> Option<Key> {
    let mut chunks = Vec::new();
    let mut length = 0;
    let mut end = skip_armour_fields(text, header.end);
    // The material that follows the header with no word in between, and that in long chunks.
    let mut adjacent = 0;
    let mut in_long_chunks = 0;

    while let Some(chunk) = next_chunk(text, end) {
        let gap = &text[end..chunk.start];
        if gap.contains_str("END ") || gap.contains_str("BEGIN ") {
            break;
        }
        if adjacent == length && !has_words(gap) {
            adjacent += chunk.len();
        }
        if chunk.len() >= LONG_CHUNK {
            in_long_chunks += chunk.len();
        }
        length += chunk.len();
        end = chunk.end;
        chunks.push(chunk);
    }
    if chunks.is_empty() {
        return None;
    }

    let after = &text[end..text.len().min(end + WIDEST_GAP)];
    let footer = after.find("END ").or_else(|| after.find("Private-MAC:"));
    let tail = &after[..footer.unwrap_or(after.len().min(SHORTEST_CHUNK))];
    let is_elided = tail.contains_str("...") || tail.contains_str("…");
    let is_teaser = is_elided && length <= LONGEST_TEASER;
    // PuTTY stores the secret part alone.
    let is_putty = text[header.clone()].starts_with_str(PUTTY_HEADER);
    let shortest = if is_putty { LONG_CHUNK } else { SHORTEST_KEY };
    let is_whole = adjacent >= shortest || (footer.is_some() && in_long_chunks >= shortest);

    // The last line may be too short to count as a chunk.
    let last_line = tail.iter().rposition(u8::is_ascii_alphanumeric);
    let last_line = last_line
        .filter(|_| footer.is_some())
        .map_or(0, |at| at + 1);
    Some(Key {
        span: header.start..end + last_line,
        chunks,
        is_usable: is_whole && !is_teaser,
    })
}

fn skip_armour_fields(text: &[u8], mut at: usize) -> usize {
    loop {
        let ahead = &text[at..text.len().min(at + LONG_CHUNK)];
        let fields = ARMOUR_FIELDS.iter().filter_map(|field| ahead.find(field));
        let Some(field) = fields.min() else {
            return at;
        };

        // Where a key was pasted on one line, nothing shows where the field ends.
        let rest = &text[at + field..text.len().min(at + field + 2 * WIDEST_GAP)];
        let line_ends = [rest.find_byte(b'\n'), rest.find("\\n")];
        match line_ends.into_iter().flatten().min() {
            Some(length) => at += field + length,
            None => return at,
        }
    }
}

/// The next run of base64 characters that looks random, if one starts soon after `from`.
fn next_chunk(text: &[u8], from: usize) -> Option<Range<usize>> {
    let mut at = from;
    while at < text.len().min(from + WIDEST_GAP) {
        let length = base64_length(&text[at..]);
        if looks_random(&text[at..at + length]) {
            return Some(at..at + length);
        }
        at += match text[at..] {
            [b'\\', b'n' | b'r' | b't', ..] => 2,
            [b'\\', b'u', ..] => 6,
            _ => length.max(1),
        };
    }
    None
}

/// JSON may write a slash as `\/`.
fn base64_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        match text[length..] {
            [byte, ..] if is_base64(byte) => length += 1,
            [b'\\', b'/', ..] => length += 2,
            _ => return length,
        }
    }
}

/// Base64 has two capitals in five characters. Paths, banners, hashes and `xxxx` do not.
fn looks_random(run: &[u8]) -> bool {
    if run.len() < SHORTEST_CHUNK || run.iter().all(u8::is_ascii_hexdigit) {
        return false;
    }
    let capitals = run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let repeats = run.windows(2).filter(|pair| pair[0] == pair[1]).count();
    capitals * 6 >= run.len() && repeats * 4 < run.len() * 3
}

/// Whether the gap holds more than punctuation, escapes, markup such as `<br>`, and lines of the
/// key that happen to have few capitals.
fn has_words(gap: &[u8]) -> bool {
    let is_word =
        |run: &[u8]| (3..SHORTEST_CHUNK).contains(&run.len()) && run[0].is_ascii_alphabetic();
    gap.split(|&byte| !is_base64(byte)).any(is_word)
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples::{armour, fill, private_key};

    fn usable_keys(text: &str) -> usize {
        let keys = find(text.as_bytes(), &Candidates::in_text(text.as_bytes()));
        keys.iter().filter(|key| key.is_usable).count()
    }

    #[test]
    fn a_key_is_found_in_every_armour_and_wrapping() {
        for seed in 0..50 {
            let pem = private_key(seed);
            let line = fill("<b64>", seed);
            let comment = "Comment: a long remark on whose key this is\n".repeat(12);
            let each_line = |template: &str| -> String {
                pem.lines()
                    .map(|line| template.replace("LINE", line))
                    .collect()
            };
            let texts = [
                armour(
                    "PRIVATE KEY",
                    &format!("MC4CAQAwBQYDK2VwBCIEI{}", &line[21..]),
                ),
                armour("EC PRIVATE KEY", &fill(&"<b32>\n".repeat(8), seed)),
                armour(
                    "PGP PRIVATE KEY BLOCK",
                    &format!("{comment}\n{line}\n{line}"),
                ),
                armour(
                    "RSA PRIVATE KEY",
                    &fill(
                        "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES,<H32>\n\n<b64>\n<b64>",
                        seed,
                    ),
                ),
                armour("SSH2 ENCRYPTED PRIVATE KEY", &fill("<b70>\n<b70>", seed))
                    .replace("-----", " ---- "),
                fill(
                    "PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\nAAAAI<b43>\nPrivate-MAC: <h64>\n",
                    seed,
                ),
                pem.replace('\n', "\\n").replace('/', "\\/"),
                pem.replace('\n', " "),
                pem.replace('\n', ""),
                pem[..pem.find("-----END").unwrap()].to_owned(),
                each_line("    \"LINE\\r\\n\" +\r\n"),
                each_line("echo 'LINE' >>deploy_key\n"),
                each_line("# LINE\n"),
            ];
            for text in texts {
                assert_eq!(usable_keys(&text), 1, "{text}");
            }
        }
    }

    #[test]
    fn a_header_without_material_is_no_key() {
        let bodies = [
            "x".repeat(128),
            "A".repeat(128),
            "/".repeat(128),
            "https://docs.quill.dev/reference/security/authentication/keys/formats/armoured".into(),
            "PKCS8EncodedKeySpec spec = new PKCS8EncodedKeySpec(der);\n".repeat(4),
            fill("<H64>", 1),
            fill("<b64>\n...", 1),
        ];
        for body in bodies {
            assert_eq!(usable_keys(&armour("PRIVATE KEY", &body)), 0, "{body}");
        }
        let certificate = armour("CERTIFICATE", &fill("<b64>\n<b64>", 1));
        assert_eq!(usable_keys(&(armour("PRIVATE KEY", "") + &certificate)), 0);
    }
}
