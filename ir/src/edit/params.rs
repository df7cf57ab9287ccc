//! Removing parameters, and adding and removing arguments, with their attributes.

use crate::{
    AttrSetId, Attribute, Editor, InstId, Module, Op, Operand, ParamId, Signature, Term, Type,
    TypeId,
};

/// The positions below `count` that are not among `removed`.
#[track_caller]
fn positions_without(count: usize, removed: &[ParamId]) -> Vec<usize> {
    let mut stays = vec![true; count];
    for param in removed {
        assert!(param.index() < count, "there is no parameter {} among {count}", param.index());
        stays[param.index()] = false;
    }
    (0..count).filter(|&position| stays[position]).collect()
}

impl Module {
    /// The attributes of a function as a whole, once it has only the parameters at `kept`.
    /// `allocsize` names parameters by position, and `allockind` relies on one marked `allocptr`.
    fn attributes_with_params(&mut self, old: &Signature, kept: &[usize]) -> AttrSetId {
        let mut set = old.function;
        if let Some(Attribute::Word(name, terms)) = self.word_attribute(set, "allocsize").cloned() {
            let moved = terms.into_iter().map(|term| match term {
                Term::Int(old) => kept
                    .iter()
                    .position(|&index| index as i128 == old)
                    .map(|position| Term::Int(position as i128)),
                other => Some(other),
            });
            set = match moved.collect() {
                Some(terms) => self.with_attribute(set, Attribute::Word(name, terms)),
                None => self.without_attribute(set, "allocsize"),
            };
        }
        let pointer =
            old.params.iter().position(|&set| self.word_attribute(set, "allocptr").is_some());
        if pointer.is_some_and(|position| !kept.contains(&position)) {
            set = self.without_attribute(set, "allockind");
        }
        set
    }
}

impl Editor<'_> {
    /// Removes parameters as [`Editor::select_params`] does. `allocsize` is renumbered, or goes with
    /// a parameter that it names; `!callback` goes. Each call needs [`Editor::remove_args`].
    #[track_caller]
    pub fn remove_params(&mut self, removed: &[ParamId]) {
        if removed.is_empty() {
            return;
        }
        let (params, old): (Vec<_>, _) = (self.params().collect(), self.signature().clone());
        let kept = positions_without(params.len(), removed);
        self.select_params(&kept.iter().map(|&position| params[position]).collect::<Vec<_>>());
        let attributes = self.module.attributes_with_params(&old, &kept);
        self.module.set_global_attributes(self.function, attributes);
        let callback = self.module.symbol("callback");
        self.module
            .global_mut(self.function)
            .attachments
            .retain(|attachment| Some(attachment.kind) != callback);
    }

    /// Removes from a call the arguments for these parameters of its callee, with their attributes.
    /// Panics if it is no call, or lacks such a parameter.
    #[track_caller]
    pub fn remove_args(&mut self, call: InstId, removed: &[ParamId]) {
        let (old, types, args) = self.arguments(call);
        let mut kept = positions_without(types.len(), removed);
        let new_types = kept.iter().map(|&position| types[position]).collect();
        kept.extend(types.len()..args.len());
        let function = self.module.attributes_with_params(&old, &kept);
        let params = kept.iter().map(|&position| old.param(position)).collect();
        let args = kept.iter().map(|&position| args[position]).collect();
        self.set_arguments(call, Signature { function, params, ..old }, new_types, args);
    }

    /// Gives a call the arguments for parameters that [`Editor::add_params`] added to its callee.
    /// They come before any variadic ones. Panics if it is no call.
    #[track_caller]
    pub fn add_args(&mut self, call: InstId, new: impl IntoIterator<Item = (Operand, AttrSetId)>) {
        let (mut signature, mut types, mut args) = self.arguments(call);
        let (values, attributes): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        let end = types.len();
        types.extend(values.iter().map(|&value| self.type_of(value)));
        signature.params.resize(args.len(), AttrSetId::EMPTY);
        signature.params.splice(end..end, attributes);
        args.splice(end..end, values);
        self.set_arguments(call, signature, types, args);
    }

    /// A call's signature, the types of its fixed parameters, and its arguments.
    #[track_caller]
    fn arguments(&self, call: InstId) -> (Signature, Vec<TypeId>, Vec<Operand>) {
        let parts = self.body.call(call).expect("only a call has arguments");
        let signature = self.module.signature(parts.signature);
        (signature.clone(), self.module.function_type(signature.ty).1.to_vec(), parts.args.to_vec())
    }

    fn set_arguments(
        &mut self,
        call: InstId,
        mut signature: Signature,
        types: Vec<TypeId>,
        args: Vec<Operand>,
    ) {
        let (result, _, variadic) = self.module.function_type(signature.ty);
        signature.ty =
            self.module.intern_type(Type::Function { result, params: types.into(), variadic });
        let parts = self.body.call(call).expect("only a call has arguments");
        let op = Op::Call(parts.kind, self.module.intern_signature(signature));
        let mut operands = self.body.operands(call).to_vec();
        operands.splice(1..1 + parts.args.len(), args);
        self.rewrite(call, op, operands);
    }
}
