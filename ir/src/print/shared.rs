//! Templates that all selections from one module share. Each is made when it is first needed.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::template::{Excerpt, Printer, Template};
use crate::model::debug_info::push_children_reversed;
use crate::{Body, GlobalId, Module, NodeId};

/// Nodes are printed this many at a time, so that their texts lie close together.
const PAGE_LEN: usize = 128;

#[derive(Debug)]
pub(crate) struct SharedText {
    /// Tells this module from others that hold the same bodies under other names.
    id: u64,
    data_layout: Option<crate::Symbol>,
    pages: Box<[OnceLock<Page>]>,
    node_count: usize,
}

/// The template of a body, and the id of the shared module for which it was made.
#[derive(Debug, Default)]
pub(crate) struct BodyText(OnceLock<(u64, Template)>);

#[derive(Debug, Default)]
struct Page {
    template: Template,
    children: Vec<NodeId>,
    /// Where each node starts in the text, the holes and the children; and where the last one ends.
    starts: Vec<Start>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Start {
    text: usize,
    holes: u32,
    children: u32,
    /// Of the node that ends here.
    is_volatile: bool,
}

impl SharedText {
    pub fn new(module: &Module) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let node_count = module.nodes.len();
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            data_layout: module.data_layout,
            pages: (0..node_count.div_ceil(PAGE_LEN)).map(|_| OnceLock::new()).collect(),
            node_count,
        }
    }
}

impl Page {
    #[cold]
    fn new(module: &Module, nodes: std::ops::Range<usize>) -> Self {
        let mut printer = Printer::new(module);
        let mut page = Self { starts: vec![Start::default()], ..Self::default() };
        for id in nodes.map(NodeId::new) {
            // The text of what this selection has changed, or may lack, would be wrong for the others.
            let is_volatile =
                !module.nodes.is_shared(id) || super::metadata::holds_rich_constant(module, id);
            if !is_volatile {
                printer.node_definition(id);
                push_children_reversed(module.node(id), &mut page.children);
                let first = page.starts[page.starts.len() - 1].children as usize;
                page.children
                    .extract_if(first.., |it| super::metadata::is_inline(module, *it))
                    .for_each(drop);
            }
            let (text, holes, children) = (
                printer.out.text.len(),
                printer.out.holes.len() as u32,
                page.children.len() as u32,
            );
            page.starts.push(Start { text, holes, children, is_volatile });
        }
        Self { template: printer.out, ..page }
    }
}

#[inline]
fn find(module: &Module, id: NodeId) -> Option<(&Page, Start, Start)> {
    let shared = module.shared_text.as_ref().filter(|_| module.nodes.is_shared(id))?;
    let (number, index) = (id.index() / PAGE_LEN, id.index() % PAGE_LEN);
    let first = number * PAGE_LEN;
    let page = shared
        .pages
        .get(number)?
        .get_or_init(|| Page::new(module, first..shared.node_count.min(first + PAGE_LEN)));
    let (start, end) = (page.starts[index], page.starts[index + 1]);
    (!end.is_volatile).then_some((page, start, end))
}

/// What [`Printer::node_definition`] would print.
#[inline]
pub(super) fn node_text(module: &Module, id: NodeId) -> Option<Excerpt<'_>> {
    let (Page { template, .. }, start, end) = find(module, id)?;
    let holes = &template.holes[start.holes as usize..end.holes as usize];
    Some(Excerpt { text: &template.text[..end.text], start: start.text, holes })
}

/// The children that get a number, last first.
#[inline]
pub(super) fn node_children(module: &Module, id: NodeId) -> Option<&[NodeId]> {
    let (page, start, end) = find(module, id)?;
    Some(&page.children[start.children as usize..end.children as usize])
}

impl<'m> Printer<'m> {
    pub fn body_template(&mut self, id: GlobalId, body: &'m Body) -> Cow<'m, Template> {
        let shared =
            self.module.shared_text.as_ref().filter(|it| it.data_layout == self.module.data_layout);
        let cell = &body.cache.text.0;
        if let (Some(shared), Some((id, template))) = (shared, cell.get())
            && shared.id == *id
        {
            return Cow::Borrowed(template);
        }
        self.code(id, body);
        let template = self.out.clone();
        self.out.clear();
        match shared.filter(|_| !template.is_volatile && cell.get().is_none()) {
            Some(shared) => match cell.set((shared.id, template)) {
                Ok(()) => self.body_template(id, body),
                Err((_, template)) => Cow::Owned(template),
            },
            None => Cow::Owned(template),
        }
    }
}
