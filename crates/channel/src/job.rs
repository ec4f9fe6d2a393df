//! The first message: what each side means to do.

use crate::{Error, Result};

/// Changes whenever the bytes of any protocol do. The greeting's own layout never changes.
const WIRE_VERSION: u32 = 3;

/// A job's name and the settings on which both sides must agree.
#[derive(Clone, Debug)]
pub struct Job {
    /// One `name=value` a line.
    text: String,
}

impl Job {
    /// A job with no settings yet.
    pub fn new(name: &str) -> Self {
        Self { text: String::new() }.with("wire version", WIRE_VERSION).with("job", name)
    }

    /// Adds a setting. Its name should be the one that users know.
    pub fn with(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.text += &format!("{name}={}\n", value.to_string().replace('\n', " "));
        self
    }

    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        if self.text.len() > u16::MAX.into() {
            return Err(Error::Input("the job's settings take more than 64 KiB".into()));
        }
        Ok(self.text.clone().into())
    }

    pub(crate) fn compare(&self, theirs: &[u8]) -> Result<()> {
        if theirs == self.text.as_bytes() {
            return Ok(());
        }
        let theirs = String::from_utf8_lossy(theirs);
        let mut differences = Vec::new();
        for (index, (name, here)) in settings(&self.text).enumerate() {
            match settings(&theirs).find(|&(other, _)| other == name) {
                Some((_, there)) if there == here => continue,
                Some((_, there)) => {
                    let there: String = there.chars().take(200).collect();
                    differences.push(format!("{name} is {here:?} here and {there:?} at the peer"));
                }
                None => return Err(crate::violation(format!("its greeting has no {name}"))),
            }
            // Under another version or job, the rest is not comparable.
            if index < 2 {
                break;
            }
        }
        if differences.is_empty() {
            return Err(crate::violation("its greeting has unknown settings"));
        }
        Err(Error::Mismatch(differences.join("; ")))
    }
}

fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.split_once('='))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_version_is_named_whatever_follows_it() {
        let error = Job::new("psi").with("a", 1).compare(b"wire version=1\n\xff\x1b").unwrap_err();
        assert!(error.to_string().ends_with("wire version is \"3\" here and \"1\" at the peer"));
    }

    #[test]
    fn rubbish_is_the_peers_fault() {
        for greeting in [&b""[..], b"\xff\xfe", b"wire version=3\njob=psi\nmore=1\n"] {
            assert!(Job::new("psi").compare(greeting).unwrap_err().is_peer_or_device_failure());
        }
    }
}
