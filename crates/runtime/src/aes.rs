//! Which builds of a kernel that uses AES this CPU can run.

/// Takes the builds for VAES with AVX-512, VAES with AVX2, and AES-NI. Gives the usable ones with
/// their names, the fastest first.
pub fn usable_aes_builds<Entry>(builds: [Entry; 3]) -> Vec<(&'static str, Entry)> {
    use std::is_x86_feature_detected as has;
    let aesni = has!("aes") && has!("ssse3");
    let vaes = aesni && has!("avx2") && has!("vaes");
    let usable = [vaes && has!("avx512f") && has!("avx512bw"), vaes, aesni];
    let named = ["vaes512", "vaes256", "aesni"].into_iter().zip(builds);
    named.zip(usable).filter_map(|(build, usable)| usable.then_some(build)).collect()
}
