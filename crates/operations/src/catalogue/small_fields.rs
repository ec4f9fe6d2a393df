//! The operations on fields of characteristic 2 and 3, and on the η_T curves.

use hushgrid_algebra::{Column, Engine, Result, Rows};
use hushgrid_small_fields::{Basis, BinaryField, EtaCurve, TernaryField};

use super::RESULT;
use super::fields::{A, A_AND_B};
use super::pairings::PAIRS;
use super::points::{POINT, TERMS};
use crate::settings::{Settings, hyphenated};
use crate::{Operation, Role, invalid};

type Method<T> = fn(&T, &Engine, &[Column]) -> Result<Rows>;
type Choice<T> = (&'static [Role], Method<T>);

fn bound<T: Send + Sync + 'static>(subject: T, (inputs, method): Choice<T>) -> Operation {
    Operation::of(inputs, RESULT, move |engine, c| method(&subject, engine, c))
}

pub(super) fn binary(name: &str, settings: &mut Settings) -> Result<Operation> {
    let name = hyphenated(name);
    let basis = match &*name {
        "to-reordered" => Basis::Normal,
        "to-normal" => Basis::Reordered,
        _ => settings.optional("basis")?.unwrap_or_default(),
    };
    let choice: Choice<BinaryField> = match &*name {
        "add" | "sub" => (A_AND_B, |field, engine, c| field.add(engine, c[0], c[1])),
        "mul" => (A_AND_B, |field, engine, c| field.mul(engine, c[0], c[1])),
        "sqr" => (A, |field, engine, c| field.square(engine, c[0])),
        "inv" => (A, |field, engine, c| field.invert(engine, c[0])),
        "to-reordered" | "to-normal" => (A, |field, engine, c| field.to_other_basis(engine, c[0])),
        _ => {
            let known = "add, sub, mul, sqr, inv, to-reordered and to-normal";
            return invalid(format!("a binary field has {known}, not {name:?}"));
        }
    };
    Ok(bound(BinaryField::new(settings.value("binary")?, basis)?, choice))
}

pub(super) fn ternary(name: &str, settings: &mut Settings) -> Result<Operation> {
    let choice: Choice<TernaryField> = match name {
        "add" => (A_AND_B, |field, engine, c| field.add(engine, c[0], c[1])),
        "sub" => (A_AND_B, |field, engine, c| field.sub(engine, c[0], c[1])),
        "mul" => (A_AND_B, |field, engine, c| field.mul(engine, c[0], c[1])),
        "sqr" => (A, |field, engine, c| field.square(engine, c[0])),
        "cube" => (A, |field, engine, c| field.cube(engine, c[0])),
        "inv" => (A, |field, engine, c| field.invert(engine, c[0])),
        _ => {
            let known = "add, sub, mul, sqr, cube and inv";
            return invalid(format!("a ternary field has {known}, not {name:?}"));
        }
    };
    Ok(bound(TernaryField::new(settings.value("ternary")?)?, choice))
}

pub(super) fn on_eta_curve(name: &str, settings: &mut Settings) -> Result<Operation> {
    let curve = EtaCurve::lookup(&settings.value::<String>("curve")?, settings.strength()?)?;
    let times_generator: Choice<EtaCurve> = (&[Role::BIG_ENDIAN_SCALAR], |curve, engine, c| {
        curve.mul(engine, c[0], Column::repeated(curve.generator()))
    });
    let choice: Choice<EtaCurve> = match name {
        "add" => (&TERMS, |curve, engine, c| curve.add(engine, c[0], c[1])),
        "mul" => {
            (&[Role::BIG_ENDIAN_SCALAR, POINT], |curve, engine, c| curve.mul(engine, c[0], c[1]))
        }
        "mul-generator" => times_generator,
        "pairing" if settings.optional("pairs")?.unwrap_or(1) != 1 => {
            return invalid(format!("{} takes one pair a row; leave out --pairs", curve.name()));
        }
        "pairing" => (&PAIRS[0], |curve, engine, c| curve.pairing(engine, c[0], c[1])),
        _ => return invalid(format!("{} has add, mul and pairing, not {name}", curve.name())),
    };
    let operation = bound(curve.clone(), choice);
    Ok(if name == "mul" {
        operation.or_without_last(bound(curve, times_generator))
    } else {
        operation
    })
}
