//! C's types, laid out as on x86-64 Linux.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::gates::float::Format;
use crate::words::Int;

pub const POINTER_BYTES: usize = 8;

#[derive(Clone)]
pub enum Type {
    Void,
    Int(Int),
    Float(Format),
    /// A bit-field. Only a member has this type.
    Bits(Field),
    Pointer(Rc<Type>),
    Function(Rc<Signature>),
    /// An array whose length the local of this number holds.
    Varying(Rc<Type>, usize),
    /// The length is 0 while it is unknown.
    Array(Rc<Type>, usize),
    /// A struct or a union, which has no content until it is defined.
    Record(Rc<OnceCell<Record>>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    /// The type that it was declared with, of which it is some bits.
    pub unit: Int,
    pub shift: u8,
    pub width: u8,
}

#[derive(PartialEq)]
pub struct Signature {
    pub result: Type,
    /// As they are passed. None for a declaration like `f()`.
    pub parameters: Option<Vec<Type>>,
    pub takes_more: bool,
}

pub struct Record {
    pub is_union: bool,
    pub members: Vec<Member>,
    pub size: usize,
    pub align: usize,
    pub depth: usize,
    /// The numbers of the members that lead to each name, through anonymous ones.
    paths: HashMap<String, Vec<usize>>,
}

#[derive(Clone)]
pub struct Member {
    /// Empty for an anonymous struct or union.
    pub name: String,
    pub ty: Type,
    pub offset: usize,
}

/// What one cell of memory holds. A float is the unsigned integer of its bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(Int),
    Pointer,
}

impl Field {
    pub fn int(self) -> Int {
        Int { bits: self.width, signed: self.unit.signed }
    }
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Self::Int(int) => int.bytes(),
            Self::Pointer => POINTER_BYTES,
        }
    }
}

impl Record {
    pub fn new(is_union: bool, mut members: Vec<Member>) -> Self {
        let (mut bits, mut align) = (0usize, 1);
        members.retain_mut(|member| {
            let (unit, start) = (8 * member.ty.align(), if is_union { 0 } else { bits });
            let (mut first, mut width) = (start.next_multiple_of(unit), 8 * member.ty.size());
            let mut is_padding = false;
            if let Type::Bits(field) = &mut member.ty {
                // A bit-field follows at once, unless it would then lie across two units.
                (width, is_padding) = (field.width.into(), member.name.is_empty());
                first = if width > 0 && start + width <= first { start } else { first };
                field.shift = (first % unit) as u8;
            }
            (member.offset, bits) = ((first - first % unit) / 8, bits.max(first + width));
            align = if is_padding { align } else { align.max(member.ty.align()) };
            !is_padding
        });
        let size = bits.div_ceil(8);
        let depth = 1 + members.iter().map(|member| member.ty.depth()).max().unwrap_or(0);
        let mut paths = HashMap::new();
        // Backwards, so that the first member of a name is the one kept.
        for (index, member) in members.iter().enumerate().rev() {
            match member.ty.record().filter(|_| member.name.is_empty()) {
                Some(anonymous) => paths.extend(
                    anonymous
                        .paths
                        .iter()
                        .map(|(name, path)| (name.clone(), [&[index], &path[..]].concat())),
                ),
                None => drop(paths.insert(member.name.clone(), vec![index])),
            }
        }
        Self { is_union, members, size: size.next_multiple_of(align), align, depth, paths }
    }

    /// The members that make up its value: of a union, the first of the largest.
    pub fn stored(&self) -> &[Member] {
        let largest = self.members.iter().rev().max_by_key(|member| member.ty.size());
        largest.filter(|_| self.is_union).map_or(&self.members, std::slice::from_ref)
    }

