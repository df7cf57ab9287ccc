//! Putting parts before what is made of them, without recursion.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// `root` and all below it, each once and after its parts. The error is a node within itself.
///
/// `push_parts` appends the parts of a node, and may leave out those that are done already.
pub fn parts_first<N: Copy + Eq + Hash>(
    root: N,
    mut push_parts: impl FnMut(N, &mut Vec<N>),
) -> Result<Vec<N>, N> {
    let mut parts = Vec::new();
    push_parts(root, &mut parts);
    if parts.is_empty() {
        return Ok(vec![root]);
    }

    enum Step<N> {
        Enter(N),
        Leave(N),
    }
    let mut order = Vec::new();
    let mut is_finished = FxHashMap::from_iter([(root, false)]);
    let mut steps = vec![Step::Leave(root)];
    loop {
        steps.extend(parts.drain(..).rev().map(Step::Enter));
        match steps.pop() {
            None => return Ok(order),
            Some(Step::Leave(node)) => {
                is_finished.insert(node, true);
                order.push(node);
            }
            Some(Step::Enter(node)) => match is_finished.get(&node) {
                Some(true) => {}
                Some(false) => return Err(node),
                None => {
                    is_finished.insert(node, false);
                    steps.push(Step::Leave(node));
                    push_parts(node, &mut parts);
                }
            },
        }
    }
}
