//! C's types, laid out as on x86-64 Linux.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use crate::words::Int;

pub const POINTER_BYTES: usize = 8;

#[derive(Clone)]
pub enum Type {
    Void,
    Int(Int),
    Pointer(Rc<Type>),
    /// The length is 0 while it is unknown.
    Array(Rc<Type>, usize),
    /// A struct or a union, which has no content until it is defined.
    Record(Rc<OnceCell<Record>>),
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

/// What one cell of memory holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Int(Int),
    Pointer,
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
        let (mut size, mut align) = (0usize, 1);
        for member in &mut members {
            member.offset = if is_union { 0 } else { size.next_multiple_of(member.ty.align()) };
            size = size.max(member.offset + member.ty.size());
            align = align.max(member.ty.align());
        }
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
            (Self::Pointer(a), Self::Pointer(b)) => a == b,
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

    pub fn record(&self) -> Option<&Record> {
        if let Self::Record(record) = self { record.get() } else { None }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Int(int) => Some(Scalar::Int(*int)),
            Self::Pointer(_) => Some(Scalar::Pointer),
            _ => None,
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
            Self::Array(element, _) => element.align(),
            _ => self.record().map_or(self.size().max(1), |record| record.align),
        }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Pointer(inner) if matches!(**inner, Self::Record(_)) => 1,
            Self::Pointer(inner) | Self::Array(inner, _) => 1 + inner.depth(),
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
    pub fn scalars(&self, start: usize, visit: &mut impl FnMut(usize, Scalar)) {
        if let Some(scalar) = self.scalar() {
            visit(start, scalar);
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

    /// Cells that cover every byte, padding included, as another member of a union may use it.
    pub fn cells(&self) -> Vec<(usize, Scalar)> {
        let (mut cells, mut end) = (Vec::new(), 0);
        let byte = Scalar::Int(Int::BYTE);
        self.scalars(0, &mut |offset, scalar| {
            cells.extend((end..offset).map(|padding| (padding, byte)));
            cells.push((offset, if scalar == Scalar::Int(Int::BOOL) { byte } else { scalar }));
            end = offset + scalar.bytes();
        });
        cells.extend((end..self.size()).map(|padding| (padding, byte)));
        cells
    }
}
