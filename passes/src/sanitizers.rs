//! Turning a sanitizer's table of kernels into a device global, which the runtime can read.

use kerf_ir::{
    Attribute, BlockId, Body, CallKind, CallingConv, ConstantKind, DataLayout, GlobalId, InstId,
    Linkage, Metadata, Module, NewInst, Op, Position, Signature, Symbol, Type, TypeId,
};
use rustc_hash::FxHashMap;

use crate::PassError;
use crate::sycl::{self, attribute};

const MSAN_CHECK: &str = "__msan_maybe_warning_";

const GLOBAL_ADDRESS_SPACE: u32 = 1;
const DECORATIONS: &str = "spirv.Decorations";
/// SPIR-V's decoration `HostAccessINTEL`, and its access mode `Read`.
const HOST_ACCESS: i64 = 6147;
const HOST_READS: i64 = 0;
const NAME_ON_HOST: &str = "_Z20__SanitizerKernelMetadata";

/// Each instrumented source file defines these alike.
const SETTINGS: [&str; 2] = ["__asan_check_shadow_bounds", "__msan_track_origins"];
const MARKER_PREFIX: &str = "__sanitizerModule";

/// Makes the kernel tables of ASan, MSan or TSan device globals that the host can read, and tells
/// whether there was one. Under MSan it also removes the checks that can never warn.
pub fn rewrite_sanitizer_metadata(module: &mut Module) -> Result<bool, PassError> {
    let tables = sycl::sanitizer_tables(module);
    let Some(sanitizer) = tables.first().map(|table| table.sanitizer) else { return Ok(false) };
    let has_suffixes = tables.iter().any(|table| !table.suffix.is_empty());
    let tables =
        tables.iter().filter(|table| table.sanitizer == sanitizer || !table.suffix.is_empty());

    let mut places = FxHashMap::default();
    for table in Vec::from_iter(tables.map(|table| table.id)) {
        let table = replace_with_device_global(module, table)?;
        let_host_read(module, table);
        places.insert(table, places.len());
    }
    module.sort_globals_by_key(|_, id| places.get(&id).copied());
    if sanitizer == "msan" {
        remove_checks_of_clean_shadows(module);
    }
    if has_suffixes {
        let_settings_merge(module);
    }
    Ok(true)
}

/// Gives an image an empty kernel `__sanitizerModule_ID` for each table whose name ends in `_ID`,
/// and tells whether it added one. The runtime can list an image's kernels but not its variables,
/// so it learns the names of the tables from these.
pub fn add_sanitizer_markers(module: &mut Module) -> bool {
    let tables =
        sycl::sanitizer_tables(module).into_iter().filter(|table| !table.suffix.is_empty());
    let mut changed = false;
    for name in Vec::from_iter(tables.map(|table| format!("{MARKER_PREFIX}{}", table.suffix))) {
        if module.find_global(&name).is_none() {
            add_empty_kernel(module, &name);
            changed = true;
        }
    }
    changed
}

fn add_empty_kernel(module: &mut Module, name: &str) {
    let ty = Type::Function { result: TypeId::VOID, params: [].into(), variadic: false };
    let mut signature = Signature::new(module.intern_type(ty), CallingConv::SPIR_KERNEL);
    let mark = Attribute::String(module.intern(attribute::ENTRY_POINT), Symbol::EMPTY);
    signature.function = module.intern_attributes(vec![mark]);
    let kernel = module.declare_function(name, signature);
    let global = module.global_mut(kernel);
    (global.linkage, global.dso_local) = (Linkage::WeakOdr, true);
    let ret = NewInst::new(Op::Ret, TypeId::VOID, []);
    module.edit(kernel).insert(Position::End(BlockId::ENTRY), ret);
}

