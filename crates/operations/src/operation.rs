//! An operation and its settings, as a value.

use std::fmt;
use std::sync::Arc;

use hushgrid_algebra::card::Work;
use hushgrid_algebra::{Column, Engine, Result, Rows};

use crate::{Role, declared, invalid};

type Run = dyn Fn(&Engine, &[Column]) -> Result<Vec<Rows>> + Send + Sync;

/// A batch operation with its curve and options. Cloning is cheap.
#[derive(Clone)]
pub struct Operation {
    inputs: Arc<[&'static str]>,
    roles: Arc<[Role]>,
    outputs: &'static [&'static str],
    run: Arc<Run>,
    work: Option<Work>,
    without_last: Option<Arc<Self>>,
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
        declared(name)?.prepare(None, settings)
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
        (self.taking(columns.len())?.run)(engine, columns)
    }

    /// The same operation for columns in GPU memory, if it can run there.
    #[doc(hidden)]
    pub fn on_card(&self) -> Option<&Work> {
        self.work.as_ref()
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

    pub(crate) fn giving_secrets(self) -> Self {
        Self { gives_secrets: true, ..self }
    }
}

impl fmt::Debug for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operation({:?} -> {:?})", self.inputs, self.outputs)
    }
}
