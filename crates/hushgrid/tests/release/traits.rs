//! The traits of each type. The compiler checks them.

use hushgrid::{align, handshake, peer, program, psi, queue, records};
use std::fmt::{Debug, Display};
use std::str::FromStr;

macro_rules! have {
    ([$($bound:tt)+]: $($type:ty),+ $(,)?) => {
        const _: () = {
            const fn check<T: $($bound)+>() {}
            $(check::<$type>();)+
        };
    };
}

have!([Copy + Debug + Eq + std::hash::Hash + Display + FromStr<Err = hushgrid::Error> + Send + Sync]:
    hushgrid::BlsSuite, hushgrid::FieldOperation, hushgrid::Group, hushgrid::Hash,
    hushgrid::Profile, hushgrid::Scheme, hushgrid::SignatureFormat, hushgrid::UnaryOperation);
have!([Copy + Debug + Eq + Display + FromStr<Err = peer::Error> + Send + Sync]:
    psi::Answer, psi::DateOrder, psi::DecimalMark, psi::KeyKind, psi::Protocol, psi::Reveal,
    psi::Stage, peer::Fingerprint);
have!([Copy + Debug + Eq + FromStr<Err = String> + Send + Sync]:
    psi::Encoding, psi::Format, psi::Separator);
have!([Copy + Debug + Eq + Display + Send + Sync]:
    hushgrid::Device, hushgrid::Status, align::Alphabet, align::Schedule, program::Party);
have!([Copy + Debug + Eq + Send + Sync]: hushgrid::Strength, program::Loops);
have!([Copy + Debug + Send + Sync]:
    hushgrid::Column<'static>, hushgrid::Message<'static>, align::Gaps, align::Progress,
    queue::Limits);
have!([Clone + Debug + Eq + Send + Sync]:
    hushgrid::Curve, hushgrid::Field, hushgrid::Rows, align::Matrix, handshake::Enrolment,
    handshake::Supply, psi::Key, records::Record, records::Sealed, records::Served);
have!([Clone + Debug + Send + Sync]:
    hushgrid::ColumnBuf, hushgrid::Keys, hushgrid::Operation, hushgrid::Recovered,
    hushgrid::SignatureOptions, hushgrid::Survey, hushgrid::Error, align::Comparison,
    align::InputError, align::Summary, handshake::Authority, handshake::Member, peer::Credentials,
    peer::Identity, program::CompileOptions, program::Program, psi::Conventions, psi::Summary,
    queue::Answer, records::RouterOptions, records::Token);
have!([Clone + Send + Sync]: align::Options, align::Sequence, psi::Options);
have!([Debug + Send + Sync]:
    hushgrid::Engine, handshake::Outcome, handshake::SessionKey, queue::Queue, queue::Ticket,
    records::Lookup, records::Provider);
have!([Send + Sync]:
    handshake::Rendezvous, peer::Link, records::Router<'static>, records::SealOptions);
have!([Send]: psi::Party, psi::Intersection);
have!([Default]:
    hushgrid::ColumnBuf, hushgrid::Device, hushgrid::SignatureOptions, align::Options,
    align::Schedule, program::CompileOptions, program::Loops, psi::Conventions, queue::Limits,
    records::RouterOptions, records::Served);
have!([std::hash::Hash]: hushgrid::Status, peer::Fingerprint);
have!([std::error::Error + Send + Sync + 'static]:
    hushgrid::Error, align::InputError, peer::Error, psi::TableError, queue::Refusal);
have!([From<hushgrid::Error> + From<psi::TableError>]: peer::Error);
have!([From<hushgrid::Error>]: queue::Refusal);
have!([FromStr<Err = hushgrid::Error>]: hushgrid::Device);
have!([FromStr<Err = align::InputError>]: align::Alphabet);
have!([FromStr<Err = peer::Error>]: psi::Key, records::Token);
have!([Future<Output = hushgrid::Result<queue::Answer>>]: queue::Ticket);
