//! The part of the commit graph that has been read so far.

use std::collections::BinaryHeap;

use gix::objs::Kind;
use rustc_hash::FxHashMap;

use super::{Objects, parse};
use crate::commit::ObjectId;
use crate::error::Result;
use crate::source::Bytes;

pub(super) type Index = u32;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// Known only as some commit's parent.
    Named,
    Loaded,
    Missing,
}

pub struct Node {
    pub id: ObjectId,
    pub time: i64,
    pub state: State,
    pub hidden: bool,
    pub seen: bool,
    pub queued: bool,
    /// Positions in [`Graph::edges`].
    parents: std::ops::Range<u32>,
}

pub struct Graph<'a> {
    pub(super) objects: &'a Objects,
    pub(super) nodes: Vec<Node>,
    edges: Vec<Index>,
    by_id: FxHashMap<ObjectId, Index>,
}

impl std::ops::Index<Index> for Graph<'_> {
    type Output = Node;

    fn index(&self, index: Index) -> &Node {
        &self.nodes[index as usize]
    }
}

impl std::ops::IndexMut<Index> for Graph<'_> {
    fn index_mut(&mut self, index: Index) -> &mut Node {
        &mut self.nodes[index as usize]
    }
}

impl<'a> Graph<'a> {
    pub fn new(objects: &'a Objects) -> Self {
        Self {
            objects,
            nodes: Vec::new(),
            edges: Vec::new(),
            by_id: Default::default(),
        }
    }

    pub(super) fn node(&mut self, id: ObjectId) -> Index {
        *self.by_id.entry(id).or_insert_with(|| {
            let node = Node {
                id,
                time: 0,
                state: State::Named,
                hidden: false,
                seen: false,
                queued: false,
                parents: 0..0,
            };
            self.nodes.push(node);
            self.nodes.len() as Index - 1
        })
    }

    pub(super) fn parents(&self, index: Index) -> &[Index] {
        let range = &self[index].parents;
        &self.edges[range.start as usize..range.end as usize]
    }

    pub(super) fn parent(&self, index: Index, nth: usize) -> Option<Index> {
        self.parents(index).get(nth).copied()
    }

    /// Learns a commit's time and parents. Returns its bytes if they were read on the way.
    pub(super) fn load(&mut self, index: Index, want_bytes: bool) -> Result<Option<Bytes>> {
        if self[index].state != State::Named {
            return Ok(None);
        }
        let (id, first, objects) = (self[index].id, self.edges.len() as u32, self.objects);
        let mut link = |parent| {
            let parent = self.node(parent);
            self.edges.push(parent);
        };
        let listed = if want_bytes {
            None
        } else {
            from_commit_graph(objects, id)
        };
        let (time, raw) = match listed {
            Some((time, parents)) => {
                parents.into_iter().for_each(link);
                (time, None)
            }
            None => match objects.find(id, Kind::Commit)? {
                Some(object) if object.kind == Kind::Commit => (
                    parse::links(id, &object.bytes, &mut link)?,
                    Some(object.bytes),
                ),
                _ => {
                    self[index].state = State::Missing;
                    return Ok(None);
                }
            },
        };
        let last = self.edges.len() as u32;
        let node = &mut self[index];
        (node.time, node.parents, node.state) = (time, first..last, State::Loaded);
        Ok(raw)
    }

    fn loaded(&mut self, id: ObjectId) -> Result<Index> {
        let index = self.node(id);
        self.load(index, false)?;
        if self[index].state == State::Missing {
            Err(self.objects.missing(id, Kind::Commit))
        } else {
            Ok(index)
        }
    }

    /// Whether `target` is one of `tips` or an ancestor of one. Exact under any clock skew.
    pub fn reaches(&mut self, tips: &[ObjectId], target: ObjectId) -> Result<bool> {
        if tips.is_empty() || tips.contains(&target) {
            return Ok(!tips.is_empty());
        }
        let target = self.loaded(target)?;
        // True for the target's own ancestors, which cannot lead to it.
        let mut below = FxHashMap::from_iter([(target, true)]);
        let mut queue = BinaryHeap::from([(self[target].time, true, target)]);
        // The queued commits that might still lead to it.
        let mut open = rustc_hash::FxHashSet::default();
        for &tip in tips {
            let tip = self.loaded(tip)?;
            below.insert(tip, false);
            open.insert(tip);
            queue.push((self[tip].time, false, tip));
        }
        let mut cuts = Vec::new();
        while let Some((_, _, index)) = queue.pop() {
            let is_below = below[&index];
            open.remove(&index);
            for nth in 0..self.parents(index).len() {
                let parent = self.parents(index)[nth];
                if parent == target {
                    return Ok(true);
                }
                if below.get(&parent).is_some_and(|&known| known || !is_below) {
                    continue;
                }
                below.insert(parent, is_below);
                self.load(parent, false)?;
                if self[parent].state == State::Missing {
                    cuts.extend((self[index].time >= self[target].time).then_some(parent));
                    continue;
                }
                if is_below {
                    open.remove(&parent)
                } else {
                    open.insert(parent)
                };
                queue.push((self[parent].time, is_below, parent));
            }
            if open.is_empty() && cuts.iter().all(|cut| below[cut]) {
                break;
            }
        }
        match cuts.into_iter().find(|cut| !below[cut]) {
            Some(cut) => Err(self.objects.missing(self[cut].id, Kind::Commit)),
            None => Ok(false),
        }
    }
}

fn from_commit_graph(objects: &Objects, id: ObjectId) -> Option<(i64, Vec<ObjectId>)> {
    let graph = objects.database.commit_graph()?;
    let commit = graph.commit_by_id(id)?;
    let parents = commit.iter_parents().map(|position| {
        position
            .ok()
            .map(|position| graph.id_at(position).to_owned())
    });
    Some((
        commit.committer_timestamp() as i64,
        parents.collect::<Option<_>>()?,
    ))
}
