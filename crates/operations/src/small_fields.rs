//! The operations on fields of characteristic 2 and 3, and on the η_T curves.

use hushgrid_algebra::{Column, Engine, Result, Rows};
use hushgrid_small_fields::{Basis, BinaryField, EtaCurve, TernaryField};

use crate::catalogue::RESULT;
use crate::settings::{Settings, hyphenated};
use crate::{Operation, invalid};

type Method<T> = fn(&T, &Engine, &[Column]) -> Result<Rows>;
type Choice<T> = (&'static [&'static str], Method<T>);

fn bound<T: Send + Sync + 'static>(subject: T, (inputs, method): Choice<T>) -> Operation {
    Operation::of(inputs, RESULT, move |engine, c| method(&subject, engine, c))
}

pub(crate) fn binary(name: &str, settings: &mut Settings) -> Result<Operation> {
    let name = hyphenated(name);
    let basis = match &*name {
        "to-reordered" => Basis::Normal,
        "to-normal" => Basis::Reordered,
        _ => settings.optional("basis")?.unwrap_or_default(),
    };
    let choice: Choice<BinaryField> = match &*name {
        "add" | "sub" => (&["a", "b"], |field, engine, c| field.add(engine, c[0], c[1])),
        "mul" => (&["a", "b"], |field, engine, c| field.mul(engine, c[0], c[1])),
        "sqr" => (&["a"], |field, engine, c| field.square(engine, c[0])),
        "inv" => (&["a"], |field, engine, c| field.invert(engine, c[0])),
        "to-reordered" | "to-normal" => {
            (&["a"], |field, engine, c| field.to_other_basis(engine, c[0]))
        }
        _ => {
            let known = "add, sub, mul, sqr, inv, to-reordered and to-normal";
            return invalid(format!("a binary field has {known}, not {name:?}"));
        }
    };
    Ok(bound(BinaryField::new(settings.value("binary")?, basis)?, choice))
}

pub(crate) fn ternary(name: &str, settings: &mut Settings) -> Result<Operation> {
    let choice: Choice<TernaryField> = match name {
        "add" => (&["a", "b"], |field, engine, c| field.add(engine, c[0], c[1])),
        "sub" => (&["a", "b"], |field, engine, c| field.sub(engine, c[0], c[1])),
        "mul" => (&["a", "b"], |field, engine, c| field.mul(engine, c[0], c[1])),
        "sqr" => (&["a"], |field, engine, c| field.square(engine, c[0])),
        "cube" => (&["a"], |field, engine, c| field.cube(engine, c[0])),
        "inv" => (&["a"], |field, engine, c| field.invert(engine, c[0])),
        _ => {
            let known = "add, sub, mul, sqr, cube and inv";
            return invalid(format!("a ternary field has {known}, not {name:?}"));
        }
    };
    Ok(bound(TernaryField::new(settings.value("ternary")?)?, choice))
}

pub(crate) fn on_eta_curve(name: &str, settings: &mut Settings) -> Result<Operation> {
    let curve = EtaCurve::lookup(&settings.value::<String>("curve")?, settings.strength()?)?;
    let choice: Choice<EtaCurve> = match name {
        "add" => (&["p", "q"], |curve, engine, c| curve.add(engine, c[0], c[1])),
        "mul" => (&["scalar", "point"], |curve, engine, c| curve.mul(engine, c[0], c[1])),
        "mul-generator" => (&["scalar"], |curve, engine, c| {
            curve.mul(engine, c[0], Column::repeated(curve.generator()))
        }),
        "pairing" => (&["g1", "g2"], |curve, engine, c| curve.pairing(engine, c[0], c[1])),
        _ => return invalid(format!("{} has add, mul and pairing, not {name}", curve.name())),
    };
    Ok(bound(curve, choice))
}
