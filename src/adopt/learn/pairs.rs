//! Files that change together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use bstr::{BString, ByteSlice};
use serde_json::json;

use super::Sampled;
use super::evidence::Evidence;
use crate::adopt::Draft;
use crate::adopt::draft::Table;
use crate::commit::{file_name, folder_of, join};
use crate::policy::Level;
use crate::source::Listing;

/// A sweeping commit changes everything together, and shows nothing.
pub const MOST_FILES: usize = 60;
const FEWEST: usize = 10;
const MOST_RULES: usize = 6;
/// An extension with this many names is the project's source code, not a manifest's.
const CROWD: usize = 25;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    /// Two names in one folder: `BUILD` and `CMakeLists.txt`.
    Sibling,
    /// A name anywhere, and one file at the root: `package.json` and a workspace's lock file.
    Root,
    /// Two extensions after one stem: `.proto` and `.pb.go`.
    Extension,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair<'a> {
    link: Link,
    changed: &'a str,
    partner: &'a str,
}

/// Names that a glob could misread are left out.
fn name(path: &[u8]) -> Option<&str> {
    file_name(path).to_str().ok().filter(|name| {
        name.chars()
            .all(|c| c.is_alphanumeric() || "._-+".contains(c))
    })
}

fn split(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty())
}

fn extension_of(name: &str) -> &str {
    split(name).map_or("", |(_, extension)| extension)
}

impl<'a> Pair<'a> {
    fn between(a: &'a BString, b: &'a BString) -> Option<impl Iterator<Item = Self>> {
        let (changed, partner) = (name(a)?, name(b).filter(|_| a != b)?);
        let is_beside = folder_of(a) == folder_of(b);
        let by_stem = split(changed).and_then(|(stem, extension)| {
            Some((extension, partner.strip_prefix(stem)?.strip_prefix('.')?))
        });
        let pairs = [
            is_beside.then_some(Self {
                link: Link::Sibling,
                changed,
                partner,
            }),
            (!is_beside && folder_of(b).is_empty() && changed != partner).then_some(Self {
                link: Link::Root,
                changed,
                partner,
            }),
            by_stem
                .filter(|_| is_beside)
                .map(|(changed, partner)| Self {
                    link: Link::Extension,
                    changed,
                    partner,
                }),
        ];
        Some(pairs.into_iter().flatten())
    }

    fn partner_of(&self, path: &[u8]) -> Option<BString> {
        let name = file_name(path);
        match self.link {
            Link::Sibling => {
                (name == self.changed).then(|| join(folder_of(path), self.partner.as_bytes()))
            }
            Link::Root => (name == self.changed).then(|| self.partner.into()),
            Link::Extension => {
                let stem = path
                    .strip_suffix(self.changed.as_bytes())
                    .filter(|stem| stem.ends_with(b"."))?;
                Some([stem, self.partner.as_bytes()].concat().into())
            }
        }
    }

    fn weigh(
        &self,
        commits: &[&[BString]],
        tree: &Listing,
        crowded: &BTreeSet<&str>,
    ) -> Option<Evidence> {
        let exists = |path: &BString| tree.binary_search_by(|(known, _)| known.cmp(path)).is_ok();
        let (mut cases, mut sources, mut places, mut others) =
            (Vec::new(), BTreeSet::new(), BTreeSet::new(), Vec::new());
        for paths in commits {
            let pairs = paths
                .iter()
                .filter_map(|path| Some((path, self.partner_of(path).filter(exists)?)));
            let (changed, partners): (Vec<_>, Vec<_>) = pairs.unzip();
            sources.extend(changed);
            if partners.is_empty() {
                others.push(paths);
            } else {
                cases.push(partners.iter().all(|partner| paths.contains(partner)));
                places.extend(partners);
            }
        }
        // A changelog changes with everything, and so with no file in particular.
        let is_everywhere = others
            .iter()
            .filter(|paths| paths.iter().any(|path| places.contains(path)))
            .count()
            * 2
            > others.len().max(FEWEST);
        let is_strong = |evidence: &Evidence| {
            let holds = |percent| evidence.kept * 100 >= evidence.of * percent;
            let (stem, extension) = split(self.changed).unwrap_or((self.changed, ""));
            let is_same_sort =
                extension_of(self.partner) == extension && !self.partner.starts_with(stem);
            match (self.link, is_same_sort, sources.len() >= 3) {
                (Link::Extension, ..) | (_, true, true) => holds(95),
                (_, false, is_spread) if is_spread || !crowded.contains(extension) => true,
                // Two sources that are being worked on change together for a while, so here only much evidence counts.
                _ => evidence.level == Level::Error,
            }
        };
        Evidence::weigh(&cases, FEWEST).filter(|evidence| !is_everywhere && is_strong(evidence))
    }

