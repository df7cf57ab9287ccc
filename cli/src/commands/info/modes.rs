//! What the images of a mode add up to.
//!
//! Kernels that share their helpers give images of kernels × helpers in all. So a mode that the user
//! did not choose gets a budget that follows the size of the module, and beyond it is estimated.

use std::mem::ManuallyDrop;

use kerf_ir::GlobalId;
use kerf_splitter::Splitter;
use rayon::prelude::*;

use super::survey::{Functions, ImageFacts, Sizes, count_copies};
use crate::commands::choices::By;
use crate::failure::Result;
use crate::files::ir_file::Format;

/// The budget in bytes of images, as a multiple of the module's own size.
const BUDGET_FACTOR: u64 = 8;
/// This much takes no time that a user would notice.
const MIN_BUDGET: u64 = 8 << 20;
const MIN_SAMPLE: usize = 8;
/// What a global counts for that an image reaches, since clean-up may drop it after the work is done.
const COST_OF_GLOBAL: u64 = 16;

#[derive(Clone, Copy, serde::Serialize)]
pub struct Totals {
    pub images: usize,
    pub bytes: u64,
    pub largest_bytes: u64,
    pub instructions: usize,
    /// In how many images an instruction is, on average.
    pub duplication: f64,
    /// The number of images that were made, if the figures are estimated from a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_from: Option<usize>,
}

impl Totals {
    fn of(images: &[ImageFacts], functions: &Functions) -> Self {
        let distinct: usize = functions.values().map(|facts| facts.instructions).sum();
        let instructions = distinct + functions.values().map(|facts| facts.waste()).sum::<usize>();
        Self {
            images: images.len(),
            bytes: images.iter().map(|image| image.bytes).sum(),
            largest_bytes: images.iter().map(|image| image.bytes).max().unwrap_or(0),
            instructions,
            duplication: duplication(instructions, distinct),
            estimated_from: None,
        }
    }

    /// From those of a sample to those of a split with `factor` times its groups, whose functions
    /// have `distinct` instructions.
    fn scaled(self, factor: f64, distinct: usize) -> Self {
        let scale = |value: f64| (value * factor).round();
        let instructions = (scale(self.instructions as f64) as usize).max(distinct);
        Self {
            images: scale(self.images as f64) as usize,
            bytes: scale(self.bytes as f64) as u64,
            largest_bytes: self.largest_bytes,
            instructions,
            duplication: duplication(instructions, distinct),
            estimated_from: Some(self.images),
        }
    }
}

fn duplication(instructions: usize, distinct: usize) -> f64 {
    instructions.max(1) as f64 / distinct.max(1) as f64
}

/// The split that the user chose, with which the other modes are compared.
pub struct Chosen<'a> {
    pub splitter: &'a Splitter,
    pub by: By,
    pub format: Format,
    pub images: &'a [ImageFacts],
    pub functions: &'a Functions,
    pub sizes: &'a Sizes,
}

impl Chosen<'_> {
    pub fn compare(&self) -> Vec<(By, Result<Totals>)> {
        let chosen = Totals::of(self.images, self.functions);
        let totals = |by: By, budget| {
            let is_chosen = by == self.by || (by, self.by) == (By::Source, By::Auto);
            if is_chosen { Ok(chosen) } else { self.totals_of(by, budget) }
        };
        let whole = totals(By::None, u64::MAX);
        let budget = MIN_BUDGET.max(BUDGET_FACTOR * whole.as_ref().unwrap_or(&chosen).bytes);
        let (source, kernel) =
            rayon::join(|| totals(By::Source, budget), || totals(By::Kernel, budget));
        vec![(By::None, whole), (By::Source, source), (By::Kernel, kernel)]
    }

    /// Makes groups until there are no more or the budget is spent. Which ones does not depend on
    /// time or threads, so neither does the result.
    fn totals_of(&self, by: By, budget: u64) -> Result<Totals> {
        let sampler = ManuallyDrop::new(self.splitter.sampler(by.mode())?);
        let mut order = Vec::from_iter(0..sampler.group_count());
        order.sort_by_cached_key(|&group| scrambled(group));
        let examine = |group: usize| -> Result<Vec<_>> {
            let facts = |image| {
                let facts = ImageFacts::new(&image, self.format)?;
                let reached = self.reached_from(std::slice::from_ref(&facts)).len() as u64;
                Ok((facts.bytes + COST_OF_GLOBAL * reached, facts))
            };
            sampler.images(group)?.into_iter().map(facts).collect()
        };

        let (mut images, mut done, mut spent, mut batch) = (Vec::new(), 0, 0, MIN_SAMPLE);
        while batch > 0 && done < order.len() {
            let groups = &mut order[done..];
            let groups = groups.chunks_mut(batch).next().unwrap_or_default();
            groups.sort_unstable();
            let examined: Vec<_> = groups.par_iter().map(|&group| examine(group)).collect();
            for group in examined {
                for (cost, facts) in group? {
                    spent += cost;
                    images.push(facts);
                }
            }
            done += groups.len();
            // At most doubling, since the groups so far may have been the small ones.
            let affordable = budget.saturating_sub(spent) / (spent / done as u64).max(1);
            batch = affordable.min(done as u64) as usize;
        }

        let totals = Totals::of(&images, &count_copies(&images, self.sizes));
        if done == order.len() {
            return Ok(totals);
        }
        let used =
            self.reached_from(self.images).into_iter().filter_map(|id| self.functions.get(&id));
        Ok(totals
            .scaled(order.len() as f64 / done as f64, used.map(|facts| facts.instructions).sum()))
    }

    fn reached_from(&self, images: &[ImageFacts]) -> Vec<GlobalId> {
        let entry_points = images.iter().flat_map(|image| &image.entry_points).copied();
        self.splitter.graph().reachable(entry_points, |_| true)
    }
}

/// A fixed shuffle. Groups are sorted by name, so neighbours, or every n-th, tend to be alike.
fn scrambled(group: usize) -> u64 {
    let round = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    round(round(round(group as u64 + 1)))
}
