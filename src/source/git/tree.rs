//! One tree object's entries. Those that two trees share are skipped by their bytes, without parsing.

use std::cmp::Ordering;

use crate::commit::{Entry, Mode, ObjectId};
use crate::error::{Error, Result};

/// The entries of one tree that are still to be read.
pub struct Cursor<'t> {
    pub rest: &'t [u8],
    pub tree: ObjectId,
}

#[derive(Clone, Copy)]
pub struct Item<'t> {
    pub name: &'t [u8],
    pub entry: Entry,
}

/// One name whose entries differ between two trees. A file and a folder never pair up.
pub struct Difference<'t> {
    pub key: Item<'t>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl<'t> Cursor<'t> {
    /// The length of the next entry: `mode name\0id`.
    fn width(&self) -> Option<usize> {
        let width = first_nul(self.rest)? + 1 + self.tree.kind().len_in_bytes();
        (width <= self.rest.len()).then_some(width)
    }

    fn peek(&self) -> Result<Option<(Item<'t>, usize)>> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let parse = || {
            let width = self.width()?;
            let (text, id) = self.rest[..width].split_at(width - self.tree.kind().len_in_bytes());
            let space = text.iter().position(|&b| b == b' ')?;
            let digit = |bits: u32, b: &u8| Some(bits << 3 | char::from(*b).to_digit(8)?);
            let mode = Mode::from_bits(text[..space].iter().try_fold(0, digit)?);
            let name = Some(&text[space + 1..text.len() - 1]).filter(|name| !name.is_empty())?;
            Some((
                Item {
                    name,
                    entry: Entry {
                        mode,
                        id: ObjectId::from_bytes_or_panic(id),
                    },
                },
                width,
            ))
        };
        parse()
            .map(Some)
            .ok_or_else(|| Error::new(format!("tree {} is corrupt", self.tree)))
    }

    pub fn next(&mut self) -> Result<Option<Item<'t>>> {
        Ok(self.peek()?.map(|(item, width)| {
            self.rest = &self.rest[width..];
            item
        }))
    }

    pub fn find(&mut self, name: &[u8]) -> Result<Option<Entry>> {
        loop {
            let id_and_nul = self.tree.kind().len_in_bytes() + 1;
            while let Some(width) = self
                .width()
                .filter(|width| !self.rest[..width - id_and_nul].ends_with(name))
            {
                self.rest = &self.rest[width..];
            }
            match self.next()? {
                Some(item) if item.name != name => {}
                item => return Ok(item.map(|item| item.entry)),
            }
        }
    }
}

impl Item<'_> {
    /// Git sorts a folder as if its name ended in a slash.
    pub fn order(&self, other: &Item) -> Ordering {
        let common = self.name.len().min(other.name.len());
        let after = |item: &Item| {
            item.name
                .get(common)
                .copied()
                .or((item.entry.mode == Mode::Folder).then_some(b'/'))
        };
        self.name[..common]
            .cmp(&other.name[..common])
            .then_with(|| after(self).cmp(&after(other)))
    }
}

pub fn differences<'t>(mut old: Cursor<'t>, mut new: Cursor<'t>) -> Result<Vec<Difference<'t>>> {
    let mut found = Vec::new();
    loop {
        let mut equal = common_prefix(old.rest, new.rest);
        if equal == old.rest.len() && equal == new.rest.len() {
            return Ok(found);
        }
        while let Some(width) = new.width().filter(|&width| width <= equal) {
            (old.rest, new.rest, equal) = (&old.rest[width..], &new.rest[width..], equal - width);
        }
        let (key, order) = match (old.peek()?, new.peek()?) {
            (None, None) => return Ok(found),
            (Some((a, _)), None) => (a, Ordering::Less),
            (None, Some((b, _))) => (b, Ordering::Greater),
            (Some((a, _)), Some((b, _))) => match a.order(&b) {
                Ordering::Greater => (b, Ordering::Greater),
                order => (a, order),
            },
        };
        let old = if order.is_le() {
            old.next()?.map(|item| item.entry)
        } else {
            None
        };
        let new = if order.is_ge() {
            new.next()?.map(|item| item.entry)
        } else {
            None
        };
        if old != new {
            found.push(Difference { key, old, new });
        }
    }
}

/// Names are so short that a call of `memchr` for each would cost more than the search.
fn first_nul(bytes: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xff;
    let (words, tail) = bytes.as_chunks::<16>();
    for (nth, word) in words
        .iter()
        .map(|word| u128::from_le_bytes(*word))
        .enumerate()
    {
        let nuls = word.wrapping_sub(ONES) & !word & (ONES << 7);
        if nuls != 0 {
            return Some(nth * 16 + nuls.trailing_zeros() as usize / 8);
        }
    }
    tail.iter()
        .position(|&byte| byte == 0)
        .map(|at| words.len() * 16 + at)
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let start = a
        .as_chunks::<32>()
        .0
        .iter()
        .zip(b.as_chunks::<32>().0)
        .take_while(|(a, b)| a == b)
        .count()
        * 32;
    start
        + a[start..]
            .iter()
            .zip(&b[start..])
            .take_while(|(a, b)| a == b)
            .count()
}
