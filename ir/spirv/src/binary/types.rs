//! Types, each declared once, with the capabilities that it needs.

use rustc_hash::FxHashMap;
use spirv::{AccessQualifier, Capability, Dim, Op, StorageClass};

use super::{Id, Operands, Text, Writer};

/// A type of the module that is being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub id: Id,
    index: u32,
}

/// What a type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Void,
    Bool,
    Int(u32),
    Float(u32),
    Vector(Ty, u32),
    Array(Ty, u64),
    /// Its length is this specialization constant.
    SpecializedArray(Ty, Id),
    Pointer(StorageClass, Ty),
    /// See [`Writer::members`].
    Struct,
    Opaque,
    /// Its [members](Writer::members) are the result and then the parameters.
    Function,
    Event,
    Sampler,
    Image(Image),
    SampledImage(Ty),
    Matrix(Matrix),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub texel: Ty,
    pub dim: Dim,
    pub depth: u8,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub access: AccessQualifier,
}

/// A cooperative matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    pub element: Ty,
    pub scope: u32,
    pub rows: u32,
    pub columns: u32,
    pub usage: u32,
}

#[derive(Default)]
pub struct Types {
    entries: Vec<(Shape, Box<[Ty]>)>,
    by_shape: FxHashMap<Shape, Ty>,
    functions: FxHashMap<Box<[Ty]>, Ty>,
}

