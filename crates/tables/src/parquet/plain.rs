//! Bytes that are stored plainly and without nulls, as keys, hashes and signatures are. The library
//! counts a reference to its page for each of them, which takes longer than all else here.

use super::column::Column;
use super::guard::{damaged, varint};
use super::spelling::{Meaning, spell_bytes};
use crate::chunk::CellKind;
use bytes::Bytes;
use hushgrid_files::Fault;
use parquet::basic::{Encoding, Type};
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

pub(super) struct Plain {
    /// Each page's values and their number, the last page first.
    pages: Vec<(Bytes, u32)>,
    /// How far the page in hand has been read.
    at: usize,
    /// Without it, each value follows its length.
    width: Option<usize>,
    meaning: Meaning,
}

impl Plain {
    /// `None` unless all the `pages`, which come last first, are of that kind.
    pub fn of(pages: &[Page], leaf: &ColumnDescriptor) -> Option<Self> {
        let width = match leaf.physical_type() {
            Type::BYTE_ARRAY => None,
            Type::FIXED_LEN_BYTE_ARRAY => Some(usize::try_from(leaf.type_length()).ok()?),
            _ => return None,
        };
        let values =
            |page: &Page| Some((values_of(page, leaf.max_def_level())?, page.num_values()));
        let pages = pages.iter().map(values).collect::<Option<_>>()?;
        Some(Self { pages, at: 0, width, meaning: Meaning::Plain })
    }

    #[inline]
    fn next(&mut self) -> Option<&[u8]> {
        while self.pages.last()?.1 == 0 {
            self.pages.pop();
            self.at = 0;
        }
        let (values, left) = self.pages.last_mut()?;
        let (start, length) = match self.width {
            Some(width) => (self.at, width),
            None => (self.at + 4, u32::from_le_bytes(*values[self.at..].first_chunk()?) as usize),
        };
        let is_sound =
            start + length <= values.len() && (*left > 1 || start + length == values.len());
        is_sound.then(|| {
            (self.at, *left) = (start + length, *left - 1);
            &values[start..self.at]
        })
    }
}

/// What follows the definition levels, if those are runs that say that every value is there.
fn values_of(page: &Page, present: i16) -> Option<Bytes> {
    let (mut levels, start) = match *page {
        _ if page.encoding() != Encoding::PLAIN => return None,
        Page::DataPage { ref buf, .. } if present == 0 => return Some(buf.clone()),
        Page::DataPage { ref buf, def_level_encoding: Encoding::RLE, .. } => {
            let (length, rest) = buf.split_first_chunk()?;
            let levels = rest.get(..u32::from_le_bytes(*length) as usize)?;
            (levels, 4 + levels.len())
        }
        Page::DataPageV2 {
            ref buf,
            def_levels_byte_len,
            rep_levels_byte_len: 0,
            num_nulls: 0,
            ..
        } => (buf.get(..def_levels_byte_len as usize)?, def_levels_byte_len as usize),
        _ => return None,
    };
    let mut left = if present == 0 { 0 } else { u64::from(page.num_values()) };
    while left > 0 {
        // An odd header starts levels that are packed as bits.
        let header = varint(&mut levels).filter(|header| header % 2 == 0 && *header > 0)?;
        levels = levels.strip_prefix(&[u8::try_from(present).ok()?])?;
        left = left.checked_sub(header / 2)?;
    }
    Some(page.buffer().slice(start..))
}

fn unsound() -> Fault {
    damaged("a page's values do not fill it")
}

impl Column for Plain {
    fn load(&mut self, _: usize, meaning: &mut Meaning) -> Result<(), Fault> {
        self.meaning = *meaning;
        Ok(())
    }

    fn spell_next(&mut self, out: &mut String) -> Result<Option<CellKind>, Fault> {
        let meaning = self.meaning;
        spell_bytes(self.next().ok_or_else(unsound)?, meaning, out).map(Some)
    }

    fn next_binary(&mut self) -> Option<&[u8]> {
        if matches!(self.meaning, Meaning::Plain) { self.next() } else { None }
    }

    fn skip(&mut self, rows: usize) -> Result<(), Fault> {
        (0..rows).try_for_each(|_| self.next().map(drop).ok_or_else(unsound))
    }
}
