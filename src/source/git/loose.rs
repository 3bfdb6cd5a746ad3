//! Reads a loose object. gix maps each file, and the threads then wait for each other in the kernel.

use std::io::Read;
use std::path::Path;

use gix::objs::Kind;
use gix::zlib::{Inflate, Status};

use crate::limits;

/// `None` leaves the question to gix, which explains what is corrupt, missing or too large.
pub fn find(path: &Path, inflate: &mut Inflate) -> Option<(Kind, Vec<u8>)> {
    let file = std::fs::File::open(path).ok()?;
    let length = file
        .metadata()
        .ok()
        .map(|metadata| metadata.len())
        .filter(|&len| len <= limits::SCAN_BYTES as u64)?;
    let mut packed = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut packed).ok()?;
    let mut start = [0; 32];
    inflate.reset();
    inflate.prefix(&packed, &mut start).ok()?;
    let (kind, size, header) = gix::objs::decode::loose_header(&start).ok()?;
    let mut bytes = vec![
        0;
        header
            + usize::try_from(size)
                .ok()
                .filter(|&size| size <= limits::SCAN_BYTES)?
    ];
    inflate.reset();
    let (status, _, written) = inflate.once(&packed, &mut bytes).ok()?;
    (status == Status::StreamEnd && written == bytes.len()).then_some(())?;
    bytes.drain(..header);
    Some((kind, bytes))
}
