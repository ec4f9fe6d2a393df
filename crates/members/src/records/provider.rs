//! The provider's key, from which all its tokens come.

use super::store::Store;
use super::{Token, bucket};
use crate::Result;
use crate::derive::{Secret, Verifier, keyed, same};
use crate::stored::{self, Format, unusable};
use hushgrid_algebra::Engine;
use std::fmt;
use std::path::Path;
use zeroize::Zeroizing;

const FORMAT: Format = Format { magic: b"hushgrid-pro", what: "a provider's key" };

/// The owner of the records. Its key can make the token of any record that it sealed.
pub struct Provider(Secret);

impl Provider {
    /// Reads a provider's key.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        stored::read_secret(path.as_ref(), &FORMAT).map(Self)
    }

    /// Like [`load`](Self::load), but first writes a fresh key, with mode 0600, if there is no
    /// such file. A file that is there is never replaced.
    pub fn load_or_create(path: impl AsRef<Path>) -> Result<Self> {
        stored::create_secret(path.as_ref(), &FORMAT)?;
        Self::load(path)
    }

    /// The token for a key of a store that this provider sealed, and whether there is such a record.
    /// A token without a record looks like any other, and its look-up proves that there is none.
    pub fn token(
        &self,
        engine: &Engine,
        store: impl AsRef<Path>,
        key: &str,
    ) -> Result<(Token, bool)> {
        let store = Store::open(store.as_ref())?;
        if !same(&store.provider_mark, &*self.mark(&store.verifier)) {
            return Err(unusable(&store.path, "it was sealed with another provider's key"));
        }
        let (token, description) = (self.token_for(&store.verifier, key), &store.description);
        let output = &store.key.evaluate(engine, &[*token.secret], Zeroizing::new)?[0];
        let mut bucket = vec![0; description.bucket_bytes() as usize];
        store.read(description.bucket_for(output), 0, &mut bucket)?;
        let record = bucket::open((&store.verifier, description), &bucket, output);
        Ok((token, record.map_err(|cause| unusable(&store.path, cause))?.is_some()))
    }

    /// The router holds the OPRF's key, so the input must be one that it cannot guess.
    pub(super) fn token_for(&self, store: &Verifier, key: &str) -> Token {
        let secret = keyed(&*self.0, "hushgrid token secret", &[store, key.trim().as_bytes()]);
        Token { store: *store, secret }
    }

    pub(super) fn mark(&self, store: &Verifier) -> Secret {
        keyed(&*self.0, "hushgrid provider mark", &[store])
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Provider").finish_non_exhaustive()
    }
}
