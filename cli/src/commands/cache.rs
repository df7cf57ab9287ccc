//! `kerf cache`

use indicatif::HumanBytes;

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
    /// Show its folder, its size and its hits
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
    let kerf_launcher::Statistics { results, size, limit, hits, misses, .. } = cache.statistics();
    let (folder, size, limit) = (cache.folder().display(), HumanBytes(size), HumanBytes(limit));
    format!(
        "folder   {folder}\nresults  {results}\nsize     {size} of {limit}\nhits     {hits}\nmisses   {misses}\n"
    )
}
