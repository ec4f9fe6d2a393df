//! NVRTC, which needs no card.

use hushgrid_runtime::{Error, compile_cubin, survey};

use crate::kernels::{HASH, source};
use crate::support::{has_nvrtc, is_rerun, rerun_with};

#[test]
fn each_architecture_gets_its_own_machine_code() {
    if has_nvrtc() {
        let cubins = [(8, 0), (9, 0)].map(|gpu| compile_cubin(&source(HASH), gpu).unwrap());
        assert!(cubins.iter().all(|cubin| cubin.starts_with(b"\x7fELF")));
        assert!(cubins[0] != cubins[1]);
    }
}

#[test]
fn errors_name_their_cause() {
    if has_nvrtc() {
        let cases =
            [("missing();", (9, 0), "missing"), (HASH, (1, 0), "arch"), ("\0", (9, 0), "nul")];
        for (body, gpu, cause) in cases {
            let error = compile_cubin(&source(body), gpu).unwrap_err();
            assert!(matches!(&error, Error::Compile { log, .. } if log.contains(cause)), "{error}");
        }
    }
}

#[test]
fn a_wrong_nvrtc_setting_is_reported() {
    if !is_rerun() {
        rerun_with("HUSHGRID_NVRTC", tempfile::tempdir().unwrap().path());
        return rerun_with("HUSHGRID_NVRTC", tempfile::NamedTempFile::new().unwrap().path());
    }
    assert!(matches!(compile_cubin(&source(HASH), (9, 0)), Err(Error::NoNvrtc(_))));
    assert!(survey().to_string().contains("HUSHGRID_NVRTC is"));
}
