//! Reads loose objects.
//!
//! gix is not asked: it stops inflating before the checksum, so it returns damaged content as if it
//! were sound. It also maps each file, and the threads then wait for each other in the kernel.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use gix::objs::Header;
use gix::zlib::{Inflate, Status};

use super::objects::Object;
use crate::commit::ObjectId;
use crate::error::{Doing, Error, Result};
use crate::limits;

/// Room for `KIND SIZE\0`.
const HEADER_BYTES: usize = 32;
/// Deflate never shrinks data by more, so a header that claims more is damaged.
const BEST_RATIO: u64 = 1032;
/// Holds most objects whole, and the header of any.
const FIRST_READ_BYTES: usize = 8192;

/// The loose objects of one object folder.
pub struct LooseFolder(pub PathBuf);

pub enum Loose {
    Sound(Object),
    /// Past the limit for reading it whole. Only its header has been seen.
    Large(Header),
}

impl LooseFolder {
    pub fn has(&self, id: ObjectId) -> bool {
        self.path_of(id).is_file()
    }

    pub fn find(&self, id: ObjectId, inflate: &mut Inflate) -> Result<Option<Loose>> {
        let path = self.path_of(id);
        let found = match File::open(&path) {
            Ok(file) => read(file, inflate),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => Err(error),
        };

        match found.doing(format_args!("read object {id}"))? {
            Some(loose) => Ok(Some(loose)),
            None => {
                let message = format!("object {id} is corrupt: {} is damaged", path.display());
                let hint = "find the damage with `git fsck`, and restore the object from a clone";
                Err(Error::new(message).hint(hint))
            }
        }
    }

    fn path_of(&self, id: ObjectId) -> PathBuf {
        let hex = id.to_string();
        let (folder, name) = hex.split_at(2);
        self.0.join(folder).join(name)
    }
}

/// `None` if the file is damaged.
fn read(mut file: File, inflate: &mut Inflate) -> io::Result<Option<Loose>> {
    let length = file.metadata()?.len();
    let mut deflated = vec![0; length.min(FIRST_READ_BYTES as u64) as usize];
    file.read_exact(&mut deflated)?;

    let Some((header, header_length)) = read_header(&deflated, inflate) else {
        return Ok(None);
    };
    if header.size > length.saturating_mul(BEST_RATIO) {
        return Ok(None);
    }
    if header.size > limits::SCAN_BYTES as u64 {
        return Ok(Some(Loose::Large(header)));
    }

    if length > deflated.len() as u64 {
        // Deflate adds little even to random bytes, so a file that this cuts off is damaged.
        let most = length.min(2 * limits::SCAN_BYTES as u64);
        deflated.reserve_exact(most as usize);
        file.take(most).read_to_end(&mut deflated)?;
    }
    let Some(mut bytes) = inflate_exactly(&deflated, header_length + header.size as usize, inflate)
    else {
        return Ok(None);
    };

    bytes.drain(..header_length);
    Ok(Some(Loose::Sound(Object {
        kind: header.kind,
        bytes: bytes.into(),
    })))
}

fn read_header(deflated: &[u8], inflate: &mut Inflate) -> Option<(Header, usize)> {
    let mut start = [0; HEADER_BYTES];
    inflate.reset();
    inflate.prefix(deflated, &mut start).ok()?;
    let (kind, size, length) = gix::objs::decode::loose_header(&start).ok()?;
    Some((Header { kind, size }, length))
}

/// As git does, demands the stated length, a matching checksum and nothing after it.
fn inflate_exactly(deflated: &[u8], length: usize, inflate: &mut Inflate) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    inflate.reset();
    let (status, consumed, written) = inflate.once(deflated, &mut bytes).ok()?;
    let is_sound = status == Status::StreamEnd && consumed == deflated.len() && written == length;
    is_sound.then_some(bytes)
}
