//! How the cache has served: the numbers of one link, or their sum.

use std::time::Duration;

/// Why a job was not in the cache. Where several parts of its key changed, the first of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MissReason {
    /// The tool, or a library that it loads, has changed.
    Tool,
    /// Its options have changed.
    Options,
    /// A variable that it could read has changed.
    Variables,
    /// The code of these kernels has changed.
    Image,
    /// The tool has never run for these kernels.
    New,
    /// Nothing has changed, but the result was trimmed, damaged or never kept.
    Lost,
}

impl MissReason {
    /// All of them.
    pub const ALL: &[Self] =
        &[Self::Tool, Self::Options, Self::Variables, Self::Image, Self::New, Self::Lost];
}

/// One line of the ledger, or their sum.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub bytes: u64,
    pub hits: u64,
    pub misses: u64,
    pub remote_hits: u64,
    pub saved_milliseconds: u64,
    pub uncached: u64,
    /// In the order of [`MissReason::ALL`].
    pub reasons: [u64; MissReason::ALL.len()],
}

impl Tally {
    /// In the order of a line. A new one goes last, so that older lines keep their meaning.
    fn columns(&mut self) -> impl Iterator<Item = &mut u64> {
        let Self { bytes, hits, misses, remote_hits, saved_milliseconds, uncached, reasons } = self;
        [bytes, hits, misses, remote_hits, saved_milliseconds, uncached].into_iter().chain(reasons)
    }

    pub fn line(mut self) -> String {
        Vec::from_iter(self.columns().map(|number| number.to_string())).join(" ") + "\n"
    }

    pub fn add_line(&mut self, line: &str) {
        for (total, number) in self.columns().zip(line.split(' ')) {
            *total = total.saturating_add(number.parse().unwrap_or(0));
        }
    }

    pub fn add_hit(&mut self, saved: Duration) {
        self.hits += 1;
        self.saved_milliseconds = self.saved_milliseconds.saturating_add(saved.as_millis() as u64);
    }
}

/// What a cache holds, and how it has served since it was last cleared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Statistics {
    /// How many results it holds.
    pub results: usize,
    /// The bytes of disk that it takes.
    pub size: u64,
    /// The most that it may take.
    pub limit: u64,
    /// How many jobs it spared.
    pub hits: u64,
    /// How many of the hits came from the remote cache.
    pub remote_hits: u64,
    /// How long the spared jobs had taken, one after another.
    pub saved: Duration,
    /// How many jobs had to run.
    pub misses: u64,
    /// How many of the misses had each reason.
    pub reasons: Vec<(MissReason, u64)>,
    /// How many jobs ran without a key.
    pub uncached: u64,
}
