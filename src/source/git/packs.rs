//! Reads packed objects with one cache for all threads. gix caches only the object that was asked for, so a walk
//! through history would inflate each chain's base and apply its deltas again and again.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use gix::objs::Kind;
use gix::odb::pack::data::decode::header::ResolvedBase;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::{Bundle, data};
use gix::zlib::Inflate;
use rustc_hash::FxBuildHasher;

use super::delta;
use crate::commit::ObjectId;
use crate::limits;
use crate::source::Bytes;

/// Fresh memory is slow to touch, and only blobs gain from much of it.
const BLOB_BYTES: usize = 112 << 20;
const OTHER_BYTES: usize = 24 << 20;
const SHARDS: usize = 8;
/// Each miss tries them all, so the small ones beyond these are left to gix, which can use a multi-pack index.
const MOST_PACKS: usize = 32;
/// Git's own limit, which also ends a cycle in a corrupt pack.
const LONGEST_CHAIN: usize = 4095;

type Object = (Kind, Bytes);
/// A pack's position, and an offset in it.
type Key = (usize, u64);

type Cache = [Mutex<CLruCache<Key, Object, FxBuildHasher, ByBytes>>; SHARDS];

struct ByBytes;

impl WeightScale<Key, Object> for ByBytes {
    fn weight(&self, _: &Key, (_, bytes): &Object) -> usize {
        bytes.capacity() + 160
    }
}

/// Every answer of `None` leaves the question to gix, which also explains what is corrupt, missing or too large.
pub struct Packs {
    packs: Vec<(PathBuf, OnceLock<Option<Bundle>>)>,
    hash: gix::hash::Kind,
    blobs: Cache,
    others: Cache,
}

impl Packs {
    pub fn new(object_folders: &[PathBuf], hash: gix::hash::Kind) -> Self {
        let files = object_folders
            .iter()
            .filter_map(|folder| folder.join("pack").read_dir().ok())
            .flatten()
            .flatten();
        let mut indexes: Vec<_> = files
            .map(|file| file.path())
            .filter(|path| path.extension() == Some("idx".as_ref()))
            .collect();
        indexes.sort_by_cached_key(|path| {
            Reverse(path.metadata().map_or(0, |metadata| metadata.len()))
        });
        Self {
            packs: indexes
                .into_iter()
                .take(MOST_PACKS)
                .map(|path| (path, OnceLock::new()))
                .collect(),
            hash,
            blobs: cache(BLOB_BYTES),
            others: cache(OTHER_BYTES),
        }
    }

    fn locate(&self, id: ObjectId) -> Option<(usize, &Bundle, u64)> {
        self.packs
            .iter()
            .enumerate()
            .find_map(|(position, (path, bundle))| {
                let bundle = bundle
                    .get_or_init(|| Bundle::at(path, self.hash).ok())
                    .as_ref()?;
                Some((position, bundle, offset_of(bundle, id)?))
            })
    }

    pub fn has(&self, id: ObjectId) -> bool {
        self.locate(id).is_some()
    }

    pub fn header(&self, id: ObjectId, inflate: &mut Inflate) -> Option<gix::objs::Header> {
        let (_, bundle, offset) = self.locate(id)?;
        let base = |id: &gix::oid| {
            Ok(offset_of(bundle, id.into())
                .and_then(|offset| bundle.pack.entry(offset).ok())
                .map(ResolvedBase::InPack))
        };
        let header = bundle
            .pack
            .decode_header(bundle.pack.entry(offset).ok()?, inflate, &base)
            .ok()?;
        Some(gix::objs::Header {
            kind: header.kind,
            size: header.object_size,
        })
    }

    /// `expected` only chooses the cache.
    pub fn find(&self, id: ObjectId, expected: Kind, inflate: &mut Inflate) -> Option<Object> {
        let cache = if expected == Kind::Blob {
            &self.blobs
        } else {
            &self.others
        };
        let (position, bundle, mut offset) = self.locate(id)?;
        let shard = |offset: u64| {
            cache[(offset.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % SHARDS]
                .lock()
                .ok()
        };
        let keep = |offset, object: &Object| {
            drop(
                shard(offset)
                    .map(|mut cache| cache.put_with_weight((position, offset), object.clone())),
            )
        };
        let mut inflated = |entry: &data::Entry| {
            let mut bytes = vec![
                0;
                usize::try_from(entry.decompressed_size)
                    .ok()
                    .filter(|&size| size <= limits::SCAN_BYTES)?
            ];
            bundle
                .pack
                .decompress_entry(entry, inflate, &mut bytes)
                .ok()
                .map(|_| bytes)
        };
        let mut chain = Vec::new();
        let mut object = loop {
            if let Some(object) = shard(offset)?.get(&(position, offset)) {
                break object.clone();
            }
            let entry = bundle
                .pack
                .entry(offset)
                .ok()
                .filter(|_| chain.len() <= LONGEST_CHAIN)?;
            let base = match entry.header {
                Header::OfsDelta { base_distance } => {
                    entry.checked_base_pack_offset(base_distance)?
                }
                Header::RefDelta { base_id } => offset_of(bundle, base_id)?,
                whole => {
                    let object = (whole.as_kind()?, Arc::new(inflated(&entry)?));
                    // Few commits are the base of another.
                    if object.0 != Kind::Commit || !chain.is_empty() {
                        keep(offset, &object);
                    }
                    break object;
                }
            };
            chain.push((std::mem::replace(&mut offset, base), entry));
        };
        for (offset, entry) in chain.into_iter().rev() {
            object.1 = Arc::new(delta::apply(
                &object.1,
                &inflated(&entry)?,
                limits::SCAN_BYTES,
            )?);
            keep(offset, &object);
        }
        Some(object)
    }
}

fn cache(bytes: usize) -> Cache {
    let config = || CLruCacheConfig::new(NonZeroUsize::MIN.saturating_add(bytes / SHARDS));
    std::array::from_fn(|_| {
        CLruCache::with_config(config().with_hasher(FxBuildHasher).with_scale(ByBytes)).into()
    })
}

fn offset_of(bundle: &Bundle, id: ObjectId) -> Option<u64> {
    bundle
        .index
        .lookup(id)
        .map(|index| bundle.index.pack_offset_at_index(index))
}
