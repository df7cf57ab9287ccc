//! `kerf cache`

use indicatif::HumanBytes;

use crate::failure::Result;
use crate::files::output;
use crate::launcher::cache::{self, Shelf, Store};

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
        let store = cache::open()?;
        let text = match self.action {
            Action::Stats => stats(&store),
            Action::Clear => {
                store.clear().map(|()| format!("Emptied {}\n", store.folder.display()))?
            }
            Action::Trim => {
                format!("Freed {}\n", HumanBytes(store.trim(store.limit, store.limit)?))
            }
        };
        output::to_stdout(|out| out.write_all(text.as_bytes()))
    }
}

fn stats(store: &Store) -> String {
    let (listing, tally) = (store.list(), store.tally());
    let results = listing
        .entries
        .iter()
        .filter(|it| it.shelf == Shelf::Results && !it.is_temporary())
        .count();
    let size = HumanBytes(listing.space());
    format!(
        "folder   {}\nresults  {results}\nsize     {size} of {}\nhits     {}\nmisses   {}\n",
        store.folder.display(),
        HumanBytes(store.limit),
        tally.hits,
        tally.misses
    )
}
