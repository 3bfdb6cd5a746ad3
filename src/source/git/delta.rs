//! Git's delta format: two sizes, then instructions that copy from the base or insert new bytes.

/// Marks an instruction that copies, and a byte of a size after which more follow.
const HIGH_BIT: u8 = 0x80;
/// What a copy of length zero stands for.
const LONGEST_SHORT_COPY: usize = 0x10000;

/// `None` if the delta is corrupt, or its result is larger than `limit`.
pub fn apply(base: &[u8], mut delta: &[u8], limit: usize) -> Option<Vec<u8>> {
    let base_length = take_size(&mut delta)?;
    let length = take_size(&mut delta)?;
    if base_length != base.len() || length > limit {
        return None;
    }

    let mut result = Vec::with_capacity(length);
    while let Some(&instruction) = delta.split_off_first() {
        let piece = match instruction {
            0 => return None,
            1..HIGH_BIT => delta.split_off(..usize::from(instruction))?,
            _ => take_copy(instruction, &mut delta, base)?,
        };
        if result.len() + piece.len() > length {
            return None;
        }
        result.extend_from_slice(piece);
    }
    (result.len() == length).then_some(result)
}

/// Each low bit of the instruction says whether a byte follows: four of the offset, then three of
/// the length.
fn take_copy<'b>(instruction: u8, delta: &mut &[u8], base: &'b [u8]) -> Option<&'b [u8]> {
    let mut fields = 0u64;
    let mut present = instruction & !HIGH_BIT;
    while present != 0 {
        let byte = *delta.split_off_first()?;
        fields |= u64::from(byte) << (8 * present.trailing_zeros());
        present &= present - 1;
    }

    let offset = fields as u32 as usize;
    let length = match (fields >> 32) as usize {
        0 => LONGEST_SHORT_COPY,
        length => length,
    };
    base.get(offset..)?.get(..length)
}

/// Seven bits in each byte, the lowest first. Five bytes hold any size that is read here.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let mut size = 0u64;
    for nth in 0..5 {
        let byte = *delta.split_off_first()?;
        size |= u64::from(byte & !HIGH_BIT) << (7 * nth);
        if byte & HIGH_BIT == 0 {
            return size.try_into().ok();
        }
    }
    None
}
