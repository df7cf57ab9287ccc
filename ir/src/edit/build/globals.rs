//! Constants, variables and functions, each in one call.

use crate::layout::DefaultSpaces;
use crate::model::float;
use crate::{
    Align, CallingConv, ConstId, ConstantKind, Function, Global, GlobalId, GlobalKind, Linkage,
    Module, Signature, Type, TypeId, UnnamedAddr, Variable,
};

/// Building.
///
/// ```
/// use kerf_ir::{Linkage, Module, TypeId};
///
/// let mut module = Module::default();
/// let (half, greeting) = (module.float(TypeId::FLOAT, 0.5), module.c_string("hi"));
/// module.add_variable("scale", Linkage::Internal, half);
/// module.add_variable("greeting", Linkage::External, greeting);
///
/// let text = module.to_string();
/// assert!(text.contains("@scale = internal global float 5.000000e-01"));
/// assert!(text.contains(r#"@0 = private unnamed_addr constant [3 x i8] c"hi\00""#));
/// ```
impl Module {
    /// The value of the floating-point type `ty` that is nearest to `value`. Panics on any other type.
    #[track_caller]
    pub fn float(&mut self, ty: TypeId, value: f64) -> ConstId {
        let Type::Float(kind) = *self.ty(ty) else {
            panic!("`{}` is no floating-point type", self.type_to_string(ty));
        };
        self.intern_constant(ty, ConstantKind::Float(float::nearest(value, kind)))
    }

    /// The constant whose bits are all zero: `0`, `null`, `none` or `zeroinitializer`.
    pub fn zero(&mut self, ty: TypeId) -> ConstId {
        self.intern_constant(ty, ConstantKind::Zero)
    }

    /// Adds a private, unnamed constant with this text and a NUL after it, and gives its address.
    pub fn c_string(&mut self, text: impl AsRef<[u8]>) -> ConstId {
        let bytes = [text.as_ref(), &[0]].concat();
        let ty = self.intern_type(Type::Array { len: bytes.len() as u64, element: TypeId::I8 });
        let contents = self.intern_constant(ty, ConstantKind::Bytes(bytes.into()));
        let variable = Variable { constant: true, ..Variable::new(ty, Some(contents)) };
        let string = self.new_global(b"", Linkage::Private, GlobalKind::Variable(variable));
        let (unnamed_addr, align) = (Some(UnnamedAddr::Global), Some(Align::ONE));
        let string = self.add_global(Global { unnamed_addr, align, ..string });
        self.address_of(string)
    }

    /// Adds a writable variable in the data layout's address space for globals. An empty name is none,
    /// and one that is taken gets a suffix as in [`Module::add_global`].
    #[track_caller]
    pub fn add_variable(
        &mut self,
        name: impl AsRef<[u8]>,
        linkage: Linkage,
        initializer: ConstId,
    ) -> GlobalId {
        let variable = Variable::new(self.constant(initializer).ty, Some(initializer));
        let global = self.new_global(name.as_ref(), linkage, GlobalKind::Variable(variable));
        self.add_global(global)
    }

    /// Adds a function with C's calling convention, named as in [`Module::add_variable`]. It is a
    /// declaration until [`Module::edit`] gives it a body. [`Module::declare_function`] takes any signature.
    pub fn add_function(
        &mut self,
        name: impl AsRef<[u8]>,
        linkage: Linkage,
        result: TypeId,
        params: impl IntoIterator<Item = TypeId>,
    ) -> GlobalId {
        let params = params.into_iter().collect();
        let ty = self.intern_type(Type::Function { result, params, variadic: false });
        let function = Function::new(self.intern_signature(Signature::new(ty, CallingConv::C)));
        let global = self.new_global(name.as_ref(), linkage, GlobalKind::Function(function));
        self.add_global(global)
    }

    fn new_global(&mut self, name: &[u8], linkage: Linkage, kind: GlobalKind) -> Global {
        let spaces = DefaultSpaces::of(self);
        let is_code = matches!(kind, GlobalKind::Function(_));
        let address_space = if is_code { spaces.program } else { spaces.globals };
        let name = (!name.is_empty()).then(|| self.intern(name));
        Global { linkage, address_space, ..Global::new(name, kind) }
    }
}
