//! One pass over a text that finds where a token, a private key or a conflict marker may be.
//!
//! It reads every byte of every new file, and also runs in hooks that take a millisecond. So its
//! only table is built by the compiler, and the loops over a block are plain enough to vectorise.

use super::FORMATS;

/// Every format starts with this many word bytes, counted from its prefix. Ordinary text has few
/// such runs, so few positions are compared with the prefixes.
const SHORTEST_TOKEN: usize = 20;

const BLOCK: usize = 64;

/// A block, after the byte that precedes it.
type Window = [u8; BLOCK + 1];

/// One bit for the hash of the first three bytes of each prefix.
static PREFIX_BITS: [u64; 1024] = prefix_bits();

#[derive(Debug, Default)]
pub struct Candidates {
    /// The offsets at which a format's prefix may start, in order.
    pub(super) tokens: Vec<usize>,
    pub(super) has_key_header: bool,
    /// Whether a line starts as a conflict marker of some size does.
    pub has_marker: bool,
}

impl Candidates {
    pub fn in_text(text: &[u8]) -> Self {
        let mut candidates = Self::default();
        let mut previous_bits = 0;
        let mut padded;

        for start in (0..text.len()).step_by(BLOCK) {
            let window = match start.checked_sub(1).and_then(|at| text[at..].first_chunk()) {
                Some(window) => window,
                None => {
                    padded = padded_window(text, start);
                    &padded
                }
            };

            let bits = word_bits(window);
            let mut ends = run_ends(previous_bits, bits);
            previous_bits = bits;
            while ends != 0 {
                let at = start + ends.trailing_zeros() as usize + 1 - SHORTEST_TOKEN;
                if may_start_prefix(&text[at..]) {
                    candidates.tokens.push(at);
                }
                ends &= ends - 1;
            }

            if has_landmark(window) {
                candidates.read_landmarks(text, start, window);
            }
        }
        candidates
    }

    fn read_landmarks(&mut self, text: &[u8], start: usize, window: &Window) {
        for (offset, pair) in window.windows(2).enumerate() {
            if !is_landmark(pair[0], pair[1]) {
                continue;
            }
            let (before, rest) = text.split_at(start + offset);
            if pair[0] == b'\n' {
                self.has_marker |= starts_as_marker(rest);
            } else {
                self.has_key_header |= before.ends_with(b"PRIVATE KE")
                    || before.ends_with(b"SECRET KE")
                    || rest.starts_with(b"TTY-User-Key-File-");
            }
        }
    }
}

/// The first or last window of a text, with line ends around it.
fn padded_window(text: &[u8], start: usize) -> Window {
    let mut window = [b'\n'; BLOCK + 1];
    let block = &text[start..text.len().min(start + BLOCK)];
    window[1..=block.len()].copy_from_slice(block);
    if start > 0 {
        window[0] = text[start - 1];
    }
    window
}

/// Letters, digits and `+-./:=_~`. It has no branch, so that loops over it vectorise.
fn is_word_byte(byte: u8) -> bool {
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    let is_digit_or_neighbour = byte.wrapping_sub(b'-') <= b':' - b'-';
    let is_sign = (byte == b'_') | (byte == b'+') | (byte == b'=') | (byte == b'~');
    is_letter | is_digit_or_neighbour | is_sign
}

/// One bit for each word byte of the block.
fn word_bits(window: &Window) -> u64 {
    // Multiplying by this gathers the low bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;

    let mut flags = [0; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(&window[1..]) {
        *flag = u8::from(is_word_byte(byte));
    }

    let mut bits = 0;
    for (index, &eight) in flags.as_chunks::<8>().0.iter().enumerate() {
        bits |= u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56 << (index * 8);
    }
    bits
}

/// The positions in this block at which [`SHORTEST_TOKEN`] word bytes in a row end.
fn run_ends(previous_bits: u64, bits: u64) -> u64 {
    let mut runs = u128::from(bits) << BLOCK | u128::from(previous_bits);
    // Each step lengthens the run that a bit stands for: to 2, 4, 8, 16 and then all.
    for step in [1, 2, 4, 8, SHORTEST_TOKEN - 16] {
        runs &= runs << step;
    }
    (runs >> BLOCK) as u64
}

fn has_landmark(window: &Window) -> bool {
    let mut found = 0;
    for index in 0..BLOCK {
        found |= u8::from(is_landmark(window[index], window[index + 1]));
    }
    found != 0
}

/// The start of a line like a marker's, or a rare pair of letters from `KEY` or `PuTTY`.
fn is_landmark(previous: u8, byte: u8) -> bool {
    let is_marker_sign = (byte.wrapping_sub(b'<') <= b'>' - b'<') | (byte == b'|');
    ((previous == b'\n') & is_marker_sign)
        | ((previous == b'E') & (byte == b'Y'))
        | ((previous == b'u') & (byte == b'T'))
}

fn starts_as_marker(line: &[u8]) -> bool {
    let after_signs = line.iter().find(|&&byte| byte != line[0]);
    matches!(after_signs, None | Some(b' ' | b'\r' | b'\n'))
}

fn may_start_prefix(text: &[u8]) -> bool {
    let hash = hash_of_start(text);
    PREFIX_BITS[hash / 64] >> (hash % 64) & 1 == 1
}

/// Sixteen bits from the first three bytes.
const fn hash_of_start(text: &[u8]) -> usize {
    let start = u32::from_le_bytes([text[0], text[1], text[2], 0]);
    (start.wrapping_mul(0x9e37_79b1) >> 16) as usize
}

const fn prefix_bits() -> [u64; 1024] {
    let mut bits = [0; 1024];
    let mut formats = FORMATS;
    while let [format, later_formats @ ..] = formats {
        let mut prefixes = format.prefixes;
        while let [prefix, later_prefixes @ ..] = prefixes {
            let hash = hash_of_start(prefix.as_bytes());
            bits[hash / 64] |= 1 << (hash % 64);
            prefixes = later_prefixes;
        }
        formats = later_formats;
    }
    bits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples;

    #[test]
    fn nothing_is_missed_at_the_edge_of_a_block_or_the_text() {
        let shortest = samples::token("aws-access-key", 1);
        assert_eq!(shortest.len(), SHORTEST_TOKEN);

        for offset in 0..3 * BLOCK {
            let scan = |text: &str| Candidates::in_text(("\n".repeat(offset) + text).as_bytes());
            assert_eq!(scan(&shortest).tokens, [offset]);
            assert!(scan("<<< ours").has_marker);
            assert!(scan("PRIVATE KEY").has_key_header);
            assert!(!scan("<p>A KEY, and a <<< b").has_marker);
        }
    }
}
