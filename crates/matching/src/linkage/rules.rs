//! The rules by which rows link.

use crate::keys::Key;
use crate::{Error, Result};

/// The most rules.
pub const MOST_RULES: usize = 256;
/// The most distinct pairs of a column and a kind in all rules together.
pub const MOST_FIELDS: usize = 64;

/// Alternative keys, in the order in which they are tried. Their kinds must be the peer's.
#[derive(Clone, Debug)]
pub struct Rules {
    pub(super) fields: Vec<Key>,
    /// Each rule's fields, by their indexes.
    pub(super) rules: Vec<Vec<usize>>,
    /// Whether to learn which rule linked each row. That happens only if both sides ask for it.
    pub show_rule: bool,
}

impl Rules {
    /// Each rule is one or more columns, which must all match.
    pub fn new(rules: impl IntoIterator<Item = impl IntoIterator<Item = Key>>) -> Result<Self> {
        let mut fields = Vec::new();
        let mut index = |key: Key| {
            fields.iter().position(|known| *known == key).unwrap_or_else(|| {
                fields.push(key);
                fields.len() - 1
            })
        };
        let rules = rules.into_iter().take(MOST_RULES + 1);
        let rules =
            Vec::from_iter(rules.map(|rule| Vec::from_iter(rule.into_iter().map(&mut index))));
        let refusal = if rules.is_empty() || rules.iter().any(Vec::is_empty) {
            "name at least one rule, and at least one column in each".to_owned()
        } else if rules.len() > MOST_RULES {
            format!("that makes more than the limit of {MOST_RULES} rules")
        } else if fields.len() > MOST_FIELDS {
            format!("the rules may use at most {MOST_FIELDS} columns and kinds")
        } else {
            return Ok(Self { fields, rules, show_rule: false });
        };
        Err(Error::Input(refusal))
    }

    /// A rule for each choice of `agree` of the fields. Choices of earlier fields come first.
    pub fn agreeing(agree: usize, fields: &[Key]) -> Result<Self> {
        if !(1..=fields.len()).contains(&agree) {
            let most = fields.len();
            return Err(Error::Input(format!(
                "--agree is from 1 to the number of --fields, {most}"
            )));
        }
        if let Some(twice) = (1..fields.len()).find(|&at| fields[..at].contains(&fields[at])) {
            return Err(Error::Input(format!("--fields names {} twice", fields[twice])));
        }
        let next = |choice: &Vec<usize>| {
            let place = (0..agree).rfind(|&place| choice[place] < fields.len() - agree + place)?;
            Some(choice[..place].iter().copied().chain(choice[place] + 1..).take(agree).collect())
        };
        let choices = std::iter::successors(Some(Vec::from_iter(0..agree)), next);
        Self::new(choices.map(|choice| choice.into_iter().map(|field| fields[field].clone())))
    }

    /// The same rules for a table with other names: one for each column, in the order in which
    /// the rules first name them.
    pub(super) fn renamed(&self, names: &[String]) -> Result<Self> {
        let mut columns = Vec::new();
        for Key { column, .. } in &self.fields {
            columns.extend(Some(column).filter(|column| !columns.contains(column)));
        }
        if names.len() != columns.len() {
            return Err(Error::Input(format!(
                "--with-key needs a name for each of the rules' columns, in this order: {columns:?}"
            )));
        }
        let rename = |key: &Key| {
            let place = columns.iter().position(|&column| *column == key.column);
            let name = &names[place.expect("every column is listed")];
            // A kind may be repeated, as in psi, but it is the rule's that holds.
            Key::new(name.parse().map_or(name.clone(), |key: Key| key.column), key.kind)
        };
        Ok(Self { fields: self.fields.iter().map(rename).collect(), ..self.clone() })
    }

    /// A rule as it is typed.
    pub(super) fn spelled(&self, rule: usize) -> String {
        Vec::from_iter(self.rules[rule].iter().map(|&field| self.fields[field].to_string()))
            .join(" ")
    }

    /// What the peer must agree with. Column names stay private.
    pub(super) fn kinds(&self) -> Vec<String> {
        let kinds = |rule: &Vec<usize>| {
            Vec::from_iter(rule.iter().map(|&field| self.fields[field].kind.to_string())).join(" ")
        };
        self.rules.iter().map(kinds).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_come_in_order_and_stop_at_the_limit() {
        let fields = |count| Vec::from_iter((0..count).map(|n| format!("c{n}").parse().unwrap()));
        let rules = Rules::agreeing(2, &fields(4)).unwrap();
        let spelled = Vec::from_iter((0..rules.rules.len()).map(|rule| rules.spelled(rule)));
        assert_eq!(spelled, ["c0 c1", "c0 c2", "c0 c3", "c1 c2", "c1 c3", "c2 c3"]);
        assert_eq!(Rules::agreeing(5, &fields(10)).unwrap().rules.len(), 252);
        for (agree, count) in [(0, 3), (4, 3), (4, 11), (30, 60)] {
            assert!(Rules::agreeing(agree, &fields(count)).is_err());
        }
    }
}