    fn rule(&self, evidence: Evidence) -> Table {
        let Self {
            changed,
            partner,
            link,
        } = *self;
        let (glob, requires, words) = match link {
            Link::Sibling => (
                changed.to_owned(),
                format!("{{dir}}/{partner}"),
                format!("the {partner} beside it"),
            ),
            Link::Root => (
                changed.to_owned(),
                format!("/{partner}"),
                format!("the {partner} at the root"),
            ),
            Link::Extension => (
                format!("*.{changed}"),
                format!("{{dir}}/{{stem}}.{partner}"),
                format!("its .{partner}"),
            ),
        };
        let comment = format!(
            "{} that change {glob} also change {words}.",
            evidence.share("commit")
        );
        let keys = json!({ "changed": glob, "requires": requires, "ignore-order": true, "waivable": true });
        Table {
            level: evidence.level,
            comment,
            ..Table::new(&format!("{changed}-with-{partner}"), "file-pairing", keys)
        }
    }
}

pub fn learn(sample: &[Sampled], tree: &Listing, draft: &mut Draft) {
    let commits = sample
        .iter()
        .filter(|sampled| !sampled.commit.is_merge() && sampled.paths.len() <= MOST_FILES);
    let commits: Vec<_> = commits.map(|sampled| &sampled.paths[..]).collect();
    let mut together = BTreeMap::<Pair, usize>::new();
    for paths in &commits {
        let near = |a: &BString, b: &BString| folder_of(a) == folder_of(b) || !b.contains(&b'/');
        let pairs = paths.iter().flat_map(|a| {
            paths
                .iter()
                .filter(move |b| near(a, b))
                .filter_map(move |b| Pair::between(a, b))
                .flatten()
        });
        pairs
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|pair| *together.entry(pair).or_default() += 1);
    }
    let mut names = BTreeMap::<_, BTreeSet<_>>::new();
    for name in commits
        .iter()
        .copied()
        .flatten()
        .filter_map(|path| name(path))
    {
        names.entry(extension_of(name)).or_default().insert(name);
    }
    let crowded = names
        .into_iter()
        .filter(|(_, names)| names.len() >= CROWD)
        .map(|(extension, _)| extension)
        .collect();
    let mut frequent: Vec<_> = together
        .into_iter()
        .filter(|(_, count)| count * 4 >= FEWEST * 3)
        .collect();
    frequent.sort_by_key(|(_, count)| Reverse(*count));
    let mut kept: Vec<_> = frequent
        .into_iter()
        .take(300)
        .filter_map(|(pair, _)| Some((pair, pair.weigh(&commits, tree, &crowded)?)))
        .collect();
    kept.sort_by_key(|(pair, evidence)| (Reverse(evidence.kept), pair.link));
    let mut chosen: Vec<Pair> = Vec::new();
    for (pair, evidence) in kept {
        // `go.mod` with `go.sum` is also `.mod` with `.sum`.
        let repeats = |known: &Pair| {
            [(known, &pair), (&pair, known)]
                .iter()
                .any(|(a, b)| a.changed.ends_with(b.changed) && a.partner.ends_with(b.partner))
        };
        if chosen.len() < MOST_RULES && !chosen.iter().any(repeats) {
            chosen.push(pair);
            draft.add(pair.rule(evidence));
        }
    }
}
