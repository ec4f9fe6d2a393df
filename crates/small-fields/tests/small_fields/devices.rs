//! Compiling for the GPU, which needs no card.

use std::time::Instant;

use hushgrid_algebra::Strength;
use hushgrid_runtime::{Error, Source, compile_cubin};
use hushgrid_small_fields::{Basis, BinaryField, EtaCurve, testing};

/// With `HUSHGRID_CUBINS` set to a folder, leaves the cubins there for counting instructions.
fn compile_for_an_h100(sources: Vec<Source>) {
    for source in sources {
        let started = Instant::now();
        let cubin = match compile_cubin(&source, (9, 0)) {
            Err(Error::NoNvrtc(_)) => {
                return hushgrid_testkit::skip("NVRTC", "HUSHGRID_REQUIRE_NVRTC");
            }
            compiled => compiled.unwrap_or_else(|error| panic!("{error}")),
        };
        assert_eq!(&cubin[1..4], b"ELF");
        println!("{}: {:.1?}", source.name, started.elapsed());
        if let Some(folder) = std::env::var_os("HUSHGRID_CUBINS") {
            let name = source.name.replace(|c: char| !c.is_alphanumeric(), "") + ".cubin";
            std::fs::write(std::path::Path::new(&folder).join(name), cubin).unwrap();
        }
    }
}

#[test]
fn nvrtc_compiles_the_ternary_kernels() {
    for name in EtaCurve::names() {
        compile_for_an_h100(testing::eta_sources(
            &EtaCurve::lookup(name, Strength::AllowInsecure).unwrap(),
        ));
    }
}

#[test]
fn nvrtc_compiles_the_binary_kernels() {
    for degree in [2, 233, 575] {
        compile_for_an_h100(testing::binary_sources(
            &BinaryField::new(degree, Basis::Normal).unwrap(),
        ));
    }
}
