//! The file: against a second reading of its format, damaged, and forged.

use super::*;
use crate::MOST_ROWS;
use crate::index::block::{self, Block};
use crate::index::file::{Head, Row, Writer};
use crate::index::tag::Shape;
use crate::keys::KEY_CLEANING;
use curve25519_dalek::{RistrettoPoint, Scalar};
use hushgrid_service::derive::Signer;
use proptest::prelude::*;
use ring::{hmac, signature};
use sha2::{Digest, Sha256, Sha512};
use std::fs;

fn framed(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().flat_map(|part| [&(part.len() as u32).to_le_bytes()[..], part].concat()).collect()
}

/// A whole index, from the manual's description alone, on dalek and ring and a bit at a time.
fn model(seed: &[u8], keys: u64, blocks: u64, low_bits: u32) -> Vec<u8> {
    let derive = |label: &str| -> [u8; 32] {
        let key = hmac::Key::new(hmac::HMAC_SHA256, seed);
        hmac::sign(&key, &framed(&[label.as_bytes()])).as_ref().try_into().unwrap()
    };
    let mut secret = derive("hushgrid index OPRF");
    secret[31] &= 0x0f;
    let secret = Scalar::from_bytes_mod_order(secret);
    let signer = signature::Ed25519KeyPair::from_seed_unchecked(&derive("hushgrid index signer"));
    let (signer, slots) = (signer.unwrap(), keys.div_ceil(blocks));
    let mut tags = Vec::from_iter((0..keys).map(|key| {
        let input = &Sha256::digest(framed(&[format!("key-{key}").as_bytes()]))[..16];
        let tag = b"HashToGroup-OPRFV1-\x01-ristretto255-SHA512\x28";
        let first = Sha512::digest([&[0; 128], input, &[0, 64, 0], tag].concat());
        let uniform = Sha512::digest([&first[..], &[1], tag].concat());
        let point = (secret * RistrettoPoint::from_uniform_bytes(&uniform.into())).compress();
        let output = Sha512::digest([&[0, 16], input, &[0, 32], &point.0, b"Finalize"].concat());
        let word = |at: usize| u64::from_le_bytes(output[at..at + 8].try_into().unwrap());
        let slot = ((u128::from(word(0)) * u128::from(blocks * slots)) >> 64) as u64;
        (slot / slots, slot % slots, word(8) >> (64 - low_bits))
    }));
    tags.sort_unstable();

    let public = [RistrettoPoint::mul_base(&secret).compress().0, {
        signature::KeyPair::public_key(&signer).as_ref().try_into().unwrap()
    }];
    let numbers = [low_bits, KEY_CLEANING, 4].map(u32::to_le_bytes).concat();
    let head =
        [&b"hushgrid-idx\x01\0\0\0"[..], &public.concat(), &keys.to_le_bytes(), &numbers, b"text"]
            .concat();
    let pack = |bits: Vec<bool>| {
        let byte = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        Vec::from_iter(bits.chunks(8).map(byte))
    };
    let (mut body, mut table) = (Vec::new(), Vec::new());
    for block in 0..blocks {
        let here = Vec::from_iter(tags.iter().filter(|tag| tag.0 == block));
        let mut high = vec![false; here.len() + slots as usize];
        here.iter().enumerate().for_each(|(number, tag)| high[number + tag.1 as usize] = true);
        let low = here.iter().flat_map(|tag| (0..low_bits).map(|bit| tag.2 >> bit & 1 == 1));
        let bytes = [pack(high), pack(low.collect())].concat();
        table.extend((here.len() as u32).to_le_bytes());
        table.extend(Sha256::digest(framed(&[b"hushgrid index block", &bytes])));
        body.extend(bytes);
    }
    let signature = signer.sign(&Sha256::digest(framed(&[b"hushgrid index", &head, &table])));
    [&head, &body, &table, signature.as_ref()].concat()
}

