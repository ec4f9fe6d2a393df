//! Cells of `public` that hold a SubjectPublicKeyInfo, in DER or PEM, in place of a bare point.

use der::oid::ObjectIdentifier;
use der::{Decode, Tag, Tagged};
use hushgrid_algebra::{Column, ColumnBuf, Curve, Engine, Result, Rows, Status};
use pkcs8::SubjectPublicKeyInfoRef;
use rayon::prelude::*;

use super::{asn1, pem};

const SEQUENCE: u8 = 0x30;
const RUN_ROWS: usize = 4096;

/// How to read the keys of one curve.
#[derive(Clone, Copy)]
pub struct KeyCells {
    curve: Option<ObjectIdentifier>,
    coordinate: usize,
}

impl KeyCells {
    /// `None` on a pairing curve, whose keys have no such form.
    pub fn on(curve: &Curve) -> Option<Self> {
        let oid = curve.oid().and_then(|oid| oid.parse().ok());
        (!curve.has_pairing()).then_some(Self { curve: oid, coordinate: curve.field_bytes() })
    }

    /// Whether cells of this length are taken for points, unread.
    pub fn is_bare(&self, length: usize) -> bool {
        [self.coordinate, 2 * self.coordinate].iter().any(|&n| length == n || length == n + 1)
    }

    fn may_be_wrapped(&self, cell: &[u8]) -> bool {
        !self.is_bare(cell.len()) && matches!(cell.first(), Some(&(SEQUENCE | b'-')))
    }

    /// Adds the cell's point to `points`, or else the cell itself for the engine to refuse.
    fn unwrap(&self, cell: &[u8], points: &mut ColumnBuf) -> Status {
        let text = str::from_utf8(cell).ok().filter(|text| text.starts_with('-'));
        let blocks = text.and_then(|text| pem::blocks(text).ok()).unwrap_or_default();
        let decoded = if let [block] = &blocks[..] { block.decode().ok() } else { None };
        let der = decoded.as_deref().map_or(cell, Vec::as_slice);
        let info = self.may_be_wrapped(cell).then(|| SubjectPublicKeyInfoRef::from_der(der).ok());
        let (point, status) = match info.flatten() {
            None => (None, Status::Ok),
            Some(info) if asn1::is_rsa(&info.algorithm) => (None, Status::Rsa),
            Some(info) => match asn1::curve_of(&info.algorithm) {
                Ok(curve) if Some(curve) == self.curve => {
                    (info.subject_public_key.as_bytes(), Status::Ok)
                }
                _ => (None, Status::OtherCurve),
            },
        };
        points.push(point.unwrap_or(cell));
        status
    }

    /// Runs `work` on the bare points of `keys`.
    pub fn with_points(
        &self,
        engine: &Engine,
        keys: Column,
        work: impl FnOnce(Column) -> Result<Vec<Rows>>,
    ) -> Result<Vec<Rows>> {
        let rows = keys.rows().unwrap_or(1);
        if keys.width().is_some_and(|width| self.is_bare(width))
            || !(0..rows).any(|row| self.may_be_wrapped(keys.get(row)))
        {
            return work(keys);
        }
        let unwrap_run = |first: usize| {
            let (mut points, run) = (ColumnBuf::new(), first..rows.min(first + RUN_ROWS));
            (Vec::from_iter(run.map(|row| self.unwrap(keys.get(row), &mut points))), points)
        };
        let (statuses, runs): (Vec<_>, Vec<_>) =
            engine.install(|| (0..rows).into_par_iter().step_by(RUN_ROWS).map(unwrap_run).unzip());
        let points = runs.iter().flat_map(|run| (0..run.len()).map(|row| run.get(row)));
        let (points, statuses) = (ColumnBuf::from_iter(points), statuses.concat());
        let is_shared = keys.rows().is_none();
        let mut results =
            work(if is_shared { Column::repeated(points.get(0)) } else { points.column() })?;
        for rows in &mut results {
            let status = |row| statuses[if is_shared { 0 } else { row }];
            rows.take_failures(&Rows::of_verdicts((0..rows.len()).map(status)));
        }
        Ok(results)
    }
}

/// Whether a signature is two integers in DER.
pub fn is_der_signature(cell: &[u8]) -> bool {
    cell.first() == Some(&SEQUENCE)
        && asn1::fields(cell).is_ok_and(|all| all.iter().map(Tagged::tag).eq([Tag::Integer; 2]))
}
