//! An operation and its settings, as a value.

use std::fmt;
use std::sync::Arc;

use hushgrid_algebra::card::Work;
use hushgrid_algebra::{Column, Curve, Engine, Points, Result, Rows};
use zeroize::Zeroizing;

use crate::key::cells::KeyCells;
use crate::{Key, Role, declared, invalid};

type Run = dyn Fn(&Engine, &[Column]) -> Result<Vec<Rows>> + Send + Sync;
pub(crate) type Doubt = fn(&[Column]) -> Option<&'static str>;
/// A column's place among all that `Run` takes, and its one cell.
type KeyCell = (usize, Zeroizing<Vec<u8>>);

/// A batch operation with its curve and options. Cloning is cheap.
#[derive(Clone)]
pub struct Operation {
    inputs: Arc<[&'static str]>,
    roles: Arc<[Role]>,
    outputs: &'static [&'static str],
    run: Arc<Run>,
    work: Option<Work>,
    without_last: Option<Arc<Self>>,
    alternative: Option<Arc<Self>>,
    /// A key that stands for an input, with that input's place among all that `run` takes.
    key: Option<(usize, Role, Arc<Key>)>,
    /// The place of a column of keys that may come wrapped.
    key_cells: Option<(usize, KeyCells)>,
    doubt: Option<Doubt>,
    gives_secrets: bool,
    /// Whether each row's result depends on that row alone.
    pub(crate) is_by_row: bool,
}

impl Operation {
    /// The operation of this name. Names and settings are the command's, as in `"verify"` with
    /// `[("curve", "p256"), ("low-s", "true")]`; `docs/operations.md` lists them.
    ///
    /// # Errors
    /// If the name or a setting is unknown, or the settings do not go together.
    pub fn new(name: &str, settings: &[(&str, &str)]) -> Result<Self> {
        declared(name)?.prepare(None, None, settings)
    }

    /// The same on points that were validated once, which also give the curve. `"msm"` then takes
    /// only `scalar`, and gives a row for each vector; `"verify"` takes `signers` for `public`.
    ///
    /// # Errors
    /// As [`Operation::new`], or if the operation takes no points.
    pub fn with_points(name: &str, points: &Points, settings: &[(&str, &str)]) -> Result<Self> {
        declared(name)?.prepare(None, Some(points), settings)
    }

    /// The names of the columns that it takes, in order. Proofs of possession may leave out the
    /// last, `message`.
    pub fn inputs(&self) -> &[&'static str] {
        &self.inputs
    }

    /// The names of the columns that it gives. A check, such as `verify`, has none.
    pub fn outputs(&self) -> &[&'static str] {
        self.outputs
    }

    /// The rows of each output, or one set of bare verdicts if there is none.
    ///
    /// # Errors
    /// If the columns are too few, too many or unequal in length, or the device fails.
    pub fn run(&self, engine: &Engine, columns: &[Column]) -> Result<Vec<Rows>> {
        let form = self.taking(columns.len())?;
        let (key, mut columns) = (form.key_cell(engine)?, columns.to_vec());
        if let Some((place, cell)) = &key {
            columns.insert(*place, Column::repeated(cell));
        }
        let Some((place, keys)) = form.key_cells else { return (form.run)(engine, &columns) };
        keys.with_points(engine, columns[place], |points| {
            (form.run)(engine, &[&columns[..place], &[points], &columns[place + 1..]].concat())
        })
    }

