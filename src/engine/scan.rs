//! Visits the commits of a range on several threads while it is still being walked.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, TrySendError, sync_channel};

use crate::commit::{Commit, ObjectId};
use crate::error::{Error, Result};
use crate::source::git::{Range, Reader, Repo, Selected, Selection};
use crate::source::program::check_interrupt;
use crate::source::{Bytes, Facts};

/// Neighbouring commits share trees and delta bases, so a thread takes a run of them.
const LONGEST_RUN: usize = 128;
/// Enough for the deepest tree that the limits allow.
pub const STACK_BYTES: usize = 16 << 20;

pub struct Scan<'a> {
    pub threads: usize,
    pub reads_files: bool,
    pub reads_content: bool,
    /// Whether a commit may be visited before the walk has proved it to be in the range.
    pub speculates: bool,
    pub progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

/// Commits with their bytes, if the walk read them, after the number of the first one's offer.
struct Run(u32, Vec<(ObjectId, Option<Bytes>)>);

type Outcomes<T> = Vec<(u32, Result<T>)>;
type Visit<'v, T> = &'v (dyn Fn(&Commit, &dyn Facts) -> Result<Option<T>> + Sync);

impl Scan<'_> {
    /// The selected commits, and in their order what `visit` returned for them.
    pub fn run<T: Send>(
        &self,
        repo: &Repo,
        range: &Range,
        visit: Visit<T>,
    ) -> Result<(Selection, Vec<(Selected, T)>)> {
        let first_failure = AtomicU32::new(u32::MAX);
        let (selection, mut outcomes) = self.spread(
            repo,
            range,
            &Work {
                scan: self,
                visit,
                first_failure: &first_failure,
            },
        );
        let selection = selection?;
        let position = |offer: u32| {
            selection
                .commits
                .binary_search_by_key(&offer, |commit| commit.offer)
                .ok()
        };
        if Some(first_failure.into_inner())
            .is_some_and(|offer| offer != u32::MAX && position(offer).is_none())
        {
            // The work stopped for a commit that turned out to be hidden.
            return Scan {
                speculates: false,
                ..*self
            }
            .run(repo, range, visit);
        }
        outcomes.sort_unstable_by_key(|(offer, _)| *offer);
        let (mut results, mut lacking) = (Vec::with_capacity(outcomes.len()), None::<Error>);
        for (position, outcome) in outcomes
            .into_iter()
            .filter_map(|(offer, outcome)| Some((position(offer)?, outcome)))
        {
            match (outcome, &mut lacking) {
                (Ok(result), _) => results.push((selection.commits[position], result)),
                (Err(later), Some(first)) => first.gather_missing(later),
                (Err(error), None) => lacking = Some(error),
            }
        }
        lacking.map_or(Ok((selection, results)), Err)
    }

    /// The walking thread offers runs to the others, and takes one itself whenever they are all busy.
    fn spread<T: Send>(
        &self,
        repo: &Repo,
        range: &Range,
        work: &Work<T>,
    ) -> (Result<Selection>, Outcomes<T>) {
        let (sender, receiver) = sync_channel::<Run>(self.threads * 2);
        let (receiver, database) = (&Mutex::new(receiver), &repo.database);
        std::thread::scope(|scope| {
            let (mut helpers, mut outcomes, mut reader) =
                (Vec::new(), Vec::new(), Reader::new(&repo.objects));
            let mut run = Run(0, Vec::new());
            let mut offer = |id, raw| {
                run.1.push((id, raw));
                // Short runs at first, so that a small push is shared too. A thread is not worth a few messages.
                if run.1.len()
                    < (run.0 as usize / 8).clamp(if self.reads_files { 2 } else { 64 }, LONGEST_RUN)
                {
                    return;
                }
                let next = Run(run.0 + run.1.len() as u32, Vec::with_capacity(run.1.len()));
                if helpers.len() + 1 < self.threads {
                    let helper =
                        move || work.drain(receiver, &mut Reader::new(&database.objects()));
                    helpers.extend(
                        std::thread::Builder::new()
                            .stack_size(STACK_BYTES)
                            .spawn_scoped(scope, helper),
                    );
                }
                let full = std::mem::replace(&mut run, next);
                let sent = if helpers.is_empty() {
                    Err(TrySendError::Full(full))
                } else {
                    sender.try_send(full)
                };
                if let Err(TrySendError::Full(full) | TrySendError::Disconnected(full)) = sent {
                    work.visit(full, &mut reader, &mut outcomes);
                }
            };
            let selection = if self.speculates {
                repo.graph().stream(range, &mut offer)
            } else {
                repo.graph().select(range).map(|mut selection| {
                    for (number, commit) in selection.commits.iter_mut().enumerate() {
                        commit.offer = number as u32;
                        offer(commit.id, None);
                    }
                    selection
                })
            };
            drop(sender);
            work.visit(run, &mut reader, &mut outcomes);
            outcomes.extend(work.drain(receiver, &mut reader));
            for helper in helpers {
                outcomes.extend(
                    helper
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
            (selection, outcomes)
        })
    }
}

struct Work<'a, T> {
    scan: &'a Scan<'a>,
    visit: Visit<'a, T>,
    /// Nothing after it is visited, and all before it is, so the error does not depend on the threads.
    first_failure: &'a AtomicU32,
}

impl<T> Work<'_, T> {
    fn drain(&self, receiver: &Mutex<Receiver<Run>>, reader: &mut Reader) -> Outcomes<T> {
        let mut outcomes = Vec::new();
        for run in std::iter::from_fn(|| receiver.lock().ok()?.recv().ok()) {
            self.visit(run, reader, &mut outcomes);
        }
        outcomes
    }

    fn visit(&self, Run(first, run): Run, reader: &mut Reader, outcomes: &mut Outcomes<T>) {
        let goes_on = |offer: u32| offer < self.first_failure.load(Ordering::Relaxed);
        let commits: Vec<_> = run
            .into_iter()
            .filter(|_| goes_on(first))
            .map(|(id, raw)| reader.commit(id, raw))
            .collect();
        reader.reads_content = self.scan.reads_content;
        if self.scan.reads_files {
            reader.expect(commits.iter().flatten());
        }
        let count = commits.len();
        for (offer, commit) in (first..)
            .zip(commits)
            .take_while(|(offer, _)| goes_on(*offer))
        {
            let outcome = commit.and_then(|commit| {
                let view = reader.view(&commit);
                check_interrupt()?;
                (self.visit)(&commit, &view)
            });
            // Missing objects are gathered to the end, so that a partial clone fetches them in one batch.
            if outcome.as_ref().is_err_and(|error| !error.lacks_objects()) {
                self.first_failure.fetch_min(offer, Ordering::Relaxed);
            }
            outcomes.extend(outcome.transpose().map(|outcome| (offer, outcome)));
        }
        self.scan.progress.inspect(|progress| progress(count));
    }
}
