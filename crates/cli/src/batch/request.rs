//! From a batch command's flags to its operation and its inputs.

use super::BatchCommand;
use super::input::{Input, InputArgs, Table};
use super::notation::Notation;
use super::spelling::{MESSAGE_HEX, parse_flag, to_hex};
use crate::args::{AnyCurve, CurveArgs, KeyedCurveArgs};
use crate::context::Context;
use crate::outcome::{Failure, Result};
use clap::{ArgMatches, FromArgMatches};
use hushgrid::{Curve, Engine, Operation, Points};
use hushgrid_operations::declaration::{Declaration, Rule, Subject, Value};
use hushgrid_operations::{Convention, Key, Role, Spelling};
use std::path::PathBuf;
use zeroize::Zeroizing;

pub struct Request<'a> {
    declared: &'a Declaration,
    given: &'a ArgMatches,
    engine: &'a Engine,
    /// `None` for a field or an eta curve, which the settings name.
    pub curve: Option<Curve>,
    key: Option<Key>,
    /// Those of a second table, once it is read.
    pub points: Option<Points>,
    settings: Vec<(&'static str, String)>,
}

impl<'a> Request<'a> {
    pub fn new(command: &'a BatchCommand, context: &'a Context) -> Result<Self> {
        let (BatchCommand { declared, given }, engine) = (command, &context.engine);
        let mut request = Self {
            declared,
            given,
            engine,
            curve: None,
            key: None,
            points: None,
            settings: vec![],
        };
        let convention = request.text("profile").and_then(|name| name.parse().ok());
        let implied = convention.and_then(Convention::curve);
        match declared.subject {
            // The operation reads the keys, which may be on several curves.
            Subject::Curve | Subject::CurveOrKey if convention == Some(Convention::Jwt) => {
                request.curve = request.args::<CurveArgs>()?.given()?;
                for (flag, setting) in [("key", "key"), ("password_file", "password-file")] {
                    request.settings.extend(request.text(flag).map(|path| (setting, path.into())));
                }
            }
            Subject::Curve => request.curve = Some(request.args::<CurveArgs>()?.load_or(implied)?),
            Subject::CurveOrKey => {
                let (curve, key) = request.args::<KeyedCurveArgs>()?.load(implied)?;
                (request.curve, request.key) = (Some(curve), key);
            }
            Subject::AnyCurve => match request.args::<CurveArgs>()?.load_any()? {
                AnyCurve::Prime(curve) => request.curve = Some(curve),
                AnyCurve::Eta(curve) => {
                    request.settings =
                        vec![("curve", curve.name().into()), ("insecure", "true".into())];
                }
            },
            Subject::Field => request.check_field()?,
            Subject::File => {}
        }
        for flag in declared.each_flag() {
            let value = match (flag.value, request.text(flag.name)) {
                (Value::Mode | Value::Cell(_) | Value::Points(_), _) | (_, None) => continue,
                (Value::Hex(spelling), Some(text)) => {
                    to_hex(&parse_flag(spelling, flag.name, text)?)
                }
                (_, Some(text)) => text.into(),
            };
            request.settings.push((flag.name, value));
        }
        Ok(request)
    }

    pub fn args<T: FromArgMatches>(&self) -> Result<T> {
        T::from_arg_matches(self.given).map_err(|error| Failure::input(error.to_string()))
    }

