//! The text of functions and nodes that [selections share](crate::model::shared).
//!
//! Shared text has holes for the numbers that each selection gives for itself:
//!
//! ```text
//! in the frozen module   !90 = !DILocation(line: 4, scope: !17)
//! shared                     = !DILocation(line: 4, scope: !▯)      ▯ is node 17
//! in one selection        !5 = !DILocation(line: 4, scope: !2)
//! ```

use std::borrow::Cow;
use std::ops::Range;

use super::metadata::{holds_rich_constant, is_inline};
use super::template::{Excerpt, Printer, Template};
use crate::model::debug_info::push_children_reversed;
use crate::model::strings::sym;
use crate::{Body, GlobalId, Module, NodeId};

/// Which shared text a module may use.
#[derive(Clone, Copy)]
pub(super) struct SharedText<'m> {
    /// `None` if it may use none.
    module: Option<&'m Module>,
    /// The text of a struct constant depends on its type's body, so a changed body rules out shared code.
    has_same_structs: bool,
}

/// The text of some consecutive nodes.
#[derive(Debug, Default)]
struct TextPage {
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
    /// Whether the node that ends here has a line that all selections can use.
    is_shared: bool,
}

impl TextPage {
    #[cold]
    fn new(module: &Module, nodes: Range<usize>) -> Self {
        let mut printer = Printer::new(module);
        let mut page = Self { starts: vec![Start::default()], ..Self::default() };
        for id in nodes.map(NodeId::new) {
            let node = module.node(id);
            // A constant may name a global or a struct that some selection lacks.
            let is_shared = !is_inline(node) && !holds_rich_constant(module, node);
            if is_shared {
                printer.node_definition(id);
                push_children_reversed(
                    node,
                    |child| !is_inline(module.node(child)),
                    &mut page.children,
                );
            }
            let (text, holes, children) = (
                printer.out.text.len(),
                printer.out.holes.len() as u32,
                page.children.len() as u32,
            );
            page.starts.push(Start { text, holes, children, is_shared });
        }
        Self { template: printer.out, ..page }
    }
}

impl<'m> SharedText<'m> {
    pub fn of(module: &'m Module) -> Self {
        // An expression is printed within whatever uses it, and the layout decides on `addrspace(0)`.
        let is_usable = module.origin.as_ref().is_some_and(|origin| {
            origin.module.data_layout == module.data_layout
                && module.nodes.replaced().all(|node| node.kind != Some(sym::DI_EXPRESSION))
        });
        Self {
            module: is_usable.then_some(module),
            has_same_structs: !module.types.has_changed_a_struct(),
        }
    }

    pub fn is_used(self) -> bool {
        self.module.is_some()
    }

    fn find(self, id: NodeId) -> Option<(&'m TextPage, Start, Start)> {
        let (page, place) =
            self.module?.shared_node(id, |origin| &origin.node_text, TextPage::new)?;
        let (start, end) = (page.starts[place], page.starts[place + 1]);
        end.is_shared.then_some((page, start, end))
    }

    /// What [`Printer::node_definition`] would print.
    pub fn node(self, id: NodeId) -> Option<Excerpt<'m>> {
        let (TextPage { template, .. }, start, end) = self.find(id)?;
        let holes = &template.holes[start.holes as usize..end.holes as usize];
        Some(Excerpt { text: &template.text, range: start.text..end.text, holes })
    }

    /// The children that get a number, last first.
    pub fn children(self, id: NodeId) -> Option<&'m [NodeId]> {
        let (page, start, end) = self.find(id)?;
        Some(&page.children[start.children as usize..end.children as usize])
    }

    /// `printer` is that of the frozen module, once there is one.
    fn body(self, id: GlobalId, printer: &mut Option<Box<Printer<'m>>>) -> Option<&'m Template> {
        let module = self.module?;
        let shared = module.shared_body(id)?;
        let frozen = &shared.origin.module;
        let name_in = |module: &Module, id| module.globals.get(id).map(|global| global.name());
        let is_same = self.has_same_structs
            && module.value_type(id) == frozen.value_type(id)
            && shared
                .mentions()
                .iter()
                .all(|&global| name_in(module, global) == name_in(frozen, global));
        let print = |frozen, body| {
            let printer = printer.get_or_insert_with(|| Printer::new(frozen).into());
            printer.own_template(id, body)
        };
        is_same.then(|| shared.text(print)).filter(|template| !template.is_volatile)
    }
}

impl<'m> Printer<'m> {
    pub fn body_template(
        &mut self,
        id: GlobalId,
        body: &'m Body,
        shared: SharedText<'m>,
    ) -> Cow<'m, Template> {
        let shared = shared.body(id, &mut self.for_origin);
        let own = || Cow::Owned(self.own_template(id, body));
        shared.map_or_else(own, Cow::Borrowed)
    }

    /// Returns a clone, so that the printer can use its buffers again.
    fn own_template(&mut self, id: GlobalId, body: &'m Body) -> Template {
        self.code(id, body);
        let template = self.out.clone();
        self.out.clear();
        template
    }
}
