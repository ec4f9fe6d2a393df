//! Choosing the curve: by name, from a TOML file, or from a key.

use crate::outcome::{Failure, Result};
use hushgrid::{Curve, Group, Strength};
use hushgrid_operations::{Key, KeyOptions, SmallFile};
use hushgrid_small_fields::EtaCurve;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct CurveArgs {
    /// A name that `hushgrid curves` lists, or FILE.toml
    #[arg(long, value_name = "NAME")]
    curve: Option<String>,
    /// Allow curves under 224 bits, and the eta curves
    #[arg(long)]
    insecure: bool,
    /// On a pairing curve, the group of the points, or of the keys: g1 or g2
    #[arg(long, default_value = "g1")]
    group: Group,
    /// Write points of bls12-381 uncompressed, which are faster to read
    #[arg(long)]
    uncompressed: bool,
}

impl CurveArgs {
    pub fn load(&self) -> Result<Curve> {
        self.load_or(None)
    }

    /// The curve that is named, or else the one that other flags imply.
    pub fn load_or(&self, implied: Option<Curve>) -> Result<Curve> {
        self.given()?
            .or(implied)
            .ok_or_else(|| Failure::input("give --curve NAME; `hushgrid curves` lists them"))
    }

    pub fn in_g2(&self) -> bool {
        self.group == Group::G2
    }

    /// For the commands that also take the eta curves.
    pub fn load_any(&self) -> Result<AnyCurve> {
        match &self.curve {
            Some(name) if EtaCurve::is_named(name) => AnyCurve::load(name, self.insecure),
            _ => self.load().map(AnyCurve::Prime),
        }
    }

    pub fn given(&self) -> Result<Option<Curve>> {
        let Some(name) = &self.curve else { return Ok(None) };
        let curve = load_curve(name, self.insecure)?.group(self.group)?;
        Ok(Some(if self.uncompressed { curve.uncompressed() } else { curve }))
    }
}

/// The curve, and perhaps one key for all rows.
#[derive(clap::Args)]
pub struct KeyedCurveArgs {
    #[command(flatten)]
    curve: CurveArgs,
    /// One key for all rows: PEM, DER, JWK, OpenSSH or a certificate; --curve may then be left out
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// A file whose first line decrypts --key
    #[arg(long, value_name = "FILE", requires = "key")]
    password_file: Option<PathBuf>,
}

impl KeyedCurveArgs {
    pub fn load(&self, implied: Option<Curve>) -> Result<(Curve, Option<Key>)> {
        let Some(path) = &self.key else { return Ok((self.curve.load_or(implied)?, None)) };
        let read = |path: &PathBuf| {
            SmallFile::read(path).map_err(|error| Failure::from(error).about(path.display()))
        };
        let (curve, password) = (self.curve.given()?, self.password_file.as_ref().map(read));
        let (strength, password) = (strength(self.curve.insecure), password.transpose()?);
        let options = KeyOptions { curve: curve.as_ref(), strength, password: password.as_ref() };
        let key = Key::read(path, options)?;
        Ok((key.curve().clone(), Some(key)))
    }
}

/// The curve of a `--curve` flag.
fn load_curve(name: &str, insecure: bool) -> Result<Curve> {
    if EtaCurve::is_named(name) {
        return Err(Failure::input(format!("{name} works only with add, mul and pairing")));
    }
    let path = Path::new(name);
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Ok(Curve::lookup(name, strength(insecure))?);
    }
    SmallFile::read(path)
        .map_err(Failure::from)
        .and_then(|file| Ok(Curve::from_toml(&file.text(), strength(insecure))?))
        .map_err(|failure| failure.about(name))
}

/// A curve over a prime field, or one over GF(3^m).
pub enum AnyCurve {
    Prime(Curve),
    Eta(EtaCurve),
}

impl AnyCurve {
    pub fn load(name: &str, insecure: bool) -> Result<Self> {
        if EtaCurve::is_named(name) {
            return Ok(Self::Eta(EtaCurve::lookup(name, strength(insecure))?));
        }
        load_curve(name, insecure).map(Self::Prime)
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Prime(curve) => curve.name(),
            Self::Eta(curve) => curve.name(),
        }
    }
}

fn strength(insecure: bool) -> Strength {
    if insecure { Strength::AllowInsecure } else { Strength::Secure }
}
