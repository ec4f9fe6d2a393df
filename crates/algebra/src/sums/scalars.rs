//! Scalars of one length, end to end, as the kernels read them.

use std::borrow::Cow;
use std::ops::Range;

use crate::card::Matrix;
use crate::curve::Form;
use crate::ops::group::MAX_NUMBER_BYTES;
use crate::plan::{Cell, Plan};
use crate::{Column, Curve, Result, Status};

pub(super) struct Scalars<'a> {
    place: Place<'a>,
    pub width: usize,
    pub count: usize,
    /// Those that could not be read. Zero stands in.
    pub refused: Vec<(usize, Status)>,
    /// Whether one that is not below the order fails its sum.
    pub must_be_reduced: bool,
}

enum Place<'a> {
    Host(Cow<'a, [u8]>),
    Card(usize),
}

fn is_little_endian(curve: &Curve) -> bool {
    !matches!(curve.form, Form::Sec1 | Form::Pairing(_))
}

/// Whether the kernels take cells of this width as they are.
pub(super) fn fits(curve: &Curve, width: usize, must_be_reduced: bool) -> bool {
    if is_little_endian(curve) || must_be_reduced {
        width == curve.secret_bytes()
    } else {
        (1..=MAX_NUMBER_BYTES).contains(&width)
    }
}

/// Every scalar's magnitude is below two to this power. kernels/msm/cut.h says why.
pub(super) fn magnitude_bits(curve: &Curve, width: usize) -> u32 {
    if is_little_endian(curve) {
        256
    } else {
        (curve.domain.order().bits() as u32 - 1).min(8 * width as u32)
    }
}

impl<'a> Scalars<'a> {
    /// A repeated cell stands for `count` of them.
    pub fn read(curve: &Curve, cells: Column<'a>, count: usize, must_be_reduced: bool) -> Self {
        let of = |bytes, width, refused| Self {
            place: Place::Host(bytes),
            width,
            count,
            refused,
            must_be_reduced,
        };
        let width = cells.width().filter(|&width| fits(curve, width, must_be_reduced));
        if let (Some(width), Some(_)) = (width, cells.rows()) {
            return of(cells.bytes().into(), width, vec![]);
        }
        let lengths = (0..count).map(|row| cells.get(row).len());
        let longest = lengths.filter(|&length| fits(curve, length, must_be_reduced)).max();
        let width = longest.unwrap_or(curve.secret_bytes());
        let (mut bytes, mut refused) = (vec![0; count * width], vec![]);
        for (row, padded) in bytes.chunks_mut(width).enumerate() {
            let cell = cells.get(row);
            let kept = cell.len().min(width);
            let (digits, excess, target) = if is_little_endian(curve) {
                (&cell[..kept], &cell[kept..], &mut padded[..kept])
            } else {
                let (excess, digits) = cell.split_at(cell.len() - kept);
                (digits, excess, &mut padded[width - kept..])
            };
            if cell.is_empty() || cell.len() > MAX_NUMBER_BYTES {
                refused.push((row, Status::ScalarRange));
            } else if excess.iter().any(|&byte| byte != 0) {
                refused.push((
                    row,
                    if must_be_reduced { Status::Unreduced } else { Status::ScalarRange },
                ));
            } else {
                target.copy_from_slice(digits);
            }
        }
        of(bytes.into(), width, refused)
    }

    /// Its width must fit, and it must stay on the GPU while they are in use.
    pub fn on_card(matrix: Matrix) -> Self {
        let (place, refused) = (Place::Card(matrix.address), vec![]);
        Self { place, width: matrix.width, count: matrix.rows, refused, must_be_reduced: false }
    }

    pub fn is_on_card(&self) -> bool {
        matches!(self.place, Place::Card(_))
    }

    /// An input that holds this range of them, `per_row` in each row.
    pub fn input<'p>(
        &'p self,
        plan: &mut Plan<'p>,
        range: Range<usize>,
        per_row: usize,
    ) -> Result<Cell> {
        let (bytes, width) =
            (range.start * self.width..range.end * self.width, per_row * self.width);
        Ok(match &self.place {
            Place::Host(all) => plan.input(Column::fixed(&all[bytes], width)?),
            Place::Card(address) => plan.input_on_card(address + bytes.start, width),
        })
    }
}
