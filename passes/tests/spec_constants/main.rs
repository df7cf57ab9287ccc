//! The lowering of specialization constants.

mod defaults;
mod emulation;
mod errors;
mod native;
mod reads;

use kerf_ir::Module;
use kerf_passes::remove_dead_globals;
use kerf_passes::spec_constants::{Lowering, describe, lower};

const SPIR: &str = "target datalayout = \"e-i64:64-v96:128\"\ntarget triple = \"spir64\"\n";
const GET: &str = "@_Z37__sycl_getScalar2020SpecConstantValue";
const FILLER: u32 = u32::MAX;

/// The id and the default of the constant `name`, and a function that reads it into `%value`.
fn constant(name: &str, ty: &str, default_type: &str, default: &str) -> String {
    format!(
        "@{name}.id = private constant [{} x i8] c\"{name}\\00\"
         @{name} = internal constant {{ {default_type} }} {{ {default_type} {default} }}
         declare {ty} {GET}.{name}(ptr, ptr, ptr)
         define {ty} @read_{name}(ptr %buffer) {{
           %value = call {ty} {GET}.{name}(ptr @{name}.id, ptr @{name}, ptr %buffer)
           ret {ty} %value
         }}\n",
        name.len() + 1
    )
}

/// Like [`constant`], but the read stores through `%out`.
fn stored_constant(name: &str, ty: &str, default_type: &str, default: &str) -> String {
    let getter = format!("@_Z40__sycl_getComposite2020SpecConstantValue.{name}");
    format!(
        "@{name}.id = private constant [{} x i8] c\"{name}\\00\"
         @{name} = internal constant {{ {default_type} }} {{ {default_type} {default} }}
         declare void {getter}(ptr sret({ty}), ptr, ptr, ptr)
         define void @read_{name}(ptr %out, ptr %buffer) {{
           call void {getter}(ptr sret({ty}) %out, ptr @{name}.id, ptr @{name}, ptr %buffer)
           ret void
         }}\n",
        name.len() + 1
    )
}

/// A function with a private array of `double`s, whose length is a constant with this default.
fn private_array(default_type: &str, default: &str) -> String {
    format!(
        "@id = private constant [2 x i8] c\"n\\00\"
         @n = internal constant {{ {default_type} }} {{ {default_type} {default} }}
         declare ptr @llvm.sycl.alloca.f64(ptr, ptr, ptr, double, i64)
         define ptr @f(ptr %buffer) {{
           %array = call ptr @llvm.sycl.alloca.f64(ptr @id, ptr @n, ptr %buffer, double 0.0, i64 16)
           ret ptr %array
         }}"
    )
}

/// A verified module that is lowered and cleaned as an image is.
struct Lowered(Module);

impl Lowered {
    fn new(lowering: Lowering, text: &str) -> Self {
        Self::from(lowering, Module::parse(text).unwrap())
    }

    fn for_spir(lowering: Lowering, text: &str) -> Self {
        Self::new(lowering, &format!("{SPIR}{text}"))
    }

    fn from(lowering: Lowering, mut module: Module) -> Self {
        module.verify().unwrap();
        assert!(lower(&mut module, lowering).unwrap());
        remove_dead_globals(&mut module);
        module.verify().unwrap();
        Self(module)
    }

    /// The text has these lines, one directly after the other.
    #[track_caller]
    fn has(&self, lines: &str) -> &Self {
        let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
        let text = self.0.to_string();
        assert!(unindented(&text).contains(&unindented(lines)), "no\n{lines}\nin\n{text}");
        self
    }

    #[track_caller]
    fn lacks(&self, piece: &str) -> &Self {
        assert!(!self.0.to_string().contains(piece), "`{piece}` in\n{}", self.0);
        self
    }

    fn symbolic_ids(&self) -> Vec<String> {
        let descriptors = describe(&self.0).unwrap().unwrap().descriptors;
        descriptors.into_iter().map(|(id, _)| id.escape_ascii().to_string()).collect()
    }

    fn triples(&self, symbolic_id: &str) -> Vec<[u32; 3]> {
        let descriptors = describe(&self.0).unwrap().unwrap().descriptors;
        let (_, payload) =
            descriptors.iter().find(|(name, _)| name == symbolic_id.as_bytes()).unwrap();
        let numbers: Vec<_> =
            payload.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        numbers.as_chunks().0.to_vec()
    }

    fn defaults(&self) -> Vec<u8> {
        describe(&self.0).unwrap().unwrap().defaults
    }
}
