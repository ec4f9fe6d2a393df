//! Statements.

use std::collections::HashSet;

use lang_c::ast::{self, BlockItem, ForInitializer, ForStatement, Label, SwitchStatement};
use lang_c::span::Node;

use super::Checker;
use super::conversion::convert;
use super::expression::integer;
use crate::error::{Outcome, Position, fault, unsupported};
use crate::limits;
use crate::tree::{Case, Expression, Loop, Statement};
use crate::types::Type;
use crate::words::Int;

const NOTHING: Statement = Statement::Block(Vec::new());

impl Checker {
    pub(super) fn statement(&mut self, written: &Node<ast::Statement>) -> Outcome<Statement> {
        use ast::Statement as S;
        let at = written.span.start;
        match &written.node {
            S::Compound(items) => self.scoped(|this| this.block(items)),
            S::Expression(None) => Ok(NOTHING),
            S::Expression(Some(value)) => self.value(value).map(Statement::Expression),
            S::If(Node { node: choice, .. }) => Ok(Statement::If(
                self.condition(&choice.condition)?,
                self.statement(&choice.then_statement)?.into(),
                choice.else_statement.as_ref().map_or(Ok(NOTHING), |x| self.statement(x))?.into(),
            )),
            S::While(Node { node, .. }) => {
                self.repetition(at, Some(&node.expression), true, &node.statement, None)
            }
            S::DoWhile(Node { node, .. }) => {
                self.repetition(at, Some(&node.expression), false, &node.statement, None)
            }
            S::For(header) => self.scoped(|this| this.for_loop(&header.node, at)),
            S::Switch(switch) => self.scoped(|this| this.switch(&switch.node)),
            S::Break if self.loops + self.switches > 0 => Ok(Statement::Break),
            S::Continue if self.loops > 0 => Ok(Statement::Continue),
            S::Break | S::Continue => fault(at, "this is not within a loop"),
            S::Return(value) => {
                let ty = self.result.clone().unwrap_or(Type::Void);
                let value = value.as_ref().map(|value| convert(self.value(value)?, &ty));
                value.transpose().map(Statement::Return)
            }
            S::Labeled(labeled) => match labeled.node.label.node {
                Label::Identifier(_) => self.statement(&labeled.node.statement),
                _ => fault(at, "a case must stand directly in the block of its switch"),
            },
            S::Goto(name) => match self.labels.iter().rfind(|(own, _)| *own == name.node.name) {
                Some(&(_, label)) => Ok(Statement::Goto(label)),
                None => fault(
                    at,
                    "goto may only jump forward, to a label in a block around it; write a loop or an `if`",
                ),
            },
            S::Asm(_) => unsupported(at, "assembly is"),
        }
    }

    /// All that comes before a label is wrapped up, so that `goto` leaves it as `break` does a loop.
    fn block(&mut self, items: &[Node<BlockItem>]) -> Outcome<Statement> {
        let labels_of = |item: &Node<BlockItem>| {
            let (mut labels, BlockItem::Statement(first)) = (Vec::new(), &item.node) else {
                return Vec::new();
            };
            let mut statement = first;
            while let ast::Statement::Labeled(Node { node: labeled, span }) = &statement.node {
                if let Label::Identifier(name) = &labeled.label.node {
                    labels.push((name.node.name.clone(), span.start));
                }
                statement = &labeled.statement;
            }
            labels
        };
        let outer = self.labels.len();
        self.labels.extend(items.iter().flat_map(labels_of).rev());
        if self.labels.len() - outer > limits::LABELS {
            let cause = format!("a block may have {} labels at most", limits::LABELS);
            return fault(items[0].span.start, cause);
        }
        let mut statements = Vec::new();
        for item in items {
            for (_, label) in labels_of(item) {
                self.labels.pop();
                statements = vec![Statement::Before(label, statements)];
            }
            statements.extend(self.item(item)?);
        }
        Ok(Statement::Block(statements))
    }

    fn item(&mut self, item: &Node<BlockItem>) -> Outcome<Vec<Statement>> {
        match &item.node {
            BlockItem::Declaration(declaration) => self.declaration(declaration),
            BlockItem::StaticAssert(assertion) => {
                self.static_assert(assertion).map(|()| Vec::new())
            }
            BlockItem::Statement(statement) => Ok(vec![self.statement(statement)?]),
        }
    }

    fn for_loop(&mut self, header: &ForStatement, at: Position) -> Outcome<Statement> {
        let mut block = match &header.initializer.node {
            ForInitializer::Empty => Vec::new(),
            ForInitializer::Expression(value) => vec![Statement::Expression(self.value(value)?)],
            ForInitializer::Declaration(declaration) => self.declaration(declaration)?,
            ForInitializer::StaticAssert(assertion) => {
                self.static_assert(assertion).map(|()| Vec::new())?
            }
        };
        let step = header.step.as_ref().map(|step| self.value(step)).transpose()?;
        block.push(self.repetition(
            at,
            header.condition.as_deref(),
            true,
            &header.statement,
            step,
        )?);
        Ok(Statement::Block(block))
    }

    fn repetition(
        &mut self,
        at: Position,
        condition: Option<&Node<ast::Expression>>,
        tests_first: bool,
        body: &Node<ast::Statement>,
        step: Option<Expression>,
    ) -> Outcome<Statement> {
        let condition = condition.map_or(Ok(integer(1, Int::BOOL, at)), |x| self.condition(x))?;
        self.loops += 1;
        let body = self.statement(body)?;
        self.loops -= 1;
        Ok(Statement::Loop(Box::new(Loop { at, condition, tests_first, body, step })))
    }

    fn switch(&mut self, switch: &SwitchStatement) -> Outcome<Statement> {
        let subject = self.value(&switch.expression)?;
        let Type::Int(int) = subject.ty else {
            return fault(subject.at, "a switch needs an integer");
        };
        let (mut cases, mut body, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let alone;
        let items = match &switch.statement.node {
            ast::Statement::Compound(items) => items,
            _ => {
                alone = vec![Node::new(
                    BlockItem::Statement(Node::clone(&switch.statement)),
                    switch.statement.span,
                )];
                &alone
            }
        };
        self.switches += 1;
        for item in items {
            let BlockItem::Statement(first) = &item.node else {
                body.extend(self.item(item)?);
                continue;
            };
            let mut statement = first;
            while let ast::Statement::Labeled(Node { node: labeled, span }) = &statement.node {
                statement = &labeled.statement;
                let value = match &labeled.label.node {
                    Label::Case(value) => Some(int.promoted().wrap(self.constant(value)?)),
                    Label::Default => None,
                    Label::Identifier(_) => continue,
                    Label::CaseRange(_) => return unsupported(span.start, "ranges of cases are"),
                };
                if !seen.insert(value) {
                    return fault(span.start, "this case occurs twice");
                }
                cases.push(Case { value, start: body.len() });
            }
            body.push(self.statement(statement)?);
        }
        self.switches -= 1;
        Ok(Statement::Switch(subject, cases, body))
    }
}