/// Of the linkages that merge, SPIR-V has only `linkonce_odr`.
fn let_settings_merge(module: &mut Module) {
    for name in SETTINGS {
        if let Some(id) = module.find_global(name).filter(|&id| !module.global(id).is_declaration())
        {
            module.global_mut(id).linkage = Linkage::LinkOnceOdr;
        }
    }
}

/// The runtime expects a device global to be a struct around its value.
fn replace_with_device_global(module: &mut Module, table: GlobalId) -> Result<GlobalId, PassError> {
    let Some(entries) = module.global(table).variable().and_then(|variable| variable.initializer)
    else {
        return Err(PassError::variable(module, table, "it has no initializer"));
    };
    let changes_space = module.global(table).address_space != GLOBAL_ADDRESS_SPACE;
    if changes_space && is_mentioned(module, table) {
        let reason = "it is in use, so it cannot move to address space 1";
        return Err(PassError::variable(module, table, reason));
    }

    let fields = [module.value_type(table)].into();
    let body = module.intern_type(Type::Struct { fields, packed: false });
    let size = DataLayout::new(module)
        .and_then(|mut layout| layout.of(module, body))
        .map_err(|error| PassError::variable(module, table, error))?
        .alloc_size;
    let ty = module.add_struct(None, body);
    let initializer = module.intern_constant(ty, ConstantKind::Aggregate([entries].into()));
    let size = Attribute::String(
        module.intern(attribute::DEVICE_GLOBAL_SIZE),
        module.intern(size.to_string()),
    );
    let attributes = module.with_attribute(module.global_attributes(table), size);

    let mut global = module.global(table).clone();
    global.dso_local |= global.linkage.is_local();
    global.linkage = Linkage::External;
    global.address_space = GLOBAL_ADDRESS_SPACE;
    global.comdat = None;
    if let Some(variable) = global.variable_mut() {
        variable.ty = ty;
        variable.initializer = Some(initializer);
        variable.constant = false;
        variable.attributes = attributes;
    }

    // The type of an address holds its space, so only a table that stays there can keep its id.
    if changes_space {
        module.retain_globals(|id| id != table);
        return Ok(module.add_global(global));
    }
    *module.global_mut(table) = global;
    Ok(table)
}

fn is_mentioned(module: &Module, global: GlobalId) -> bool {
    let mut is_mentioned = false;
    for &user in module.global_ids() {
        module.for_each_mention(user, |used| is_mentioned |= used == global);
    }
    is_mentioned
}

fn let_host_read(module: &mut Module, table: GlobalId) {
    let [decoration, mode] =
        [HOST_ACCESS, HOST_READS].map(|number| Metadata::Const(module.int(TypeId::I32, number)));
    let name = Metadata::String(module.intern(NAME_ON_HOST));
    let host_access = module.tuple([decoration, mode, name]);
    let decorations = module.tuple([Metadata::Node(host_access)]);
    sycl::attach(module, table, DECORATIONS, decorations);
}

fn remove_checks_of_clean_shadows(module: &mut Module) {
    let checks_in = |body: &Body| -> Vec<_> {
        body.insts().filter(|&inst| checks_clean_shadow(module, body, inst)).collect()
    };
    let checks: Vec<_> = (module.bodies())
        .map(|(function, body)| (function, checks_in(body)))
        .filter(|(_, checks)| !checks.is_empty())
        .collect();
    for (function, checks) in checks {
        let mut editor = module.edit(function);
        checks.into_iter().for_each(|check| editor.erase(check));
    }
}

fn checks_clean_shadow(module: &Module, body: &Body, inst: InstId) -> bool {
    let call = body.call(inst).filter(|call| call.kind == CallKind::Call);
    let shadow = call.and_then(|call| call.args.first()?.as_const());
    shadow.is_some_and(|shadow| module.constant(shadow).as_int() == Some(0))
        && (module.direct_callee(body, inst)).is_some_and(|callee| {
            module.contains(callee) && module.global_name(callee).contains(MSAN_CHECK)
        })
}
