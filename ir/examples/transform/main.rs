//! Inlines small functions, promotes allocas to registers, and drops unused parameters.
//!
//! `cargo run -p kerf-ir --example transform -- input.ll` prints the new IR, and on the standard
//! error what was done.

mod promote;

use std::collections::HashMap;
use std::error::Error;

use kerf_ir::flow::{CallSite, Callers, Uses};
use kerf_ir::{AttrSetId, Body, Editor, Flags, GlobalId, InstId, Module, Op, ParamId};

/// The most instructions and debug records that an inlined function may have.
const SMALL: usize = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: transform FILE")?;
    let mut module = Module::read(std::fs::read(path)?)?;
    module.verify()?;
    let [calls, allocas, params] = transform(&mut module);
    module.verify()?;
    print!("{module}");
    eprintln!("inlined {calls} calls, promoted {allocas} allocas, dropped {params} parameters");
    Ok(())
}

/// Gives the numbers of inlined calls, promoted allocas and dropped parameters.
pub fn transform(module: &mut Module) -> [usize; 3] {
    let functions: Vec<_> = module.bodies().map(|(id, _)| id).collect();
    let (mut calls, mut allocas) = (0, 0);
    for &function in &functions {
        let mut editor = module.edit(function);
        calls += inline_small_callees(&mut editor);
        editor.erase_unreachable_blocks();
        allocas += promote::promote_allocas(&mut editor);
    }
    [calls, allocas, drop_unused_params(module, &functions)]
}

fn has(module: &Module, attributes: AttrSetId, word: &str) -> bool {
    module.word_attribute(attributes, word).is_some()
}

/// Takes only the calls that are there at the start, so recursion does not go on for ever.
fn inline_small_callees(editor: &mut Editor<'_>) -> usize {
    let module = editor.module();
    let is_wanted = |&call: &InstId| {
        let (Some(callee), Some(parts)) = (module.direct_callee(editor, call), editor.call(call))
        else {
            return false;
        };
        module.global(callee).body().is_some_and(|body| body.insts().nth(SMALL).is_none())
            && !has(module, module.global_attributes(callee), "noinline")
            && !has(module, module.signature(parts.signature).function, "noinline")
    };
    let calls: Vec<_> = editor.insts().filter(is_wanted).collect();
    calls.into_iter().rev().filter(|&call| editor.inline_call(call).is_ok()).count()
}

/// Plans first and then edits each function once, however many of its callees change.
fn drop_unused_params(module: &mut Module, functions: &[GlobalId]) -> usize {
    let callers = Callers::new(module);
    let unused: HashMap<_, _> =
        module.bodies().map(|(id, body)| (id, droppable(module, &callers, id, body))).collect();
    let mut calls_in = HashMap::<_, Vec<_>>::new();
    for function in functions.iter().filter(|function| !unused[function].is_empty()) {
        for call in callers.of(*function) {
            calls_in.entry(call.caller).or_default().push((call.inst, &unused[function]));
        }
    }
    for function in functions {
        let mut editor = module.edit(*function);
        for (call, params) in calls_in.remove(function).unwrap_or_default() {
            editor.remove_args(call, params);
        }
        editor.remove_params(&unused[function]);
    }
    unused.values().map(Vec::len).sum()
}

/// The unused parameters of a function, if all its calls are known and free to change.
fn droppable(module: &Module, callers: &Callers, id: GlobalId, body: &Body) -> Vec<ParamId> {
    let Some(function) = module.global(id).function() else { return Vec::new() };
    let signature = module.signature(function.signature);
    // Both ends of a `musttail` call must have the same parameters.
    let must_tail = |body: &Body, inst: InstId| {
        matches!(body[inst].op, Op::Call(..)) && body[inst].flags.contains(Flags::MUST_TAIL)
    };
    let is_fixed = |call: &CallSite| {
        module.global(call.caller).body().is_some_and(|body| must_tail(body, call.inst))
    };
    let shapes_frame = |&set: &AttrSetId| {
        ["inalloca", "preallocated", "swifterror", "swiftasync"]
            .iter()
            .any(|word| has(module, set, word))
    };
    let must_stay = !module.global(id).linkage.is_local()
        || callers.is_address_taken(id)
        || callers.of(id).is_empty()
        || callers.of(id).iter().any(is_fixed)
        || body.insts().any(|inst| must_tail(body, inst))
        || module.function_type(signature.ty).2
        || ["naked", "presplitcoroutine"].iter().any(|word| has(module, signature.function, word))
        || signature.params.iter().any(shapes_frame);
    if must_stay {
        return Vec::new();
    }
    let uses = Uses::new(body);
    body.params().filter(|&param| uses.of(param).is_empty()).collect()
}
