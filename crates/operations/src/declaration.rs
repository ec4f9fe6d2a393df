//! The terms in which an operation is declared. The command builds its flags and its help from them.

use std::fmt::Display;
use std::str::FromStr;

use hushgrid_algebra::{Curve, Points, Result};

use crate::settings::Settings;
use crate::{Convention, Operation, Role, Spelling, catalogue};

/// All that the fronts know of an operation.
pub struct Declaration {
    /// Its name, and its command's.
    pub name: &'static str,
    /// A summary, and perhaps more after a blank line. Without it there is no command.
    pub help: Option<&'static str>,
    /// What it computes on.
    pub subject: Subject,
    /// How its results follow from its rows.
    pub shape: Shape,
    /// Its own flags, in groups that several operations may share.
    pub flags: &'static [&'static [Flag]],
    /// Reads the settings, and gives the columns and the engine's method.
    pub(crate) make: fn(&mut Settings) -> Result<Operation>,
}

/// What an operation computes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// A curve over a prime field.
    Curve,
    /// The same, where a key file may give the curve and one of the inputs.
    CurveOrKey,
    /// Any curve, the eta curves included.
    AnyCurve,
    /// A field, which the operation's own settings name.
    Field,
    /// What a file among its own settings describes.
    File,
}

/// How an operation's results follow from its rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Each row's result depends on that row alone.
    ByRow,
    /// The same, and a cell is a list to add up, so a whole column can be made one cell.
    Sum,
    /// There are no inputs, and the setting `count` gives the number of rows.
    Counted,
    /// One verdict stands for all rows.
    Verdict,
    /// One point stands for all rows, and those of a table's parts add up to it. The operation whose
    /// name ends in `-each` gives one for each row.
    Total,
}

impl Shape {
    /// Whether rows may be gathered into batches of any size, as queues and Ray's stages do.
    pub fn is_by_row(self) -> bool {
        matches!(self, Self::ByRow | Self::Sum)
    }
}

impl Declaration {
    pub(crate) const fn new(
        name: &'static str,
        make: fn(&mut Settings) -> Result<Operation>,
        help: &'static str,
    ) -> Self {
        let (subject, shape) = (Subject::Curve, Shape::ByRow);
        Self { name, help: Some(help), subject, shape, flags: &[], make }
    }

    pub(crate) const fn on(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub(crate) const fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub(crate) const fn with(self, flags: &'static [&'static [Flag]]) -> Self {
        Self { flags, ..self }
    }

    /// Its flags, in the order of its help.
    pub fn each_flag(&self) -> impl Iterator<Item = &'static Flag> + use<> {
        self.flags.iter().copied().flatten()
    }

    /// Whether it takes the settings of signatures, and so a digest in place of a message.
    pub fn signs(&self) -> bool {
        self.each_flag().any(|flag| flag.name == "scheme")
    }

    /// The operation with these settings. A `curve` stands in for those that would name one, and
    /// `points` for a flag of [`Value::Points`].
    ///
    /// # Errors
    /// If a setting is unknown, or the settings do not go together.
    pub fn prepare(
        &self,
        curve: Option<&Curve>,
        points: Option<&Points>,
        settings: &[(&str, &str)],
    ) -> Result<Operation> {
        let mut settings = Settings::new(settings)?;
        (settings.loaded_curve, settings.points) = (curve.cloned(), points.cloned());
        let has_one_key =
            self.subject == Subject::CurveOrKey && settings.convention != Some(Convention::Jwt);
        let key = if has_one_key { settings.key()? } else { None };
        let mut operation = catalogue::make(self, &mut settings)?;
        operation.is_by_row = self.shape.is_by_row();
        settings.finish(self.name)?;
        key.into_iter().try_fold(operation, Operation::with_key)
    }
}

/// A flag of an operation's command. Unless its value says otherwise, it is the setting of its name.
pub struct Flag {
    /// Its name, without the dashes.
    pub name: &'static str,
    /// What follows it.
    pub value: Value,
    /// One line of help.
    pub help: &'static str,
    /// When it may or must be given.
    pub rule: Rule,
}

/// Says what is wrong with a flag's text.
pub type Check = fn(&str) -> std::result::Result<(), String>;

/// What follows a flag. A text that comes first is its placeholder in the help.
#[derive(Clone, Copy)]
pub enum Value {
    /// Nothing: the setting is `true`.
    Switch,
    /// Nothing, and there is no such setting: it tells the command how to run the operation.
    Mode,
    /// Text that passes a check.
    Text(&'static str, Check),
    /// A domain separation tag: any text but none.
    Tag,
    /// A whole number from 0 or 1 up to a limit.
    Number(&'static str, u32, u32),
    /// Bytes in hex.
    Hex(Spelling),
    /// One cell in hex, which stands in every row for the input of this name.
    Cell(&'static str),
    /// A file's path.
    File,
    /// A table with this column of points, which are no setting.
    Points(Role),
    /// One of these words, each with its help. It comes without the flag's name.
    Word(&'static [(&'static str, Option<&'static str>)]),
}

/// When a flag may or must be given.
#[derive(Clone, Copy)]
pub enum Rule {
    /// At will.
    Optional,
    /// At will, and the help shows this default.
    Default(&'static str),
    /// Always.
    Required,
    /// Only with that flag.
    Needs(&'static str),
    /// Never with those flags.
    Excludes(&'static [&'static str]),
    /// Exactly one flag of the group of this name is given.
    OneOf(&'static str),
}

impl Flag {
    pub(crate) const fn new(name: &'static str, value: Value, help: &'static str) -> Self {
        Self { name, value, help, rule: Rule::Optional }
    }

    pub(crate) const fn parsed<T: FromStr<Err: Display>>(
        name: &'static str,
        placeholder: &'static str,
        help: &'static str,
    ) -> Self {
        let check: Check = |text| text.parse::<T>().map(drop).map_err(|error| error.to_string());
        Self::new(name, Value::Text(placeholder, check), help)
    }

    pub(crate) const fn ruled(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }
}
