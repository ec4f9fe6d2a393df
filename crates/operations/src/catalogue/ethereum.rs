//! `recover` and `verify` under Ethereum's profiles for wallets' messages and for transactions.

use hushgrid_algebra::card::Signing;
use hushgrid_algebra::{Column, ColumnBuf, Engine, Recovered, Result, Rows, Status, count_rows};
use rayon::prelude::*;

use crate::{Operation, Role, Spelling, invalid, transaction};

const TRANSACTION: Role = Role::new("transaction", Spelling::Bytes);
const ADDRESS_BYTES: usize = 20;

fn require_addresses(how: &Signing) -> Result<()> {
    if how.0.has_addresses() {
        return Ok(());
    }
    invalid(format!("Ethereum's accounts are on secp256k1, not {}", how.0.name()))
}

/// The same options, but for a high s, which they refuse.
fn with_low_s(Signing(curve, options, digests): Signing) -> Signing {
    Signing(curve, options.low_s(true), digests)
}

/// The sender of each of so many `rows`.
fn senders(engine: &Engine, how: &Signing, cells: Column, rows: usize) -> Result<Recovered> {
    let parse = |row| transaction::parse(cells.get(row));
    let parsed: Vec<_> = engine.install(|| (0..rows).into_par_iter().map(parse).collect());
    let signed = || parsed.iter().map(|parsed| parsed.as_ref().ok());
    let messages = ColumnBuf::from_iter(signed().map(|tx| tx.map_or(&[][..], |tx| &tx.message)));
    let signatures = Vec::from_iter(signed().map(|tx| tx.map_or([0; 65], |tx| tx.signature)));
    let mut found = engine.recover(&how.0, &how.1, &signatures, how.message(messages.column()))?;
    let refusals = parsed.iter().map(|tx| tx.as_ref().err().copied().unwrap_or(Status::Ok));
    let refusals = Rows::of_verdicts(refusals);
    found.address.iter_mut().chain([&mut found.public]).for_each(|r| r.take_failures(&refusals));
    Ok(found)
}

/// Whether each signer has the address that it should.
fn compare(signers: &Recovered, addresses: Column, rows: usize) -> Rows {
    let found = signers.address.as_ref().expect("the curve has addresses");
    Rows::of_verdicts((0..rows).map(|row| {
        // Cells that all rows share were recovered once.
        let at = row.min(found.len() - 1);
        match (found.get(at), addresses.get(row)) {
            (_, wanted) if wanted.len() != ADDRESS_BYTES => Status::AddressEncoding,
            (Some(address), wanted) if address != wanted => Status::Mismatch,
            _ => found.status(at),
        }
    }))
}

pub(super) fn recover_senders(how: Signing) -> Result<Operation> {
    require_addresses(&how)?;
    let how = with_low_s(how);
    Ok(Operation::of_several(&[TRANSACTION], &["public", "address"], move |engine, c| {
        let found = senders(engine, &how, c[0], count_rows(c)?)?;
        Ok([found.public].into_iter().chain(found.address).collect())
    }))
}

pub(super) fn verify_senders(how: Signing) -> Result<Operation> {
    require_addresses(&how)?;
    let how = with_low_s(how);
    Ok(Operation::of(&[Role::ADDRESS, TRANSACTION], &[], move |engine, c| {
        let rows = count_rows(c)?;
        Ok(compare(&senders(engine, &how, c[1], count_rows(&c[1..])?)?, c[0], rows))
    }))
}

pub(super) fn verify_messages(how: Signing, message: Role) -> Result<Operation> {
    require_addresses(&how)?;
    let how = with_low_s(how);
    Ok(Operation::of(&[Role::ADDRESS, Role::SIGNATURE, message], &[], move |engine, c| {
        let rows = count_rows(c)?;
        Ok(compare(&engine.recover(&how.0, &how.1, c[1], how.message(c[2]))?, c[0], rows))
    }))
}

/// Wallets sign text only behind EIP-191's prefix, whose first byte is a control character.
pub(super) fn doubt_bare_text(columns: &[Column]) -> Option<&'static str> {
    let is_text = |cell: &[u8]| {
        let is_plain = |c: char| !c.is_control() || c.is_ascii_whitespace();
        // The first byte of RLP, or of a prefix, ends most looks at once.
        cell.first().is_some_and(|&first| first >= b' ' || first.is_ascii_whitespace())
            && str::from_utf8(cell).is_ok_and(|text| text.chars().all(is_plain))
    };
    let messages = columns.last()?;
    (0..messages.rows().unwrap_or(1)).any(|row| is_text(messages.get(row))).then_some(
        "a message is text without EIP-191's prefix, which wallets add and the ethereum profile \
         does not; for a wallet's signatures, use the profile ethereum-message",
    )
}