    /// What the caller should be told before trusting the results for these columns.
    pub fn warning(&self, columns: &[Column]) -> Option<&'static str> {
        self.doubt.and_then(|doubt| doubt(columns))
    }

    /// The column that a key file adds to the caller's.
    #[doc(hidden)]
    pub fn key_cell(&self, engine: &Engine) -> Result<Option<KeyCell>> {
        let cell = |(place, role, key): &(_, _, Arc<Key>)| Ok((*place, key.cell(*role, engine)?));
        self.key.as_ref().map(cell).transpose()
    }

    /// The same operation for columns in GPU memory, if it can run there on cells of these widths.
    /// They include that of [`Self::key_cell`].
    #[doc(hidden)]
    pub fn on_card(&self, widths: &[Option<usize>]) -> Option<&Work> {
        let is_bare =
            |(place, keys): (usize, KeyCells)| widths[place].is_some_and(|n| keys.is_bare(n));
        self.work.as_ref().filter(|_| self.key_cells.is_none_or(is_bare))
    }

    /// What each input holds.
    #[doc(hidden)]
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// What to run in its place, if the last input may be left out.
    #[doc(hidden)]
    pub fn without_last(&self) -> Option<&Self> {
        self.without_last.as_deref()
    }

    /// What the command runs in its place, on a table that has other columns for its first.
    #[doc(hidden)]
    pub fn alternative(&self) -> Option<&Self> {
        self.alternative.as_deref()
    }

    /// Whether its results must be kept from other users of the machine.
    #[doc(hidden)]
    pub fn gives_secrets(&self) -> bool {
        self.gives_secrets
    }

    /// The form of it that takes this many columns. Only a message may be left out here.
    #[doc(hidden)]
    pub fn taking(&self, given: usize) -> Result<&Self> {
        match (self.inputs(), self.without_last()) {
            (inputs, _) if inputs.len() == given => Ok(self),
            ([others @ .., "message"], Some(shorter)) if others.len() == given => Ok(shorter),
            (inputs, _) => {
                invalid(format!("the inputs are [{}], but {given} came", inputs.join(", ")))
            }
        }
    }

    /// `run` is given as many columns as there are `roles`.
    pub(crate) fn of_several(
        roles: &[Role],
        outputs: &'static [&'static str],
        run: impl Fn(&Engine, &[Column]) -> Result<Vec<Rows>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            inputs: roles.iter().map(|role| role.name).collect(),
            roles: roles.into(),
            outputs,
            run: Arc::new(run),
            work: None,
            without_last: None,
            alternative: None,
            key: None,
            key_cells: None,
            doubt: None,
            gives_secrets: false,
            is_by_row: true,
        }
    }

    pub(crate) fn of(
        roles: &[Role],
        outputs: &'static [&'static str],
        run: impl Fn(&Engine, &[Column]) -> Result<Rows> + Send + Sync + 'static,
    ) -> Self {
        Self::of_several(roles, outputs, move |engine, columns| Ok(vec![run(engine, columns)?]))
    }

    pub(crate) fn or_on_card(self, work: Work) -> Self {
        Self { work: Some(work), ..self }
    }

    pub(crate) fn or_without_last(self, shorter: Self) -> Self {
        Self { without_last: Some(shorter.into()), ..self }
    }

    pub(crate) fn or_else(self, alternative: Self) -> Self {
        Self { alternative: Some(alternative.into()), ..self }
    }

    /// Lets a cell of its input `public` be a SubjectPublicKeyInfo.
    pub(crate) fn unwrapping_keys(self, curve: &Curve) -> Self {
        let place = self.roles.iter().position(|&role| role == Role::PUBLIC);
        Self { key_cells: place.zip(KeyCells::on(curve)), ..self }
    }

    /// The same without the input that this key stands for.
    pub(crate) fn with_key(self, key: Key) -> Result<Self> {
        let Some(role) = key.role_among(&self.roles) else {
            return invalid("this operation takes no key");
        };
        if role == Role::SECRET {
            key.secret()?;
        }
        let place = self.roles.iter().take_while(|&&other| other != role).count();
        let roles: Arc<[_]> = self.roles.iter().copied().filter(|&other| other != role).collect();
        Ok(Self {
            inputs: roles.iter().map(|role| role.name).collect(),
            is_by_row: self.is_by_row && !roles.is_empty(),
            roles,
            key: Some((place, role, key.into())),
            ..self
        })
    }

    pub(crate) fn doubting(self, doubt: Option<Doubt>) -> Self {
        Self { doubt, ..self }
    }

    pub(crate) fn giving_secrets(self) -> Self {
        Self { gives_secrets: true, ..self }
    }
}

impl fmt::Debug for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operation({:?} -> {:?})", self.inputs, self.outputs)
    }
}
