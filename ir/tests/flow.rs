//! The analyses against their definitions, on random graphs.

use std::collections::BTreeSet;

use kerf_ir::flow::{Dominators, Frontiers, Loops, Predecessors, reverse_post_order};
use kerf_ir::{BlockId, Body, Module};

type Blocks = BTreeSet<BlockId>;

/// A function with parallel edges, unreachable blocks and cycles that have several ways in.
fn random_function(seed: u64) -> Module {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.usize(2..14);
    let edges: Vec<Vec<_>> = (0..count)
        .map(|from| {
            let degree = [0, 1, 1, 2, 2, 2, 3][random.usize(..7)];
            let mut target = |_| match random.bool() {
                true => (from + 1).min(count - 1),
                false => random.usize(1..count),
            };
            (0..degree).map(&mut target).collect()
        })
        .collect();
    let mut text = "define void @f(ptr %p) {\n".to_owned();
    for (block, targets) in edges.iter().enumerate() {
        text += &format!("b{block}:\n");
        let incoming = edges.iter().enumerate().flat_map(|(from, targets)| {
            targets
                .iter()
                .filter(|&&target| target == block)
                .map(move |_| format!("[{from}, %b{from}]"))
        });
        let incoming = incoming.collect::<Vec<_>>().join(", ");
        if !incoming.is_empty() {
            text += &format!("%v{block} = phi i32 {incoming}\n");
        }
        let labels: Vec<_> = targets.iter().map(|target| format!("label %b{target}")).collect();
        text += &format!("indirectbr ptr %p, [{}]\n", labels.join(", "));
    }
    Module::parse(text + "}").unwrap()
}

fn for_random_bodies(mut check: impl FnMut(&Body, &Blocks)) {
    for seed in 0..150 {
        println!("seed {seed}");
        let module = random_function(seed);
        let body = module.bodies().next().unwrap().1;
        check(body, &reached(body, BlockId::ENTRY, None));
    }
}

fn reached(body: &Body, start: BlockId, avoided: Option<BlockId>) -> Blocks {
    let (mut seen, mut pending) = (Blocks::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && seen.insert(block) {
            pending.extend(body.successors(block));
        }
    }
    seen
}

fn dominates(body: &Body, above: BlockId, below: BlockId) -> bool {
    !reached(body, BlockId::ENTRY, Some(above)).contains(&below)
}

fn has_edge(body: &Body, from: BlockId, to: BlockId) -> bool {
    body.successors(from).any(|successor| successor == to)
}

#[track_caller]
fn assert_same(found: &[BlockId], expected: impl IntoIterator<Item = BlockId>) {
    let (mut found, mut expected) = (found.to_vec(), Vec::from_iter(expected));
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn dominators_lie_on_every_path() {
    for_random_bodies(|body, reachable| {
        let tree = Dominators::new(body);
        for block in body.blocks() {
            assert_eq!(tree.is_reachable(block), reachable.contains(&block));
            for other in body.blocks() {
                assert_eq!(tree.dominates(other, block), dominates(body, other, block));
            }
            let strict = || {
                body.blocks()
                    .filter(|&dominator| dominator != block && dominates(body, dominator, block))
            };
            let closest =
                strict().find(|&dominator| strict().all(|other| dominates(body, other, dominator)));
            assert_eq!(tree.immediate(block), closest.filter(|_| reachable.contains(&block)));
            let children = body.blocks().filter(|&child| tree.immediate(child) == Some(block));
            assert_same(&Vec::from_iter(tree.children(block)), children);
        }
    });
}

#[test]
fn only_edges_of_cycles_go_back_in_reverse_post_order() {
    for_random_bodies(|body, reachable| {
        let (order, predecessors) = (reverse_post_order(body), Predecessors::new(body));
        assert_same(&order, reachable.clone());
        for (index, &block) in order.iter().enumerate() {
            let edges = body.blocks().flat_map(|from| {
                body.successors(from).filter(|&successor| successor == block).map(move |_| from)
            });
            assert_same(predecessors.of(block), edges);
            assert!(
                index == 0
                    || order[..index].iter().any(|&predecessor| has_edge(body, predecessor, block))
            );
            for &earlier in
                order[..index].iter().filter(|&&successor| has_edge(body, block, successor))
            {
                assert!(reached(body, earlier, None).contains(&block));
            }
        }
    });
}

#[test]
fn frontiers_are_where_dominance_ends() {
    for_random_bodies(|body, reachable| {
        let frontiers = Frontiers::new(body, &Dominators::new(body));
        for block in body.blocks() {
            let expected = reachable.iter().copied().filter(|&join| {
                (join == block || !dominates(body, block, join))
                    && reachable.iter().any(|&predecessor| {
                        has_edge(body, predecessor, join) && dominates(body, block, predecessor)
                    })
            });
            assert_same(frontiers.of(block), expected);
            let mut closure = Blocks::from_iter(frontiers.of(block).iter().copied());
            for _ in body.blocks() {
                closure.extend(closure.clone().into_iter().flat_map(|member| frontiers.of(member)));
            }
            assert_same(&frontiers.iterated([block]), closure);
        }
    });
}

#[test]
fn loops_are_what_reaches_a_latch_without_the_header() {
    let mut deepest = 0;
    for_random_bodies(|body, reachable| {
        let latches = |header| -> Blocks {
            let is_latch =
                |&block: &BlockId| has_edge(body, block, header) && dominates(body, header, block);
            reachable.iter().copied().filter(is_latch).collect()
        };
        let members = |header| -> Blocks {
            let is_member = |&block: &BlockId| {
                block == header || !reached(body, block, Some(header)).is_disjoint(&latches(header))
            };
            reachable.iter().copied().filter(is_member).collect()
        };
        let headers = body.blocks().filter(|&header| !latches(header).is_empty());
        let mut expected: Vec<_> = headers.map(|header| (header, members(header))).collect();
        expected.sort_by_key(|(_, members)| members.len());
        let around = |block| {
            expected
                .iter()
                .filter(move |(_, members)| members.contains(&block))
                .map(|&(header, _)| header)
        };

        let loops = Loops::new(body, &Dominators::new(body));
        assert_same(
            &Vec::from_iter(loops.iter().map(|found| found.header())),
            expected.iter().map(|&(header, _)| header),
        );
        for found in loops.iter() {
            let (header, members) = (found.header(), members(found.header()));
            assert!(body.blocks().all(|block| found.contains(block) == members.contains(&block)));
            assert_same(found.blocks(), members);
            assert_same(found.latches(), latches(header));
            assert_eq!(found.blocks()[0], header);
            assert_eq!(found.depth(), around(header).count());
            assert_eq!(found.parent().map(|parent| parent.header()), around(header).nth(1));
            deepest = deepest.max(found.depth());
        }
        for block in body.blocks() {
            assert_eq!(loops.innermost(block).map(|found| found.header()), around(block).next());
        }
    });
    assert!(deepest >= 3, "the graphs are too simple");
}

#[test]
fn erasing_unreachable_blocks_leaves_a_valid_function() {
    for seed in 0..150 {
        let mut module = random_function(seed);
        let (function, body) = module.bodies().next().unwrap();
        let (count, reachable) = (body.blocks().count(), reached(body, BlockId::ENTRY, None));
        assert_eq!(module.edit(function).erase_unreachable_blocks(), count - reachable.len());
        assert_same(&Vec::from_iter(module.bodies().next().unwrap().1.blocks()), reachable);
        module.verify().unwrap();
        let reread = Module::read(module.to_bitcode().unwrap()).unwrap();
        assert_eq!(reread.to_string(), module.to_string(), "seed {seed}");
    }
}
