//! Types, from specifiers.

use std::rc::Rc;

use lang_c::ast::{
    DeclarationSpecifier, EnumType, Expression, Extension, SpecifierQualifier,
    StorageClassSpecifier, StructDeclaration, StructKind, StructType, TypeName, TypeOf,
    TypeQualifier, TypeSpecifier,
};
use lang_c::span::Node;

use super::declarator::Declared;
use super::{Binding, Checker};
use crate::error::{Outcome, Position, fault, unsupported};
use crate::gates::float::Format;
use crate::limits;
use crate::types::{Field, Member, Record, Type};
use crate::words::{Int, Range};

/// Attributes that change neither layout nor meaning.
const HARMLESS_ATTRIBUTES: [&str; 6] =
    ["always_inline", "const", "fallthrough", "noinline", "pure", "unused"];

pub struct Specifiers {
    pub ty: Type,
    pub storage: Option<StorageClassSpecifier>,
    pub is_const: bool,
}

impl Checker {
    pub(super) fn specifiers(
        &mut self,
        list: &[Node<DeclarationSpecifier>],
        at: Position,
    ) -> Outcome<Specifiers> {
        let (mut types, mut storage, mut is_const) = (Vec::new(), None, false);
        for item in list {
            match &item.node {
                DeclarationSpecifier::StorageClass(class) => storage = Some(class.node.clone()),
                DeclarationSpecifier::TypeSpecifier(specifier) => types.push(specifier),
                DeclarationSpecifier::TypeQualifier(word) => {
                    is_const |= word.node == TypeQualifier::Const
                }
                DeclarationSpecifier::Function(_) => {}
                DeclarationSpecifier::Alignment(_) => return unsupported(at, "_Alignas is"),
                DeclarationSpecifier::Extension(extensions) => check_extensions(extensions)?,
            }
        }
        Ok(Specifiers { ty: self.base_type(&types, at)?, storage, is_const })
    }

    pub(super) fn type_name(&mut self, name: &Node<TypeName>) -> Outcome<Type> {
        let base = self.qualified(&name.node.specifiers, name.span.start)?;
        Ok(self.object_declarator(base, name.node.declarator.as_ref())?.ty)
    }

    fn qualified(&mut self, list: &[Node<SpecifierQualifier>], at: Position) -> Outcome<Type> {
        let mut types = Vec::new();
        for item in list {
            match &item.node {
                SpecifierQualifier::TypeSpecifier(specifier) => types.push(specifier),
                SpecifierQualifier::TypeQualifier(_) => {}
                SpecifierQualifier::Extension(extensions) => check_extensions(extensions)?,
            }
        }
        self.base_type(&types, at)
    }

    fn base_type(&mut self, words: &[&Node<TypeSpecifier>], at: Position) -> Outcome<Type> {
        let mut int = Int::INT;
        for word in words {
            match &word.node {
                TypeSpecifier::Char => int.bits = 8,
                TypeSpecifier::Short => int.bits = 16,
                TypeSpecifier::Long => int.bits = 64,
                TypeSpecifier::Unsigned => int.signed = false,
                TypeSpecifier::Int | TypeSpecifier::Signed => {}
                TypeSpecifier::Float | TypeSpecifier::Double if words.len() > 1 => {
                    return unsupported(at, "long double and complex numbers are");
                }
                TypeSpecifier::Float => return Ok(Type::Float(Format::Single)),
                TypeSpecifier::Double => return Ok(Type::Float(Format::Double)),
                TypeSpecifier::Void => return Ok(Type::Void),
                TypeSpecifier::Bool => return Ok(Type::Int(Int::BOOL)),
                TypeSpecifier::Struct(record) => return self.record(record),
                TypeSpecifier::Enum(list) => return self.enumeration(list),
                TypeSpecifier::TypedefName(name) => match self.find(&name.node.name) {
                    Some(Binding::Type(ty)) => return Ok(ty.clone()),
                    Some(Binding::Refused(refusal)) => return Err(refusal.clone()),
                    _ => return fault(at, format!("`{}` is not a type", name.node.name)),
                },
                TypeSpecifier::TypeOf(of) => match &of.node {
                    TypeOf::Expression(inner) => return Ok(self.expression(inner)?.ty),
                    TypeOf::Type(name) => return self.type_name(name),
                },
                TypeSpecifier::Atomic(_) => return unsupported(word.span.start, "_Atomic is"),
                _ => return unsupported(word.span.start, "this kind of floating point is"),
            }
        }
        Ok(Type::Int(int))
    }

