//! Git's delta format: two sizes, then instructions that copy from the base or insert new bytes.

/// `None` if the delta is corrupt, or its result is larger than `limit`.
pub fn apply(base: &[u8], mut delta: &[u8], limit: usize) -> Option<Vec<u8>> {
    size(&mut delta).filter(|&size| size == base.len())?;
    let length = size(&mut delta).filter(|&size| size <= limit)?;
    let mut result = Vec::with_capacity(length);
    while let Some(&instruction) = delta.split_off_first() {
        let bytes = if instruction & 0x80 == 0 {
            delta
                .split_off(..usize::from(instruction))
                .filter(|bytes| !bytes.is_empty())?
        } else {
            // Each bit says whether one byte of the offset, or then of the length, follows.
            let mut fields = 0u64;
            for nth in (0..7).filter(|nth| instruction >> nth & 1 == 1) {
                fields |= u64::from(*delta.split_off_first()?) << (8 * nth);
            }
            let (offset, length) = (fields as u32 as usize, (fields >> 32) as usize);
            base.get(offset..)?
                .get(..if length == 0 { 0x10000 } else { length })?
        };
        result.extend_from_slice(Some(bytes).filter(|bytes| result.len() + bytes.len() <= length)?);
    }
    (result.len() == length).then_some(result)
}

fn size(delta: &mut &[u8]) -> Option<usize> {
    let last = delta.iter().take(5).position(|byte| byte & 0x80 == 0)?;
    delta
        .split_off(..=last)?
        .iter()
        .rev()
        .fold(0u64, |size, byte| size << 7 | u64::from(byte & 0x7f))
        .try_into()
        .ok()
}
