//! Initialisers, with designators and with inner braces left out.

use lang_c::ast::{self, Designator, Initializer, InitializerListItem};
use lang_c::span::Node;

use super::Checker;
use super::conversion::convert;
use super::expression::integer;
use super::literal::string_bytes;
use crate::error::{Outcome, Position, fault, unsupported};
use crate::limits;
use crate::tree::Initial;
use crate::types::Type;
use crate::words::Int;

/// Values so far, and the offset after the last byte that any of them sets.
#[derive(Default)]
struct Filling {
    values: Initial,
    end: usize,
}

impl Checker {
    /// Also gives an array of unknown length its length.
    pub(super) fn initial(
        &mut self,
        ty: &mut Type,
        initializer: &Node<Initializer>,
    ) -> Outcome<Initial> {
        let (mut filling, at) = (Filling::default(), initializer.span.start);
        match &initializer.node {
            Initializer::List(items) => return self.initial_list(ty, items),
            Initializer::Expression(value) if filling.string(ty, 0, value)? => {}
            Initializer::Expression(value) => {
                return Ok(vec![(0, convert(self.value(value)?, ty)?)]);
            }
        }
        filling.finish(ty, at)
    }

    pub(super) fn initial_list(
        &mut self,
        ty: &mut Type,
        items: &[Node<InitializerListItem>],
    ) -> Outcome<Initial> {
        let mut filling = Filling::default();
        self.fill(ty, 0, items, &mut filling)?;
        filling.finish(ty, items.first().map_or(0, |item| item.span.start))
    }

    fn fill(
        &mut self,
        whole: &Type,
        start: usize,
        items: &[Node<InitializerListItem>],
        filling: &mut Filling,
    ) -> Outcome<()> {
        // The numbers of the parts that lead to the next one to fill.
        let mut path = if whole.scalar().is_some() { Vec::new() } else { vec![0] };
        let mut full = false;
        for Node { node: item, span } in items {
            if let ([_], [], Initializer::Expression(value)) =
                (items, &*item.designation, &item.initializer.node)
                && filling.string(whole, start, value)?
            {
                break;
            }
            if !item.designation.is_empty() {
                (path, full) = (self.designated(whole, &item.designation)?, false);
            }
            let Some((mut offset, mut ty)) = follow(whole, &path).filter(|_| !full) else {
                return fault(span.start, "this value is beyond the end of the object");
            };
            offset += start;
            match &item.initializer.node {
                Initializer::List(inner) => {
                    // Braces set the whole part anew, whatever came before.
                    if offset < filling.end {
                        filling.values.retain(|(at, _)| !(offset..offset + ty.size()).contains(at));
                    }
                    self.fill(ty, offset, inner, filling)?;
                }
                Initializer::Expression(written) => {
                    let value = self.value(written)?;
                    while !filling.string(ty, offset, written)? {
                        match ty.part(0).filter(|_| value.ty != *ty) {
                            Some((_, first)) => ty = first,
                            None => {
                                filling.values.push((offset, convert(value, ty)?));
                                break;
                            }
                        }
                        path.push(0);
                    }
                }
            }
            filling.end = filling.end.max(offset + ty.size());
            full = !advance(whole, &mut path);
        }
        Ok(())
    }

    fn designated(
        &mut self,
        whole: &Type,
        designators: &[Node<Designator>],
    ) -> Outcome<Vec<usize>> {
        let mut path = Vec::new();
        for Node { node, span } in designators {
            let steps = match (node, follow(whole, &path).map(|(_, ty)| ty)) {
                (Designator::Index(index), Some(Type::Array(..))) => {
                    let index = usize::try_from(self.constant(index)?).ok();
                    index.filter(|&index| index < limits::OBJECT_BYTES).map(|index| vec![index])
                }
                (Designator::Member(name), Some(ty)) => {
                    ty.record().and_then(|record| record.path(&name.node.name))
                }
                (Designator::Range(_), _) => {
                    return unsupported(span.start, "ranges of indices are");
                }
                _ => None,
            };
            path.extend(
                steps.map_or_else(|| fault(span.start, "the object has no such part"), Ok)?,
            );
        }
        Ok(path)
    }
}

impl Filling {
    /// Fills an array of characters from a string, if they are that.
    fn string(&mut self, ty: &Type, start: usize, value: &Node<ast::Expression>) -> Outcome<bool> {
        let (Type::Array(element, len), ast::Expression::StringLiteral(text)) = (ty, &value.node)
        else {
            return Ok(false);
        };
        let Type::Int(int @ Int { bits: 8, .. }) = **element else { return Ok(false) };
        let (mut bytes, at) = (string_bytes(text)?, value.span.start);
        if *len > 0 && bytes.len() > *len + 1 {
            return fault(at, "this string is longer than its array");
        }
        bytes.resize(if *len > 0 { *len } else { bytes.len() }, 0);
        self.end = self.end.max(start + bytes.len());
        self.values
            .extend((start..).zip(bytes.into_iter().map(|byte| integer(byte.into(), int, at))));
        Ok(true)
    }

    fn finish(self, ty: &mut Type, at: Position) -> Outcome<Initial> {
        if let Type::Array(element, len @ 0) = ty {
            *len = self.end.div_ceil(element.size());
        }
        if self.end > ty.size() {
            fault(at, "the object's size is unknown")
        } else {
            Ok(self.values)
        }
    }
}

fn follow<'a>(whole: &'a Type, path: &[usize]) -> Option<(usize, &'a Type)> {
    path.iter().try_fold((0, whole), |(start, ty), &index| {
        ty.part(index).map(|(offset, part)| (start + offset, part))
    })
}

/// Moves to the next part, leaving those that are full. False if there is none.
fn advance(whole: &Type, path: &mut Vec<usize>) -> bool {
    while let Some(index) = path.pop() {
        let parent = follow(whole, path).map(|(_, ty)| ty);
        let takes_more = |ty: &Type| {
            !ty.record().is_some_and(|record| record.is_union) && ty.part(index + 1).is_some()
        };
        if parent.is_some_and(takes_more) {
            path.push(index + 1);
            return true;
        }
    }
    false
}
