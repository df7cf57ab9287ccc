//! Instrumentation: makes a program count how often each block runs, and print the counts at exit.
//!
//! ```sh
//! cargo run --example count_blocks program.ll | lli
//! ```

use std::error::Error;

use kerf_ir::{
    Align, BlockId, Body, CallingConv, ConstId, GlobalId, InstId, Linkage, Module, Op, Ordering,
    Position, RmwOp, Signature, Type, TypeId,
};

const COUNTER_ALIGN: Align = Align::new(8).unwrap();

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: count_blocks FILE")?;
    let mut module = Module::read(std::fs::read(path)?)?;
    count_blocks(&mut module);
    module.verify()?;
    Ok(module.write_text(&mut std::io::stdout().lock())?)
}

struct Counter {
    /// `function:block`
    label: String,
    address: ConstId,
}

/// Adds a counter to each block, and a destructor that prints them all.
pub fn count_blocks(module: &mut Module) {
    let mut functions: Vec<_> = module.bodies().map(|(id, _)| id).collect();
    // A naked function may hold nothing but assembly.
    functions.retain(|&function| {
        module.word_attribute(module.global_attributes(function), "naked").is_none()
    });
    let counters: Vec<_> =
        functions.into_iter().flat_map(|function| add_counters(module, function)).collect();
    let report = add_report(module, &counters);
    // The lowest priority runs last, so the program's own destructors are counted too.
    module.add_destructors([(report, 0)]);
}

fn add_counters(module: &mut Module, function: GlobalId) -> Vec<Counter> {
    let (zero, one) = (module.int(TypeId::I64, 0), module.int(TypeId::I64, 1));
    let mut editor = module.edit(function);
    let mut counters = Vec::new();
    for (number, block) in Vec::from_iter(editor.blocks()).into_iter().enumerate() {
        let Some(first) = first_ordinary_inst(&editor, block) else { continue };
        let (name, module) = (editor[block].name, editor.module_mut());
        let name = name.map_or(number.to_string(), |symbol| module.text(symbol).to_owned());
        let label = format!("{}:{name}", module.global_name(function));
        let variable = module.add_variable("", Linkage::Private, zero);
        module.global_mut(variable).align = Some(COUNTER_ALIGN);
        let address = module.address_of(variable);

        let mut code = editor.at(Position::Before(first));
        code.atomic_rmw(RmwOp::Add, address, one, COUNTER_ALIGN, Ordering::Monotonic);
        counters.push(Counter { label, address });
    }
    counters
}

/// Phis and exception pads must stay first in their block, and a `catchswitch` must stay alone.
fn first_ordinary_inst(body: &Body, block: BlockId) -> Option<InstId> {
    let stays_first = |op| {
        matches!(op, Op::Phi | Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::DebugRecord(_))
    };
    let first = body.block_insts(block).find(|&inst| !stays_first(body[inst].op))?;
    (!matches!(body[first].op, Op::CatchSwitch { .. })).then_some(first)
}

fn add_report(module: &mut Module, counters: &[Counter]) -> GlobalId {
    // A `printf` that is local to the program is not C's, so it gives up the name.
    if let Some(own) =
        module.find_global("printf").filter(|&printf| module.global(printf).linkage.is_local())
    {
        let name = module.intern("printf.local");
        module.rename_global(own, Some(name));
    }
    // The calls state their own type, since the program may have declared `printf` with another.
    let format = module.c_string("%s %llu\n");
    let params = [module.constant(format).ty].into();
    let ty = module.intern_type(Type::Function { result: TypeId::I32, params, variadic: true });
    let signature = Signature::new(ty, CallingConv::C);
    let printf = module.declare_function("printf", signature.clone());
    let (signature, printf) = (module.intern_signature(signature), module.address_of(printf));

    let report = module.add_function("print_block_counts", Linkage::Internal, TypeId::VOID, []);
    let mut editor = module.edit(report);
    let mut code = editor.at(Position::End(BlockId::ENTRY));
    for Counter { label, address } in counters {
        let label = code.module_mut().c_string(label);
        let count = code.load(TypeId::I64, *address, COUNTER_ALIGN);
        code.call(signature, printf, [format.into(), label.into(), count.into()]);
    }
    code.ret_void();
    report
}
