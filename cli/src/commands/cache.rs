//! `kerf cache`

use indicatif::HumanBytes;
use kerf_launcher::{MissReason, Statistics, naming};

use crate::failure::Result;
use crate::files::output;

/// Show or empty the cache of 'kerf run'
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kerf cache stats
  KERF_CACHE_SIZE=1GiB kerf cache trim")]
pub struct Cache {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show its size, its hits, why jobs missed, and the time that it saved
    Stats,
    /// Remove all entries
    Clear,
    /// Remove the least recently used entries, down to KERF_CACHE_SIZE
    Trim,
}

impl Cache {
    pub fn run(self) -> Result {
        let cache = kerf_launcher::Cache::open()?;
        let text = match self.action {
            Action::Stats => stats(&cache),
            Action::Clear => {
                cache.clear().map(|()| format!("Emptied {}\n", cache.folder().display()))?
            }
            Action::Trim => format!("Freed {}\n", HumanBytes(cache.trim()?)),
        };
        output::to_stdout(|out| out.write_all(text.as_bytes()))
    }
}

fn stats(cache: &kerf_launcher::Cache) -> String {
    let Statistics {
        results,
        size,
        limit,
        hits,
        remote_hits,
        saved,
        misses,
        reasons,
        uncached,
        ..
    } = cache.statistics();
    let (folder, size, limit) = (cache.folder().display(), HumanBytes(size), HumanBytes(limit));
    let detail = |(count, what): (u64, &str)| (count > 0).then(|| format!("  {count:<7}{what}\n"));
    let remote = detail((remote_hits, "from the remote cache")).unwrap_or_default();
    let reasons = String::from_iter(
        reasons.into_iter().filter_map(|(reason, count)| detail((count, wording(reason)))),
    );
    let rate = match hits.saturating_add(misses).saturating_add(uncached) {
        0 => "none yet".into(),
        jobs => format!(
            "{:.1}% of {}",
            100.0 * hits as f64 / jobs as f64,
            naming::count(jobs as usize, "job")
        ),
    };
    let saved = saved.as_secs_f64();
    format!(
        "folder   {folder}\nresults  {results}\nsize     {size} of {limit}\nhit rate {rate}\n\
         saved    {saved:.1} s of the tools' time\nhits     {hits}\n{remote}misses   {misses}\n{reasons}uncached {uncached}\n"
    )
}

fn wording(reason: MissReason) -> &'static str {
    match reason {
        MissReason::Tool => "the tool changed",
        MissReason::Options => "its options changed",
        MissReason::Variables => "a variable changed",
        MissReason::Image => "the image changed",
        MissReason::New => "the image was new",
        _ => "the result was trimmed, damaged or never kept",
    }
}