    fn record(&mut self, record: &Node<StructType>) -> Outcome<Type> {
        let (StructType { kind, identifier, declarations }, at) = (&record.node, record.span.start);
        let tag = identifier.as_ref().map(|name| &name.node.name);
        let reach = if declarations.is_some() { 1 } else { self.scopes.len() };
        let known = self.scopes.iter().rev().take(reach).find_map(|scope| scope.tags.get(tag?));
        let ty = known.cloned().unwrap_or_else(|| Type::Record(Rc::default()));
        let Type::Record(content) = &ty else { return fault(at, "this tag belongs to an enum") };
        if let (Some(tag), None) = (tag, known) {
            self.scope().tags.insert(tag.clone(), ty.clone());
        }
        let Some(declarations) = declarations else { return Ok(ty) };
        let mut members = Vec::new();
        for declaration in declarations {
            let at = declaration.span.start;
            let field = match &declaration.node {
                StructDeclaration::Field(field) => &field.node,
                StructDeclaration::StaticAssert(assertion) => {
                    self.static_assert(assertion)?;
                    continue;
                }
            };
            let base = self.qualified(&field.specifiers, at)?;
            let is_anonymous = |word: &Node<SpecifierQualifier>| {
                matches!(&word.node, SpecifierQualifier::TypeSpecifier(Node { node: TypeSpecifier::Struct(inner), .. })
                    if inner.node.identifier.is_none())
            };
            if field.declarators.is_empty() && field.specifiers.iter().any(is_anonymous) {
                members.push(Member { name: String::new(), ty: base.clone(), offset: 0 });
            }
            for declarator in &field.declarators {
                let Declared { name, ty, .. } =
                    self.object_declarator(base.clone(), declarator.node.declarator.as_ref())?;
                let ty = match &declarator.node.bit_width {
                    Some(width) => self.bit_field(&ty, width, name.is_empty())?,
                    None if ty.varies() => return fault(at, "a member's size must be constant"),
                    None => complete(ty, at)?,
                };
                members.push(Member { name, ty, offset: 0 });
            }
        }
        if content.set(Record::new(kind.node == StructKind::Union, members)).is_err() {
            return fault(at, "this type is defined twice");
        }
        complete(ty, at)
    }

    fn bit_field(&mut self, ty: &Type, width: &Node<Expression>, pads: bool) -> Outcome<Type> {
        match (ty, u8::try_from(self.constant(width)?)) {
            (&Type::Int(unit), Ok(width)) if width <= unit.bits && (width > 0 || pads) => {
                Ok(Type::Bits(Field { unit, shift: 0, width }))
            }
            _ => fault(
                width.span.start,
                "a bit-field must be an integer, and no wider than its type",
            ),
        }
    }

    fn enumeration(&mut self, list: &Node<EnumType>) -> Outcome<Type> {
        let tag = list.node.identifier.as_ref().map(|name| &name.node.name);
        if list.node.enumerators.is_empty() {
            let known = self.scopes.iter().rev().find_map(|scope| scope.tags.get(tag?));
            return known
                .cloned()
                .map_or_else(|| fault(list.span.start, "this enum is not defined"), Ok);
        }
        let (mut next, mut signed) = (0, false);
        for Node { node: item, span } in &list.node.enumerators {
            let value = item.expression.as_ref().map_or(Ok(next), |value| self.constant(value))?;
            if !Range::point(value).fits(Int::INT) {
                return fault(span.start, "an enumerator must fit an int");
            }
            self.bind(&item.identifier.node.name, Binding::Enumerator(value), span.start)?;
            (next, signed) = (value + 1, signed || value < 0);
        }
        let ty = Type::Int(Int { bits: 32, signed });
        self.scope().tags.extend(tag.map(|tag| (tag.clone(), ty.clone())));
        Ok(ty)
    }
}

/// The type, if an object can have it.
pub fn complete(ty: Type, at: Position) -> Outcome<Type> {
    check_depth(&ty, at)?;
    match ty.size() {
        0 if ty.varies() => Ok(ty),
        0 => fault(at, "this type is empty, or its size is unknown"),
        1..=limits::OBJECT_BYTES => Ok(ty),
        _ => fault(at, format!("an object may have {} MiB at most", limits::OBJECT_BYTES >> 20)),
    }
}

pub fn check_depth(ty: &Type, at: Position) -> Outcome<()> {
    match ty.depth() {
        0..=limits::NESTING => Ok(()),
        _ => fault(at, format!("types nest more than {} deep", limits::NESTING)),
    }
}

pub fn check_extensions(extensions: &[Node<Extension>]) -> Outcome<()> {
    let is_harmless = |extension: &&Node<Extension>| {
        matches!(&extension.node, Extension::Attribute(attribute)
            if HARMLESS_ATTRIBUTES.contains(&attribute.name.node.trim_matches('_')))
    };
    let other = extensions.iter().find(|extension| !is_harmless(extension));
    other.map_or(Ok(()), |extension| unsupported(extension.span.start, "this attribute is"))
}