    /// A flag's value as it was typed, or its default.
    pub fn text(&self, flag: &str) -> Option<&'a str> {
        self.given.try_get_raw(flag).ok()??.next()?.to_str()
    }

    /// The operation, with these settings in place of the flags of their names.
    pub fn prepare(&self, replaced: &[(&str, &str)]) -> Result<Operation> {
        let kept =
            self.settings.iter().filter(|(name, _)| replaced.iter().all(|new| new.0 != *name));
        let settings = kept.map(|(name, value)| (*name, &**value)).chain(replaced.iter().copied());
        Ok(self.declared.prepare(
            self.curve.as_ref(),
            self.points.as_ref(),
            &Vec::from_iter(settings),
        )?)
    }

    fn points_flag(&self) -> Option<(Role, &'a PathBuf)> {
        self.declared.each_flag().find_map(|flag| match flag.value {
            Value::Points(role) => Some((role, self.given.get_one(flag.name)?)),
            _ => None,
        })
    }

    /// Opens the second table, if a flag names one, and gives its column of points.
    pub fn open_points(&self) -> Result<Option<(Role, Table)>> {
        let open = |(role, file): (Role, &PathBuf)| {
            let args = self.args::<InputArgs>()?.only_for(role, file);
            Ok((role, args.open(vec![Input::OneOf(vec![role])])?))
        };
        self.points_flag().map(open).transpose()
    }

    /// Opens the table, and gives the form of the operation that suits the columns found in it.
    pub fn open(&self) -> Result<(Operation, Table)> {
        let (mut operation, mut args) = (self.prepare(&[])?, self.args::<InputArgs>()?);
        let mut inputs = self.inputs(&operation, args.has_file())?;
        if let Some((role, _)) = self.points_flag() {
            args = args.not_for(role);
            inputs.retain(|input| !matches!(input, Input::OneOf(roles) if *roles == [role]));
        }
        let instead = operation.alternative().map(|other| {
            let own = |role: &Role| operation.roles().contains(role);
            (other.clone(), Vec::from_iter(other.roles().iter().copied().filter(|role| !own(role))))
        });
        if let Some((_, roles)) = &instead {
            inputs[0] = Input::OneOf(vec![operation.roles()[0], roles[0]]);
            inputs.extend(roles[1..].iter().map(|&role| Input::AtMostOneOf(vec![role])));
        }
        let mut table = args.open(inputs)?;
        match instead {
            Some((other, roles)) if table.layout.has(roles[0]) => {
                if let Some(lacking) = roles.iter().find(|&&role| !table.layout.has(role)) {
                    return Err(Failure::input(format!("there is no column {:?}", lacking.name)));
                }
                operation = other;
            }
            Some((_, roles)) => table.layout.columns.retain(|found| !roles.contains(&found.role)),
            None => {}
        }
        for source in &mut table.layout.columns {
            if source.notation == Some(Notation::Decimal) {
                source.notation = Some(self.decimal_for(source.role)?);
            }
        }
        let has = |role: &Role| table.layout.has(*role);
        let operation = match (operation.without_last(), operation.roles()) {
            _ if has(&Role::DIGEST) => self.prepare(&[("digest", "true")])?,
            (Some(shorter), [.., last]) if !has(last) && !has(&MESSAGE_HEX) => shorter.clone(),
            _ if self.text("vartime") == Some("true") && self.curve.is_some() => {
                let scalar = self.fixed(operation.roles()[0], &operation)?.unwrap_or_default();
                self.prepare(&[("vartime-scalar", &to_hex(&scalar))])?
            }
            _ => operation,
        };
        Ok((operation, table))
    }

    /// A number does not say how many bytes it has, or in which order, so only numbers are decimal.
    fn decimal_for(&self, role: Role) -> Result<Notation> {
        let spelling = match (role, &self.curve) {
            (Role::SECRET, Some(curve)) if !matches!(curve.name(), "ed25519" | "x25519") => {
                Role::scalar(curve).spelling
            }
            _ => role.spelling,
        };
        match spelling {
            Spelling::Scalar | Spelling::Number => Ok(Notation::Decimal),
            Spelling::LittleEndian => Ok(Notation::LittleEndianDecimal),
            Spelling::Bytes | Spelling::AnyBytes | Spelling::Text | Spelling::Indices => {
                Err(Failure::input(format!(
                    "--as: {} holds bytes and not a number, so it cannot be decimal",
                    role.name
                )))
            }
        }
    }

    fn inputs(&self, operation: &Operation, has_file: bool) -> Result<Vec<Input>> {
        for flag in self.declared.each_flag().filter(|flag| self.text(flag.name).is_some()) {
            if let Value::Cell(input) = flag.value
                && !operation.inputs().contains(&input)
            {
                let name = flag.name;
                return Err(Failure::input(format!(
                    "--{name} gives {input}, which this operation does not take"
                )));
            }
        }
        let mut inputs: Vec<Input> = Vec::new();
        for (index, &role) in operation.roles().iter().enumerate() {
            let forms = match role {
                Role::MESSAGE if self.declared.signs() => vec![role, MESSAGE_HEX, Role::DIGEST],
                Role::MESSAGE => vec![role, MESSAGE_HEX],
                _ => vec![role],
            };
            let may_lack =
                index + 1 == operation.roles().len() && operation.without_last().is_some();
            // If flags give the other inputs, a table can only be there for this one.
            let is_all_that_is_left = has_file && inputs.iter().all(Input::is_fixed);
            inputs.push(match self.fixed(role, operation)? {
                Some(value) => Input::Fixed(role, value),
                None if may_lack && !is_all_that_is_left => Input::AtMostOneOf(forms),
                None => Input::OneOf(forms),
            });
        }
        Ok(inputs)
    }

    /// The one value for all rows that `--key` or another flag gives an input.
    fn fixed(&self, role: Role, operation: &Operation) -> Result<Option<Zeroizing<Vec<u8>>>> {
        if let Some(key) = &self.key
            && key.role_among(operation.roles()) == Some(role)
        {
            return Ok(Some(key.cell(role, self.engine)?));
        }
        let mut flags = self.declared.each_flag();
        let flag =
            flags.find(|flag| matches!(flag.value, Value::Cell(input) if input == role.name));
        let given = flag.and_then(|flag| Some((flag.name, self.text(flag.name)?)));
        given.map(|(flag, text)| parse_flag(role.spelling, flag, text)).transpose()
    }

    /// Puts in terms of flags what the operation would refuse in terms of settings.
    fn check_field(&self) -> Result<()> {
        let operation = self.text("operation").unwrap_or_default();
        let mut kinds =
            self.declared.each_flag().filter(|flag| matches!(flag.rule, Rule::OneOf(_)));
        let kind = kinds.find(|flag| self.text(flag.name).is_some()).map_or("", |flag| flag.name);
        match (operation, kind) {
            ("pow" | "sqrt", "binary" | "ternary")
            | ("cube", "modulus" | "binary")
            | ("to-reordered" | "to-normal", "modulus" | "ternary") => {
                Err(Failure::input(format!("`field {operation}` is not offered with --{kind}")))
            }
            ("to-reordered" | "to-normal", _) if self.text("basis").is_some() => {
                Err(Failure::input("a conversion names its bases itself; leave out --basis"))
            }
            _ => Ok(()),
        }
    }
}
