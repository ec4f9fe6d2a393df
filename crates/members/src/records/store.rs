//! The store's file: the router's keys, the signed description, and then the buckets.

use super::bucket::{self, CELL_OVERHEAD, SLOT_OVERHEAD};
use super::oprf::{self, Element};
use crate::Result;
use crate::derive::{SIGNATURE_BYTES, Signer, Verifier, is_signed};
use crate::stored::{
    self, CHECKSUM_BYTES, DAMAGED, Fields, Format, PREAMBLE_BYTES, Parsed, unusable,
};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use zeroize::Zeroizing;

pub(super) const FORMAT: Format = Format { magic: b"hushgrid-sto", what: "a store of records" };
pub(super) const MOST_BUCKET_BYTES: u64 = 64 << 20;
pub(super) const MOST_DESCRIPTION_BYTES: usize = 1 << 20;
pub(super) const HEAD_BYTES: usize = PREAMBLE_BYTES + 3 * 32 + 4 + CHECKSUM_BYTES;
const LABEL: &str = "hushgrid store description";

/// What every admitted clinic is told about a store.
pub(super) struct Description {
    pub oprf_key: Element,
    pub buckets: u32,
    pub slots: u32,
    pub slot_bytes: u32,
    pub columns: Vec<String>,
}

impl Description {
    pub fn bucket_bytes(&self) -> u64 {
        u64::from(self.slots) * u64::from(self.slot_bytes) + SIGNATURE_BYTES as u64
    }

    pub fn bucket_for(&self, output: &oprf::Output) -> u32 {
        bucket::bucket_of(bucket::place(output), self.buckets)
    }

    pub fn signed_bytes(columns: &[String]) -> usize {
        let names: usize = columns.iter().map(|name| CELL_OVERHEAD + name.len()).sum();
        32 + 12 + names + SIGNATURE_BYTES
    }

    pub fn sign(&self, signer: &Signer) -> Vec<u8> {
        let mut bytes = self.oprf_key.to_vec();
        bytes.extend(
            [self.buckets, self.slots, self.slot_bytes].into_iter().flat_map(u32::to_le_bytes),
        );
        let start = bytes.len();
        bytes.resize(Self::signed_bytes(&self.columns) - SIGNATURE_BYTES, 0);
        bucket::write_cells(&mut bytes[start..], self.columns.iter().map(String::as_str));
        let signature = signer.sign(LABEL, &[&bytes]);
        bytes.extend(signature.as_ref());
        bytes
    }

    pub fn verify(store: &Verifier, signed: &[u8]) -> Parsed<Self> {
        let (bytes, signature) = signed.split_last_chunk::<SIGNATURE_BYTES>().ok_or(DAMAGED)?;
        if !is_signed(store, LABEL, &[bytes], signature) {
            return Err("its description is not as the provider sealed it".into());
        }
        let mut fields = Fields(bytes);
        let (oprf_key, buckets) = (fields.array()?, fields.number()?);
        let (slots, slot_bytes, mut columns) = (fields.number()?, fields.number()?, Vec::new());
        while !fields.0.is_empty() {
            columns.push(bucket::read_cell(&mut fields)?);
        }
        let description = Self { oprf_key, buckets, slots, slot_bytes, columns };
        let is_usable = buckets > 0
            && slot_bytes as usize >= SLOT_OVERHEAD
            && description.bucket_bytes() <= MOST_BUCKET_BYTES;
        is_usable.then_some(description).ok_or_else(|| DAMAGED.into())
    }
}

/// Everything before the buckets. `provider_mark` tells the provider that the store is its own.
pub(super) fn head(
    signer: &Signer,
    key: &oprf::Key,
    provider_mark: &[u8; 32],
    description: &Description,
) -> Zeroizing<Vec<u8>> {
    let signed = description.sign(signer);
    let mut bytes = FORMAT.start(HEAD_BYTES + signed.len());
    bytes.extend(signer.verifier().iter().chain(&*key.secret).chain(provider_mark));
    bytes.extend((signed.len() as u32).to_le_bytes());
    stored::append_checksum(&mut bytes);
    bytes.extend(signed);
    bytes
}

pub(super) struct Store {
    pub path: PathBuf,
    file: File,
    pub verifier: Verifier,
    pub key: oprf::Key,
    pub provider_mark: [u8; 32],
    pub description: Description,
    pub signed_description: Vec<u8>,
}

impl Store {
    /// Checks all but the buckets, which those who read them check.
    pub fn open(path: &Path) -> Result<Self> {
        let file = hushgrid_files::open(path).map_err(crate::stored::refused)?;
        Self::parse(path, file).map_err(|cause| unusable(path, cause))
    }

    fn parse(path: &Path, file: File) -> Parsed<Self> {
        let next = |count: usize| {
            let mut bytes = Zeroizing::new(Vec::with_capacity(count));
            (&file)
                .take(count as u64)
                .read_to_end(&mut bytes)
                .map(|_| bytes)
                .map_err(|e| e.to_string())
        };
        let head = next(HEAD_BYTES)?;
        let mut fields = FORMAT.open_checked(&head)?;
        let (verifier, secret, provider_mark) = (fields.array()?, fields.array()?, fields.array()?);
        let signed_description =
            next(MOST_DESCRIPTION_BYTES.min(fields.number()? as usize))?.to_vec();
        let description = Description::verify(&verifier, &signed_description)?;
        let key = oprf::Key { secret: secret.into(), public: description.oprf_key };
        let path = path.to_owned();
        let store =
            Self { path, file, verifier, key, provider_mark, description, signed_description };
        let length = store.file.metadata().map_err(|error| error.to_string())?.len();
        let is_whole = length == store.start_of(store.description.buckets);
        is_whole.then_some(store).ok_or_else(|| DAMAGED.into())
    }

    fn start_of(&self, bucket: u32) -> u64 {
        let first = (HEAD_BYTES + self.signed_description.len()) as u64;
        first + u64::from(bucket) * self.description.bucket_bytes()
    }

    /// Reads part of a bucket, from `offset` within it.
    pub fn read(&self, bucket: u32, offset: u64, part: &mut [u8]) -> Result<()> {
        let failed = |error: io::Error| unusable(&self.path, error);
        self.file.read_exact_at(part, self.start_of(bucket) + offset).map_err(failed)
    }
}
