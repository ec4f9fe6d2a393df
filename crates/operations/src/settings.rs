//! Settings as pairs of texts. One that no operation reads is an error, never ignored.

use std::fmt::Display;
use std::str::FromStr;

use hushgrid_algebra::card::Signing;
use hushgrid_algebra::{Curve, Error, Group, Result, SignatureOptions, Strength};

use crate::invalid;

pub(crate) struct Settings<'a> {
    unread: Vec<(String, &'a str)>,
    /// The curve, where the caller has read it from a file.
    pub loaded_curve: Option<Curve>,
}

/// Names are the same with hyphens or with underscores.
pub(crate) fn hyphenated(name: &str) -> String {
    name.replace('_', "-")
}

fn required<T>(name: &str, value: Option<T>) -> Result<T> {
    value.map_or_else(|| invalid(format!("the setting {name} is missing")), Ok)
}

impl<'a> Settings<'a> {
    pub fn new(pairs: &[(&str, &'a str)]) -> Result<Self> {
        let mut settings = Vec::new();
        for &(name, value) in pairs {
            let name = hyphenated(name);
            if settings.iter().any(|(known, _)| *known == name) {
                return invalid(format!("the setting {name} is given twice"));
            }
            settings.push((name, value));
        }
        Ok(Self { unread: settings, loaded_curve: None })
    }

    pub fn finish(self, operation: &str) -> Result<()> {
        match self.unread.first() {
            Some((name, _)) => invalid(format!("{operation} does not take the setting {name}")),
            None => Ok(()),
        }
    }

    pub fn text(&mut self, name: &str) -> Option<&'a str> {
        let index = self.unread.iter().position(|(known, _)| known == name)?;
        Some(self.unread.remove(index).1)
    }

    pub fn optional<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>> {
        let parsed = self.text(name).map(str::parse).transpose();
        parsed.map_err(|error| Error::InvalidArgument(format!("{name}: {error}")))
    }

    pub fn value<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<T> {
        required(name, self.optional(name)?)
    }

    pub fn flag(&mut self, name: &str) -> Result<bool> {
        Ok(self.optional(name)?.unwrap_or(false))
    }

    pub fn hex(&mut self, name: &str) -> Result<Vec<u8>> {
        let text: String = self.value(name)?;
        let digits = text.strip_prefix("0x").unwrap_or(&text);
        hex::decode(digits).or_else(|error| invalid(format!("{name} is not hex: {error}")))
    }

    /// A big-endian number, which may have an odd count of digits.
    pub fn number(&mut self, name: &str) -> Result<Vec<u8>> {
        let digits = required(name, self.text(name))?.trim_start_matches("0x");
        Settings::new(&[(name, &("0".repeat(digits.len() % 2) + digits))])?.hex(name)
    }

    /// Bytes that are given as text under `name`, or as hex under `name-hex`.
    pub fn bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let as_hex = format!("{name}-hex");
        match self.text(name) {
            Some(text) => Ok(Some(text.into())),
            None if self.has(&as_hex) => self.hex(&as_hex).map(Some),
            None => Ok(None),
        }
    }

    /// A setting's text, which stays to be read.
    pub fn peek(&self, name: &str) -> Option<&'a str> {
        self.unread.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.peek(name).is_some()
    }

    pub fn strength(&mut self) -> Result<Strength> {
        Ok(if self.flag("insecure")? { Strength::AllowInsecure } else { Strength::Secure })
    }

    pub fn curve(&mut self) -> Result<Curve> {
        if let Some(curve) = self.loaded_curve.take() {
            return Ok(curve);
        }
        let strength = self.strength()?;
        let curve = match self.text("curve-toml") {
            Some(text) => Curve::from_toml(text, strength),
            None => Curve::lookup(required("curve", self.text("curve"))?, strength),
        }?;
        let curve = curve.group(self.optional("group")?.unwrap_or(Group::G1))?;
        Ok(if self.flag("uncompressed")? { curve.uncompressed() } else { curve })
    }

    pub fn signing(&mut self) -> Result<Signing> {
        fn set<T>(
            options: SignatureOptions,
            value: Option<T>,
            setter: impl FnOnce(SignatureOptions, T) -> SignatureOptions,
        ) -> SignatureOptions {
            match value {
                Some(value) => setter(options, value),
                None => options,
            }
        }
        let mut options = SignatureOptions::new().low_s(self.flag("low-s")?);
        options = set(options, self.optional("profile")?, SignatureOptions::profile);
        options = set(options, self.optional("scheme")?, SignatureOptions::scheme);
        options = set(options, self.optional("hash")?, SignatureOptions::hash);
        options = set(options, self.optional("format")?, SignatureOptions::format);
        options = set(options, self.optional("suite")?, SignatureOptions::suite);
        options = set(options, self.bytes("id")?.as_deref(), SignatureOptions::id);
        options = set(options, self.bytes("dst")?.as_deref(), SignatureOptions::domain_tag);
        Ok(Signing(self.curve()?, options, self.flag("digest")?))
    }
}