/// This also pins version 1 of the format.
#[test]
fn an_index_is_byte_for_byte_what_the_manual_describes() {
    let folder = Folder::new();
    for (keys, blocks, query_keys, low_bits) in
        [(0, 1, 1, 40), (1, 1, 1 << 24, 64), (301, 1, 1000, 50), (8193, 2, 1 << 20, 60)]
    {
        folder.build("list", list(0..keys).for_queries_of(query_keys).unwrap());
        let [secret, index] = ["secret", "list"].map(|name| fs::read(folder.path(name)).unwrap());
        assert!(index == model(&secret[16..48], keys, blocks, low_bits), "{keys} keys");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_block_holds_its_tags_and_none_of_their_neighbours(
        low_bits in 40..=64u32,
        slots in 1..200u32,
        noise in prop::collection::vec((any::<u32>(), prop_oneof![any::<u64>(), 0..2u64, Just(!0)]), 0..150),
    ) {
        let shape = Shape { keys: slots.into(), low_bits };
        let mut tags = Vec::from_iter(noise.iter().map(|it| (it.0 % slots, it.1 >> (64 - low_bits))));
        tags.sort_unstable();
        let near = |&(slot, low): &(u32, u64)| {
            let flipped = (0..low_bits).map(move |bit| (slot, low ^ 1 << bit));
            flipped.chain([slot, slot + 1, slot.saturating_sub(1)].map(|slot| (slot, low)))
        };
        let mut wanted = Vec::from_iter(tags.iter().flat_map(near).map(|tag| (tag, tag)));
        wanted.sort_unstable();
        let (bytes, mut found) = (block::encode(shape, &tags), Vec::new());
        Block::parse(shape, tags.len() as u32, &bytes).unwrap().find(&wanted, |&tag| found.push(tag));
        let expected = wanted.iter().map(|it| it.0).filter(|tag| tags.binary_search(tag).is_ok());
        prop_assert_eq!(found, Vec::from_iter(expected));
    }
}

#[test]
fn a_file_that_is_damaged_at_any_place_is_refused() {
    let folder = Folder::new();
    for (keys, step) in [(0, 1), (20, 1), (8200, 997)] {
        folder.build("list", list(0..keys));
        let whole = fs::read(folder.path("list")).unwrap();
        let opens = |bytes: &[u8]| {
            fs::write(folder.path("copy"), bytes).unwrap();
            folder.open("copy").is_ok()
        };
        assert!(opens(&whole));
        for at in (0..whole.len()).step_by(step).chain(whole.len() - 140..whole.len()) {
            let (mut flipped, mut longer) = (whole.clone(), whole.clone());
            flipped[at] ^= 1 << (at % 8);
            longer.insert(at, whole[at]);
            assert!(!opens(&flipped) && !opens(&longer) && !opens(&whole[..at]), "byte {at}");
        }
    }
    let mut later = fs::read(folder.path("list")).unwrap();
    later[12] = 2;
    fs::write(folder.path("later"), later).unwrap();
    assert!(refusal(folder.open("later")).contains("version 2"));
    assert!(refusal(folder.open("secret")).contains("it is not an index"));
    assert!(refusal(folder.open("")).contains("must be a file"));

    let secret = fs::read(folder.path("secret")).unwrap();
    for at in 0..secret.len() {
        let mut flipped = secret.clone();
        flipped[at] ^= 1 << (at % 8);
        fs::write(folder.path("secret"), &flipped).unwrap();
        assert!(list(0..1).build(&ENGINE, folder.path("secret"), folder.path("list")).is_err());
        assert_eq!(fs::read(folder.path("secret")).unwrap(), flipped);
    }
}

#[test]
fn a_file_that_changes_after_it_was_checked_is_refused() {
    let folder = Folder::new();
    let indexes = [folder.index("list", list(0..20))];
    let mut bytes = fs::read(folder.path("list")).unwrap();
    bytes[150] ^= 1;
    fs::write(folder.path("list"), bytes).unwrap();
    folder.serve(&ServerOptions::default(), |address| {
        assert!(refusal(ask(0..20, &indexes, &remote(address, 0))).contains("damaged"));
    });
}

#[test]
fn a_forgers_signature_opens_no_limit_and_passes_no_server() {
    let (folder, forger) = (Folder::new(), Signer::new(&[7; 32].into()));
    let mut publisher = folder.index("list", list(0..1)).head.publisher;
    publisher.verifier = forger.verifier();
    let forge =
        |(keys, low_bits): (u64, u32), kinds: &str, counts: &[u32], spoil: fn(&mut [u8])| {
            let (shape, mut bytes) = (Shape { keys, low_bits }, Vec::new());
            let head = Head { publisher, shape, cleaning: KEY_CLEANING, kinds: kinds.into() };
            let mut writer = Writer::start(&mut bytes, &head).unwrap();
            for &count in counts {
                let mut block = block::encode(shape, &vec![(0, 0); count as usize]);
                spoil(&mut block);
                writer.add(Row::of(count, &block), &block).unwrap();
            }
            writer.finish(&forger).unwrap();
            fs::write(folder.path("forged"), bytes).unwrap();
            folder.open("forged")
        };
    let sound = [forge((2, 60), "text", &[2], |_| {}).unwrap()];
    folder.serve(&ServerOptions::default(), |address| {
        assert!(
            refusal(ask(0..1, &sound, &remote(address, 0))).contains("not this server's index")
        );
    });
    for keys in [MOST_ROWS, MOST_ROWS + 1] {
        let (shape, kinds) = (Shape { keys, low_bits: 60 }, "text".into());
        let head = Head { publisher, shape, cleaning: KEY_CLEANING, kinds };
        assert_eq!(Head::parse(&head.encode()).is_ok(), keys == MOST_ROWS);
    }
    for (fault, forged) in [
        ("short tags", forge((2, 39), "text", &[2], |_| {})),
        ("long tags", forge((0, 65), "text", &[0], |_| {})),
        ("a terminal's code", forge((2, 60), "\x1b[2J", &[2], |_| {})),
        ("more tags than slots", forge((2, 60), "text", &[3], |_| {})),
        ("a huge block", forge((16384, 60), "text", &[16384, 0, 0, 0], |_| {})),
        ("slots without low bits", forge((2, 60), "text", &[2], |block| block[0] = 0xff)),
    ] {
        assert!(forged.is_err_and(|error| error.to_string().contains("damaged")), "{fault}");
    }
}
