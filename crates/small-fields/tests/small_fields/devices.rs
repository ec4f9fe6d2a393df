//! Compiling for the GPU, which needs no card.

use std::time::Instant;

use hushgrid_algebra::Strength;
use hushgrid_runtime::{Error, Source, compile_cubin};
use hushgrid_small_fields::{Basis, BinaryField, EtaCurve, testing};

const H100: (u32, u32) = (9, 0);

/// With `HUSHGRID_CUBINS` set to a folder, leaves the cubins there for counting instructions.
fn compile(card: (u32, u32), sources: impl IntoIterator<Item = Source>) {
    for source in sources {
        let started = Instant::now();
        let cubin = match compile_cubin(&source, card) {
            Err(Error::NoNvrtc(_)) => {
                return hushgrid_testkit::skip("NVRTC", "HUSHGRID_REQUIRE_NVRTC");
            }
            compiled => compiled.unwrap_or_else(|error| panic!("{error}")),
        };
        assert_eq!(&cubin[1..4], b"ELF");
        println!("{}: {:.1?}", source.name, started.elapsed());
        if let Some(folder) = std::env::var_os("HUSHGRID_CUBINS") {
            let name = source.name.replace(|c: char| !c.is_alphanumeric(), "");
            let name = format!("{name}-sm{}{}.cubin", card.0, card.1);
            std::fs::write(std::path::Path::new(&folder).join(name), cubin).unwrap();
        }
    }
}

#[test]
fn nvrtc_compiles_the_ternary_kernels() {
    for name in EtaCurve::names() {
        compile(
            H100,
            testing::eta_sources(&EtaCurve::lookup(name, Strength::AllowInsecure).unwrap()),
        );
    }
}

#[test]
fn nvrtc_compiles_the_binary_kernels() {
    for degree in [2, 233, 575] {
        compile(H100, testing::binary_sources(&BinaryField::new(degree, Basis::Normal).unwrap()));
    }
}

#[test]
fn each_family_compiles_for_other_cards() {
    let curve = EtaCurve::lookup("eta97", Strength::AllowInsecure).unwrap();
    let is_field = |source: &Source| source.name.contains("::field");
    let ternary = testing::eta_sources(&curve).into_iter().find(is_field).unwrap();
    let binary = testing::binary_sources(&BinaryField::new(2, Basis::Normal).unwrap()).remove(0);
    for card in [(7, 5), (8, 6), (12, 0)] {
        compile(card, [ternary.clone(), binary.clone()]);
    }
}
