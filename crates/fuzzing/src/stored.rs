//! The files of handshakes and look-ups.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use hushgrid_channel::Result;
use hushgrid_members::handshake::{Authority, Member};
use hushgrid_members::records::{Provider, SealOptions, Token};
use tempfile::TempDir;

use crate::{ENGINE, Parser, in_file};

pub(crate) const PARSERS: &[Parser] = &[
    Parser {
        name: "authority",
        feed: |bytes| {
            let folder = folder_with("authority", bytes);
            Authority::open(folder.path()).and_then(|group| group.members()).is_ok()
        },
        seeds: || vec![SAMPLES.authority.clone()],
        quick_rounds: 100,
    },
    Parser {
        name: "credentials",
        feed: |bytes| apply(bytes, &SAMPLES.list),
        seeds: || vec![SAMPLES.credentials.clone()],
        quick_rounds: 100,
    },
    Parser {
        name: "revocations",
        feed: |bytes| apply(&SAMPLES.credentials, bytes),
        seeds: || vec![SAMPLES.list.clone()],
        quick_rounds: 100,
    },
    Parser {
        name: "store",
        feed: |bytes| in_file(bytes, |store| SAMPLES.provider.token(&ENGINE, store, "a")).is_ok(),
        seeds: || vec![SAMPLES.store.clone()],
        quick_rounds: 100,
    },
    Parser {
        name: "token",
        feed: |bytes| String::from_utf8_lossy(bytes).parse::<Token>().is_ok(),
        seeds: || vec![SAMPLES.token.clone()],
        quick_rounds: 100,
    },
];

pub(crate) struct Samples {
    authority: Vec<u8>,
    pub credentials: Vec<u8>,
    pub peer_credentials: Vec<u8>,
    list: Vec<u8>,
    provider: Provider,
    pub store: Vec<u8>,
    pub token: Vec<u8>,
}

pub(crate) static SAMPLES: LazyLock<Samples> = LazyLock::new(|| samples().expect("sound samples"));

fn samples() -> Result<Samples> {
    let folder = folder_with("table", b"id,note\na,1\nb,2\n");
    let path = |name: &str| -> PathBuf { folder.path().join(name) };
    let group = Authority::create(path("group"))?;
    group.issue(&ENGINE, Some("north"), 2, path("north"))?;
    group.issue(&ENGINE, Some("south"), 1, path("south"))?;
    group.issue(&ENGINE, Some("east"), 1, path("east"))?;
    group.revoke(&["south"], path("list"))?;
    let provider = Provider::load_or_create(path("provider"))?;
    provider.seal(&ENGINE, path("table"), path("store"), &SealOptions::new("id"))?;
    let token = provider.token(&ENGINE, path("store"), "a")?.0.to_string().into_bytes();
    let [authority, credentials, peer_credentials, list, store] =
        ["group/authority", "north", "east", "list", "store"]
            .map(|name| fs::read(path(name)).expect("a file just written"));
    Ok(Samples { authority, credentials, peer_credentials, list, provider, store, token })
}

fn folder_with(name: &str, bytes: &[u8]) -> TempDir {
    let folder = TempDir::new().expect("a temporary folder");
    fs::write(folder.path().join(name), bytes).expect("room for a file");
    folder
}

fn apply(credentials: &[u8], list: &[u8]) -> bool {
    in_file(credentials, |path| {
        let member = Member::open(path)?;
        in_file(list, |list| member.apply(list)).and_then(|_| member.supply())
    })
    .is_ok()
}