impl Writer<'_> {
    pub fn shape(&self, ty: Ty) -> Shape {
        self.types.entries[ty.index as usize].0
    }

    pub fn members(&self, ty: Ty) -> &[Ty] {
        &self.types.entries[ty.index as usize].1
    }

    /// The element of a vector, and any other type itself.
    pub fn scalar(&self, ty: Ty) -> Ty {
        if let Shape::Vector(element, _) = self.shape(ty) { element } else { ty }
    }

    pub fn scalar_shape(&self, ty: Ty) -> Shape {
        self.shape(self.scalar(ty))
    }

    /// 1 for anything but a vector.
    pub fn lanes(&self, ty: Ty) -> u32 {
        if let Shape::Vector(_, lanes) = self.shape(ty) { lanes } else { 1 }
    }

    /// The width of a number, or of those in a vector. Anything else counts as one bit.
    pub fn bits(&self, ty: Ty) -> u32 {
        if let Shape::Int(bits) | Shape::Float(bits) = self.scalar_shape(ty) { bits } else { 1 }
    }

    /// Whether it is a bool or a vector of them.
    pub fn is_bool(&self, ty: Ty) -> bool {
        self.scalar_shape(ty) == Shape::Bool
    }

    /// The storage class and pointee of a pointer.
    pub fn pointer_parts(&self, ty: Ty) -> Option<(StorageClass, Ty)> {
        if let Shape::Pointer(class, pointee) = self.shape(ty) {
            Some((class, pointee))
        } else {
            None
        }
    }

    pub fn void(&mut self) -> Ty {
        self.ty(Shape::Void)
    }

    pub fn int(&mut self, bits: u32) -> Ty {
        self.ty(Shape::Int(bits))
    }

    /// The integer that is as wide as an address.
    pub fn size_type(&mut self) -> Ty {
        self.int(self.address_bits)
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Ty) -> Ty {
        self.ty(Shape::Pointer(class, pointee))
    }

    pub fn byte_pointer(&mut self, class: StorageClass) -> Ty {
        let byte = self.int(8);
        self.pointer(class, byte)
    }

    /// `scalar`, in as many lanes as `model` has.
    pub fn with_lanes_of(&mut self, model: Ty, scalar: Shape) -> Ty {
        let scalar = self.ty(scalar);
        match self.shape(model) {
            Shape::Vector(_, lanes) => self.ty(Shape::Vector(scalar, lanes)),
            _ => scalar,
        }
    }

    /// The one type of this shape. Structs and functions have their own methods.
    pub fn ty(&mut self, shape: Shape) -> Ty {
        if let Some(&ty) = self.types.by_shape.get(&shape) {
            return ty;
        }
        let id = self.declare_shape(shape);
        let ty = self.add_type(id, shape, &[]);
        self.types.by_shape.insert(shape, ty);
        ty
    }

    /// A new struct, which differs from all others.
    pub fn struct_type(&mut self, members: &[Ty]) -> Ty {
        let id = self.declare_type(Op::TypeStruct, members);
        self.add_type(id, Shape::Struct, members)
    }

    pub fn opaque_type(&mut self, name: Text<'_>) -> Ty {
        let id = self.declare_type(Op::TypeOpaque, name);
        self.add_type(id, Shape::Opaque, &[])
    }

    pub fn function_type(&mut self, result_and_params: &[Ty]) -> Ty {
        if let Some(&ty) = self.types.functions.get(result_and_params) {
            return ty;
        }
        let id = self.declare_type(Op::TypeFunction, result_and_params);
        let ty = self.add_type(id, Shape::Function, result_and_params);
        self.types.functions.insert(result_and_params.into(), ty);
        ty
    }

    fn add_type(&mut self, id: Id, shape: Shape, members: &[Ty]) -> Ty {
        self.types.entries.push((shape, members.into()));
        Ty { id, index: self.types.entries.len() as u32 - 1 }
    }

    fn declare_type(&mut self, op: Op, operands: impl Operands) -> Id {
        let id = self.id();
        self.sections.globals.push(op, (id, operands));
        id
    }

    fn declare_shape(&mut self, shape: Shape) -> Id {
        if let Some(capability) = capability_for(shape) {
            self.needs.capability(capability);
        }
        match shape {
            Shape::Void => self.declare_type(Op::TypeVoid, ()),
            Shape::Bool => self.declare_type(Op::TypeBool, ()),
            Shape::Int(bits) => self.declare_type(Op::TypeInt, [bits, 0]),
            Shape::Float(bits) => self.declare_type(Op::TypeFloat, bits),
            Shape::Vector(element, lanes) => self.declare_type(Op::TypeVector, (element, lanes)),
            Shape::Array(element, len) => {
                let size = self.size_type();
                let len = self.number(size, len);
                self.declare_type(Op::TypeArray, (element, len))
            }
            Shape::SpecializedArray(element, len) => {
                self.declare_type(Op::TypeArray, (element, len))
            }
            Shape::Pointer(class, pointee) => {
                if self.shape(pointee) == Shape::Function {
                    self.needs.capability(Capability::FunctionPointersINTEL);
                }
                self.declare_type(Op::TypePointer, (class, pointee))
            }
            Shape::Event => self.declare_type(Op::TypeEvent, ()),
            Shape::Sampler => self.declare_type(Op::TypeSampler, ()),
            Shape::Image(image) => self.declare_image(image),
            Shape::SampledImage(image) => self.declare_type(Op::TypeSampledImage, image),
            Shape::Matrix(Matrix { element, scope, rows, columns, usage }) => {
                let numbers = [scope, rows, columns, usage].map(|number| self.word(number));
                self.declare_type(Op::TypeCooperativeMatrixKHR, (element, numbers))
            }
            Shape::Struct | Shape::Opaque | Shape::Function => {
                unreachable!("the shape alone does not say which type it is")
            }
        }
    }

    fn declare_image(&mut self, image: Image) -> Id {
        let further = [
            (image.dim == Dim::Dim1D, Capability::Sampled1D),
            (image.dim == Dim::DimBuffer, Capability::SampledBuffer),
            (image.access == AccessQualifier::ReadWrite, Capability::ImageReadWrite),
            (image.is_multisampled, Capability::ImageMipmap),
        ];
        for (_, capability) in further.into_iter().filter(|(applies, _)| *applies) {
            self.needs.capability(capability);
        }
        let form = [image.depth.into(), image.is_arrayed.into(), image.is_multisampled.into()];
        // A kernel learns only at run time whether it is sampled, and in which format.
        let unknown = [0_u32; 2];
        let operands =
            (image.texel, image.dim as u32, form as [u32; 3], unknown, image.access as u32);
        self.declare_type(Op::TypeImage, operands)
    }
}

fn capability_for(shape: Shape) -> Option<Capability> {
    Some(match shape {
        Shape::Int(32) => return None,
        Shape::Int(8) => Capability::Int8,
        Shape::Int(16) => Capability::Int16,
        Shape::Int(64) => Capability::Int64,
        Shape::Int(_) => Capability::ArbitraryPrecisionIntegersALTERA,
        Shape::Float(16) => Capability::Float16Buffer,
        Shape::Float(64) => Capability::Float64,
        Shape::Vector(_, 8 | 16) => Capability::Vector16,
        Shape::Pointer(StorageClass::Generic, _) => Capability::GenericPointer,
        Shape::Image(_) => Capability::ImageBasic,
        Shape::Matrix(_) => Capability::CooperativeMatrixKHR,
        _ => return None,
    })
}
