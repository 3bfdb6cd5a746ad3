//! Finds an object in a pack's index.
//!
//! Ids are hashes, so an id's value tells about where it stands in the sorted list. Guessing from
//! that touches two or three places in memory, where gix's binary search touches a dozen.

use gix::odb::pack::index;

/// Ids that someone has crowded together on purpose are left to a binary search after these.
const MOST_GUESSES: usize = 8;

/// The object's offset in the pack.
pub fn find(index: &index::File, id: &gix::oid) -> Option<u64> {
    let position = position_of(id, index.num_objects(), |position| {
        index.oid_at_index(position)
    })?;
    Some(index.pack_offset_at_index(position))
}

fn position_of<'i>(id: &gix::oid, count: u32, id_at: impl Fn(u32) -> &'i gix::oid) -> Option<u32> {
    let wanted = leading_bits(id);
    let mut candidates = 0..count;
    let mut guess = distance(wanted, count);

    let mut guesses = 0;
    while !candidates.is_empty() {
        guesses += 1;
        let position = if guesses <= MOST_GUESSES {
            guess.clamp(candidates.start, candidates.end - 1)
        } else {
            candidates.start.midpoint(candidates.end)
        };

        let found = id_at(position);
        let found_bits = leading_bits(found);
        let step = distance(wanted.abs_diff(found_bits), count);
        match found_bits.cmp(&wanted).then_with(|| found.cmp(id)) {
            std::cmp::Ordering::Equal => return Some(position),
            std::cmp::Ordering::Less => {
                candidates.start = position + 1;
                guess = position.saturating_add(step);
            }
            std::cmp::Ordering::Greater => {
                candidates.end = position;
                guess = position.saturating_sub(step);
            }
        }
    }
    None
}

fn leading_bits(id: &gix::oid) -> u32 {
    let bytes = id.as_bytes().first_chunk().copied();
    u32::from_be_bytes(bytes.unwrap_or_default())
}

/// How many of `count` evenly spread ids lie within so much of their leading bits.
fn distance(bits: u32, count: u32) -> u32 {
    ((u64::from(bits) * u64::from(count) + (1 << 31)) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use gix::ObjectId;

    use super::position_of;

    fn id(leading_bits: u32, rest: u32) -> ObjectId {
        format!("{leading_bits:08x}{rest:032x}").parse().unwrap()
    }

    #[test]
    fn agrees_with_a_binary_search_however_the_ids_are_spread() {
        let spreads: [fn(u32) -> u32; 4] = [
            |number| number.wrapping_mul(0x9e37_79b9),
            |number| number,
            |number| u32::MAX - number * number,
            |_| 7,
        ];
        for spread in spreads {
            for count in [0, 1, 2, 500] {
                let mut ids: Vec<_> = (0..count).map(|nth| id(spread(nth), nth)).collect();
                ids.sort();

                for nth in 0..count + 50 {
                    let wanted = id(spread(nth), nth);
                    let found = position_of(&wanted, count, |at| &ids[at as usize]);
                    let expected = ids.binary_search(&wanted).ok();
                    assert_eq!(found.map(|at| at as usize), expected);
                }
            }
        }
    }
}
