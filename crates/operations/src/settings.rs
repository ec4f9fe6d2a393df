//! Settings as pairs of texts. One that no operation reads is an error, never ignored.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use hushgrid_algebra::card::Signing;
use hushgrid_algebra::{Curve, Error, Group, Points, Profile, Result, SignatureOptions, Strength};

use crate::small_file::KEY_BYTES;
use crate::{Convention, Key, KeyOptions, SmallFile, invalid};

pub(crate) struct Settings<'a> {
    unread: Vec<(String, &'a str)>,
    /// The curve, where the caller has read it from a file.
    pub loaded_curve: Option<Curve>,
    /// Validated points, until an operation takes them.
    pub points: Option<Points>,
    /// The setting `profile`, which stays known once it is read.
    pub convention: Option<Convention>,
}

/// Names are the same with hyphens or with underscores.
pub(crate) fn hyphenated(name: &str) -> String {
    name.replace('_', "-")
}

/// The curve that these settings name.
pub fn curve_of(settings: &[(&str, &str)]) -> Result<Curve> {
    let mut settings = Settings::new(settings)?;
    let curve = settings.curve()?;
    settings.finish("a set of points").map(|()| curve)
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
        let profile = settings.iter().find(|(name, _)| name == "profile");
        let convention = profile.and_then(|(_, value)| value.parse().ok());
        Ok(Self { unread: settings, loaded_curve: None, points: None, convention })
    }

    pub fn finish(self, operation: &str) -> Result<()> {
        match self.unread.first() {
            Some((name, _)) => invalid(format!("{operation} does not take the setting {name}")),
            None if self.points.is_some() => invalid(format!("{operation} takes no points here")),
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

    /// A file that is given by its path under `name`, or by its bytes in hex under `name-hex`.
    pub fn file(&mut self, name: &str, most: usize) -> Result<Option<SmallFile>> {
        match self.text(name) {
            Some(path) => SmallFile::open(Path::new(path), most).map(Some),
            None => self.bytes(name)?.map(|bytes| SmallFile::of(name, bytes, most)).transpose(),
        }
    }

    pub fn required_file(&mut self, name: &str, most: usize) -> Result<SmallFile> {
        required(name, self.file(name, most)?)
    }

    /// Reads `file` as keys, with the settings that bear on that.
    pub fn read_keys<T>(
        &mut self,
        file: &SmallFile,
        read: impl FnOnce(&SmallFile, KeyOptions) -> Result<T>,
    ) -> Result<T> {
        let (strength, password) = (self.strength()?, self.file("password-file", KEY_BYTES)?);
        let curve = self.named_curve(strength)?;
        read(file, KeyOptions { curve: curve.as_ref(), strength, password: password.as_ref() })
    }

    /// The one key for all rows, whose curve is then the operation's.
    pub fn key(&mut self) -> Result<Option<Key>> {
        let Some(file) = self.file("key", KEY_BYTES)? else { return Ok(None) };
        let key = self.read_keys(&file, Key::of_file)?;
        self.loaded_curve = Some(key.curve().clone());
        Ok(Some(key))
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
        let (strength, is_exact) =
            (self.strength()?, self.has("group") || self.has("uncompressed"));
        match (self.named_curve(strength)?, self.points.as_ref().map(Points::curve)) {
            (Some(named), Some(own))
                if named != *own && (is_exact || named.name() != own.name()) =>
            {
                invalid("the points were made with another curve, group or form")
            }
            (_, Some(own)) => Ok(own.clone()),
            (named, None) => required("curve", named.or_else(|| self.convention?.curve())),
        }
    }

    fn named_curve(&mut self, strength: Strength) -> Result<Option<Curve>> {
        if self.loaded_curve.is_some() {
            return Ok(self.loaded_curve.take());
        }
        let curve = match self.text("curve-toml") {
            Some(text) => Some(Curve::from_toml(text, strength)?),
            None => self.text("curve").map(|name| Curve::lookup(name, strength)).transpose()?,
        };
        let Some(curve) = curve else { return Ok(None) };
        let curve = curve.group(self.optional("group")?.unwrap_or(Group::G1))?;
        Ok(Some(if self.flag("uncompressed")? { curve.uncompressed() } else { curve }))
    }

    /// Under a profile whose cells say how they were signed, the only options are switches.
    pub fn fixed_signing(&mut self) -> Result<bool> {
        self.text("profile");
        let fixed = ["scheme", "hash", "format", "suite", "id", "id-hex", "dst", "dst-hex"];
        if let Some(name) = fixed.into_iter().find(|name| self.has(name)) {
            return invalid(format!(
                "the profile decides how rows are signed, so leave out {name}"
            ));
        } else if self.flag("digest")? {
            return invalid("the profile takes no digests");
        }
        self.flag("low-s")
    }

    /// How transactions are signed.
    pub fn transaction_signing(&mut self) -> Result<Signing> {
        self.fixed_signing()?;
        Ok(Signing(self.curve()?, SignatureOptions::new().profile(Profile::Ethereum), false))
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
        options = match self.optional("profile")? {
            None => options,
            Some(Convention::Plain(profile)) => options.profile(profile),
            Some(Convention::Jwt) => return invalid("only verify takes the jwt profile"),
            Some(Convention::EthereumTransaction) => {
                return invalid("only recover and verify take the ethereum-transaction profile");
            }
        };
        options = set(options, self.optional("scheme")?, SignatureOptions::scheme);
        options = set(options, self.optional("hash")?, SignatureOptions::hash);
        options = set(options, self.optional("format")?, SignatureOptions::format);
        options = set(options, self.optional("suite")?, SignatureOptions::suite);
        options = set(options, self.bytes("id")?.as_deref(), SignatureOptions::id);
        options = set(options, self.bytes("dst")?.as_deref(), SignatureOptions::domain_tag);
        Ok(Signing(self.curve()?, options, self.flag("digest")?))
    }
}