    pub fn path(&self, name: &str) -> Option<Vec<usize>> {
        self.paths.get(name).cloned()
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Void, Self::Void) => true,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Bits(a), Self::Bits(b)) => a == b,
            (Self::Function(a), Self::Function(b)) => a == b,
            (Self::Pointer(a), Self::Pointer(b))
            | (Self::Varying(a, _), Self::Varying(b, _) | Self::Array(b, _))
            | (Self::Array(a, _), Self::Varying(b, _)) => a == b,
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a == b,
            (Self::Record(a), Self::Record(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Type {
    pub const INT: Self = Self::Int(Int::INT);

    pub fn pointer(&self) -> Self {
        Self::Pointer(Rc::new(self.clone()))
    }

    /// That of an array of either kind.
    pub fn element(&self) -> Option<&Self> {
        if let Self::Array(element, _) | Self::Varying(element, _) = self {
            Some(element)
        } else {
            None
        }
    }

    /// Whether its size is known only when the program is traced.
    pub fn varies(&self) -> bool {
        matches!(self, Self::Varying(..)) || self.element().is_some_and(Self::varies)
    }

    /// The type in which a parameter is passed.
    pub fn decayed(&self) -> Self {
        match self {
            Self::Function(_) => self.pointer(),
            _ => self.element().map_or_else(|| self.clone(), Self::pointer),
        }
    }

    /// The integer that holds a number's value, or a float's bits.
    pub fn int(&self) -> Option<Int> {
        match self {
            Self::Int(int) => Some(*int),
            Self::Float(format) => Some(Int::unsigned(format.width() as u8)),
            Self::Bits(field) => Some(field.int()),
            _ => None,
        }
    }

    pub fn record(&self) -> Option<&Record> {
        if let Self::Record(record) = self { record.get() } else { None }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Bits(field) => Some(Scalar::Int(field.unit)),
            Self::Pointer(_) => Some(Scalar::Pointer),
            _ => self.int().map(Scalar::Int),
        }
    }

    /// Bytes; 0 for an incomplete type.
    pub fn size(&self) -> usize {
        match self {
            Self::Array(element, len) => element.size().saturating_mul(*len),
            Self::Record(_) => self.record().map_or(0, |record| record.size),
            _ => self.scalar().map_or(0, Scalar::bytes),
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Self::Array(element, _) | Self::Varying(element, _) => element.align(),
            _ => self.record().map_or(self.size().max(1), |record| record.align),
        }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Pointer(inner) if matches!(**inner, Self::Record(_)) => 1,
            Self::Pointer(inner) | Self::Array(inner, _) | Self::Varying(inner, _) => {
                1 + inner.depth()
            }
            Self::Function(signature) => {
                let types = signature.parameters.iter().flatten().chain([&signature.result]);
                1 + types.map(Self::depth).max().unwrap_or(0)
            }
            _ => self.record().map_or(0, |record| record.depth),
        }
    }

    /// The member or element of this number: its offset and its type.
    pub fn part(&self, index: usize) -> Option<(usize, &Self)> {
        match self {
            Self::Array(element, len) if index < *len || *len == 0 => {
                Some((index * element.size(), element))
            }
            _ => self.record()?.members.get(index).map(|member| (member.offset, &member.ty)),
        }
    }

    /// Visits each scalar of the value with its offset, in order.
    pub fn scalars(&self, start: usize, visit: &mut impl FnMut(usize, &Self)) {
        if self.scalar().is_some() {
            visit(start, self);
        } else if let Self::Array(element, len) = self {
            let size = element.size();
            (0..*len).for_each(|index| element.scalars(start + index * size, visit));
        } else if let Some(record) = self.record() {
            record
                .stored()
                .iter()
                .for_each(|member| member.ty.scalars(start + member.offset, visit));
        }
    }

    /// Cells that cover every byte. Bit-fields lie in single bytes, and so does padding, as another
    /// member of a union may use it.
    pub fn cells(&self) -> Vec<(usize, Scalar)> {
        let (mut cells, mut end) = (Vec::new(), 0);
        let byte = Scalar::Int(Int::BYTE);
        self.scalars(0, &mut |offset, ty| {
            let Some(scalar) = ty.scalar().filter(|_| !matches!(ty, Self::Bits(_))) else { return };
            cells.extend((end..offset).map(|padding| (padding, byte)));
            cells.push((offset, if scalar == Scalar::Int(Int::BOOL) { byte } else { scalar }));
            end = offset + scalar.bytes();
        });
        cells.extend((end..self.size()).map(|padding| (padding, byte)));
        cells
    }
}
